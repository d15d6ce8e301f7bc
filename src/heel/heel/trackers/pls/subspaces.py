"""The target's appearance as a few PLS subspaces (the paper's sections 2.1 and 2.2)."""

from typing import NamedTuple

import numpy as np

from heel.types import Array

LABEL_SHARE = 0.85
"""The say of the label's residual in the representation error, beside that of the patch's."""

MEAN_RATE = 0.2
FIRST_SHARE = 0.25
"""How fast a subspace's mean target learns, and how much of it is always the first view."""

STEADY_RATE = 0.03
STEADY_FIRST_SHARE = 0.4

POSITIVES_KEPT = 24
NEGATIVES_KEPT = 128

FITS = 0.5
"""A view that fits no subspace this well starts a new one."""


class Regression(NamedTuple):
    weights: Array
    """W, with a row for each component."""
    coefficients: Array
    """Their product with a centred sample predicts its centred label."""


def nipals(samples: Array, labels: Array, components: int) -> Regression:
    """PLS1, (2) and (3). With one label, deflating it alone gives the same weights, sooner."""
    x, y = samples - samples.mean(axis=0), labels - labels.mean()
    weights, rotations, loadings = np.zeros((3, components, x.shape[1]), x.dtype)
    coefficients = np.zeros(x.shape[1], x.dtype)
    for k in range(components):
        weights[k] = unit(y @ x)
        rotations[k] = weights[k] - (loadings[:k] @ weights[k]) @ rotations[:k]
        scores = x @ rotations[k]
        energy = scores @ scores + 1e-6
        loadings[k] = scores @ x / energy
        slope = scores @ y / energy
        y = y - slope * scores
        coefficients += slope * rotations[k]
    return Regression(weights, coefficients)


def unit(vector: Array) -> Array:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))


class Subspace:
    """One cluster of views. The representation error of a patch x is 1 − x·`vector`."""

    def __init__(self, positives: Array, negatives: Array, first: Array, components: int) -> None:
        self._first, self._components = first, components
        self._mean = positives.mean(axis=0)
        self._positives, self._negatives = positives[:0], negatives[:0]
        self.update(positives, negatives)

    def update(self, positives: Array, negatives: Array) -> None:
        centre = positives.mean(axis=0)
        self._mean += MEAN_RATE * (centre - self._mean)
        self._positives = np.concatenate([positives, self._positives])[:POSITIVES_KEPT]
        self._negatives = np.concatenate([negatives, self._negatives])[:NEGATIVES_KEPT]
        target = FIRST_SHARE * self._first + (1 - FIRST_SHARE) * self._mean
        # The kept positives give the spread; the mean remembers further back than they do.
        spread = self._positives - self._positives.mean(axis=0)
        samples = np.concatenate([target + spread, self._negatives])
        labels = (np.arange(len(samples)) < len(spread)).astype(np.float32)
        self.weights, coefficients = nipals(samples, labels, self._components)
        vector = (1 - LABEL_SHARE) * unit(target) + LABEL_SHARE * unit(coefficients)
        self.vector = vector / max(float(vector @ unit(target)), 0.1)


class SubspaceModel:
    """Up to `count` subspaces, the last used first."""

    def __init__(self, positives: Array, negatives: Array, count: int, components: int) -> None:
        self._first = positives.mean(axis=0)
        self._steady = self._first.copy()
        self._count, self._components = count, components
        self.subspaces = [Subspace(positives, negatives, self._first, components)]

    @property
    def vectors(self) -> Array:
        return np.array([subspace.vector for subspace in self.subspaces])

    @property
    def steady(self) -> Array:
        """The mean of all views, which changes too slowly to drift with the box."""
        return unit(STEADY_FIRST_SHARE * self._first + (1 - STEADY_FIRST_SHARE) * self._steady)

    def fit(self, patches: Array) -> Array:
        """One less the representation error of each, in its nearest subspace."""
        return np.asarray((patches @ self.vectors.T).max(axis=-1))

    def prefer(self, patch: Array) -> bool:
        """Put the nearest subspace first, and say whether it fits."""
        fits = self.vectors @ patch
        self.subspaces.insert(0, self.subspaces.pop(int(fits.argmax())))
        return bool(fits.max() >= FITS)

    def learn(self, patch: Array, positives: Array, negatives: Array) -> None:
        """Update the subspace nearest to `patch`, or start one in place of the longest unused."""
        self._steady += STEADY_RATE * (positives.mean(axis=0) - self._steady)
        if self.prefer(patch) or self._count == 1:
            self.subspaces[0].update(positives, negatives)
        else:
            fresh = Subspace(positives, negatives, self._first, self._components)
            self.subspaces = [fresh, *self.subspaces][: self._count]
