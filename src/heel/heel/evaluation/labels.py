"""Label files. Each reader gives rows of x, y, w, h and visible share, with pixels from 0.

The files count pixels from 1, except for track.csv. A row of NaN is a frame in which the
target is out of view.
"""

import math
from array import array
from pathlib import Path

import numpy as np

from heel.errors import InputError
from heel.geometry import Box, Size
from heel.recording.rows import Row, read_rows
from heel.recording.track_file import TrackRow, read_track
from heel.types import Array, State

MAX_FRAMES = 5_000_000
"""Nearly two days at 30 Hz."""

_ABSENT = [math.nan] * 5
_HEADERS = (["x", "y", "w", "h"], ["x", "y", "width", "height"])
_MOT_PEDESTRIAN = 1


def read_labels(path: Path) -> Array:
    """A file with one `x,y,w,h[,visible]` row for each frame."""
    values, previous = array("d"), 0
    for row in read_rows(path):
        if not values and [cell.lower() for cell in row.cells[:4]] in _HEADERS:
            continue
        if values and row.line != previous + 1:
            raise row.error("a blank line comes before it; delete that, or write NaN for no target")
        if row.line > MAX_FRAMES:
            raise row.error(f"a label file may have at most {MAX_FRAMES:,} rows")
        values.extend(_label(row))
        previous = row.line
    return np.array(values).reshape(-1, 5)


def _label(row: Row) -> list[float]:
    if not any(row.cells):  # A spreadsheet's padding, or a frame with no target.
        raise row.error("its cells are empty; delete it, or write NaN for no target")
    numbers = row.numbers()
    if all(math.isnan(number) for number in numbers):
        return _ABSENT
    while math.isnan(numbers[-1]):
        numbers.pop()
    if len(numbers) not in (4, 5) or any(math.isnan(number) for number in numbers):
        raise row.error(f"expected x,y,w,h or x,y,w,h,visible, not {' '.join(row.cells)[:60]!r}")
    x, y, w, h, visible = [*numbers, 1.0][:5]
    if not 0 <= visible <= 1:
        raise row.error(f"the fifth value is the visible share, from 0 to 1, not {visible:g}")
    # OTB and LaSOT write 0,0,0,0 where there is no target.
    return [x - 1, y - 1, w, h, visible] if w > 0 and h > 0 else _ABSENT


def read_track_labels(path: Path) -> tuple[int, Array, float | None]:
    """A corrected track.csv: its first frame, the labels from there, and its frame rate if any."""
    values = array("d")
    for row in read_track(path):
        if len(values) == 7 * MAX_FRAMES:
            raise InputError(f"{path}: a label file may have at most {MAX_FRAMES:,} rows")
        values.extend([row.frame, row.time, *_track_label(path, row)])
    table = np.array(values).reshape(-1, 7)
    if not len(table):
        raise InputError(f"{path} has no rows")
    table = table[table[:, 0].argsort()]
    frames = table[:, 0].astype(np.int64)
    if len(breaks := np.flatnonzero(np.diff(frames) != 1)):
        before, after = frames[breaks[0] : breaks[0] + 2]
        problem = f"{before} has two rows" if before == after else f"{before + 1} has no row"
        raise InputError(
            f"{path}: frame {problem}; keep one for each frame, with an empty box for no target"
        )
    seconds = float(table[-1, 1] - table[0, 1])
    return int(frames[0]), table[:, 2:], (len(table) - 1) / seconds if seconds > 0 else None


def _track_label(path: Path, row: TrackRow) -> list[float]:
    box = [row.x, row.y, row.w, row.h]
    if all(map(math.isnan, box)) or not any(box):
        return _ABSENT
    place = f"{path}, frame {row.frame}"
    if any(map(math.isnan, box)) or min(row.w, row.h) <= 0:
        raise InputError(f"{place}: give x, y and a positive w and h, or leave all four empty")
    # Either the box was added and the state forgotten, or the state was changed and the box left.
    if row.state is not State.TRACKING:
        raise InputError(
            f"{place} has a box, but its state is {row.state.value}; "
            "empty the box, or set the state to tracking"
        )
    return [*box, 1.0]


def read_flags(path: Path, frames: int) -> Array:
    """LaSOT's `full_occlusion.txt` or `out_of_view.txt`: a 0 or 1 for each frame."""
    flags = [number == 1 for row in read_rows(path) for number in row.numbers()]
    if len(flags) < frames:
        raise InputError(f"{path} has {len(flags)} flags for {frames} labelled frames")
    return np.array(flags[:frames], dtype=bool)


def read_mot(path: Path, size: Size, frames: int) -> dict[int, tuple[int, Array]]:
    """Each pedestrian of a MOTChallenge `gt.txt`: their first frame, and labels from there."""
    people: dict[int, dict[int, list[float]]] = {}
    for row in read_rows(path):
        numbers = row.numbers()
        if len(numbers) < 6 or any(math.isnan(number) for number in numbers[:6]):
            raise row.error("expected frame,id,x,y,w,h and then flag,class,visible")
        frame, person, x, y, w, h = numbers[:6]
        if not 1 <= frame <= min(frames, MAX_FRAMES):
            raise row.error(f"frame {frame:g} is not among the sequence's {frames}")
        # MOT15's ten columns end in world coordinates, where later years have class and visibility.
        kind, visible = numbers[7:] if len(numbers) == 9 else (_MOT_PEDESTRIAN, 1.0)
        box = Box(x - 1, y - 1, w, h).clipped(size)
        if numbers[6:7] != [0] and kind == _MOT_PEDESTRIAN and box.area > 0:
            people.setdefault(int(person), {})[int(frame) - 1] = [*box, visible]
    return {
        person: (
            min(rows),
            np.array([rows.get(i, _ABSENT) for i in range(min(rows), max(rows) + 1)]),
        )
        for person, rows in sorted(people.items())
    }
