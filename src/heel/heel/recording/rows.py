"""Read rows of numbers, as programs and spreadsheets save them."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from heel.errors import InputError

MAX_LINE_CHARS = 1_000_000
"""LaSOT keeps a flag for every frame on one line. Anything longer is not such a file."""


class Row(NamedTuple):
    path: Path
    line: int
    cells: list[str]

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}")

    def number(self, column: int) -> float:
        """NaN for an empty cell. A comma that did not split the row is a decimal comma."""
        cell = self.cells[column]
        try:
            value = float(cell.replace(",", ".") or "nan")
        except ValueError:
            value = math.inf
        if math.isinf(value):
            raise self.error(f"{cell[:20]!r} is not a number")
        return value

    def numbers(self) -> list[float]:
        return [self.number(column) for column in range(len(self.cells))]


def read_rows(path: Path) -> Iterator[Row]:
    """Each line that is not blank, split at semicolons, tabs, commas or else spaces."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS), ""), 1):
            if "\0" in line or len(line) == MAX_LINE_CHARS:
                raise InputError(f"{path} is not a text file of rows; save it as CSV in UTF-8")
            if line.strip():
                yield Row(path, number, _split(line))


def _split(line: str) -> list[str]:
    mark = next((mark for mark in ";\t," if mark in line.strip()), None)
    if mark is None:
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(mark)]
    short = line[: csv.field_size_limit()]
    return [cell.strip() for cell in next(csv.reader([short], delimiter=mark))]
