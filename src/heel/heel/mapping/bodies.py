"""The blobs of a depth view that could be a person."""

from typing import NamedTuple

import numpy as np

from heel.mapping.depth_kernels import AREA, BLOB
from heel.mapping.depth_view import DepthView
from heel.mapping.grid import OccupancyGrid
from heel.types import Array

# A blob may be a body if it shows this much, within this radius.
_LEAST_AREA_M2, _RADIUS_M = 0.02, 0.48
# All but this share of it is. Two people who touch are further than this from their middle.
_STRAY_SHARE, _MEAN_RADIUS_M = 0.05, 0.21
_WIDTH_M, _LIMB_SHARE = 0.36, 0.4
# From the middle of what shows, which curves away at the sides, to the axis.
_DEEP_M = 0.07
# A body moves if it is where the camera saw nothing this recently.
_MOVER_SEC = 3.0
# Any nearer, and a part of it may be inside the sensor's blind range.
BLIND_M = 0.62


class Body(NamedTuple):
    axis: complex
    whole: bool
    """It is as wide as a person, and the camera sees past it on both sides."""
    area_m2: float
    settled_share: float
    """How much of it has long been on the map."""
    moved_share: float
    """How much of it is where there was lately nothing."""


def find_bodies(view: DepthView, grid: OccupancyGrid) -> tuple[list[Body], Array]:
    """Also returns which of the view's cells are in a blob that is no wider than a person."""
    tall = view.cells[:, BLOB] >= 0
    narrow_cells = np.zeros(len(tall), bool)
    if not tall.any():
        return [], narrow_cells
    places, labels = view.places[tall], view.cells[tall, BLOB].astype(int)
    areas = view.cells[tall, AREA]
    totals = np.bincount(labels, areas)

    def mean(values: Array) -> Array:
        return np.bincount(labels, areas * values) / totals

    centres = mean(places.real) + 1j * mean(places.imag)
    outward_m = np.abs(places - centres[labels])
    narrow = (mean(outward_m > _RADIUS_M) < _STRAY_SHARE) & (mean(outward_m) < _MEAN_RADIUS_M)
    narrow_cells[tall] = narrow[labels]
    found = np.flatnonzero(narrow & (totals > _LEAST_AREA_M2))
    # An arm often shows apart from its trunk, and is no body of its own.
    beside = np.abs(centres[found, None] - centres[found]) < _RADIUS_M
    found = found[~(beside & (totals[found, None] < _LIMB_SHARE * totals[found])).any(axis=1)]
    if not len(found):
        return [], narrow_cells
    settled = mean(grid.settled(places))
    moved = mean(view.when - grid.empty_at(places) < _MOVER_SEC)
    return [
        Body(
            *_axis(view, places[labels == label], complex(centres[label])),
            *(float(column[label]) for column in (totals, settled, moved)),
        )
        for label in found
    ], narrow_cells


def _axis(view: DepthView, places: Array, centre: complex) -> tuple[complex, bool]:
    """A body that is cut on one side is placed from its other side."""
    range_m = abs(centre - view.eye)
    outward = (centre - view.eye) / range_m
    across = ((places - centre) / outward).imag
    right, left = float(across.min()) - 0.02, float(across.max()) + 0.02
    open_m = [
        view.open_toward(centre + 1j * outward * side)
        for side in (right - 0.03 * range_m, left + 0.03 * range_m)
    ]
    # With no reading on either side, it stands on a dark floor before a far wall.
    cut_right, cut_left = (any(open_m) and seen_m < range_m + 0.15 for seen_m in open_m)
    shown = min((left - right) / _WIDTH_M, 1.0)
    if range_m < BLIND_M:
        return centre, False
    if cut_left == cut_right or shown == 1:
        return centre + _DEEP_M * outward, shown > 0.5 and not (cut_left or cut_right)
    aside = right + _WIDTH_M / 2 if cut_left else left - _WIDTH_M / 2
    return centre + complex(_DEEP_M * shown, aside) * outward, False
