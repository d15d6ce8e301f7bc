"""Measure Heel beside its targets and peers, on one thread. Prints Markdown, and writes JSON."""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from pkgutil import resolve_name

from heel.cli.numbers import whole_number
from heel.errors import HeelError
from heel.threads import POOL_VARIABLES

SECTIONS = {
    "trackers": "benchmarks.trackers:run",
    "paper": "benchmarks.paper:run",
    "identity": "benchmarks.identity:run",
    "speed": "benchmarks.speed:run",
    "parts": "benchmarks.parts:run",
    "graph": "benchmarks.graph:run",
    "faults": "benchmarks.graph_faults:run",
    "commands": "benchmarks.graph_commands:run",
    "page": "benchmarks.graph_page:run",
}
"""Each takes a `Bench`, and yields a `Table` at a time."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (all)")
    add("--out", type=Path, default=Path("out/benchmarks"), metavar="DIR", help="(out/benchmarks)")
    add("--data", type=Path, default=Path("../shared/data"), metavar="DIR", help="(../shared/data)")
    add("--trackers", metavar="NAMES", help="only these, joined by commas, where a table has many")
    add("--jobs", type=whole_number(1, 256), default=1, metavar="N", help="processes for scoring")
    add("--every", type=whole_number(1), default=1, metavar="N", help="score only every Nth task")
    add("--quick", action="store_true", help="a few frames of everything, to see that it runs")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(SECTIONS):
        parser.error(f"unknown section '{min(unknown)}'; choose from {', '.join(SECTIONS)}")
    if not args.data.is_dir():
        parser.error(f"--data {args.data} is not a folder; it should hold otb, uav, people, clips")
    return args


def main() -> int:
    args = parse_arguments()
    os.environ.update(dict.fromkeys(POOL_VARIABLES, "1"))  # Before NumPy loads, and for the peers.
    from benchmarks.bench import Bench, machine

    trackers = args.trackers.split(",") if args.trackers else None
    bench = Bench(args.data, args.out, trackers, args.jobs, args.every, args.quick)
    args.out.mkdir(parents=True, exist_ok=True)
    conditions = {"command": " ".join(["python -m benchmarks", *sys.argv[1:]]), **machine()}
    heading = "; ".join(conditions.values()) + bench.caveat
    print(heading, end="\n\n")
    status = 0
    for name in dict.fromkeys(args.sections or SECTIONS):
        began, tables = time.monotonic(), []
        try:
            for table in resolve_name(SECTIONS[name])(bench):
                print(table.markdown(), end="\n\n", flush=True)
                tables.append(table)
                # After each table, so that an interrupted run keeps what it has measured.
                record = {**conditions, "tables": [table.record() for table in tables]}
                pages = [heading, *(table.markdown() for table in tables)]
                (args.out / f"{name}.json").write_text(json.dumps(record, indent=1), "utf-8")
                (args.out / f"{name}.md").write_text("\n\n".join(pages) + "\n", "utf-8")
        except HeelError as error:
            print(f"{name}: error: {error}", file=sys.stderr)
            status = 2
        missed = sum(table.missed for table in tables)
        print(f"{name}: {missed} missed, in {time.monotonic() - began:.0f} s\n", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
