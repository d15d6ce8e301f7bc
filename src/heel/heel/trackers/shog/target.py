"""What the target looks like, and what lies beside it, as descriptors."""

import numpy as np

from heel.trackers.shog.kernels import BINS, BLOCKS, LENGTH
from heel.types import Array

RECENT_FIRST, STEADY_FIRST = 0.12, 0.5
"""How much of each mean is always the first view, which stops it from drifting."""

STEADY_PACE = 0.3
"""The steady mean's learning rate, as a share of the recent one's."""

EARLY_PACE = 8.0
"""The first views count alike, up to this many times the rate, as one alone shows only one pose."""

LOOK_ALIKES = 24
"""How many of the latest look-alikes beside the target are remembered."""

BACKGROUND_WEIGHT = 0.6
"""The share of their mean that is taken from the target's descriptor."""

DOUBT_MARGIN, DOUBT_WEIGHT = 0.1, 0.3
"""A match that is not this much more like the target than any look-alike forfeits this share."""

_HANN = np.hanning(BLOCKS + 2)[1:-1] ** 0.3
TAPER = np.tile(np.outer(_HANN, _HANN).ravel(), BINS).astype(np.float32)
"""The outer blocks are often background, so they count for less."""


class TargetModel:
    def __init__(self, first: Array, learning_rate: float) -> None:
        self._first = self._recent = self._steady = first
        self._rate, self._views = learning_rate, 1
        self._look_alikes = np.zeros((LOOK_ALIKES, LENGTH), np.float32)

    @property
    def recent(self) -> Array:
        """What to search for: the recent looks, less what they share with the look-alikes."""
        background = BACKGROUND_WEIGHT * self._look_alikes.mean(axis=0)
        return np.asarray(self._anchored(self._recent, RECENT_FIRST) - background)

    @property
    def centre(self) -> Array:
        """The likelihood's centre. Half of it changes too slowly to drift with the box's size."""
        return (self.recent + self._anchored(self._steady, STEADY_FIRST)) / 2

    def score(self, seen: Array) -> float:
        likeness = float(seen @ self.recent)
        doubt = max(float((self._look_alikes @ seen).max()) + DOUBT_MARGIN - likeness, 0)
        return likeness - DOUBT_WEIGHT * doubt

    def learn(self, seen: Array, look_alikes: Array) -> None:
        self._views += 1
        rate = min(max(self._rate, 1 / self._views), EARLY_PACE * self._rate)
        self._recent = self._recent + rate * (seen - self._recent)
        self._steady = self._steady + STEADY_PACE * self._rate * (seen - self._steady)
        self._look_alikes = np.vstack([look_alikes, self._look_alikes])[:LOOK_ALIKES]

    def correct(self, seen: Array) -> None:
        """A view that is known to be the target's counts as much as all the recent ones."""
        self._recent = (self._recent + seen) / 2

    def _anchored(self, mean: Array, first_share: float) -> Array:
        blend = TAPER * (first_share * self._first + (1 - first_share) * mean)
        return np.asarray(blend / (np.linalg.norm(blend) + 1e-6))
