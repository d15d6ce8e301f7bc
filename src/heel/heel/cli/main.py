"""Find the subcommand, run it, and turn failures into one line.

A subcommand is a module with a docstring, `add_arguments(parser)` and `run(args) -> int`. Other
packages add theirs to the entry-point group `heel.commands`. They import heavy libraries in `run`.
"""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from heel import __version__
from heel.errors import HeelError
from heel.threads import start_with_one_thread

_BUILT_IN = {name: f"heel.cli.{name}" for name in ("follow", "bench", "models", "train")}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def _commands(wanted: str) -> dict[str, str]:
    if wanted in _BUILT_IN:
        return {wanted: _BUILT_IN[wanted]}
    from importlib.metadata import entry_points

    known = _BUILT_IN | {entry.name: entry.value for entry in entry_points(group="heel.commands")}
    return {wanted: known[wanted]} if wanted in known else known


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 1 for a failed check, 2 for bad input, 130 if interrupted."""
    argv = sys.argv[1:] if argv is None else argv
    parser = _Parser(prog="heel", description="Follow one chosen person with a camera on a robot.")
    parser.add_argument("--version", action="version", version=f"heel {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, path in _commands(argv[0] if argv else "").items():
        module = import_module(path)
        doc = module.__doc__ or ""
        subparser = subparsers.add_parser(name, help=doc.partition("\n")[0], description=doc)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)

    start_with_one_thread()
    # OpenCV's failures reach the user as Heel's errors.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    logging.basicConfig(format="heel: %(message)s")
    logging.getLogger("heel").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(args.run(args))
    except (HeelError, OSError) as error:
        print(f"heel: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("heel: interrupted", file=sys.stderr)
        return 130
