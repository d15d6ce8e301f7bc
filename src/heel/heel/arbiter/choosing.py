"""Pick the person whom a choice means."""

import math
from collections import deque
from collections.abc import Sequence

from heel.arbiter.observation import WEAK_SCORE
from heel.geometry import Box, Size
from heel.types import Detection

FAR_NEARER = 2.0
"""Whoever stands before the robot is not passed over for someone this many times as far away."""

DOUBT_LOOKS = 10
"""Someone who is weakly detected in one look is often missed in the next few."""


class DefaultChoice:
    """The most central near person, over the looks that one choice takes."""

    def __init__(self) -> None:
        self._doubts: deque[float] = deque(maxlen=DOUBT_LOOKS)

    def pick(self, items: Sequence[Detection], size: Size, *, patient: bool) -> Detection | None:
        """A weak detection of someone far nearer puts the choice off to the next look.

        If `patient`, so does one of anyone nearer.
        """

        def merit(item: Detection) -> float:
            """Height stands for nearness. Half-way to the edge, it takes 65% more to win."""
            offset = 2 * item.box.cx / size[0] - 1
            return item.box.h * math.exp(-2 * offset**2)

        sure = (item for item in items if item.score >= WEAK_SCORE)
        best = max(sure, key=lambda item: merit(item) * item.score, default=None)
        doubt = max((merit(item) for item in items if item.score < WEAK_SCORE), default=0.0)
        self._doubts.append(doubt)
        if best and max(self._doubts) <= FAR_NEARER * merit(best):
            return None if patient and doubt > merit(best) else best
        return None


def under_point(items: Sequence[Detection], point: tuple[float, float]) -> Detection | None:
    """Where boxes overlap, the one whose middle is nearest the point."""

    def offset(box: Box) -> float:
        return max(abs(point[0] - box.cx) / box.w, abs(point[1] - box.cy) / box.h)

    hits = [item for item in items if offset(item.box) <= 0.5]
    return min(hits, key=lambda item: offset(item.box) - item.score / 2, default=None)
