"""How much of a person a detection shows, and where the rest of them must be."""

from dataclasses import dataclass

from heel.geometry import Box, Size
from heel.ranging import measure_range
from heel.types import Array, Depth, Detections

ASPECT = 0.35
"""A walking person's width over their height."""

EDGE = 0.02
"""A box this near the edge of what was searched, in its own heights, is cut by it."""

CUT = 0.6
"""At most this much shows of someone at the edge, as a stride is as wide as a whole body."""

FOOT_BAND = 0.1
"""Whoever stands lower in the image is nearer. Within this many heights, either may be."""

SURE_SCORE = 0.7
"""The detector scores a whole body at least this, and a limb less."""

WEAK_SCORE = 0.5
"""A detection that scores less may be a second box on someone, or a coat on a hook."""

SAME_BODY = 0.6
"""A box with this share inside another may be a second detection of one person."""

LEAST_VISIBLE = 0.15
"""The detector has found something of anyone it reports."""

CLEAR = 0.75
"""A view that shows less of the body is neither learned nor trusted for its size."""


@dataclass(frozen=True, eq=False)
class Observation:
    box: Box
    score: float
    embedding: Array | None
    visible: float
    """From 0 to 1: the share of the body that shows."""
    cut: int
    """The side on which an edge or a nearer person cuts the box: -1 left, 1 right, 0 neither."""
    range_m: float | None = None
    at_edge: bool = False
    """Of the image, on its left or right."""
    unlike: bool = False
    """Their colours rule them out, so they were not embedded."""

    @property
    def clear(self) -> bool:
        return self.visible >= CLEAR

    def cosine(self, other: "Observation") -> float | None:
        """Between the two embeddings, if both views have one."""
        if self.embedding is None or other.embedding is None:
            return None
        return float(self.embedding @ other.embedding)

    def body(self, expected: Box | None = None) -> Box:
        """The box with the hidden part put back, for someone of the `expected` size."""
        box = self.box
        short = expected and box.h < CLEAR * expected.h
        if expected and short and abs(box.y - expected.y) < FOOT_BAND * expected.h:
            box = box._replace(h=expected.h)  # The head is in place, so the legs are hidden.
        width = max(box.w, box.h * (expected.w / expected.h if expected else ASPECT))
        if self.cut:
            return Box(box.right - width if self.cut < 0 else box.x, box.y, width, box.h)
        return box


def observe(detections: Detections, size: Size, depth: Depth | None = None) -> list[Observation]:
    searched, observations = detections.region.clipped(size), []
    for item in detections.items:
        box = item.box
        covers = [
            (share * sureness(other.score), other.box.cx)
            for other in detections.items
            if other is not item and other.score and (share := covered_share(box, other.box))
        ]
        visible = max(1 - sum(share for share, _ in covers), 0.0)
        cut = _side_cut(box, searched)
        if cut:
            visible *= CUT * min(box.w / (ASPECT * box.h), 1.0)
        elif visible < CLEAR:
            cut = 1 if max(covers)[1] > box.cx else -1
        visible = max(visible * sureness(item.score), LEAST_VISIBLE)
        range_m = None if depth is None else measure_range(depth, box, size)
        at_edge = bool(_side_cut(box, Box(0.0, 0.0, *size)))
        observations.append(
            Observation(
                box, item.score, item.embedding, visible, cut, range_m, at_edge, item.unlike
            )
        )
    return observations


def sureness(score: float) -> float:
    """From 0 to 1: how far a detection with this score stands for a whole person."""
    return min(score / SURE_SCORE, 1.0)


def _side_cut(box: Box, area: Box) -> int:
    return int(area.right - box.right < EDGE * box.h) - int(box.x - area.x < EDGE * box.h)


def same_body(first: Box, second: Box) -> bool:
    return max(first.share_in(second), second.share_in(first)) > SAME_BODY


def covered_share(box: Box, other: Box) -> float:
    """How much of `box` the person in `other` hides, by the chance that they are in front."""
    in_front = 0.5 + (other.bottom - box.bottom) / (FOOT_BAND * box.h)
    return min(in_front, 1.0) * box.share_in(other) if in_front > 0 else 0.0
