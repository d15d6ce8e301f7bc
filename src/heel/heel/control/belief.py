"""Where a lost person can be."""

import math

import cv2
import numpy as np

from heel.control import doubts, kernels
from heel.control.raster import Raster
from heel.control.situation import Situation
from heel.types import Array

CELL_M = 0.2
NEAREST, FARTHEST = 0.6 / CELL_M, 8.0 / CELL_M
"""The camera finds someone between these distances, in cells."""

_EXTENT_M = 12.0
# What is this high hides a person, and what is this high turns them aside.
_HIDING_M, _BARRING_M = 1.0, 0.55
# An unknown cell may hold a wall, so it passes only this share of a look.
_UNKNOWN_CLARITY = 0.97
_UNKNOWN_COST = 1.6
# A wall may go on through unknown cells that are within this many of it.
_WALL_CELLS, _WALL_COST, _WALL_CLARITY = 2, 10.0, 0.85
# They cannot have crossed floor that was in view at the time, unless they were overlooked.
_WATCHED_COST = 3.0
_LATE_SEC = 1.5
_SLOWEST_MPS = 0.9
# The belief falls by e over this much walking, and over this much that goes against their heading.
_WALK_M, _TURNING_BACK_M = 3.0, 2.5
# The same for a detour from where they came, counted from at most this far back.
_DETOUR_M, _MOST_DETOUR_M, _ORIGIN_M = 5.0, 6.0, 4.0
# Someone who was walking has seldom stopped within a few steps, nor within this share of how far
# they can have gone since.
_WALKED_ON, _WALKED_ON_M = 5.0, 1.5
_ONWARD_SHARE, _MOST_ONWARD_M = 0.2, 3.0
# A way counts as no longer than this many straight lines there, or crossing a wall would look far.
_WINDING = 1.3
# The belief falls by this power of e where they would need twice their pace: at least a stroll's.
_HURRIED, _STROLL_MPS = 2.0, 0.5
# People seldom stand against a wall: the belief is less by e there.
_BY_WALL = 1.0
# The belief falls by e in a look this long, and has come back by e after this long.
_LOOK_SEC, _RETURN_SEC = 0.25, 90.0
_LONGEST_LOOK_SEC = 1.6
# Where depth shows a person, they may be the target, not yet recognised.
_SOMEONE_M, _SOMEONE_LOOK = 0.45, 0.3
# The same holds far more for a figure whom the detector has not named at all.
_FIGURE_REACH_M, _UNNAMED_LOOK = 4.6, 0.03


class SearchBelief:
    """It starts at the last sighting, spreads at walking speed, and goes where nobody is seen."""

    def __init__(
        self, place: complex, velocity: complex, origin: complex, doubt_m: float, now: float
    ) -> None:
        """They were last seen from `origin`."""
        self._origin = place + (origin - place) * min(_ORIGIN_M / max(abs(origin - place), 0.1), 1)
        self.raster = Raster([place], _EXTENT_M, CELL_M)
        self._place, self._velocity, self._doubt_m, self._lost_at = place, velocity, doubt_m, now
        self._speed = max(abs(velocity), _SLOWEST_MPS)
        self._offsets = self.raster.places - place
        self._away_m = np.abs(self._offsets).astype(np.float32)
        self._looked = self.raster.filled(0)
        self._watched = np.zeros(self.raster.shape, bool)
        self._looked_at = now
        self.clarity = self.raster.filled(1)
        self._seen = self._scanned = self._figures = np.zeros(self.raster.shape, bool)

    def look(self, here: Situation) -> None:
        """The camera has not shown the target since the last call."""
        raster, grid, now = self.raster, here.world.grid, here.now
        self._seen = grid.seen_free(raster.places.ravel()).reshape(raster.shape)
        self.clarity = np.where(self._seen, np.float32(1), np.float32(_UNKNOWN_CLARITY))
        # What only the laser has found is most often a wall.
        self._scanned = raster.holding(grid.scanned_only())
        hiding = raster.holding(grid.reaching(_HIDING_M)) | self._scanned
        self.clarity[_grown(hiding, _WALL_CELLS) & ~self._seen] = _WALL_CLARITY
        self.clarity[hiding] = 0
        people = np.array([track.at(now) for track in here.world.people.tracks], complex)
        self.clarity[raster.holding(people)] = 0
        unnamed = doubts.figures(grid, here.pose.place, _FIGURE_REACH_M)
        unnamed = unnamed[np.abs(unnamed[:, None] - people).min(axis=1, initial=9) > _SOMEONE_M]
        self._figures = _grown(raster.holding(unnamed), 1)

        seconds, self._looked_at = min(now - self._looked_at, 1.0), now
        fresh = raster.filled(0)
        eye = raster.to_cells(here.pose.place)
        half_view = 0.85 * here.camera.half_view_rad  # At the very edge only a part of them shows.
        kernels.look(fresh, self.clarity, eye, here.pose.yaw, half_view, NEAREST, FARTHEST, seconds)
        for place in people:
            i, j = raster.index(place)
            reach = round(_SOMEONE_M / CELL_M)
            fresh[max(i - reach, 0) : i + reach + 1, max(j - reach, 0) : j + reach + 1] *= (
                _SOMEONE_LOOK
            )
        early = self._away_m > self._speed * max(now - self._lost_at - _LATE_SEC, 0) + self._doubt_m
        self._watched |= early & (fresh > 0.5 * seconds)
        fresh[_grown(self._figures, 2)] *= _UNNAMED_LOOK
        self._looked *= math.exp(-seconds / _RETURN_SEC)
        self._looked = np.minimum(self._looked + fresh, _LONGEST_LOOK_SEC)

    def density(self, here: Situation) -> Array:
        """For each cell, in proportion to the chance that they are there."""
        costs = np.where(self._seen, np.float32(1), np.float32(_UNKNOWN_COST))
        # A glimpse or a figure in a doorway may have been the target, and bars nothing.
        walls = self.raster.holding(here.world.grid.reaching(_BARRING_M, glimpses=False))
        walls = (walls | self._scanned) & ~self._figures
        beside = _grown(walls, _WALL_CELLS)
        costs[beside & ~self._seen] = _WALL_COST
        costs[walls] = np.inf
        lost_sec = here.now - self._lost_at
        reach_m = min(self._speed * (lost_sec + 3), 1.3 * _EXTENT_M)
        onward_m = self._walks_m(self._origin, 0.5, costs, 2 * _EXTENT_M)
        costs[self._watched] *= _WATCHED_COST
        walks_m = self._walks_m(self._place, self._doubt_m, costs, reach_m)

        # People take short ways: they seldom go where they could have gone more directly before.
        with np.errstate(invalid="ignore"):
            detours_m = np.clip(
                walks_m + abs(self._place - self._origin) - onward_m, 0, _MOST_DETOUR_M
            )
        # Their heading says where they went first, and little about where they went after that.
        heading = self._velocity / max(abs(self._velocity), 0.4)
        against = abs(heading) - (self._offsets * heading.conjugate()).real / (self._away_m + 0.1)
        cost = walks_m / _WALK_M + np.nan_to_num(detours_m) / _DETOUR_M + self._looked / _LOOK_SEC
        gone_m = np.minimum(walks_m, _WINDING * self._away_m)
        on_m = _WALKED_ON_M + min(_ONWARD_SHARE * abs(self._velocity) * lost_sec, _MOST_ONWARD_M)
        cost += abs(heading) * _WALKED_ON * np.exp(-gone_m / on_m)
        pace = walks_m / (max(abs(self._velocity), _STROLL_MPS) * lost_sec + 1)
        cost += _HURRIED * np.maximum(pace - 1, 0) + _BY_WALL * beside
        cost += against * np.minimum(self._away_m, 2.0) / _TURNING_BACK_M
        return np.exp(-cost, dtype=np.float32)

    def _walks_m(self, start: complex, doubt_m: float, costs: Array, limit_m: float) -> Array:
        """From a start that is only roughly placed, but was not inside or behind a wall."""
        totals, away_m = self.raster.filled(np.inf), np.abs(self.raster.places - start)
        near = (away_m < doubt_m) & (costs < np.inf)
        near &= self._seen | (not (near & self._seen).any())
        totals[near] = away_m[near] / CELL_M
        kernels.spread(costs, self.raster.filled(0), totals, 0j, -1.0, limit_m / CELL_M)
        return totals * CELL_M


def _grown(mask: Array, cells: int) -> Array:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)) > 0
