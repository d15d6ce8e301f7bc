"""Speed against the peers, and how time and memory grow with the input."""

import json
import math
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import fmean

from benchmarks.bench import Bench, alone
from benchmarks.identity import OSNET
from benchmarks.scenes import Scene, tracker_cost_ms
from benchmarks.tables import Cell, Figure, Table
from benchmarks.ultralytics_peers import BYTETRACK, open_peer, watch
from heel.errors import HeelError
from heel.evaluation.sequences import Task
from heel.evaluation.trials import BATCH_FRAMES
from heel.follower import Follower
from heel.profile import load_profile
from heel.types import Choice, State

PEER_SAMPLE_FRAMES = 32
"""Of each task. The peer's cost hardly depends on what a frame shows."""

STATES: dict[str, tuple[set[State], float | None]] = {
    "Heel": (set(State), 10),
    "while it tracks": ({State.TRACKING}, None),
    "while the target is hidden": ({State.OCCLUDED}, None),
    "while the target is lost": ({State.LOST}, 7),
}
"""Which frames each row counts, and its target."""

_CONDITIONS = "Processor time on one thread, without decoding."

SIZES = {(320, 240): (20, 200), (960, 540): (200,), (1920, 1080): (800,), (3840, 2160): (20, 800)}
"""Target heights for each image size."""

_MEASURE = """
import gc, json, sys, time
from heel.cli.main import main
usage = []
for command in json.loads(sys.argv[1]):
    gc.collect()
    began = time.process_time()
    if main(command):
        sys.exit(2)
    # Not getrusage's peak, which starts at that of the parent.
    peak_kb = next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
    usage.append([time.process_time() - began, int(peak_kb) / 1024])
print(json.dumps(usage))
"""
"""Runs several commands in one process, as the cost of imports varies by more than a short run."""


def run(bench: Bench) -> Iterator[Table]:
    yield _against_bytetrack(bench)
    yield _against_opencv(bench)
    yield _sizes(bench)
    with tempfile.TemporaryDirectory(dir=bench.out) as scratch:
        scene, length = Scene(bench, (480, 270), 160), 5 if bench.quick else 200
        yield _lengths(scene, length, Path(scratch))
        yield _starting(scene, length, Path(scratch))


def _against_bytetrack(bench: Bench) -> Table:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        ours, theirs = worker.submit(_take_turns, bench.tasks("people")).result()
    peer_ms = 1000 * fmean(theirs)
    rows: list[list[Cell]] = []
    for name, (states, target) in STATES.items():
        costs = [sec for state, sec in ours if state in states]
        ms = 1000 * fmean(costs or [math.nan])
        figures = Figure(ms, ".2f"), Figure(1000 / ms, ".0f")
        rows.append([name, f"{len(costs):,}", *figures, Figure(peer_ms / ms, ".1f", target=target)])
    figures = Figure(peer_ms, ".2f"), Figure(1000 / peer_ms, ".1f")
    rows.append([BYTETRACK, f"{len(theirs):,}", *figures, ""])
    header = ["", "frames", "ms a frame", "fps", "× the peer"]
    return Table("The default follower, on people", header, rows, _CONDITIONS)


def _take_turns(tasks: list[Task]) -> tuple[list[tuple[State, float]], list[float]]:
    """The processor time of each frame: Heel's, with the state that it began in, and the peer's.

    They take turns by task, so that a change in the machine's load falls on both.
    """
    ours: list[tuple[State, float]] = []
    theirs: list[float] = []
    with open_peer(BYTETRACK) as peer:
        _follower_costs(tasks[0].shortened(3))  # Loading compiled code is a cost of the process.
        for task in tasks:
            ours += _follower_costs(task)
            sample = list(task.shortened(PEER_SAMPLE_FRAMES).frames())
            theirs += [seen.cpu_sec for seen in watch(peer, sample)]
    return ours, theirs


def _follower_costs(task: Task) -> list[tuple[State, float]]:
    follower, state, costs = Follower(load_profile("default", OSNET)), State.TRACKING, []
    follower.choose(Choice(box=task.first_box))
    frames = iter(task.frames())
    while batch := list(islice(frames, BATCH_FRAMES)):
        for frame in batch:
            began = time.process_time()
            step = follower.step(frame)
            costs.append((state, time.process_time() - began))
            state = step.target.state
    return costs


def _against_opencv(bench: Bench) -> Table:
    dcf, csrt, nano = bench.pooled("otb", alone("dcf", "csrt", "nano")).values()
    rows: list[list[Cell]] = [
        [
            name,
            Figure(peer.cpu_fps, ".1f"),
            Figure(dcf.cpu_fps, ".0f"),
            Figure(dcf.cpu_fps / peer.cpu_fps, ".1f", target=target),
        ]
        for name, peer, target in (("CSRT", csrt, 10), ("NanoTrack", nano, 2))
    ]
    return Table("dcf, on otb", ["peer", "its fps", "dcf's", "ratio"], rows, _CONDITIONS)


def _sizes(bench: Bench) -> Table:
    rows: list[list[Cell]] = []
    costs = []
    for size, heights in SIZES.items():
        for height in heights:
            scene = Scene(bench, size, height)
            costs.append(tracker_cost_ms("dcf", scene, 10 if bench.quick else 300))
            rows.append([scene.name, f"{height} px", Figure(costs[-1], ".2f")])
    rows.append(["dearest over cheapest", "", Figure(max(costs) / min(costs), ".2f", "≤", 2)])
    return Table("dcf at every size", ["image", "target's height", "ms a frame"], rows)


def _follow(source: Path, scene: Scene, out: Path) -> list[object]:
    box = ",".join(map(str, scene.boxes[0]))
    return ["follow", source, "--box", box, "--detector", "yolo11n", "--out", out]


def _lengths(scene: Scene, length: int, scratch: Path) -> Table:
    counts = [length // 5, length, 10 * length]
    follows = {n: _follow(scene.write_bag(scratch / f"bag{n}", n), scene, scratch) for n in counts}
    benches: dict[int, list[object]] = {
        3 * n: ["bench", scene.write_sequence(scratch / str(n), 3 * n)] for n in counts
    }
    header = ["command", "frames", "ms a frame", "at ten times", "ratio", "MB", "MB then", "growth"]
    rows = [_growth("heel follow, on a bag", follows), _growth("heel bench", benches)]
    note = f"At {scene.name}. Processor time less that of starting, and peak resident memory."
    return Table("Ten times the length", header, rows, note)


def _growth(name: str, commands: dict[int, list[object]]) -> list[Cell]:
    """The shortest runs twice: to warm up, and then to give the cost of starting."""
    few, short, long = commands
    plan = json.dumps([commands[count] for count in (few, few, short, long)], default=str)
    usage = json.loads(_python("-c", _MEASURE, plan).splitlines()[-1])
    _, (start_sec, _), (short_sec, short_mb), (long_sec, long_mb) = usage
    short_ms = 1000 * (short_sec - start_sec) / (short - few)
    long_ms = 1000 * (long_sec - start_sec) / (long - few)
    return [
        name,
        f"{short} and {long}",
        Figure(short_ms, ".2f"),
        Figure(long_ms, ".2f"),
        Figure(long_ms / short_ms if min(short_ms, long_ms) > 0 else math.nan, ".2f", "≤", 1.25),
        Figure(short_mb, ".0f"),
        Figure(long_mb, ".0f"),
        Figure(long_mb / short_mb, ".2f", "≤", 1.1),
    ]


def _starting(scene: Scene, length: int, scratch: Path) -> Table:
    help_sec = min(_wall_sec("--help") for _ in range(5))
    one_frame = scene.write_sequence(scratch / "one", 1) / "video.mp4"
    first_sec = min(_wall_sec(*_follow(one_frame, scene, scratch)) for _ in range(2))
    suite = scratch / "suite"
    scene.write_sequence(suite / "a", 12 * length)
    for copy in "bcd":
        shutil.copytree(suite / "a", suite / copy)
    speed_up = _wall_sec("bench", suite) / _wall_sec("bench", suite, "--jobs", 2)
    rows: list[list[Cell]] = [
        ["heel --help, s", Figure(help_sec, ".2f", "≤", 0.3)],
        ["heel follow on one frame, launch to exit, s", Figure(first_sec, ".2f", "≤", 3)],
        ["speed-up of heel bench --jobs 2 on four sequences", Figure(speed_up, ".2f", ">", 1)],
    ]
    return Table("Starting, and cores", ["", "wall clock"], rows, "These need an idle machine.")


def _wall_sec(*arguments: object) -> float:
    began = time.perf_counter()
    _python("-m", "heel", *arguments)
    return time.perf_counter() - began


def _python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    child = subprocess.run(command, capture_output=True, text=True, check=False)
    if child.returncode:
        raise HeelError(f"a timed command failed: {child.stderr.strip()}")
    return child.stdout
