"""The rolling grid: what the robot has seen around it, remembered after it passes out of view."""

import cmath
import math

import cv2
import numpy as np

from heel.mapping import grid_kernels
from heel.mapping.depth_kernels import BLANK, HIDDEN, KNEE_M, PAST, THERE
from heel.mapping.depth_view import DepthView
from heel.mapping.grid_kernels import DRIVEN, HIGH, HITS, LAYER, LOW, WHEN, Y
from heel.mapping.laser_view import LaserView
from heel.types import Array

MEMORY_M = 15.0
"""Odometry drifts with distance, not time: a cell is forgotten after the robot drives this far."""

_LOW, _TALL, _UNDERFOOT, _LASER = range(4)
"""Layers. A box stays in its own while a leg comes and goes above it."""

# What is low and beside a walker is a foot, unless it stays for this many frames.
_UNDERFOOT_HITS, _UNDERFOOT_SEC = 3, 1.0

_CAPACITY = 60_000
_HALF_CELL_M, _WELL_CLEAR_M = 0.03, 0.08
_SETTLED_HITS = 5
# Something seen no more often than this was passing.
_GLIMPSE_HITS = 3
# Depth answers beyond this, and within this of straight ahead: aligned depth has blank margins.
_BLIND_M, _MIDDLE_RAD = 0.58, 0.45
# A cell counts as having been empty only if the view reached this far beyond it.
_WELL_INSIDE_M = 0.25
_AROUND = np.linspace(0, math.tau, 48, endpoint=False)


class OccupancyGrid:
    """Cells of the floor, in `PoseHistory`'s frame. A cell goes when a sensor sees past it."""

    def __init__(self) -> None:
        side, free_side = grid_kernels.SIDE, grid_kernels.FREE_SIDE
        self._table = np.zeros((_CAPACITY, 9))
        self._rows = np.zeros((4, side, side), np.int32)
        self._count = 0
        self._driven_m = 0.0
        # For each cell of free space: the distance driven, and the time, when it was last seen.
        self._free_at_m = np.full((free_side, free_side), -np.inf)
        self._bare_at_m = np.full((free_side, free_side), -np.inf)
        self._empty_at = np.full((free_side, free_side), -np.inf)

    @property
    def _cells(self) -> Array:
        return self._table[: self._count]

    @property
    def _places(self) -> Array:
        return self._cells[:, : Y + 1].view(complex)[:, 0]

    def obstacles(self, top_m: float) -> Array:
        """The places where something is lower than this."""
        return self._places[(self._cells[:, LOW] < top_m) & ~self._may_be_feet()]

    def reaching(self, height_m: float, *, glimpses: bool = True) -> Array:
        """The places where something is at least this high, with or without what was passing."""
        cells = self._cells
        return self._places[
            (cells[:, HIGH] >= height_m) & (glimpses | (cells[:, HITS] > _GLIMPSE_HITS))
        ]

    def scanned_only(self) -> Array:
        """The places where the laser has found something that the camera has not seen over."""
        cells = self._cells
        places = self._places[(cells[:, LAYER] == _LASER) & (cells[:, HITS] > _GLIMPSE_HITS)]
        return places[~self.seen_free(places)]

    def seen_free(self, places: Array) -> Array:
        return grid_kernels.stamps_at(self._free_at_m, places) >= self._driven_m - MEMORY_M

    def seen_bare(self, places: Array) -> Array:
        """Whether the floor itself has been seen. Close by, the view passes over a low box."""
        return grid_kernels.stamps_at(self._bare_at_m, places) >= self._driven_m - MEMORY_M

    def boxes(self, place: complex, radius_m: float) -> Array:
        """The places nearby where something low stands apart from everything tall."""
        low = np.isin(self._cells[:, LAYER], (_LOW, _UNDERFOOT)) & ~self._may_be_feet()
        places = self._places[low & (np.abs(self._places - place) < radius_m)]
        return places[grid_kernels.hits_at(self._table, self._rows[_TALL], places, 4) == 0]

    def frontier(self, centre: complex, radius_m: float) -> Array:
        """The edge of what has been seen free."""
        return grid_kernels.frontier(self._free_at_m, self._driven_m - MEMORY_M, centre, radius_m)

    def empty_at(self, places: Array) -> Array:
        """When the camera last saw well past each place, at the height of a trunk."""
        return grid_kernels.stamps_at(self._empty_at, places)

    def settled(self, places: Array) -> Array:
        """Whether something tall has stood at each place for several frames."""
        return grid_kernels.hits_at(self._table, self._rows[_TALL], places, 1) >= _SETTLED_HITS

    def stand_at(self, place: complex, radius_m: float, driven_m: float) -> None:
        """The robot is here, so nothing else is."""
        self._driven_m = driven_m
        self.free_around(place, radius_m + grid_kernels.FREE_CELL_M)
        old = self._cells[:, DRIVEN] < driven_m - MEMORY_M
        self._remove(old | (np.abs(self._places - place) < 0.8 * radius_m))

    def free_around(self, place: complex, radius_m: float) -> None:
        lengths = np.full(len(_AROUND), radius_m)
        for stamps in (self._free_at_m, self._bare_at_m):
            grid_kernels.sweep(stamps, place, _AROUND, lengths, self._driven_m)

    def erase(
        self, place: complex, radius_m: float, *, glimpsed_since: float | None = None
    ) -> None:
        """Forget what is there, or only what was first glimpsed lately."""
        gone, cells = np.abs(self._places - place) < radius_m, self._cells
        if glimpsed_since is not None:
            gone &= (cells[:, HITS] <= _GLIMPSE_HITS) & (cells[:, WHEN] >= glimpsed_since)
        self._remove(gone)

    def add_depth(
        self, view: DepthView, fixed: Array, underfoot: Array, *, dark_floor: bool
    ) -> None:
        """`fixed` picks the view's cells to keep, and `underfoot` those that may be feet."""
        layers = np.where(underfoot, _UNDERFOOT, view.cells[:, HIGH] >= KNEE_M)
        self._mark(view.cells[fixed], layers[fixed], view.when)
        known = self._cells
        rows = np.flatnonzero((known[:, WHEN] != view.when) & (known[:, LAYER] != _LASER))
        answers = view.probe(known[rows], _HALF_CELL_M)
        gone = self._may_be_feet() & (known[:, WHEN] < view.when - _UNDERFOOT_SEC)
        gone[rows] |= _is_past(answers)
        # A view that grazes an edge seems to pass through it. What has settled goes only if the
        # view passes well clear, or shows its new place.
        tall = self._rows[_TALL]
        edge = rows[_is_past(answers) & (known[rows, HITS] >= _SETTLED_HITS)]
        gone[edge] = _is_past(view.probe(known[edge], _WELL_CLEAR_M))
        gone[edge] |= grid_kernels.hit_beside(self._table, tall, self._places[edge], view.when)
        # Drift would thicken every wall, so a wall's new place replaces the old one just before it.
        close = rows[answers & 1 << THERE > 0]
        close = close[grid_kernels.hit_beside(self._table, tall, self._places[close], view.when)]
        gone[close] |= _is_past(view.probe(known[close], 0.0))
        # With only a far wall behind it, what has gone leaves a blank. That clears an arm, and on a
        # dark floor a passer-by, but nothing that stands on the floor or is near the blind range.
        blank = rows[answers & (1 << BLANK | 1 << THERE | 1 << HIDDEN) == 1 << BLANK]
        local = (self._places[blank] - view.eye) * cmath.rect(1, -view.pose.yaw)
        glimpsed = (known[blank, HITS] <= _GLIMPSE_HITS) & (known[blank, LAYER] == _TALL)
        gone[blank] |= (
            ((known[blank, LOW] > KNEE_M) | (glimpsed & dark_floor))
            & (local.real > _BLIND_M)
            & (np.abs(np.angle(local)) < _MIDDLE_RAD)
        )
        open_m = view.open_m
        if dark_floor:
            ahead = np.abs(view.bearings - view.pose.yaw) < _MIDDLE_RAD
            open_m = np.where(ahead & (open_m == 0), open_m.max(), open_m)
        self._remove(gone)
        grid_kernels.sweep(self._free_at_m, view.eye, view.bearings, open_m, self._driven_m)
        grid_kernels.stamp_at(self._bare_at_m, view.bare_floor, self._driven_m)
        inside_m = cv2.erode(open_m[None], np.ones((1, 5), np.uint8))[0] - _WELL_INSIDE_M
        grid_kernels.sweep(self._empty_at, view.eye, view.bearings, inside_m, view.when)

    def add_scan(self, view: LaserView, fixed: Array) -> None:
        """`fixed` picks the view's returns that are no part of a person."""
        lasered = self._cells[:, LAYER] == _LASER
        lasered[lasered] = view.sees_past(self._places[lasered])
        self._remove(lasered)
        places = view.places[fixed]
        heights = np.full(len(places), min(view.height_m, KNEE_M))
        cells = np.column_stack([places.real, places.imag, 0 * heights, heights])
        self._mark(cells, np.full(len(places), _LASER), view.when)

    def _may_be_feet(self) -> Array:
        return (self._cells[:, LAYER] == _UNDERFOOT) & (self._cells[:, HITS] < _UNDERFOOT_HITS)

    def _mark(self, cells: Array, layers: Array, when: float) -> None:
        self._count = grid_kernels.mark(
            self._table, self._rows, self._count, cells, layers, self._driven_m, when
        )

    def _remove(self, gone: Array) -> None:
        self._count = grid_kernels.remove(self._table, self._rows, gone)


def _is_past(answers: Array) -> Array:
    return answers & (1 << PAST | 1 << THERE) == 1 << PAST
