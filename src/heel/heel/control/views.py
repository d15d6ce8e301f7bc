"""Choose where to look from next, in a search."""

import math
from typing import NamedTuple

import numpy as np

from heel.control import belief, kernels
from heel.control.belief import SearchBelief
from heel.control.params import FollowingParams
from heel.control.raster import Raster
from heel.control.route import CELL_M, CostMap, Discs
from heel.control.situation import Situation
from heel.pose import turns_between
from heel.types import Array

AT_VIEW_M, FACING_RAD = 0.3, 0.2
"""The robot has a view once it is this near to its place and its heading."""

# Views are tried from places this many cells apart, within this drive, at this many bearings.
_VIEW_CELLS, _VIEW_REACH_M, _BEARINGS = 5, 7.0, 48
_HEADINGS = np.arange(_BEARINGS) * math.tau / _BEARINGS
_ROOM_TO_TURN_M = 0.08
# This share of what a route dislikes, such as tight gaps and unseen floor, also takes time.
_SLOWING = 0.35
# Any view takes this long besides the drive and the turn.
_VIEW_SEC = 2.5
# The distance is bounded too, so a drive counts as no quicker than this.
_THRIFTY_MPS = 0.65
# It keeps to a view while that is worth this share of the best.
_LOYALTY = 0.6
# A glance from where it stands is worth this much more, as it would cost a drive back later.
_GLANCE_WORTH = 1.3
# A place is also worth this share of what it shows in the other directions.
_ALL_ROUND_SHARE = 0.3
# A view that it has had is worth this share, whatever the map says that it shows.
_TAKEN_WORTH = 0.02


class Viewpoint(NamedTuple):
    place: complex
    heading: float


def best_view(
    where: SearchBelief,
    discs: Discs,
    current: Viewpoint | None,
    taken: list[Viewpoint],
    left_m: float,
    here: Situation,
    params: FollowingParams,
) -> Viewpoint:
    """The one that shows most belief for each second that it takes to get."""
    pose = here.pose
    places, drives_m = _viewpoints(discs, min(left_m, _VIEW_REACH_M), here)
    span = belief.NEAREST, belief.FARTHEST
    eyes = where.raster.to_cells(places)
    wedges = kernels.belief_in_view(where.density(here), where.clarity, eyes, _BEARINGS, *span)
    off_centre = turns_between(_HEADINGS[:, None], _HEADINGS) / here.camera.half_view_rad
    gains = wedges @ np.clip(2 * (1 - off_centre), 0, 1)
    gains[1:] += _ALL_ROUND_SHARE * (wedges[1:].sum(axis=1, keepdims=True) - gains[1:])

    courses = np.where(drives_m > 0, np.angle(places - pose.place), pose.yaw)[:, None]
    turns = turns_between(courses, pose.yaw) + turns_between(_HEADINGS, courses)
    speed = min(max(params.max_linear_mps, 0.05), _THRIFTY_MPS)
    worth = gains / (_VIEW_SEC + drives_m[:, None] / speed + turns / max(params.search_radps, 0.05))
    worth[0] *= _GLANCE_WORTH
    for place, heading in taken:
        facing = turns_between(_HEADINGS, heading) < 2 * FACING_RAD
        worth[np.ix_(np.abs(places - place) < 1.5 * AT_VIEW_M, facing)] *= _TAKEN_WORTH
    if current:
        apart_m = np.abs(places - current.place)
        same = np.argmin(apart_m), round(current.heading / math.tau * _BEARINGS) % _BEARINGS
        if apart_m[same[0]] <= AT_VIEW_M and worth[same] > _LOYALTY * worth.max():
            return current
    row, column = np.unravel_index(np.argmax(worth), worth.shape)
    return Viewpoint(complex(places[row]), float(_HEADINGS[column]))


def _viewpoints(discs: Discs, reach_m: float, here: Situation) -> tuple[Array, Array]:
    """The robot's own place, then those that it can drive to; and the drive to each."""
    place = here.pose.place
    if reach_m <= 2 * AT_VIEW_M:
        return np.array([place]), np.zeros(1)
    raster = Raster([place], reach_m, CELL_M)
    costs = CostMap(raster, here.pose, discs, here.world.grid)
    costs.costs = 1 + np.float32(_SLOWING) * (costs.costs - 1)
    totals, _, _ = costs.spread(place, -1.0, 1.5 * reach_m)
    # One lattice for every choice, so that the view that it is driving to is among them.
    first = raster.corner / CELL_M - (0.5 + 0.5j)
    some = tuple(np.s_[-round(at) % _VIEW_CELLS :: _VIEW_CELLS] for at in (first.real, first.imag))
    usable = (totals[some] < np.inf) & (costs.slack[some] * CELL_M > _ROOM_TO_TURN_M)
    usable &= np.abs(raster.places[some] - place) > AT_VIEW_M
    return np.append(place, raster.places[some][usable]), np.append(0, totals[some][usable])
