"""The live ROS graph: latency, load, memory, start-up and identity."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np
from harness.scene import noisy, room
from heel_msgs.msg import Target

from benchmarks.bench import Bench, follower
from benchmarks.graph_live import DEFAULT_GRAPH, Live, cpu_sec, family, moves, pss_mb, resident_mb
from benchmarks.tables import Cell, Figure, Table
from heel.camera import Intrinsics
from heel.evaluation.metrics import Score, score
from heel.evaluation.sequences import Task
from heel.geometry import Size
from heel.pose import Pose
from heel.types import Frame, Odometry
from heel_ros import topics
from heel_ros.convert import from_optional, from_time

LIVE_TASKS = ("mall.31", "mall.32", "mall-pan.25")
"""Two are often hidden in a crowd, and one leaves the view and returns."""

CORES, P95_MS, MEMORY_MB = 0.5, 20, 700
"""The whole graph's limits, at 960×540 and 30 Hz."""

_HELD_FRAMES = 90
_LISTENING_SEC = {False: 3.5, True: 1.0}
"""For which the controller waits for an earlier stop, by whether the input is a recording."""
_HALTED = ("disabled", "latched", "fault", "waiting")
"""The planner does not run in these modes, so they would flatter the figures."""


def run(bench: Bench) -> Iterator[Table]:
    yield from _speed(bench)
    yield _identity(bench)


def _kinect(bench: Bench, size: Size, live: Live) -> Callable[[float], Frame]:
    """The mall, forward and back, with a robot's calibration, depth, noise and odometry."""
    task = bench.tasks("people", ["mall.1"])[0].shortened(_HELD_FRAMES)
    images = [cv2.resize(frame.image, size) for frame in task.frames()]
    order, camera = cycle(images + images[-2:0:-1]), Intrinsics.from_fov(size)
    depth = room(camera)
    pose, then = Pose(), time.time()

    def frame(at: float) -> Frame:
        nonlocal pose, then
        speeds = live.status.linear, live.status.angular
        pose, then = pose.advanced(*speeds, at - then), at
        odometry = Odometry(at, pose.place.real, pose.place.imag, pose.yaw, *speeds)
        return replace(noisy(next(order), depth, camera, at), odometry=odometry)

    return frame


def _speed(bench: Bench) -> Iterator[Table]:
    seconds = 2 if bench.quick else 15
    video = "--input", bench.data / "people" / "mall" / "video.mp4"
    rows: list[list[Cell]] = []
    starts: list[list[Cell]] = []
    for name, size, options in (
        ("960×540, replayed video", None, video),
        ("960×540 with depth", (960, 540), ()),
        ("1920×1080 with depth", (1920, 1080), ()),
        ("960×540 with depth, CSRT", (960, 540), ("--tracker", "csrt")),
    ):
        usual = size != (1920, 1080) and "csrt" not in options
        with Live() as live:
            if size:
                live.attach(_kinect(bench, size, live))
            launched = time.time()
            up = live.heel(*DEFAULT_GRAPH, *options)
            live.wait(lambda: live.moving, "motion")
            first, moved = live.commands[0].at, next(filter(moves, live.commands)).at
            processes = family(up)
            live.pause(1)
            began, used_sec = time.time(), cpu_sec(processes)
            live.pause(seconds)
            ended, used_sec = time.time(), cpu_sec(processes) - used_sec
            live.pause(0.5)
            ages_ms = 1000 * live.ages_sec(began, ended)
            early, _, late = (np.nanmedian(part) for part in np.array_split(ages_ms, 3))
            memory_mb, whole_mb = pss_mb(processes), resident_mb(processes)
            modes = [status.mode for at, status in live.statuses if began <= at < ended]
            torch = any("libtorch" in part.path for p in processes for part in p.memory_maps())
        rows.append(
            [
                name,
                Figure(len(ages_ms) / (ended - began), ".1f", "≥", 29 if usual else None),
                Figure(np.isnan(ages_ms).sum(), ".0f", "≤", 0 if usual else None),
                Figure(np.nanmedian(ages_ms), ".1f"),
                Figure(np.nanpercentile(ages_ms, 95), ".1f", "<", P95_MS if usual else None),
                Figure(late - early, "+.1f", "<", 1000 / 30),
                Figure(used_sec / (ended - began), ".2f", "<", CORES if usual else None),
                Figure(memory_mb, ".0f", "<", MEMORY_MB if usual else None),
                Figure(whole_mb, ".0f", "<", MEMORY_MB if usual else None),
                Figure(
                    np.isin(modes, _HALTED, invert=True).mean(), ".2f", "≥", 0.9 if usual else None
                ),
                Figure(torch, ".0f", "≤", 0),
            ]
        )
        if usual:
            to_motion = Figure(moved - launched, ".2f", "≤", 3 + _LISTENING_SEC[size is None])
            starts.append([name, Figure(first - launched, ".2f", "≤", 3), to_motion])
    header = ["", "camera (Hz)", "dropped", "median (ms)", "p95 (ms)", "growth (ms)", "cores"]
    note = (
        f"{seconds} s each. Times run from before the frame's first message is built until after "
        "its command is published. Growth is the median of the last third less that of the first. "
        "Cores and memory sum `heel up` and its nodes, which for the video include the source. "
        "PSS shares a library's pages with every program that maps them, so it is low on a busy "
        "machine; resident counts them once and in full. "
        "CSRT is slower than the camera on so large a target."
    )
    header += ["PSS (MB)", "resident (MB)", "time planning", "torch"]
    yield Table("The graph, from image to cmd_vel", header, rows, note)
    yield Table("From `heel up` to", ["", "first command (s)", "first motion (s)"], starts)


def _identity(bench: Bench) -> Table:
    offline = bench.each("people", {"Follower": follower({})}, LIVE_TASKS)["Follower"]
    rows: list[list[Cell]] = []
    for task in bench.tasks("people", LIVE_TASKS):
        here, there = _score_live(task), offline[task.name]
        rows.append(
            [
                task.name,
                Figure(there.recall),
                Figure(here.recall, target=there.recall - 0.03),
                Figure(there.wrong),
                Figure(here.wrong, ".3f", "≤", there.wrong + 0.03),
            ]
        )
    header = ["", "recall offline", "recall live", "wrong offline", "wrong live"]
    note = "Replayed at full speed, with late detections. A dropped frame keeps the last box."
    return Table("The live graph beside `heel follow`", header, rows, note)


def _score_live(task: Task) -> Score:
    stamps = np.array([frame.stamp for frame in task.frames()])
    part = "--input", task.source, "--start", task.start, "--frames", len(task)
    with Live() as live:
        targets = live.listen(Target, topics.TARGET)
        up = live.heel(*DEFAULT_GRAPH, *part, "--box=" + ",".join(map(str, task.first_box)))
        live.loop.until(lambda: up.process.poll() is not None, float("inf"))
    boxes = np.full((len(task), 4), np.nan)
    for target in targets:
        index = np.abs(stamps - from_time(target.stamp)).argmin()
        boxes[index:] = from_optional(target.box) or np.nan
    return score(task.labels, boxes, stamps)
