"""Boxes, in pixels counted from 0: a box covers x <= u < x + w and y <= v < y + h."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heel.errors import InputError

Size = tuple[int, int]
"""An image's width and height."""

TOUCHING_IOU = 0.2
"""Two boxes that overlap this much may be meant for one person."""


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> Box:
        return cls(float(cx - w / 2), float(cy - h / 2), float(w), float(h))

    @property
    def cx(self) -> float:
        return self.x + self.w / 2

    @property
    def cy(self) -> float:
        return self.y + self.h / 2

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def area(self) -> float:
        return self.w * self.h

    def intersection(self, other: Box) -> Box:
        """The shared part, with no area if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def shared_area(self, other: Box) -> float:
        """That of the intersection. Most pairs in a crowd are side by side, and return early."""
        if self.x >= other.x + other.w or other.x >= self.x + self.w:
            return 0.0
        return self.intersection(other).area

    def iou(self, other: Box) -> float:
        shared = self.shared_area(other)
        return min(shared / (self.area + other.area - shared), 1.0) if shared > 0 else 0.0

    def share_in(self, other: Box) -> float:
        """How much of this box's area lies inside the other, from 0 to 1."""
        shared = self.shared_area(other)
        return min(shared / self.area, 1.0) if shared > 0 else 0.0

    def clipped(self, size: Size) -> Box:
        return self.intersection(Box(0.0, 0.0, *size))

    def whole_pixels(self, size: Size) -> Box:
        """The nearest box of at least one whole pixel in an image of this size."""
        x, y = min(max(round(self.x), 0), size[0] - 1), min(max(round(self.y), 0), size[1] - 1)
        right, bottom = min(round(self.right), size[0]), min(round(self.bottom), size[1])
        return Box(x, y, max(right - x, 1), max(bottom - y, 1))

    def share_in_view(self, size: Size) -> float:
        return self.share_in(Box(0.0, 0.0, *size))

    def grown(self, x_factor: float, y_factor: float) -> Box:
        """Resized about the centre."""
        return Box.around(self.cx, self.cy, self.w * x_factor, self.h * y_factor)

    def rescaled(self, old: Size, new: Size) -> Box:
        """The same part of the view, in an image of another size."""
        sx, sy = new[0] / old[0], new[1] / old[1]
        return Box(self.x * sx, self.y * sy, self.w * sx, self.h * sy)


def check_box(box: Box, size: Size) -> None:
    """Refuse a box that marks nothing in an image of this size."""
    text = ",".join(f"{value:g}" for value in box)
    if not all(math.isfinite(value) for value in box):
        raise InputError(f"box {text} is not four finite numbers")
    if box.w < 1 or box.h < 1:
        raise InputError(f"box {text} needs a width and height of at least 1 px (it is x,y,w,h)")
    if box.clipped(size).area < 1:
        raise InputError(f"box {text} lies outside the {size[0]}x{size[1]} image")


def ious(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """`Box.iou` for arrays whose last axis is x, y, w, h. They broadcast, and NaN scores 0."""
    a, b = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(far - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)
    union = a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared
    return np.minimum(np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0), 1.0)
