"""Pick the person whom a choice means."""

import math
from collections.abc import Sequence

from heel.geometry import Box, Size
from heel.types import Detection

MIN_SCORE = 0.5
"""A robot should not set off after what may be a coat on a hook."""

FAR_NEARER = 2.0
"""Whoever stands before the robot is not passed over for someone this many times as far away."""


def most_central_near(items: Sequence[Detection], size: Size, *, patient: bool) -> Detection | None:
    """A weak detection of someone far nearer puts the choice off to the next look.

    If `patient`, so does one of anyone nearer.
    """

    def merit(item: Detection) -> float:
        """Height stands for nearness. Half-way to the edge, someone must be 65% taller to win."""
        offset = 2 * item.box.cx / size[0] - 1
        return item.box.h * math.exp(-2 * offset**2)

    sure = (item for item in items if item.score >= MIN_SCORE)
    best = max(sure, key=lambda item: merit(item) * item.score, default=None)
    doubt = max((merit(item) for item in items if item.score < MIN_SCORE), default=0.0)
    return best if best and doubt <= merit(best) * (1 if patient else FAR_NEARER) else None


def under_point(items: Sequence[Detection], point: tuple[float, float]) -> Detection | None:
    """Where boxes overlap, the one whose middle is nearest the point."""

    def offset(box: Box) -> float:
        return max(abs(point[0] - box.cx) / box.w, abs(point[1] - box.cy) / box.h)

    hits = [item for item in items if offset(item.box) <= 0.5]
    return min(hits, key=lambda item: offset(item.box) - item.score / 2, default=None)
