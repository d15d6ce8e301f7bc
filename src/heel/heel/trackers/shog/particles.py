"""A particle filter over (x, ẋ, y, ẏ, h, w), with a constant-velocity model (section 2)."""

import math
from collections.abc import Callable

import numpy as np

from heel.geometry import Box
from heel.types import Array

SPREADS = (0.025, 0.017, 0.008)
"""The position's noise in each round of weighing and resampling in a frame, in mean sides."""

SHARPNESS = (1.5, 2.0, 3.0)
"""The power of the weights in each round."""

SIZE_NOISE = 0.015
ASPECT_NOISE = 0.002
"""Both are relative, at one deviation, in each round."""

VELOCITY_GAIN = 0.4
"""The share of a jump that goes into the velocity. The rest is put down to the camera's shake."""

VELOCITY_KEPT = 0.8


class Particles:
    def __init__(self, box: Box, count: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.centres = np.full((count, 2), (box.cx, box.cy))
        self.velocities = np.zeros((count, 2))
        self.sizes = np.full((count, 2), (box.w, box.h), float)

    @property
    def boxes(self) -> Array:
        return np.hstack([self.centres - self.sizes / 2, self.sizes])

    @property
    def mean(self) -> Box:
        return Box(*self.boxes.mean(axis=0).tolist())

    def predict(self) -> None:
        """X_t = F X_t-1. The noise is added by `filter`."""
        self.velocities *= VELOCITY_KEPT
        self.centres += self.velocities

    def filter(self, log_weights: Callable[[Array], Array], proposals: Array) -> Box:
        """Share the particles among the proposed shifts; then weigh them in ever finer rounds."""
        predicted = self.mean
        centre = np.array([predicted.cx, predicted.cy])
        self.centres = centre + np.resize(proposals, self.centres.shape)
        for spread, sharpness in zip(SPREADS, SHARPNESS, strict=True):
            self.diffuse(spread * math.sqrt(predicted.area), SIZE_NOISE, ASPECT_NOISE)
            self.resample(sharpness * log_weights(self.boxes))
        self.velocities += VELOCITY_GAIN * (self.centres - centre)
        return self.mean

    def diffuse(self, spread_px: float, size_noise: float, aspect_noise: float) -> Array:
        """Add Gaussian noise to each box. Gives the shifts."""
        noise = self._rng.standard_normal((len(self.centres), 4))
        shifts = spread_px * noise[:, :2]
        self.centres += shifts
        self.sizes *= np.exp(size_noise * noise[:, 2:3] + aspect_noise * noise[:, 3:] * (1, -1))
        return shifts

    def resample(self, log_weights: Array) -> None:
        """Systematic resampling: each particle is copied in proportion to its weight."""
        count = len(log_weights)
        ladder = np.exp(log_weights - log_weights.max()).cumsum(dtype=np.float64)
        rungs = (np.arange(count) + self._rng.random()) * (ladder[-1] / count)
        kept = np.searchsorted(ladder[:-1], rungs, side="right")
        self.centres, self.velocities = self.centres[kept], self.velocities[kept]
        self.sizes = self.sizes[kept]

    def move_to(self, box: Box) -> None:
        """Shift and resize the cloud so that its mean is `box`."""
        mean = self.mean
        self.centres += (box.cx - mean.cx, box.cy - mean.cy)
        self.sizes *= (box.w / mean.w, box.h / mean.h)
