"""After a loss: go to where the target was last seen, then to the views that clear most belief."""

import math

from heel.command import Mode
from heel.control import laws
from heel.control.belief import SearchBelief
from heel.control.local_planner import LocalPlanner, Steering
from heel.control.params import FollowingParams
from heel.control.route import CELL_M
from heel.control.situation import DesiredVelocity, Situation
from heel.control.views import AT_VIEW_M, FACING_RAD, Viewpoint, best_view
from heel.pose import clamp, wrapped

# How well the last sighting is placed when the robot gets there: odometry drifts on the way.
_DOUBT_M, _DOUBT_SHARE = 0.3, 0.08
# The search takes over this far before the last sighting, so that the robot need not stop there.
_HANDOVER_M = 0.3
_LOOK_SEC, _CHOICE_SEC = 0.2, 0.6
# It waits this long where it cannot get through, before it looks for another view.
_PATIENCE_SEC = 4.0


class Search:
    """One loss, from its start. It is bounded in time and distance."""

    def __init__(
        self, place: complex, velocity: complex, here: Situation, params: FollowingParams
    ) -> None:
        self.place = place
        """The last sighting."""
        range_m = abs(place - here.pose.place)
        self._close = range_m < params.close_range_m
        self.lost_at = here.now
        self._doubt_m = _DOUBT_M + _DOUBT_SHARE * range_m
        self._velocity, self._origin = velocity, here.pose.place
        self._taken: list[Viewpoint] = []
        self._belief: SearchBelief | None = None
        self._began: tuple[float, float] | None = None
        """The time and the distance driven when the search proper began."""
        self._exhausted = False
        """It can drive no farther, and has looked all round."""
        self._looked_at = self._chosen_at = -math.inf
        self._moving_at = here.now
        self.view: Viewpoint | None = None

    def desire(
        self, planner: LocalPlanner, here: Situation, params: FollowingParams
    ) -> DesiredVelocity:
        now = here.now
        if self._began is None:
            late_sec = now - self.lost_at - params.hold_sec - params.pursuit_sec
            if self._close or not here.has_depth or late_sec > 0:
                # A robot that was held back meanwhile does not set off after an old sighting.
                self._began = now - max(late_sec, 0.0), here.driven_m
        if self._exhausted or (self._began and now - self._began[0] > params.search_sec):
            return DesiredVelocity(0.0, 0.0, Mode.GAVE_UP, "the target is lost")
        if self._belief is None:
            self._belief = SearchBelief(
                self.place, self._velocity, self._origin, self._doubt_m, self.lost_at
            )
        if now - self._looked_at >= _LOOK_SEC:
            self._looked_at = now
            self._belief.look(here)

        if self._began is None:
            way = planner.steer(self.place, self._doubt_m, math.inf, here, params)
            near = way.left_m < _HANDOVER_M
            if not way.arrived:
                self._moving_at = now
            if (way.blocked or not near) and now - self._moving_at < _PATIENCE_SEC:
                return _desired(way, Mode.PURSUING, params.max_angular_radps, params)
            self._began = now, here.driven_m

        left_m = (params.pursuit_m - (here.driven_m - self._began[1])) * here.has_depth
        if now - self._chosen_at >= _CHOICE_SEC:
            self._chosen_at = now
            last, discs = self.view, planner.discs(here, params, None)
            self.view = best_view(self._belief, discs, last, self._taken, left_m, here, params)
            stranded = left_m <= 2 * AT_VIEW_M
            self._exhausted = stranded and self.view != last and self._has_had(self.view)
        view = self.view or Viewpoint(here.pose.place, here.pose.yaw)
        way = Steering(0.0, 0.0)
        if abs(view.place - here.pose.place) > AT_VIEW_M and left_m > 0.2:
            way = planner.steer(view.place, CELL_M, math.sqrt(left_m), here, params, any_way=True)
        if way.arrived:
            way = Steering(wrapped(view.heading - here.pose.yaw), 0.0)
            if abs(way.bearing) < FACING_RAD and not self._has_had(view):
                self._taken.append(view)
        return _desired(way, Mode.SEARCHING, params.search_radps, params)

    def _has_had(self, view: Viewpoint) -> bool:
        return any(
            abs(place - view.place) < AT_VIEW_M
            and abs(wrapped(heading - view.heading)) < FACING_RAD
            for place, heading in self._taken
        )


def _desired(
    way: Steering, mode: Mode, top_radps: float, params: FollowingParams
) -> DesiredVelocity:
    angular = clamp(laws.turn_speed(way.bearing, params), top_radps)
    mode = Mode.BLOCKED if way.blocked and way.arrived else mode
    return DesiredVelocity(way.speed, angular, mode, way.reason)
