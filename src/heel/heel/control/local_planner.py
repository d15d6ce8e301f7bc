"""From a goal on the map to a heading and a speed."""

import cmath
import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from heel.control import doubts, kernels, laws
from heel.control.params import FollowingParams
from heel.control.route import CELL_M, COMFORT_M, Discs, Route, plan_route
from heel.control.situation import Situation
from heel.mapping import stopping
from heel.mapping.local_map import Surroundings
from heel.mapping.stopping import BODY_RADIUS_M, Hindrance, Margins
from heel.types import Array

_REPLAN_SEC, _REPLAN_BLOCKED_SEC, _GOAL_MOVED_M = 0.4, 0.7, 0.5
# The straight line will do if it has this much to spare.
_OPEN_M = 0.22
# It steers at a point of the route this far ahead, plus its travel in this time.
_LOOKAHEAD_M, _LOOKAHEAD_SEC = 0.7, 0.7
_LEAST_LOOKAHEAD_M = 0.3
# With more than this to turn, the robot turns on the spot.
_PIVOT_RAD = 0.8
# Speed through a gap with nothing to spare, and how it grows for each metre that there is.
_SQUEEZE_MPS, _ROOMY_PER_SEC = 0.3, 4.0
_BEND_RADPS = 1.2
_ARRIVED_M, _STANDING_MPS = 0.15, 0.03
# Much that is in the way soon goes. So it takes only a short way round at once, and a longer one
# for each second that it has waited.
_SHORT_DETOUR_M, _DETOUR_M_PER_SEC = 2.5, 2.0
# Without depth it may drive only with the target in view, which a longer way round would prevent.
_IN_VIEW_DETOUR_M = 0.2
# A place that it has failed to pass for this long is shut for a while.
_STUCK_SEC, _SHUT_SEC = 2.5, 20.0
# It turns to look at someone unseen for this long, who has held it back for this long.
_UNSEEN_SEC, _GLANCE_AFTER_SEC = 0.6, 0.5
_GLANCE_RAD, _GLANCE_EVERY_SEC = 0.25, 6.0
# It passes slowly within this of someone who stands this far to the side.
_PASSING_M, _BESIDE_RAD = 1.7, 0.5
_NAMING_SEC = 2.0
# It keeps to this share of the speed that the filter allows on a floor that gives few readings.
_SIGHTED_SHARE = 0.95
# The one whom it follows is within this of the goal.
_AT_GOAL_M = 0.6


class Steering(NamedTuple):
    bearing: float
    """To turn toward."""
    speed: float
    """The most that the way allows."""
    reason: str = ""
    left_m: float = 0.0
    """To the route's end."""
    blocked: bool = False
    """The route ends short of the goal."""

    @property
    def arrived(self) -> bool:
        return self.left_m < _ARRIVED_M


def comfortable_margins(params: FollowingParams) -> Margins:
    """Wider than the safety filter's, so that the robot slows smoothly before that must act."""
    least = stopping.least_margins(params)
    return least._replace(
        ahead_m=least.ahead_m + 0.03,
        person_m=least.person_m + 0.005,
        person_sec=0.25,
        reaction_sec=0.45,
        braking_mps2=0.7 * params.linear_acceleration,
        foresight_sec=0.8,
    )


class LocalPlanner:
    def __init__(self) -> None:
        self.route: Route | None = None
        self._goal, self._planned_at = 0j, -math.inf
        self._waited_sec = 0.0
        self._shut: deque[tuple[float, complex]] = deque(maxlen=20)
        self._progress, self._steered_at = (0j, math.inf), -math.inf
        self._glance: complex | None = None
        self._glanced_at = -math.inf

    def discs(self, here: Situation, params: FollowingParams, leader: complex | None) -> Discs:
        """People who walk are left out, as they will have gone. So is the one at `leader`."""
        margins, now = comfortable_margins(params), here.now
        standing = (track for track in here.world.people.tracks if not track.velocity(now))
        people = [track.nearest(now, here.pose.place) for track in standing]
        if leader is not None and people:
            theirs = min(people, key=lambda place: abs(place - leader))
            people = [at for at in people if at != theirs or abs(at - leader) > _AT_GOAL_M]
        shut = np.array([place for when, place in self._shut if now - when < _SHUT_SEC], complex)
        return Discs(
            np.concatenate([here.world.obstacles, shut]),
            margins.radius_m + margins.side_m + 0.005,
            np.array(people, complex),
            margins.radius_m + BODY_RADIUS_M + margins.person_m + 0.015,
        )

    def steer(
        self,
        goal: complex,
        reach_m: float,
        wanted_mps: float,
        here: Situation,
        params: FollowingParams,
        *,
        following: bool = False,
        any_way: bool = False,
    ) -> Steering:
        """Head for within `reach_m` of the goal.

        If `following`, the goal is a person. With `any_way`, it takes a long way round at once.
        """
        place, now = here.pose.place, here.now
        blocked = self.route is not None and not self.route.complete
        due = now - self._planned_at >= (_REPLAN_BLOCKED_SEC if blocked else _REPLAN_SEC)
        if due or abs(goal - self._goal) > _GOAL_MOVED_M + 0.1 * abs(goal - place):
            if blocked and here.linear < _STANDING_MPS:
                self._waited_sec += min(now - self._planned_at, _REPLAN_BLOCKED_SEC)
            self._goal, self._planned_at = goal, now
            extra_m = _SHORT_DETOUR_M + _DETOUR_M_PER_SEC * self._waited_sec
            if not here.has_depth:
                extra_m = _IN_VIEW_DETOUR_M
            elif any_way:
                extra_m = math.inf
            discs = self.discs(here, params, goal if following else None)
            self._replan(goal, reach_m, extra_m, here, discs)
        if self.route is None:
            left_m = abs(goal - place) - reach_m
            speed = math.inf if following else _braking_speed(left_m, params)
            way = Steering(here.pose.bearing(goal), speed, left_m=left_m)
        else:
            way = self._along(self.route, here, params, stop=not following)
        if way.arrived:
            waits_for = self.route and self.route.waits_for
            return way._replace(bearing=here.pose.bearing(waits_for or goal), speed=0.0)
        return self._eased(way, wanted_mps, here, params)

    def _replan(
        self, goal: complex, reach_m: float, extra_m: float, here: Situation, discs: Discs
    ) -> None:
        """Round what is doubtful too, if that is no long way."""
        grid, place = here.world.grid, here.pose.place
        (boxes, hidden), figures = doubts.low_boxes(grid, place), doubts.figures(grid, place)
        known = np.array([goal, *(track.at(here.now) for track in here.world.people.tracks)])
        figures = figures[np.abs(figures[:, None] - known).min(axis=1) > _AT_GOAL_M]
        if len(boxes) or len(figures):
            obstacles, people = np.append(discs.obstacles, hidden), np.append(discs.people, figures)
            wary = replace(discs, obstacles=obstacles, people=people, boxes=boxes)
            self._plan(goal, reach_m, extra_m, here, wary)
            if self.route is None or self.route.complete:
                return
            if self.route.waits_for and self._waited_sec < _NAMING_SEC:
                return  # Facing the figure gives the detector its chance.
        self._plan(goal, reach_m, extra_m, here, discs)

    def _plan(
        self, goal: complex, reach_m: float, extra_m: float, here: Situation, discs: Discs
    ) -> None:
        place = here.pose.place
        away_m, bearing = cmath.polar(goal - place)
        length_m = max(away_m - reach_m, 0.0)
        line = place + np.arange(0, length_m + CELL_M, CELL_M) * cmath.rect(1, bearing)
        middle = (line[0] + line[-1]) / 2
        slack = kernels.slack_along(line, *discs.near(middle, length_m / 2 + _OPEN_M))
        if slack.min() >= _OPEN_M:
            self.route, self._waited_sec = None, 0.0
            return
        self.route = plan_route(here.pose, goal, reach_m, discs, here.world.grid, extra_m)
        points = self.route.points[:60].copy()
        self._slack = kernels.slack_along(points, *discs.near(place, len(points) * 1.5 * CELL_M))

    def _along(
        self, route: Route, here: Situation, params: FollowingParams, *, stop: bool
    ) -> Steering:
        place = here.pose.place
        start = int(np.argmin(np.abs(route.points[:20] - place)))
        points, slack = route.points[start : len(self._slack)], self._slack[start:]
        blocked = not route.complete
        reason = (
            ("someone" if route.waits_for else "something") + " is in the way" if blocked else ""
        )
        runs_m = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))])
        if runs_m[-1] < _ARRIVED_M:
            return Steering(0.0, 0.0, reason, 0.0, blocked)

        left_m = runs_m[-1] + CELL_M * (len(route.points) - len(self._slack))
        aim = _aim(place, points, runs_m, slack, _LOOKAHEAD_M + _LOOKAHEAD_SEC * here.linear)
        allowed = _SQUEEZE_MPS + _ROOMY_PER_SEC * np.maximum(slack, 0)
        if len(points) > 8:
            chords = points[4:] - points[:-4]
            bends = np.abs(np.angle(chords[4:] * chords[:-4].conj())) / (
                runs_m[6:-2] - runs_m[2:-6]
            )
            allowed[4:-4] = np.minimum(allowed[4:-4], _BEND_RADPS / np.maximum(bends, 1e-3))
        if (stop or blocked) and len(self._slack) == len(route.points):
            allowed[-1] = 0.0
        braking = 0.5 * params.linear_acceleration
        speed = float(np.sqrt(allowed**2 + 2 * braking * runs_m).min())
        return Steering(here.pose.bearing(aim), speed, reason, left_m, blocked)

    def _eased(
        self, way: Steering, wanted_mps: float, here: Situation, params: FollowingParams
    ) -> Steering:
        """Roll the command out against obstacles and predicted people, and slow it to suit."""
        alignment = max(1 - (way.bearing / _PIVOT_RAD) ** 2, 0.0)
        speed = min(way.speed, wanted_mps, params.max_linear_mps) * alignment
        hindrance, around = 0, here.around
        speed = min(speed, _passing_speed(around))
        if (sighted := _SIGHTED_SHARE * stopping.sighted_speed(around)) < speed:
            speed, way = sighted, way._replace(reason=way.reason or stopping.SHOWS_LITTLE)
        if speed > 0:
            angular = (laws.turn_speed(way.bearing, params) + here.angular) / 2
            margins = comfortable_margins(params)
            speed, hindrance = stopping.fastest_speed(speed, angular, around, margins)
        way = way._replace(speed=speed, reason=stopping.why(hindrance, around) or way.reason)

        person = hindrance - Hindrance.PERSON if hindrance >= Hindrance.PERSON else None
        return self._unstuck(way, wanted_mps, person, here, params)

    def _unstuck(
        self,
        way: Steering,
        wanted_mps: float,
        person: int | None,
        here: Situation,
        params: FollowingParams,
    ) -> Steering:
        """Held by a `person` whom it cannot see, it looks at them. Else it tries another way."""
        place, now, around = here.pose.place, here.now, here.around
        fresh, self._steered_at = now - self._steered_at > _REPLAN_SEC, now
        held = here.linear < _STANDING_MPS and wanted_mps > 0.1 and abs(here.angular) < 0.3
        held &= not (around.someone_beside or around.covered)
        if person is not None and around.unseen_sec[person] < _UNSEEN_SEC:
            held &= not around.velocities[person]
        if not held or fresh or abs(place - self._progress[0]) > 0.1:
            self._progress = place, now
        held_sec = now - self._progress[1]

        unseen = person is not None and around.unseen_sec[person] >= _UNSEEN_SEC
        unseen = unseen and around.people[person].real > 0.1
        if unseen and held_sec > _GLANCE_AFTER_SEC and now - self._glanced_at > _GLANCE_EVERY_SEC:
            self._glance = here.pose.to_world(complex(around.people[person]))
            self._glanced_at = now
        elif held_sec > _STUCK_SEC:
            ahead_m = params.robot_radius_m + params.stop_margin_m / 2
            self._shut.append((now, here.pose.to_world(complex(ahead_m))))
            self._progress, self._planned_at = (place, now), now - _REPLAN_BLOCKED_SEC
        if self._glance is not None:
            bearing = here.pose.bearing(self._glance)
            if abs(bearing) > _GLANCE_RAD and not fresh:
                return way._replace(bearing=bearing, speed=0.0)
            self._glance = None
        return way


def _passing_speed(around: Surroundings) -> float:
    """Someone who stands beside the view may step into the robot's way, and be seen only late."""
    speed = math.inf
    for place in around.people[around.velocities == 0].tolist():
        if _BESIDE_RAD < abs(cmath.phase(place)) < math.pi / 2:
            speed = min(speed, _SQUEEZE_MPS + max(abs(place) - _PASSING_M, 0.0))
    return speed


def _aim(place: complex, points: Array, runs_m: Array, slack: Array, lookahead_m: float) -> complex:
    """The farthest point within the lookahead that a straight drive reaches without cutting in."""
    last = min(int(np.searchsorted(runs_m, lookahead_m)), len(points) - 1)
    first = min(int(np.searchsorted(runs_m, _LEAST_LOOKAHEAD_M)), last)
    offsets = points[: last + 1] - place
    headings = offsets[first:] / np.maximum(np.abs(offsets[first:]), 1e-6)
    strays = np.abs((offsets * headings.conj()[:, None]).imag)
    allowed = 0.02 + 0.4 * np.clip(slack[: last + 1], 0, COMFORT_M)
    before = np.tri(len(headings), last + 1, first, dtype=bool) & (runs_m[: last + 1] > 0.15)
    fits = ~((strays > allowed) & before).any(axis=1)
    return complex(points[first + max(np.flatnonzero(fits), default=0)])


def _braking_speed(room_m: float, params: FollowingParams) -> float:
    return math.sqrt(params.linear_acceleration * max(room_m, 0.0))
