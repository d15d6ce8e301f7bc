"""Run every built-in scenario on several seeds, and print the tables of docs/simulation.md."""

import argparse
import math
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from benchmarks.tables import Cell, Figure, Table
from heel.cli.numbers import whole_number
from heel.errors import HeelError
from heel_sim.batch import Batch
from heel_sim.fields import built_in
from heel_sim.score import CLEARANCE_M, Summary

Runs = list[Summary]

PAPERS_RUNS = ("walker1", "walker2", "walker3")
PAPERS_CONDITIONS = Path(__file__).with_name("paper_runs")
# The demo repeats `corner` at a larger image size.
SCENARIOS = (*PAPERS_RUNS, *sorted(built_in("scenario").keys() - {*PAPERS_RUNS, "demo"}))
# YOLO11n stands in for YOLOv3, so that both profiles have the same detections to work with.
PAPER_CHANGES = {"detector.model": "yolo11n"}


def over(runs: Runs, name: str, combine: Callable[[list[float]], float]) -> float:
    values = [run[name] for run in runs if run[name] is not None]
    return combine(values) if values else math.nan


def outcome(runs: Runs) -> list[Cell]:
    return [
        f"{over(runs, 'success', sum)}/{len(runs)}",
        Figure(over(runs, "collisions", sum), ".0f"),
        Figure(over(runs, "min_clearance_m", min), ".2f"),
        Figure(over(runs, "wrong_person_s", sum), ".1f"),
        Figure(over(runs, "in_view_share", mean), ".2f"),
        Figure(over(runs, "mean_distance_error_m", mean), ".2f"),
        Figure(over(runs, "rms_jerk_mps3", mean), ".1f"),
        Figure(over(runs, "steady_distance_error_m", max), ".2f"),
        Figure(over(runs, "steady_bearing_deg", max), ".1f"),
    ]


def tables(default: dict[str, Runs], paper: dict[str, Runs]) -> Iterable[Table]:
    header = ["Success", "Collisions", "Least clearance (m)", "Wrong person (s)", "In view"]
    header += ["Distance error (m)", "Jerk (m/s³)", "Steady (m)", "Steady (°)"]
    yield Table(
        "The default profile",
        ["Scenario", *header],
        [[name, *outcome(runs)] for name, runs in default.items()],
    )
    if paper:
        yield Table(
            "The paper's profile, in the paper's conditions",
            ["Scenario", *header],
            [[name, *outcome(runs)] for name, runs in paper.items()],
        )
    every = [run for runs in default.values() for run in runs]
    goals = {
        "Success": Figure(over(every, "success", mean), ".3f", "≥", 1),
        "Collisions": Figure(over(every, "collisions", sum), ".0f", "≤", 0),
        "Least clearance (m)": Figure(over(every, "min_clearance_m", min), ".2f", "≥", CLEARANCE_M),
        "Wrong person (s)": Figure(over(every, "wrong_person_s", sum), ".1f"),
        "Runs with a fault": Figure(sum(run["fault_s"] > 0 for run in every), ".0f", "≤", 0),
        "Worst scenario's jerk (m/s³)": Figure(
            max(over(runs, "rms_jerk_mps3", mean) for runs in default.values()), ".1f", "≤", 2.5
        ),
    }
    yield Table(
        f"All {len(every)} runs of the default profile", list(goals), [list(goals.values())]
    )
    failures = [
        [run["scenario"], str(run["seed"]), run["failure"]] for run in every if run["failure"]
    ]
    if failures:
        yield Table("The default profile's failures", ["Scenario", "Seed", "Failure"], failures)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scenarios", description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS, metavar="SCENARIO")
    parser.add_argument("--seeds", type=whole_number(1, 1000), default=5, help="from 0 (5)")
    parser.add_argument("--jobs", type=whole_number(1, 256), default=1, help="runs at once (1)")
    parser.add_argument("--out", type=Path, default=Path("out/scenarios"), help="(out/scenarios)")
    back_end = parser.add_mutually_exclusive_group()
    back_end.add_argument("--video", action="store_true", help="keep a video of each run")
    back_end.add_argument("--fast", action="store_true", help="use the fast back end, not Gazebo")
    args = parser.parse_args()

    def run_all(name: str, profile: str, changes: dict[str, str]) -> Runs:
        options = () if args.video else ("--no-video",)
        batch = Batch(name, args.out / profile, args.fast, profile, changes, options)
        runs = []
        for run in batch.run(range(args.seeds), args.jobs):
            print(
                f"{name}, {profile}, {run['seed']}: {run['failure'] or 'success'}", file=sys.stderr
            )
            runs.append(run)
        return runs

    try:
        default = {name: run_all(name, "default", {}) for name in args.scenarios}
        papers = [name for name in default if name in PAPERS_RUNS]
        paper = {
            name: run_all(str(PAPERS_CONDITIONS / f"{name}.yaml"), "paper", PAPER_CHANGES)
            for name in papers
        }
    except HeelError as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")
    args.out.mkdir(parents=True, exist_ok=True)
    results = list(tables(default, paper))
    text = "\n\n".join(table.markdown() for table in results) + "\n"
    (args.out / "scenarios.md").write_text(text, encoding="utf-8")
    print(text, end="")
    return int(any(table.missed for table in results))


if __name__ == "__main__":
    sys.exit(main())
