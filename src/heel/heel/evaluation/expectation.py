"""Compare a run with an earlier one, row by row."""

import math
import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path

from heel.errors import InputError
from heel.geometry import Box
from heel.params import Params, param
from heel.recording.track_file import TrackRow, read_track


@dataclass(frozen=True)
class Tolerances(Params):
    """Wide enough for another processor's rounding, and too narrow for a change of behaviour."""

    iou: float = param(0.8, "The least IoU between the two boxes.")
    range_m: float = param(0.2, "The most that the ranges may differ.", unit="m", high=100)
    linear: float = param(0.05, "The same for forward speed.", unit="m/s", high=10)
    angular: float = param(0.1, "The same for turn rate.", unit="rad/s", high=10)
    frames: float = param(0.0, "The share of frames that may differ.")


class Expectation:
    """The earlier file is checked and set aside at once, as the new run may replace it."""

    def __init__(self, path: Path, tolerances: Tolerances) -> None:
        self._path = path
        self._tolerances = tolerances
        self._rows = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._expected = self._seen = self._differing = 0
        self._first_difference = self._misaligned = ""
        for row in read_track(path):
            pickle.dump(row, self._rows)
            self._expected += 1
        if not self._expected:
            raise InputError(f"{path} has no rows to compare with")
        self._rows.seek(0)

    def check(self, new: TrackRow) -> None:
        self._seen += 1
        if self._seen > self._expected or self._misaligned:
            return
        old = pickle.load(self._rows)
        if old.frame != new.frame:
            self._misaligned = f"row {self._seen} is frame {new.frame}, and was frame {old.frame}"
        elif difference := _difference(old, new, self._tolerances):
            self._differing += 1
            self._first_difference = self._first_difference or f"frame {new.frame}: {difference}"

    def verdict(self) -> tuple[bool, str]:
        """Whether the runs agree, and a line that says how."""
        if self._misaligned:
            return False, f"differs from {self._path}: {self._misaligned}"
        if self._seen != self._expected:
            return False, f"differs from {self._path}: {self._seen} rows, and was {self._expected}"
        if not self._differing:
            return True, f"matches {self._path} in all {self._seen} frames"
        agree = self._differing <= self._tolerances.frames * self._seen
        opening = f"matches {self._path} except" if agree else f"differs from {self._path}"
        count = f"{self._differing} of {self._seen} frames"
        return agree, f"{opening} in {count}, first in {self._first_difference}"

    def close(self) -> None:
        self._rows.close()


def _difference(old: TrackRow, new: TrackRow, tolerances: Tolerances) -> str:
    """Time is ignored, as a spreadsheet rounds it, and so is confidence."""
    if old.state != new.state:
        return f"the state is {new.state.value}, and was {old.state.value}"
    before, after = Box(*old[3:7]), Box(*new[3:7])
    if math.isnan(sum(before)) != math.isnan(sum(after)):
        return "only one of the runs has a box"
    if not math.isnan(sum(after)) and before != after and before.iou(after) < tolerances.iou:
        return f"the boxes' IoU is {before.iou(after):.3f}, under {tolerances.iou:g}"
    for name, was, now, limit in (
        ("range", old.range, new.range, tolerances.range_m),
        ("linear", old.linear, new.linear, tolerances.linear),
        ("angular", old.angular, new.angular, tolerances.angular),
    ):
        if math.isnan(was) != math.isnan(now) or abs(now - was) > limit:
            return f"{name} is {now:.3f}, and was {was:.3f}"
    return ""
