"""What mapping, planning and safety cost a frame, on random sites of the fast back end."""

import argparse
import gc
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.tables import Cell, Figure, Table
from heel.cli.numbers import whole_number
from heel.controller import Controller
from heel.threads import limit_threads
from heel_sim import fast
from heel_sim.random_site import random_scenario

FIRST_SEED = 10_000
# Any larger depth image is thinned to this.
DEPTH_SIZE = 160, 90
CALLS = ("on_odometry", "on_scan", "on_depth", "on_target", "command")


def frame_costs_ms(seed: int) -> list[tuple[str, float]]:
    """For each frame, the mode and all of the controller's processor time since the last one."""
    spent, frames = [0.0], []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any) -> Any:
            began = time.thread_time()
            answer = method(*args)
            spent[0] += time.thread_time() - began
            return answer

        return call

    def note(moment: fast.Moment) -> None:
        frames.append((moment.command.mode.value, 1000 * spent[0]))
        spent[0] = 0.0

    methods: Any = {name: timed(getattr(Controller, name)) for name in CALLS}
    with (
        mock.patch.multiple(Controller, **methods),
        mock.patch.object(fast, "IMAGE_SIZE", DEPTH_SIZE),
    ):
        fast.run_fast(random_scenario(seed), on_frame=note)
    return frames


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.driving", description=__doc__)
    parser.add_argument("--sites", type=whole_number(1, 1000), default=30, help="(30)")
    sites = parser.parse_args().sites
    limit_threads(1)
    frame_costs_ms(FIRST_SEED - 1)
    gc.freeze()  # As each node does, once it has loaded.
    frames = [frame for seed in range(sites) for frame in frame_costs_ms(FIRST_SEED + seed)]
    rows: list[list[Cell]] = []
    for mode in ("all", "following", "pursuing", "searching", "blocked"):
        if costs := [cost for name, cost in frames if mode in (name, "all")]:
            mean_ms, most_ms = (3.0, 25.0) if mode == "all" else (None, None)
            figures = (
                Figure(float(np.mean(costs)), ".2f", "≤", mean_ms),
                Figure(max(costs), ".1f", "≤", most_ms),
            )
            rows.append([mode, str(len(costs)), *figures])
    table = Table("Milliseconds a frame", ["Mode", "Frames", "Mean", "Most"], rows)
    print(table.markdown())
    return int(bool(table.missed))


if __name__ == "__main__":
    raise SystemExit(main())
