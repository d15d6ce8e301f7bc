"""One fragment's detector: random ferns, boosted online from bags (the paper's section 1.1)."""

import cv2
import numpy as np

from heel.trackers.mft import kernels
from heel.trackers.mft.kernels import SIDE
from heel.trackers.warps import warped_patches
from heel.types import Array

POOL = 20
CHOSEN = 10
COMPARISONS = 13

WARPS = 12
WARP_DEVIATIONS = (0.6, 0.6, 0.05, 0.05, 0.08)
"""Of a positive's shift in pixels, its two scales, and its turn in radians."""

BACKGROUNDS = 48
CLEARANCE_PX = 4
"""A window nearer than this to the fragment is no negative."""

VOTE_WEIGHT = 0.2
"""α. With more, the noisy-OR is sure after a few ferns, and cannot tell the rest apart."""

VARIANCE_GATE = 0.25
"""A window with less than this share of the variance last learned gets no vote."""


class FernDetector:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        # As in TLD, the two pixels of a comparison share a row or a column.
        first = rng.integers(SIDE, size=(POOL, COMPARISONS, 2))
        axis = np.eye(2, dtype=int)[rng.integers(2, size=(POOL, COMPARISONS))]
        second = (first + axis * rng.integers(3, SIDE - 2, (POOL, COMPARISONS, 1))) % SIDE
        self._pairs = np.concatenate([first, second], axis=2)
        self._counts = np.zeros((POOL, 2**COMPARISONS, 2), np.float32)
        self._log_odds = np.zeros((POOL, 2**COMPARISONS), np.float32)
        self._chosen = np.arange(CHOSEN)
        self._least_variance = 0.0

    def learn(self, grey: Array, corner: Array, look_alikes: Array, rounds: int = 1) -> None:
        """Algorithm 1, on one bag of warps of the fragment at `corner` and on its background."""
        warps, count = self._warps(grey, corner, WARPS * rounds), WARPS * rounds
        last = np.subtract(grey.shape[::-1], SIDE)
        others = self._rng.integers(last + 1, size=(BACKGROUNDS * rounds, 2))
        others = np.concatenate([others, look_alikes])
        others = others[np.abs(others - corner).max(axis=1) > CLEARANCE_PX]
        stacked = np.arange(count)[:, None] * (0, SIDE)
        leaves = np.hstack(
            [
                kernels.leaves_at(warps, stacked, self._pairs),
                kernels.leaves_at(grey, others, self._pairs),
            ]
        )
        votes = kernels.count_leaves(self._counts, self._log_odds, leaves, count)
        self._chosen = kernels.choose_ferns(VOTE_WEIGHT * votes, count, CHOSEN)
        self._least_variance = VARIANCE_GATE * float(warps[:SIDE].var())

    def scan(self, grey: Array, variance: Array) -> Array:
        """H(x) of (3) for the window at every corner, or 0 where it is negative or too flat."""
        strength = kernels.scan(grey, self._pairs, self._log_odds, self._chosen)
        return np.asarray(np.maximum(strength, 0) * (variance >= self._least_variance))

    def posterior(self, grey: Array, corners: Array) -> float:
        """p_avg at the best of these corners. As in TLD, a leaf that has seen nothing says 0."""
        leaves = kernels.leaves_at(grey, corners, self._pairs[self._chosen])
        seen = self._counts[self._chosen[:, None], leaves]
        return float((seen[..., 1] / (seen.sum(axis=2) + 1e-6)).mean(axis=0).max())

    def _warps(self, grey: Array, corner: Array, count: int) -> Array:
        """Shifted, scaled, turned and noisy copies of the fragment, one under another."""
        poses = self._rng.standard_normal((count, 5)) * WARP_DEVIATIONS
        poses[0] = 0
        poses[:, :2] += corner + SIDE / 2
        plane = grey[..., None].astype(np.float32)
        warps = warped_patches(plane, poses, SIDE, SIDE).reshape(-1, SIDE)
        return cv2.convertScaleAbs(warps + 1.5 * self._rng.standard_normal(warps.shape, np.float32))


def window_variances(grey: Array) -> Array:
    """The variance of the fragment-sized window at every corner."""
    mean = cv2.boxFilter(grey, cv2.CV_32F, (SIDE, SIDE), anchor=(0, 0))
    square = cv2.sqrBoxFilter(grey, cv2.CV_32F, (SIDE, SIDE), anchor=(0, 0))
    return np.asarray(square - mean * mean)[: 1 - SIDE, : 1 - SIDE]
