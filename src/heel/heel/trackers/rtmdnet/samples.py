"""Training samples: where they are drawn, how they are varied, and how long they are kept."""

import math

import cv2
import numpy as np

from heel.geometry import Box
from heel.trackers.backbones import mean_side
from heel.trackers.sampling import boxes_by_overlap
from heel.types import Array, Image, size_of

TILT_DEG = 12.0

BLUR = 0.04
"""A deviation, in mean sides."""


def positive_boxes(rng: np.random.Generator, target: Box, count: int) -> Array:
    return boxes_by_overlap(rng, target, count, shift=0.1, scale=1.2, overlap=(0.7, 1))


def negative_boxes(rng: np.random.Generator, target: Box, count: int) -> Array:
    return boxes_by_overlap(rng, target, count, shift=1.6, scale=1.6, overlap=(0, 0.3))


def regression_boxes(rng: np.random.Generator, target: Box, count: int) -> Array:
    return boxes_by_overlap(rng, target, count, shift=0.3, scale=1.5, overlap=(0.6, 1))


def augmented(image: Image, target: Box) -> list[Image]:
    """The image twice, then mirrored, tilted each way and blurred, all with the target in place.

    These stand in for what the paper's layers learn offline from other videos.
    """
    centre = target.cx - 0.5, target.cy - 0.5
    mirror = np.array([[-1, 0, 2 * centre[0]], [0, 1, 0]])
    tilts = [cv2.getRotationMatrix2D(centre, angle, 1) for angle in (TILT_DEG, -TILT_DEG)]
    warped = [
        cv2.warpAffine(image, warp, size_of(image), borderMode=cv2.BORDER_REPLICATE)
        for warp in (mirror, *tilts)
    ]
    # A box filter of this deviation, whose cost does not grow with the target.
    width = 2 * round(math.sqrt(3) * BLUR * mean_side(target)) + 1
    return [image, image, *warped, cv2.blur(image, (width, width))]


def diluted(rng: np.random.Generator, samples: Array, negatives: Array, most: float) -> Array:
    """Each sample mixed with a random negative, whose share is up to `most`.

    Layers that never saw other videos learn from this that a fainter target is still the target.
    """
    others = negatives[rng.integers(len(negatives), size=len(samples))]
    mixed: Array = samples + most * rng.random((len(samples), 1), np.float32) * (others - samples)
    return mixed


class Memory:
    """The newest samples. It starts full of the first frame's, so its size never changes."""

    def __init__(self, first: Array, capacity: int) -> None:
        self.samples = first[np.arange(capacity) % len(first)]
        self._next = 0

    def add(self, samples: Array) -> None:
        self.samples[(self._next + np.arange(len(samples))) % len(self.samples)] = samples
        self._next = (self._next + len(samples)) % len(self.samples)

    def newest(self, count: int) -> Array:
        return self.samples[np.arange(self._next - count, self._next)]
