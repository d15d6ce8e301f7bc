"""Follow someone in a simulation, and score the run.

It writes summary.json, track.csv, a video of the camera beside a map, and a page of plots. With
--seeds it prints one table. The exit status is 1 if a run fails.
"""

from __future__ import annotations

import argparse
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from heel.cli.numbers import whole_number
from heel.cli.options import add_profile_options, profile_changes
from heel.errors import InputError
from heel_sim.fields import built_in

if TYPE_CHECKING:
    from heel_sim.batch import Batch

_MAX_SEEDS = 100_000
_PACE_MPS = 0.2, 3.0


def _seed_range(text: str) -> range:
    first, dash, last = text.partition("-")
    try:
        seeds = range(whole_number(0)(first), whole_number(0)(last if dash else first) + 1)
    except argparse.ArgumentTypeError:
        seeds = range(0)
    if not 0 < len(seeds) <= _MAX_SEEDS:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a range such as 0-29, of at most {_MAX_SEEDS} seeds"
        )
    return seeds


def _pace(text: str) -> float:
    try:
        pace = float(text)
    except ValueError:
        pace = math.nan
    if not _PACE_MPS[0] <= pace <= _PACE_MPS[1]:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a speed from {_PACE_MPS[0]:g} to {_PACE_MPS[1]:g} m/s"
        )
    return pace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(sorted(built_in("scenario")))
    parser.add_argument(
        "scenario", metavar="SCENARIO", help=f"a YAML file, random, or one of {names}"
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument(
        "--seed",
        type=whole_number(0),
        metavar="N",
        help="varies paths, timing, clothes and latency, or picks a random site (the file's, or 0)",
    )
    seeds.add_argument(
        "--seeds", type=_seed_range, metavar="A-B", help="run each seed, with no video"
    )
    parser.add_argument(
        "--jobs", type=whole_number(1, 256), default=1, metavar="N", help="seeds to run at once (1)"
    )
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="(out)")
    back_end = parser.add_mutually_exclusive_group()
    back_end.add_argument(
        "--fast", action="store_true", help="test the controller alone, without Gazebo or models"
    )
    back_end.add_argument(
        "--ros", action="store_true", help="run the ROS 2 graph, on simulated time"
    )
    back_end.add_argument(
        "--join",
        type=whole_number(1, 232),
        metavar="DOMAIN",
        help="only be the robot, for a graph on this ROS domain, as sim.launch.py does",
    )
    parser.add_argument("--window", action="store_true", help="show Gazebo's window")
    parser.add_argument("--bag", action="store_true", help="record the sensors in DIR/bag")
    parser.add_argument("--no-video", action="store_true", help="write neither video nor page")
    page = parser.add_argument_group("the phone page")
    page.add_argument(
        "--web", action="store_true", help="run in real time until Ctrl-C, operated from the page"
    )
    page.add_argument("--web-host", metavar="ADDRESS", help="as in heel up (0.0.0.0)")
    page.add_argument("--web-port", type=whole_number(0, 65535), metavar="N", help="(8335)")
    site = parser.add_argument_group("random sites")
    site.add_argument("--pace", type=_pace, metavar="M/S", help="the target's speed (by the seed)")
    site.add_argument("--no-waiting", action="store_true", help="the target never waits for it")
    add_profile_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.scenario != "random" and (args.pace or args.no_waiting):
        raise InputError("--pace and --no-waiting are for random; a file has its own entries")
    if args.fast and (args.window or args.bag):
        raise InputError("--window and --bag need Gazebo, so they do not go with --fast")
    if args.seeds and (args.window or args.join):
        raise InputError("--window and --join are for one run, so they do not go with --seeds")
    if args.web and (args.fast or args.seeds or args.bag):
        raise InputError("--web runs Gazebo without end, so not with --fast, --seeds or --bag")
    if not args.web and (args.web_host or args.web_port is not None):
        raise InputError("--web-host and --web-port need --web")

    from heel_sim.batch import Batch

    batch = Batch(
        args.scenario,
        args.out,
        args.fast,
        args.profile,
        profile_changes(args),
        ("--no-video", *["--ros"] * args.ros, *["--bag"] * args.bag),
        args.pace,
        not args.no_waiting,
    )
    if args.web:
        _run_with_page(batch, args)
    return _run_seeds(batch, args.seeds, args.jobs) if args.seeds else _run_once(batch, args)


def _run_with_page(batch: Batch, args: argparse.Namespace) -> NoReturn:
    from heel_sim.session import RunOptions, simulate_with_page

    given = {"web_host": args.web_host, "web_port": args.web_port}
    page = {name: value for name, value in given.items() if value is not None}
    options = RunOptions(args.out, True, args.join, args.window, video=False, bag=False)
    simulate_with_page(batch.load(args.seed), args.profile, batch.changes, options, page)


def _run_seeds(batch: Batch, seeds: range, jobs: int) -> int:
    from tqdm import tqdm

    from heel.profile import load_profile
    from heel_sim.batch import SCENARIO_NAME, results_table

    load_profile(batch.profile, {**batch.load(seeds[0]).settings, **batch.changes})
    batch.out.mkdir(parents=True, exist_ok=True)
    runs, path = [], batch.out / "summaries.jsonl"
    with path.open("w", encoding="utf-8", buffering=1) as file:
        for summary in tqdm(batch.run(seeds, jobs), total=len(seeds), disable=None, leave=False):
            runs.append(summary)
            file.write(json.dumps(summary) + "\n")
    print(results_table(runs), f"summaries: {path.absolute()}", sep="\n\n")
    failed = not all(summary["success"] for summary in runs)
    if failed:
        print(f"to replay: heel sim {batch.out.absolute() / 'NAME-SEED' / SCENARIO_NAME}")
    return int(failed)


def _run_once(batch: Batch, args: argparse.Namespace) -> int:
    from heel.profile import load_profile
    from heel.recording.report_page import PAGE_NAME, VIDEO_NAME
    from heel_sim.batch import SCENARIO_NAME
    from heel_sim.score import SUMMARY_NAME

    scenario, video = batch.load(args.seed), not args.no_video
    load_profile(batch.profile, {**scenario.settings, **batch.changes})
    files = {"video": VIDEO_NAME, "report": PAGE_NAME} if video else {}
    files |= {"summary": SUMMARY_NAME} | ({"bag": "bag"} if args.bag else {})
    if args.scenario == "random":
        scenario.save(args.out / SCENARIO_NAME, batch.changes)
        files["scenario"] = SCENARIO_NAME
    if args.fast:
        from heel_sim.fast import run_fast

        summary = run_fast(scenario, batch.changes, profile=args.profile, out=args.out, video=video)
    else:
        from heel_sim.session import RunOptions, simulate

        options = RunOptions(args.out, args.ros, args.join, args.window, video, args.bag)
        summary = simulate(scenario, args.profile, batch.changes, options)

    clearance = summary["min_clearance_m"]
    print(
        f"{scenario.name}, seed {scenario.seed}: {'success' if summary['success'] else 'FAILED'};",
        f"collisions {summary['collisions']},",
        "never drove," if clearance is None else f"least clearance {clearance:.2f} m,",
        f"on a wrong person {summary['wrong_person_s']:.1f} s,",
        f"in view {summary['in_view_share']:.0%},",
        f"lost and re-found {summary['refinds']}",
    )
    if summary["failure"]:
        print(f"failure: {summary['failure']}")
    for kind, name in files.items():
        print(f"{kind}: {(args.out / name).absolute()}")
    return int(not summary["success"])
