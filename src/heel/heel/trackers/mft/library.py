"""The fragments' online template library, for nearest-neighbour matching (section 1.1).

Patches come as `FragmentView.patches` gives them: by fragment, then by box.
"""

import numpy as np

from heel.types import Array

VIEWS = 8
NEGATIVES = 24
"""Templates kept for each fragment. The oldest gives way, but never the first view."""

NOVEL = 0.65
"""A view that correlates less than this with every kept one is kept too."""

NEAREST_SHARE = 0.35
"""The nearest view's say in a similarity. The rest is that of the mean of recent views."""

RECENT_RATE = 0.2
RECENT_FIRST = 0.12
STEADY_RATE = 0.02
STEADY_FIRST = 0.25
"""How fast each of the two mean templates learns, and how much of it is always the first view."""

CONFIRMED = 0.5
"""On TLD's relative similarity. At its own 0.65, a target that changes pose is never learned."""

LEAST_SIMILARITY = 0.25


class Library:
    def __init__(self, first: Array) -> None:
        self._first = first
        self._views = np.repeat(first[:, None], VIEWS, axis=1)
        self._views_added = np.zeros(len(first), int)
        self._negatives = np.zeros((len(first), NEGATIVES, first.shape[1]), np.float32)
        self._recent, self._steady = first.copy(), first.copy()
        self._recent_template = self._steady_template = first

    def similarity(self, patches: Array) -> Array:
        """sim of (9): the correlation with what each fragment has looked like."""
        recent = (patches @ self._recent_template[:, :, None])[..., 0]
        mixed = NEAREST_SHARE * _nearest(self._views, patches) + (1 - NEAREST_SHARE) * recent
        return np.asarray(np.maximum(mixed, 0))

    def steady_similarity(self, patches: Array) -> Array:
        """The correlation with a template that changes too slowly to drift with the box."""
        return np.asarray((patches @ self._steady_template[:, :, None])[..., 0])

    def background_similarity(self, patches: Array) -> Array:
        return _nearest(self._negatives, patches)

    def confirms(self, patches: Array) -> Array:
        """Whether each is like the fragment, and nearer to it than to any background."""
        similarity = self.similarity(patches)
        to_fragment, to_background = 1 - similarity, 1 - self.background_similarity(patches)
        relative = to_background >= CONFIRMED * (to_background + to_fragment)
        return np.asarray(relative & (similarity > LEAST_SIMILARITY))

    def add_views(self, patches: Array, wanted: Array) -> None:
        """Learn the one patch of each fragment that is `wanted`."""
        novel = np.flatnonzero(wanted & (_nearest(self._views, patches[:, None])[:, 0] < NOVEL))
        self._views[novel, 1 + self._views_added[novel] % (VIEWS - 1)] = patches[novel]
        self._views_added[novel] += 1
        self._recent[wanted] += RECENT_RATE * (patches - self._recent)[wanted]
        self._steady[wanted] += STEADY_RATE * (patches - self._steady)[wanted]
        self._recent_template = self._anchored(self._recent, RECENT_FIRST)
        self._steady_template = self._anchored(self._steady, STEADY_FIRST)

    def add_negatives(self, patches: Array) -> None:
        self._negatives = np.concatenate([patches, self._negatives], axis=1)[:, :NEGATIVES]

    def _anchored(self, mean: Array, first_share: float) -> Array:
        blend = first_share * self._first + (1 - first_share) * mean
        return np.asarray(blend / (np.linalg.norm(blend, axis=1, keepdims=True) + 0.01))


def _nearest(templates: Array, patches: Array) -> Array:
    return np.asarray((templates @ patches.transpose(0, 2, 1)).max(axis=1))
