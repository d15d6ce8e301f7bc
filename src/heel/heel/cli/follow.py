"""Follow a person in a video, image folder, bag or camera, and write track.csv.

Nothing moves: the commands are those that a robot would have been given.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from heel.cli.inputs import add_choice_options, add_source_options, choice_from, source_options
from heel.cli.options import add_profile_options, profile_from
from heel.errors import InputError, ParameterError
from heel.params import parse_settings
from heel.paths import user_path

if TYPE_CHECKING:
    from heel.command import Command
    from heel.evaluation.expectation import Expectation
    from heel.evaluation.report import Report
    from heel.follower import Follower
    from heel.profile import Profile
    from heel.sources import Source
    from heel.types import Choice, Frame, Target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input", metavar="INPUT", help="a video, image folder, bag, camera number, kinect2 or azure"
    )
    add("--out", type=Path, default=Path("out"), metavar="DIR", help="where to write (out)")
    add("--report", action="store_true", help="also write annotated.mp4 and report.html")
    add("--expect", type=Path, metavar="OLD.csv", help="exit with 1 if the run differs from this")
    add(
        "--tolerance",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for --expect: iou, range_m, linear, angular or frames; may be repeated",
    )
    add("--remember", type=Path, metavar="FILE", help="save the followed person, for --person")
    add_choice_options(parser).add_argument(
        "--person", type=Path, metavar="FILE", help="someone saved by --remember"
    )
    add_source_options(parser)
    add_profile_options(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from heel.follower import Follower
    from heel.recording.timeline import Timeline
    from heel.recording.track_file import TrackRow, TrackWriter
    from heel.sources import open_source

    profile = profile_from(args)
    choice = choice_from(args, profile)
    if args.remember:
        _check_remember(args, profile)
    timeline = Timeline()
    with ExitStack() as stack:
        expectation = _expectation(args, stack)
        source = stack.enter_context(open_source(args.input, **source_options(args)))
        follower = Follower(profile)
        steps = _follow(source, follower, choice)
        # Whatever refuses the run has done so by the first step, before anything is overwritten.
        first = next(steps)
        report = stack.enter_context(_report(args, source.fps, profile)) if args.report else None
        writer = stack.enter_context(TrackWriter(args.out))
        began = time.perf_counter()

        def summary() -> str:
            rate = timeline.frames / (time.perf_counter() - began)
            files = f"{writer.path} and {report.page}" if report else writer.path
            return f"{timeline.summary()} ({rate:.0f} frames/s); wrote {files}"

        try:
            with tqdm(total=source.length, unit="frame", disable=None, leave=False) as bar:
                for frame, target, command in chain([first], steps):
                    row = TrackRow.of(frame.index, target, command)
                    writer.write(row)
                    timeline.add(target, command)
                    if report:
                        report.add(frame, target, command)
                    if expectation:
                        expectation.check(row)
                    bar.set_description_str(f"{target.state.value:8}", refresh=False)
                    bar.update()
        except KeyboardInterrupt:  # The only way to end a camera's run.
            print(summary())
            _remember(follower, args.remember)
            raise
        line = summary()
    print(line)
    _remember(follower, args.remember)
    if not expectation:
        return 0
    agree, verdict = expectation.verdict()
    print(verdict)
    return 0 if agree else 1


def _check_remember(args: argparse.Namespace, profile: Profile) -> None:
    """Before the run, so that a long one is not wasted."""
    from heel.arbiter.person_file import check_destination

    if profile.detector.model == "none" or profile.arbiter.policy != "identity":
        raise ParameterError("--remember needs a detector, and arbiter.policy=identity")
    path = user_path(args.remember)
    if path.parent.resolve() != args.out.resolve() or args.out.exists():  # The run makes --out.
        check_destination(path)


def _remember(follower: Follower, path: Path | None) -> None:
    from heel.arbiter.person_file import save_person

    if path:
        save_person(follower.appearance(), path)
        print(f"remembered them in {path}")


def _follow(
    source: Source, follower: Follower, choice: Choice
) -> Iterator[tuple[Frame, Target, Command]]:
    follower.choose(choice)
    for frame in source:
        step = follower.step(frame)
        yield frame, step.target, step.command


def _expectation(args: argparse.Namespace, stack: ExitStack) -> Expectation | None:
    from heel.evaluation.expectation import Expectation, Tolerances

    if args.expect is None:
        if args.tolerance:
            raise ParameterError("--tolerance needs --expect OLD.csv")
        return None
    tolerances = Tolerances().changed(parse_settings(args.tolerance))
    return stack.enter_context(closing(Expectation(args.expect, tolerances)))


def _report(args: argparse.Namespace, fps: float, profile: Profile) -> Report:
    from heel.evaluation.report import Report
    from heel.profile import Profile
    from heel.recording.report_page import VIDEO_NAME

    if (args.out / VIDEO_NAME).resolve() == Path(args.input).resolve():
        raise InputError(f"--report would write over its own input, {args.input}; change --out")
    report = Report(args.out, fps, title=args.input)
    defaults = {name: value for name, value, _ in Profile().declared()}
    changes = [
        f"{name}={value}" for name, value, _ in profile.declared() if value != defaults[name]
    ]
    report.facts["Tracker"] = profile.tracker
    report.facts["Settings"] = ", ".join(changes) or "the defaults"
    return report
