"""The shared feature map: one pass of the backbone, from which every box takes its features."""

import math
from typing import NamedTuple

import numpy as np

from heel.trackers.backbones import Grid, channel_gains, unit_cells
from heel.trackers.rtmdnet.kernels import roi_features
from heel.types import Array

COMPONENTS = 64
"""Under half of the backbone's channels, which halves the cost of RoIAlign and of fc4."""

CONTEXT = 1.1
"""Each region of interest is this much larger than its box, so that it holds the outline."""


class Projection:
    """Reduces a map to the principal components of the first frame's cells."""

    def __init__(self, features: Array) -> None:
        gains = channel_gains(features)
        cells = _centred_cells(features) * gains
        variances, axes = np.linalg.eigh(cells.T @ cells / len(cells))
        self._matrix = gains[:, None] * axes[:, -COMPONENTS:]
        self._energy = float(variances[-COMPONENTS:].sum())

    def __call__(self, features: Array) -> Array:
        """A map whose values are of about unit variance."""
        projected = (_centred_cells(features) @ self._matrix).reshape(*features.shape[:2], -1)
        return unit_cells(projected, self._energy) * math.sqrt(COMPONENTS)


def _centred_cells(features: Array) -> Array:
    """A row a cell. Each map loses its own mean, which is where a change of light shows most."""
    cells = features.reshape(-1, features.shape[2])
    centred: Array = cells - cells.mean(axis=0)
    return centred


class FeatureMap(NamedTuple):
    grid: Grid
    features: Array

    def samples(self, boxes: Array) -> Array:
        """A row of features for each box of the image."""
        sizes = boxes[:, 2:] * CONTEXT
        regions = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2, sizes])
        samples: Array = roi_features(self.features, self.grid.to_cells(regions))
        return samples
