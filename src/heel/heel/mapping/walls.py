"""Straight, upright surfaces in a depth view."""

import cmath
import math

import numpy as np

from heel.mapping.depth_kernels import HIGH, KNEE_M, LOW
from heel.mapping.depth_view import DepthView
from heel.types import Array

# A wall is upright over this height, at least this many cells long, and straight to within this.
_UPRIGHT_M, _LEAST_CELLS, _BAND_M = 0.4, 25, 0.06
_NORMALS = np.exp(-1j * np.linspace(0, math.pi, 60, endpoint=False))
# No body is flat over this length. It is sought within this of a place.
_FLAT_M, _AROUND_M = 0.8, 0.8


def wall_direction(view: DepthView) -> float | None:
    """Of the longest wall in view: a Hough transform, then least squares."""
    places = view.places[view.cells[:, HIGH] - view.cells[:, LOW] > _UPRIGHT_M]
    if len(places) < _LEAST_CELLS:
        return None
    offsets = (places * _NORMALS[:, None]).real
    bands = ((offsets - offsets.min()) / (2 * _BAND_M)).astype(int)
    bands += np.arange(len(_NORMALS))[:, None] * (bands.max() + 1)
    wall = places[(bands == np.bincount(bands.ravel()).argmax()).any(axis=0)]
    for _ in range(2):
        if len(wall) < _LEAST_CELLS:
            return None
        centre, along = _fit_line(wall)
        wall = places[np.abs(((places - centre) / along).imag) < _BAND_M]
    return cmath.phase(along)


def is_bare_wall(view: DepthView, place: complex) -> bool:
    """Whether all that stands near `place` is one flat wall."""
    near = view.places[(view.cells[:, HIGH] >= KNEE_M) & (np.abs(view.places - place) < _AROUND_M)]
    if len(near) < _LEAST_CELLS / 2:
        return False
    centre, along = _fit_line(near)
    local = (near - centre) / along
    return bool(np.ptp(local.real) > _FLAT_M and np.abs(local.imag).max() < _BAND_M)


def _fit_line(places: Array) -> tuple[complex, complex]:
    """A point on it, and a unit step along it."""
    centre = complex(places.mean())
    return centre, cmath.rect(1, cmath.phase(((places - centre) ** 2).sum()) / 2)
