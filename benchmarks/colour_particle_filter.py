"""Nummiaro, Koller-Meier and Van Gool's adaptive colour particle filter (2003): shog's baseline.

It has shog's particles and its three rounds a frame, which the original lacks.
"""

import math
from collections.abc import Callable

import numpy as np

from heel.crops import crop
from heel.geometry import Box
from heel.trackers.base import Tracker, bounded
from heel.trackers.shog.particles import VELOCITY_GAIN, Particles
from heel.trackers.window import Window
from heel.types import Array, Estimate, Image, size_of

PARTICLES = 100
BINS = 8**3
TARGET_PX = (32, 32)

SPREAD, SPREAD_GROWTH, MAX_SPREAD = 0.2, 0.05, 0.7
"""The position's noise in mean sides, and how it grows with each frame of a loss."""

SIZE_NOISE, ASPECT_NOISE = 0.009, 0.004
"""Less than shog's, as a histogram says little of the size. The first grows in a wider search."""

ROUNDS = ((1.0, 0.5), (0.3, 1.0), (0.12, 1.5))
"""The share of the position's noise in each round, and the power of the weights."""

JUMP_COST = 1.6
"""The log prior for each deviation from the prediction, which the later rounds would forget."""

SIGMA = 0.1
"""Of the Gaussian in the Bhattacharyya distance."""

LEARNING_RATE = 0.02
LEARN_ABOVE = 0.85
LOST_BELOW = 0.6
"""Both are Bhattacharyya coefficients."""

# A box is read at the points of a 20×20 grid that lie in its ellipse, weighted by k(r) = 1 − r².
_GRID = (np.array(list(np.ndindex(20, 20))) + 0.5) / 20
_KERNEL = 1 - ((2 * _GRID - 1) ** 2).sum(axis=1)
_POINTS, _WEIGHTS = _GRID[_KERNEL > 0], _KERNEL[_KERNEL > 0] / _KERNEL[_KERNEL > 0].sum()


class Colours:
    """The RGB bin of each pixel within `reach` mean sides of `box`."""

    def __init__(self, image: Image, box: Box, reach: float) -> None:
        margin = reach * math.sqrt(box.area) * np.divide(TARGET_PX, box[2:])
        across, down = np.ceil(margin).clip(1, 128).astype(int).tolist()
        self._window = Window.around(box, TARGET_PX, (across, down))
        self._bins = (crop(image, *self._window) >> 5) @ np.array([64, 8, 1])

    def histograms(self, boxes: Array) -> Array:
        corners, sizes = self._window.from_image(boxes[:, :2]), boxes[:, 2:] * self._window.zoom
        x, y = (
            (corners[:, [axis]] + sizes[:, [axis]] * _POINTS[:, axis]).clip(0, side - 1).astype(int)
            for axis, side in enumerate(self._window.size)
        )
        slots = self._bins[y, x] + BINS * np.arange(len(boxes))[:, None]
        counts = np.bincount(slots.ravel(), np.tile(_WEIGHTS, len(boxes)), BINS * len(boxes))
        return counts.reshape(len(boxes), BINS)


class ColourParticleFilter(Tracker):
    def _init(self, image: Image, box: Box) -> None:
        self._model = Colours(image, box, 0).histograms(np.array([box]))[0]
        self._particles = Particles(box, PARTICLES, self.rng)
        self._box, self._lost_frames = box, 0

    def _update(self, image: Image) -> Estimate:
        spread = min(SPREAD + SPREAD_GROWTH * self._lost_frames, MAX_SPREAD)
        self._particles.predict()
        colours = Colours(image, self._particles.mean, 2.5 * spread + 0.1)
        box = self._filter(
            lambda boxes: (self._coefficients(colours.histograms(boxes)) - 1) / (2 * SIGMA**2),
            spread,
        )
        seen = colours.histograms(np.array([box]))[0]
        likeness = float(self._coefficients(seen))
        if likeness < LOST_BELOW:
            self._lost_frames += 1
            self._particles.velocities[:] = 0
        else:
            self._box, self._lost_frames = bounded(box, size_of(image)), 0
        self._particles.move_to(self._box)
        if likeness > LEARN_ABOVE:
            self._model += LEARNING_RATE * (seen - self._model)
        return Estimate(self._box, float(np.interp(likeness, (0, LOST_BELOW, 1), (0, 0.25, 1))))

    def _filter(self, log_likelihood: Callable[[Array], Array], spread: float) -> Box:
        cloud, predicted = self._particles, self._particles.mean
        spread_px = spread * math.sqrt(predicted.area)
        for share, sharpness in ROUNDS:
            size_noise = max(share * spread / SPREAD, 1) ** 2 * SIZE_NOISE
            shifts = cloud.diffuse(share * spread_px, size_noise, ASPECT_NOISE)
            cloud.velocities += VELOCITY_GAIN * shifts
            jumps = np.hypot(*(cloud.centres - (predicted.cx, predicted.cy)).T) / spread_px
            cloud.resample(sharpness * (log_likelihood(cloud.boxes) - JUMP_COST * jumps))
        return cloud.mean

    def _coefficients(self, histograms: Array) -> Array:
        """Bhattacharyya's ρ with the model. The distance is √(1 − ρ)."""
        return np.asarray(np.sqrt(histograms) @ np.sqrt(self._model))
