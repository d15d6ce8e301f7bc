"""How long each operator's command takes, beside a graph that is following someone."""

import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from harness.scene import scene

from benchmarks.bench import Bench
from benchmarks.graph_live import DEFAULT_GRAPH, Live
from benchmarks.tables import Cell, Figure, Table
from heel.errors import HeelError

COMMAND_SEC = 1.0
COMMANDS = (
    "choose",
    "enable",
    "status",
    "set control.distance_m=1.5",
    "remember ada",
    "people",
    "stop",
    "release",
    "disable",
    "forget",
)
"""In an order in which none is refused."""


def run(bench: Bench) -> Iterator[Table]:
    laps = 1 if bench.quick else 5
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as people, Live(partial(scene, size=(960, 540))) as live:
        live.environment["XDG_DATA_HOME"] = people
        live.heel(*DEFAULT_GRAPH)
        live.wait(lambda: live.moving, "motion")
        for command in COMMANDS * laps:
            times[command].append(_time(live, command))
    rows: list[list[Cell]] = []
    for command, runs in times.items():
        wall_sec, used_sec = np.array(runs).T
        median = Figure(np.median(wall_sec), ".2f", "<", COMMAND_SEC)
        rest = Figure(wall_sec.max(), ".2f"), Figure(np.median(used_sec), ".2f")
        rows.append([f"heel {command.split()[0]}", median, *rest])
    header = ["", "median (s)", "worst (s)", "processor (s)"]
    yield Table("Commands, from launch to exit", header, rows, f"{laps} runs of each.")


def _time(live: Live, command: str) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    began, used_sec = time.monotonic(), _children_sec()
    started = live.heel(*command.split())
    while started.process.poll() is None:
        live.loop.poll(0.005)
    if started.process.returncode:
        raise HeelError(f"heel {command} failed: {started.output.strip()}")
    return time.monotonic() - began, _children_sec() - used_sec


def _children_sec() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
