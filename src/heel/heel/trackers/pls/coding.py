"""Sparse codes of local patches, and the classifier that reads them (the paper's section 2.4)."""

from typing import NamedTuple

import numpy as np

from heel.geometry import Size
from heel.trackers.channels import CHANNELS
from heel.trackers.pls import kernels
from heel.trackers.pls.view import CELL
from heel.types import Array

ATOMS = 24
L1, L2 = 0.02, 0.05
"""The elastic net's weights, for local patches whose length is about a quarter."""

SWEEPS = 4
STEP, DECAY = 3.0, 0.001
"""λ of (10), and the weight of ‖s‖² in the classifier's objective (9)."""


class Codes(NamedTuple):
    """Each has a row for each whole patch."""

    features: Array
    """The local patches' codes over D, side by side."""
    rebuilt: Array
    """[D, I, −I] times the codes, put together again as a whole patch's shades."""
    penalty: Array


class Coder:
    def __init__(self, positives: Array, shape: Size, rng: np.random.Generator) -> None:
        self._grid = shape[1] // CELL, shape[0] // CELL
        self.atoms = cluster(self._cells(positives).T, ATOMS, rng)

    def code(self, patches: Array) -> Codes:
        count = len(patches)
        codes, noise = kernels.elastic_net(self._cells(patches), self.atoms, L1, L2, SWEEPS)
        cells = (self.atoms.T @ codes + noise).reshape(CELL, CELL, count, *self._grid)
        both = np.abs(np.concatenate([codes, noise]))
        penalty = (both * (L1 + L2 / 2 * both)).sum(axis=0).reshape(count, -1).sum(axis=1)
        rebuilt = cells.transpose(2, 3, 0, 4, 1).reshape(count, -1)
        return Codes(np.ascontiguousarray(codes.T).reshape(count, -1), rebuilt, penalty)

    def _cells(self, patches: Array) -> Array:
        """A column for each local patch of each whole one."""
        rows, columns = self._grid
        cells = shades(patches).reshape(-1, rows, CELL, columns, CELL).transpose(2, 4, 0, 1, 3)
        return np.ascontiguousarray(cells).reshape(CELL**2, -1)


def shades(patches: Array) -> Array:
    """The grey channel of each patch, which is the one that is coded."""
    return patches[..., ::CHANNELS]


def cluster(cells: Array, count: int, rng: np.random.Generator) -> Array:
    """D: the directions around which the rows gather, by k-means on the unit sphere."""

    def directions(rows: Array) -> Array:
        return np.ascontiguousarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))

    cells = directions(cells)
    atoms = cells[rng.choice(len(cells), count, replace=False)]
    for _ in range(5):
        members = np.eye(count, dtype=np.float32)[(cells @ atoms.T).argmax(axis=1)]
        atoms = directions(members.T @ cells + 0.01 * atoms)  # An empty cluster stays where it is.
    return atoms


class CodeClassifier:
    """The linear classifier (s, b), with the logistic loss."""

    def __init__(self, length: int) -> None:
        self.weights = np.zeros(length + 1, np.float32)

    def loss(self, features: Array) -> Array:
        """What it costs to call each row the target."""
        return np.asarray(np.logaddexp(0, -(_with_constant(features) @ self.weights)))

    def train(self, features: Array, positives: int, epochs: int, rng: np.random.Generator) -> None:
        """(10) and (11): a step for each sample, in shuffled order. The positives come first."""
        labels = np.where(np.arange(len(features)) < positives, 1.0, -1.0)
        order = np.concatenate([rng.permutation(len(features)) for _ in range(epochs)])
        kernels.descend(self.weights, _with_constant(features), labels, order, STEP, DECAY)


def _with_constant(features: Array) -> Array:
    """b is the weight of one more feature, of about the size of a code."""
    return np.hstack([features, np.full((len(features), 1), 0.25, np.float32)])
