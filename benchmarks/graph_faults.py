"""Faults on the real graph at full speed, a lossy and then cut link, and a starved processor."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from typing import Any

import numpy as np
from harness import network
from harness.probe import frozen
from harness.scene import scene
from heel_msgs.srv import Choose
from sensor_msgs.msg import Image

from benchmarks.bench import Bench
from benchmarks.graph_live import (
    CPU_CGROUPS,
    DEFAULT_GRAPH,
    Live,
    cpu_sec,
    family,
    moves,
    throttled,
)
from benchmarks.tables import Cell, Figure, Table
from heel.errors import HeelError
from heel.types import Frame
from heel_ros import topics
from heel_ros.convert import from_time
from heel_ros.sensors import messages

STOP_SEC = 0.4
_TRIES, _TRY_SEC = 10, 8.0
_SIZE = (960, 540)
_camera = partial(scene, size=_SIZE)


def run(bench: Bench) -> Iterator[Table]:
    yield _faults()
    yield _starved(3 if bench.quick else 12)
    # In a new process, since Fast DDS looks at the network's interfaces only once.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool.submit(_split, 2 if bench.quick else 15).result()


def drive(live: Live) -> None:
    """Get to over 0.3 m/s from any state."""
    # A killed node's services stay listed, so call none until a new frame has passed every node.
    began = time.time()
    live.wait(lambda: any(began < from_time(at) < time.time() for at in live.status.frame))
    for _ in range(_TRIES):
        if not live.moving:
            live.call(topics.CHOOSE, Choose)
        live.call(topics.DISABLE)
        live.call(topics.ENABLE)
        live.pause(0.1)  # For a status from after those orders.
        if live.loop.until(lambda: live.status.linear > 0.3, _TRY_SEC):
            return
    raise HeelError(f"the robot does not reach 0.3 m/s ({live.status.mode}: {live.status.reason})")


def stopped_after(live: Live, began: float) -> float:
    still = (sent.at for sent in live.commands if sent.at > began and not moves(sent))
    return next(still, math.inf) - began


def _faults() -> Table:
    with Live(_camera) as live:
        up = live.heel(*DEFAULT_GRAPH)

        @contextmanager
        def camera(broken: Callable[[float], Frame | None] | None) -> Iterator[None]:
            live.camera = broken
            yield
            live.camera = _camera

        @contextmanager
        def once(act: Callable[[], object]) -> Iterator[None]:
            act()
            yield

        def kill(name: str) -> AbstractContextManager[None]:
            return once(lambda: up.nodes()[name].kill())

        @contextmanager
        def jump(seconds: float) -> Iterator[None]:
            live.skew_sec = seconds
            yield
            live.skew_sec = 0.0

        def nan_depth(stamp: float) -> Frame:
            nan = np.full(_SIZE[::-1], np.nan, np.float32)
            live.driver.publisher(topics.DEPTH).publish(
                messages.image(nan, "32FC1", messages.header(stamp))
            )
            return replace(_camera(stamp), depth=None)

        def corrupt(stamp: float) -> None:
            header = messages.header(stamp)
            live.driver.publisher(topics.IMAGE).publish(
                Image(header=header, width=960, height=540, data=b"123")
            )

        def stall() -> Any:
            return frozen(up.nodes()["detector"])

        # Each fault, how long it lasts, the limit on stopping, and whether it should resume.
        faults: list[tuple[str, Callable[[], Any], float, float | None, bool]] = [
            ("camera frozen for 2.8 s", lambda: camera(None), 2.8, STOP_SEC, True),
            ("camera frozen for 3.5 s", lambda: camera(None), 3.5, STOP_SEC, False),
            ("NaN depth for 1 s", lambda: camera(nan_depth), 1, STOP_SEC, True),
            ("corrupt images for 1 s", lambda: camera(corrupt), 1, STOP_SEC, True),
            ("detector stalled for 3 s", stall, 3, 2 + STOP_SEC, True),
            ("camera's clock 60 s ahead for 1 s", lambda: jump(60), 1, STOP_SEC, True),
            ("camera's clock 60 s back for 1 s", lambda: jump(-60), 1, STOP_SEC, True),
            ("tracker killed", lambda: kill("tracker_dcf"), 1, STOP_SEC, True),
            ("detector killed", lambda: kill("detector"), 3, None, True),
            ("arbiter killed", lambda: kill("arbiter"), 1, STOP_SEC, True),
            ("controller killed", lambda: kill("controller"), 1, None, False),
        ]
        rows: list[list[Cell]] = []
        for name, fault, seconds, limit_sec, should_resume in faults:
            drive(live)
            with fault():
                began = time.time()
                live.pause(seconds)
            resumed = live.loop.until(lambda: live.moving and live.status.linear > 0, 2.5)
            if name == "controller killed":  # Its last command stays the last one heard.
                resumed = any(moves(sent) for sent in live.commands if sent.at > began + 0.1)
            stop_sec = stopped_after(live, began)
            stop: Cell = Figure(stop_sec, ".2f", "≤", limit_sec)
            if limit_sec is None and math.isinf(stop_sec):
                stop = "no stop"
            rows.append(
                [name, stop, Figure(resumed, ".0f", "≥" if should_resume else "≤", should_resume)]
            )
    note = (
        "At 960×540 and 30 Hz, driving at over 0.3 m/s. Detections have a limit of their own, 2 s. "
        "A camera whose clock jumps is a fault, as control.own_clock is not set. "
        "A killed controller sends nothing until its successor's first zero; if the base's 0.6 s "
        "time-out comes first, that stops the robot."
    )
    return Table("Faults", ["", "zero after (s)", "resumes by itself"], rows, note)


def not_measured(title: str, why: str) -> Table:
    return Table(title, ["not measured"], [[why]])


def _starved(seconds: float) -> Table:
    if not os.access(CPU_CGROUPS, os.W_OK):
        return not_measured("A starved graph", f"needs to write to {CPU_CGROUPS} (cgroup v1)")
    rows: list[list[Cell]] = []
    with Live(_camera) as live:
        up = live.heel(*DEFAULT_GRAPH)
        for share in 0.25, 0.15, 0.1:
            drive(live)
            live.pause(1)
            processes = family(up)
            with throttled(processes, share):
                began, used_sec = time.time(), cpu_sec(processes)
                live.pause(seconds)
                ended, used_sec = time.time(), cpu_sec(processes) - used_sec
                tracker_says = live.health["tracker"]["message"]
            statuses = [status for at, status in live.statuses if began + 1 < at < ended]
            ages_sec = live.ages_sec(began + 1, ended - 0.5)
            speeds = [status.linear for status in statuses]
            rows.append(
                [
                    f"{share:g}",
                    Figure(used_sec / (ended - began), ".2f"),
                    Figure(np.isfinite(ages_sec).sum() / (ended - began - 1.5), ".1f"),
                    Figure(1000 * np.nanmedian(ages_sec), ".0f"),
                    Figure(np.mean(speeds), ".2f"),
                    Figure(sum("slow" in each.reason for each in statuses) / len(speeds), ".2f"),
                    Figure(sum(not a and b > 0 for a, b in pairwise(speeds)), ".0f", "≤", 1),
                    tracker_says,
                ]
            )
    header = ["share of a core", "used", "frames (Hz)", "median age (ms)", "mean speed (m/s)"]
    note = "One cgroup holds the whole graph to that share of a core. The camera is outside it."
    return Table(
        "A starved graph", [*header, "time saying so", "stop-starts", "diagnostics"], rows, note
    )


def _split(seconds: float) -> Table:
    if problem := network.unavailable() or ("" if network.can_lose_packets() else "needs nftables"):
        return not_measured("The split", problem)
    with network.Cable() as cable, Live(_camera) as live:
        cable.lose(5)
        live.heel(*DEFAULT_GRAPH, "--side", "robot", "--peer", network.WORKSTATION)
        desk = *DEFAULT_GRAPH, "--side", "workstation", "--peer", network.ROBOT
        live.start(*cable.workstation, sys.executable, "-m", "heel", *desk)
        live.wait(lambda: live.status.linear > 0.3, "speed")
        live.pause(1)
        began, lost = time.time(), cable.packets_lost()
        live.pause(seconds)
        cut_at, lost = time.time(), cable.packets_lost() - lost
        cable.cut()
        live.pause(1.5)
        cable.mend()
        resumed = live.loop.until(lambda: live.moving, 5)
    ages_ms = 1000 * live.ages_sec(began, cut_at - 0.5)
    stops = sum(
        moves(a) and not moves(b) for a, b in pairwise(live.commands) if began < b.at < cut_at
    )
    firsts = {from_time(s.frame[0]): at for at, s in live.statuses[::-1] if s.frame}
    answered = sorted(at for at in firsts.values() if began < at < cut_at)
    row: list[Cell] = [
        Figure(lost, ".0f", ">", 0),
        Figure(np.isfinite(ages_ms).mean(), ".2f"),
        Figure(np.nanmedian(ages_ms), ".0f"),
        Figure(np.nanpercentile(ages_ms, 95), ".0f"),
        Figure(1000 * np.diff(answered).max(), ".0f", "<", 300),
        Figure(stops, ".0f", "≤", 0),
        Figure(stopped_after(live, cut_at), ".2f", "≤", STOP_SEC),
        Figure(resumed, ".0f", "≥", 1),
    ]
    header = ["packets lost", "share of frames used", "median (ms)", "p95 (ms)", "longest gap (ms)"]
    note = f"Two network namespaces, with 5% of the packets dropped each way, for {seconds} s."
    return Table("The split", [*header, "stops", "zero after a cut (s)", "resumes"], [row], note)
