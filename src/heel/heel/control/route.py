"""A route over the map, round whatever is in the way. What is unknown counts as passable."""

import cmath
import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from heel.control import kernels
from heel.control.raster import Raster
from heel.mapping.grid import OccupancyGrid
from heel.mapping.local_map import NOTHING
from heel.pose import Pose
from heel.types import Array

CELL_M = 0.1
COMFORT_M = 0.35
"""Where there is room, a route keeps this much more than the least gap."""

DRIFT_M = 0.14
"""A low box passes below the view well ahead, and odometry can be this far off on reaching it."""

# A gap whose middle lies between two cells must still be found, so each has this share to spare.
_LENIENCE = 0.3
# What a metre costs besides its length: at the least gap, and where nothing has been seen.
_CRAMPED_COST, _UNKNOWN_COST = 3.0, 0.8
_HIDDEN_FLOOR_COST, _BELOW_VIEW_M = 2.0, 2.0
# It waits for someone who stands in the way, unless the way round is at most this much longer.
_WAITING_M = 7.0
# A route that is cut short ends this far before what cuts it.
_SHORT_M = 0.5
# With no way through, each metre of cost must bring it this much nearer.
_NEARER_PER_M, _DIRECT_COST = 0.15, 4.0
# It strays this far from the rectangle between itself and the goal, and plans this far ahead.
_DETOUR_M, _HORIZON_M = 5.0, 14.0
# A turn costs this per radian, so that it keeps to the way round that it has begun.
_TURN_M = 0.5
_SMOOTHED_POINTS, _SMOOTHING_ROUNDS = 45, 24


@dataclass(frozen=True)
class Discs:
    """What the robot's centre must stay out of."""

    obstacles: Array
    obstacle_m: float
    people: Array
    person_m: float
    boxes: Array = field(default_factory=NOTHING.copy)
    """Obstacles that get `DRIFT_M` more room."""

    def near(self, place: complex, reach_m: float) -> tuple[Array, Array]:
        """The centres and radii of those that are within reach."""
        groups = self.obstacles, self.people, self.boxes
        centres = np.concatenate(groups)
        radii = np.repeat(
            [self.obstacle_m, self.person_m, self.obstacle_m + DRIFT_M], list(map(len, groups))
        )
        near = np.abs(centres - place) < reach_m + radii
        return centres[near], radii[near]


@dataclass(frozen=True)
class Route:
    points: Array
    """About `CELL_M` apart, from the robot on."""
    complete: bool
    """Whether it gets to the goal, rather than only as near as it can."""
    waits_for: complex | None = None
    """Where someone stands who cuts it short."""


class CostMap:
    """What each cell costs to drive through, for a robot at `pose`."""

    def __init__(self, raster: Raster, pose: Pose, discs: Discs, grid: OccupancyGrid) -> None:
        self.raster, self._pose = raster, pose
        self.slack, from_people = (
            raster.filled(COMFORT_M / CELL_M),
            raster.filled(COMFORT_M / CELL_M),
        )
        for gaps, centres, radius_m in (
            (self.slack, discs.obstacles, discs.obstacle_m),
            (self.slack, discs.boxes, discs.obstacle_m + DRIFT_M),
            (from_people, discs.people, discs.person_m),
        ):
            cells = raster.to_cells(centres)
            kernels.lower_to_distance(gaps, cells, radius_m / CELL_M, COMFORT_M / CELL_M)
        seen = grid.seen_free(raster.places.ravel()).reshape(raster.shape)
        cramped = 1 - np.maximum(np.minimum(self.slack, from_people), -1) * (CELL_M / COMFORT_M)
        self.costs = 1 + _CRAMPED_COST * cramped**2 + np.float32(_UNKNOWN_COST) * ~seen
        # Floor that it has not seen, and is too near to see now, may hold a low box.
        i, j = self._start = raster.index(pose.place)
        reach = round(_BELOW_VIEW_M / CELL_M)
        near = np.s_[max(i - reach, 0) : i + reach + 1, max(j - reach, 0) : j + reach + 1]
        places = raster.places[near]
        hidden = ~grid.seen_bare(places.ravel()).reshape(places.shape)
        self.costs[near] += _HIDDEN_FLOOR_COST * cv2.blur(hidden.astype(np.float32), (5, 5))
        self.tolls = (from_people < -_LENIENCE) * np.float32(_WAITING_M / CELL_M)

        # A robot that is already inside a margin may leave it, by any way that is no tighter.
        around = np.s_[max(i - 2, 0) : i + 3, max(j - 2, 0) : j + 3]
        shut = self.slack < -_LENIENCE
        shut[around] = self.slack[around] < min(self.slack[i, j], -_LENIENCE)
        self.costs[shut] = np.inf
        self.tolls[around] *= from_people[around] < from_people[i, j]

    def spread(self, goal: complex, reach_m: float, limit_m: float) -> tuple[Array, Array, int]:
        """The cost in metres of getting to each cell, and what `kernels.spread` returns."""
        raster, totals = self.raster, self.raster.filled(np.inf)
        totals[self._start] = 0
        i, j = self._start
        around = np.s_[max(i - 4, 0) : i + 5, max(j - 4, 0) : j + 5]
        turns = np.abs(np.angle(self._pose.to_local(raster.places[around])))
        costs = self.costs.copy()
        costs[around] += turns * (_TURN_M / (4 * CELL_M))
        found = kernels.spread(
            costs, self.tolls, totals, raster.to_cells(goal), reach_m / CELL_M, limit_m / CELL_M
        )
        return totals * CELL_M, *found


def plan_route(
    pose: Pose,
    goal: complex,
    reach_m: float,
    discs: Discs,
    grid: OccupancyGrid,
    most_extra_m: float = math.inf,
) -> Route:
    """To within `reach_m` of the goal, by a way at most so much longer than the straight line."""
    away_m, bearing = cmath.polar(goal - pose.place)
    if away_m > _HORIZON_M:
        goal, reach_m = pose.place + cmath.rect(_HORIZON_M, bearing), max(reach_m, 2.0)
    raster = Raster([pose.place, goal], _DETOUR_M, CELL_M)
    costs = CostMap(raster, pose, discs, grid)
    totals, parents, end = costs.spread(goal, reach_m, 2 * min(away_m, _HORIZON_M) + 5 * _DETOUR_M)
    complete = end >= 0
    if complete:
        length_m = np.abs(np.diff(raster.places.ravel()[kernels.path_to(parents, end)])).sum()
        complete = length_m <= abs(goal - pose.place) + most_extra_m
    if not complete:
        # Of the cells on this side of what is in the way, the nearest to the goal.
        direct = totals <= _DIRECT_COST * np.abs(raster.places - pose.place) + 2 * _TURN_M
        merit = np.abs(raster.places - goal) + _NEARER_PER_M * np.where(direct, totals, np.inf)
        end = int(np.argmin(merit))
    cells = kernels.path_to(parents, end)
    points, waits_for = raster.places.ravel()[cells], None
    if len(barred := np.flatnonzero(costs.tolls.ravel()[cells])):
        waits_for = complex(discs.people[np.argmin(np.abs(discs.people - points[barred[0]]))])
        points, complete = points[: barred[0]], False
    if not complete:
        points = points[: -round(_SHORT_M / CELL_M)]
    points = np.append(pose.place, points[1:])
    first = points[:_SMOOTHED_POINTS]
    centres, radii = discs.near(pose.place, np.abs(first - pose.place).max() + 2 * COMFORT_M)
    kernels.relax(first, centres, radii, COMFORT_M, _SMOOTHING_ROUNDS)
    return Route(points, complete, waits_for)
