"""track.csv: a row for each frame."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from heel.errors import InputError
from heel.recording.rows import Row, read_rows
from heel.types import State, Target

if TYPE_CHECKING:
    from heel.command import Command


class TrackRow(NamedTuple):
    """The file's columns. NaN is an empty cell."""

    frame: int
    time: float
    state: State
    x: float
    y: float
    w: float
    h: float
    confidence: float
    range: float
    linear: float
    angular: float
    mode: str = ""
    reason: str = ""
    """These two are empty in a file of 0.1.0."""

    @classmethod
    def of(cls, frame: int, target: Target, command: Command) -> TrackRow:
        """Rounded as in the file, so that a row equals itself read back."""
        box = target.box or (math.nan,) * 4
        range_m = math.nan if command.range_m is None else command.range_m
        values = (*box, target.confidence, range_m, command.linear, command.angular)
        # Adding zero turns -0.0 into 0.0.
        rounded: Iterator[Any] = (
            round(float(v), places) + 0.0 for v, places in zip(values, _DECIMALS, strict=True)
        )
        return cls(frame, round(target.stamp, 6), target.state, *rounded)._replace(
            mode=command.mode.value, reason=command.reason
        )


_DECIMALS = (2, 2, 2, 2, 3, 3, 4, 4)
"""From `x` to `angular`."""

_REQUIRED = TrackRow._fields[:-2]


class TrackWriter:
    """Writes `folder/track.csv`, and keeps an earlier one as `track.previous.csv`.

    Each row reaches the system at once, so that even a killed process leaves whole rows.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "track.csv"
        if self.path.is_file():
            self.path.replace(folder / "track.previous.csv")
        self._file = self.path.open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(TrackRow._fields)

    def write(self, row: TrackRow) -> None:
        start, numbers = (row.frame, f"{row.time:.6f}", row.state.value), row[3:11]
        self._rows.writerow([*start, *map(_cell, numbers, _DECIMALS), row.mode, _text(row.reason)])

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> TrackWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _cell(value: float, decimals: int) -> str:
    return "" if math.isnan(value) else f"{value:.{decimals}f}"


def _text(text: str) -> str:
    """On one line, with none of the marks at which a reader may split, and never a formula."""
    plain = " ".join(text.replace(";", ",").split())
    return "'" + plain if plain.startswith(("=", "+", "-", "@")) else plain


def read_track(path: Path) -> Iterator[TrackRow]:
    """The rows of a track.csv, even with a title above, columns moved or added, or empty rows."""
    rows = (row for row in read_rows(path) if any(row.cells))
    for header in rows:
        names = [cell.lower() for cell in header.cells]
        if set(_REQUIRED) <= set(names):
            break
    else:
        raise InputError(f"{path} is not a track.csv: no header has {','.join(_REQUIRED)}")
    columns = [names.index(name) for name in _REQUIRED]
    for row in rows:
        if len(row.cells) <= max(columns) or any(row.cells[len(names) :]):
            raise row.error(f"{len(row.cells)} values, where the header has {len(names)}")
        cells = dict(zip(names, row.cells, strict=False))
        mode, reason = cells.get("mode", "").lower(), cells.get("reason", "")
        yield _parse(row, columns)._replace(mode=mode, reason=reason)


def _parse(row: Row, columns: list[int]) -> TrackRow:
    frame, time, *rest = (row.number(column) for column in columns[:2] + columns[3:])
    if not (frame.is_integer() and 0 <= frame < 2**53):
        raise row.error(f"frame {row.cells[columns[0]][:20]!r} is not a whole number from 0")
    try:
        state = State(row.cells[columns[2]].lower())
    except ValueError:
        states = ", ".join(state.value for state in State)
        raise row.error(f"state {row.cells[columns[2]][:20]!r} is not one of {states}") from None
    numbers: list[Any] = rest
    return TrackRow(int(frame), time, state, *numbers)
