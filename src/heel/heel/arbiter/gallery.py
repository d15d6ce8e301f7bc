"""Remember what the target looks like, and what the others look like."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from heel.detection.identity_params import IdentityParams
from heel.types import Array

VIEW_SEC = 0.4
"""The target is learned this often, as in the fit, so that a count of views means the same."""


class Similarity(NamedTuple):
    """Cosines between one embedding and a gallery."""

    target: float
    """The average of those to the target's most similar view and to their mean view."""
    rival: float = 0.0
    """To the most similar view of anyone else."""
    views: int = 1
    """How many of the target the gallery has."""


class Views:
    """A bounded set of embeddings. When full, it drops the older of its two most similar."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.clear()

    def clear(self) -> None:
        self.rows: Array = np.empty((0, 0), np.float32)
        self._products: Array = np.empty((0, 0), np.float32)
        """Between each view and every later one, and otherwise 0."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def mean(self) -> Array:
        """Of length 1."""
        total: Array = self.rows.sum(axis=0)
        return total / max(float(np.linalg.norm(total)), 1e-9)

    def nearest(self, embedding: Array) -> float:
        return float((self.rows @ embedding).max())

    def add(self, embedding: Array) -> None:
        if not self._capacity:
            return
        if len(self) < self._capacity:
            self.rows = np.vstack([self.rows, embedding]) if len(self) else np.array([embedding])
            self._products = np.pad(self._products, (0, 1))
            slot = len(self) - 1
        else:
            products = self.rows @ embedding
            slot = int(np.maximum(self._products.max(axis=1), products).argmax())
            self.rows[slot] = embedding
        self._products[:, slot] = self.rows @ embedding
        self._products[slot] = 0
        vars(self).pop("mean", None)


class Gallery:
    def __init__(self, params: IdentityParams) -> None:
        self.target = Views(params.long_term)
        self.others = Views(params.others)

    def similarity(self, embedding: Array) -> Similarity:
        to_target = (self.target.nearest(embedding) + float(self.target.mean @ embedding)) / 2
        rival = self.others.nearest(embedding) if len(self.others) else 0.0
        return Similarity(to_target, rival, len(self.target))
