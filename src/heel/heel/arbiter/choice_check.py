"""Look for whom a choice means before the present target is dropped for them."""

import math

from heel.arbiter import choosing
from heel.arbiter.base import CLICK_SEC, REPEAT_SEC
from heel.arbiter.observation import WEAK_SCORE
from heel.arbiter.scheduler import first_look
from heel.errors import InputError
from heel.geometry import TOUCHING_IOU, Box, Size
from heel.types import Choice, Detection, DetectionRequest, Detections

_NEAREST_SEC = 1.0
"""How long the default choice looks. A place gets `CLICK_SEC`."""


class ChoiceCheck:
    """Pass each frame to `request`, and each of the detector's answers to `judge`."""

    def __init__(self, choice: Choice, side_px: int) -> None:
        self.looked = False
        self._choice, self._side_px = choice, side_px
        self._size: Size = (0, 0)
        self._default = choosing.DefaultChoice()
        self._began = self._asked_at = math.inf
        self._waiting = self._doubtful = False

    @property
    def refusal(self) -> str:
        if self._choice.point:
            return "nobody is at {:.0f},{:.0f}".format(*self._choice.point)
        if self._doubtful:
            return "the nearest person is not plain to see; choose by a point"
        return "nobody is in that box" if self._choice.box else "nobody is in view"

    def request(self, stamp: float, size: Size) -> DetectionRequest | None:
        if stamp == self._asked_at or (self._waiting and 0 < stamp - self._asked_at < REPEAT_SEC):
            return None
        self._began, self._asked_at, self._size = min(self._began, stamp), stamp, size
        self._waiting = True
        return first_look(stamp, size, self._side_px)

    def judge(self, detections: Detections) -> Detection | None:
        """The chosen one, or None to look again. It raises `InputError` if nobody is there."""
        choice, items = self._choice, detections.items
        waited_sec = detections.stamp - self._began
        if waited_sec < -1e-6 or detections.region.iou(Box(0, 0, *self._size)) < 0.99:
            return None  # The answer to an earlier request.
        self.looked, self._waiting = True, False
        if box := choice.box:
            there = any(item.box.iou(box) >= TOUCHING_IOU for item in items)
            chosen = Detection(box.clipped(self._size), 1.0) if there else None
        elif choice.point:
            chosen = choosing.under_point(items, choice.point)
        else:
            chosen = self._default.pick(items, self._size, patient=waited_sec < CLICK_SEC)
            self._doubtful = any(item.score >= WEAK_SCORE for item in items)
        if not chosen and waited_sec >= (CLICK_SEC if choice.box or choice.point else _NEAREST_SEC):
            raise InputError(self.refusal)
        return chosen
