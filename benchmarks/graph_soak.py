"""Half an hour of a looping replay: memory and frame age must stay flat."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.graph_live import DEFAULT_GRAPH, Live, family, pss_mb
from benchmarks.tables import Cell, Figure, Table

_PARTS = 6


def soak(video: Path, minutes: float) -> Table:
    part_sec = 60 * minutes / _PARTS
    rows: list[list[Cell]] = []
    first = None
    with Live() as live:
        up = live.heel(*DEFAULT_GRAPH, "--input", video, "--loop")
        live.wait(lambda: live.moving, "motion")
        processes = family(up)  # A node that died would end the run here, as it should.
        for part in range(1, _PARTS + 1):
            ages_ms, following = [], []
            for _ in range(round(part_sec / 3)):  # Stamps repeat, so take less than a lap at once.
                live.statuses.clear()
                live.commands.clear()
                began = time.time()
                live.pause(3)
                ages_ms += list(1000 * live.ages_sec(began, time.time() - 0.3))
                following += [status.mode == "following" for _, status in live.statuses]
            memory_mb = sum(process.memory_full_info().uss for process in processes) / 1e6
            age_ms = float(np.nanmedian(ages_ms))
            first = first or (memory_mb, age_ms)
            rows.append(
                [
                    f"{part * part_sec / 60:g}",
                    Figure(pss_mb(processes), ".0f"),
                    Figure(memory_mb, ".0f", "≤", 1.05 * first[0]),
                    Figure(age_ms, ".1f", "≤", first[1] + 10),
                    Figure(np.mean(following), ".2f"),
                ]
            )
    header = ["minutes", "PSS (MB)", "private (MB)", "median age (ms)", "time following"]
    return Table("A looping replay", header, rows)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.graph_soak", description=__doc__)
    parser.add_argument("video", type=Path, help="of people, and over 3 s long")
    parser.add_argument("--minutes", type=float, default=30)
    args = parser.parse_args()
    table = soak(args.video, args.minutes)
    print(table.markdown())
    return int(table.missed > 0)


if __name__ == "__main__":
    sys.exit(main())
