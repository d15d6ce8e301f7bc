"""What velocity the robot would like, for one chosen person, before safety has its say."""

import cmath
import math

from heel.command import Mode
from heel.control import laws
from heel.control.local_planner import LocalPlanner
from heel.control.params import FollowingParams
from heel.control.search import Search
from heel.control.situation import DesiredVelocity, Situation
from heel.control.smoother import Smoother
from heel.control.target import TargetEstimate
from heel.geometry import Box
from heel.mapping.mapped_person import MappedPerson
from heel.mapping.mounted_camera import MountedCamera
from heel.mapping.sighting import Sighting
from heel.pose import Pose, wrapped
from heel.types import Depth

# A standing robot ignores less than this, so that noise does not make it creep or fidget.
# One that moves comes to rest at half of it.
_START_MPS, _START_RAD = 0.1, 0.08
_UNDER_WAY_MPS = 0.15
# A route to the target ends this near them, which is too near for a wall to be between.
_REACH_M, _REACH_SHARE = 0.6, 0.1
# It turns with this share of the rate at which they cross the view, as if no nearer than this.
_SWEEP_SHARE, _NEAREST_M = 0.8, 0.7
_BEHIND_M, _GROWING_MPS = 0.8, 0.2
# With no box, it keeps to the same body in depth for this long, if that shows no longer a gap.
_BODY_SEC, _BODY_GAP_SEC = 5.0, 0.35
_NO_DEPTH = "no depth: it only turns while the target is out of view"


class Behaviour:
    def __init__(self) -> None:
        self.target = TargetEstimate()
        self.search: Search | None = None
        self.falling_behind = False
        self.planner = LocalPlanner()
        self.body: MappedPerson | None = None
        """The map's track of the target, while depth keeps up with it."""
        self._boxed_at = self._body_at = -math.inf
        self._smoother = Smoother()
        self._paper = laws.PaperLaw()
        self._gap = -math.inf, 0.0

    @property
    def in_view(self) -> bool:
        return self.target.motion is not None and not self.search

    def see(
        self,
        box: Box,
        camera: MountedCamera,
        pose: Pose,
        depth: Depth | None,
        when: float,
        params: FollowingParams,
    ) -> Sighting:
        """Take in the target's box, with the robot's pose at the time that it was captured."""
        if self.search:
            self._paper.expire()
        self._paper.observe(box, camera.lens, when, params)
        self.search = None
        self._boxed_at = self._body_at = when
        return self.target.see(box, camera, pose, depth, when)

    def miss(self, when: float, here: Situation, params: FollowingParams) -> None:
        """Take in a frame that gives no box, captured at `when`."""
        body, first = self.body, self.in_view
        if body and params.law != "paper" and when - self._boxed_at < _BODY_SEC:
            if when - body.confirmed_at > _BODY_GAP_SEC:
                self.body = None
            elif body.seen_at > self._body_at:
                self._body_at, first = body.seen_at, True
                eye = here.pose.to_world(here.camera.place)
                self.target.see_body(body.motion, eye)
        else:
            self.body = None
        if first:
            self.falling_behind = False
            self.search = Search(*self.target.last_seen(), here, params)

    def desire(self, here: Situation, params: FollowingParams) -> DesiredVelocity:
        """Call this only once the target has been seen."""
        search, mode = self.search, Mode.HOLDING if self.search else Mode.FOLLOWING
        lost_sec = here.now - search.lost_at if search else 0.0
        if params.law == "paper":
            if lost_sec > params.paper_hold_sec:
                return DesiredVelocity(0.0, 0.0, Mode.GAVE_UP, "the target is lost")
            return self._allowed(DesiredVelocity(*self._paper.speeds, mode), here)
        if search and not self.body and lost_sec >= params.hold_sec:
            desired = search.desire(self.planner, here, params)
        else:
            desired = self._follow(mode, here, params)
        desired, limit = self._allowed(desired, here), params.linear_acceleration
        return desired._replace(
            linear=self._smoother.step(desired.linear, here.linear, here.now, limit)
        )

    def _allowed(self, desired: DesiredVelocity, here: Situation) -> DesiredVelocity:
        """Without depth, only a whole box in view says that there is room ahead."""
        if desired.mode is Mode.GAVE_UP or here.has_depth:
            return desired
        if self.search:
            return desired._replace(linear=0.0, reason=_NO_DEPTH)
        if self.target.too_close and (desired.linear > 0 or here.linear > 0):
            return desired._replace(linear=0.0, reason="the target is too close to range")
        return desired

    def _follow(self, mode: Mode, here: Situation, params: FollowingParams) -> DesiredVelocity:
        target, motion = self.target, self.target.motion
        assert motion is not None
        # Commands alone do not say how the robot really moved, so they give no velocity.
        place = motion.predict(here.now) if here.has_odometry else target.sighting.place
        range_m, bearing = cmath.polar(here.pose.to_local(place) - here.camera.place)
        walk = motion.velocity * (here.has_odometry and motion.walking)
        walk *= cmath.rect(1, -here.pose.yaw - bearing)
        sweep_radps = _SWEEP_SHARE * walk.imag / max(range_m, _NEAREST_M)
        wanted_m = max(params.distance_m, target.least_m)
        linear = laws.forward_speed(range_m, wanted_m, walk.real, params)
        if target.too_close or abs(linear) < _START_MPS / (2 if here.linear else 1):
            linear = 0.0
        self._note_gap(range_m - wanted_m, here, params)
        reason = "falling behind: the target is too fast" if self.falling_behind else ""

        if linear > 0 and (here.has_depth or params.drive_without_depth):
            reach_m = max(_REACH_M, _REACH_SHARE * range_m)
            way = self.planner.steer(place, reach_m, linear, here, params, following=True)
            # The slower it would go, the less the way matters, and the more facing the target does.
            if self.planner.route:
                urge = min(linear / _UNDER_WAY_MPS, 1.0)
                bearing += urge * wrapped(way.bearing - bearing)
                sweep_radps *= 1 - urge
            elif way.speed < linear and way.reason:
                bearing = way.bearing
            if way.blocked and way.arrived:
                mode = Mode.BLOCKED
            linear, reason = way.speed, way.reason or reason
        if not linear and abs(bearing) < _START_RAD / (2 if here.angular else 1):
            bearing = 0.0
        linear = max(linear, 0.0 if self.search else -params.max_reverse_mps)
        return DesiredVelocity(linear, laws.turn_speed(bearing, params) + sweep_radps, mode, reason)

    def _note_gap(self, excess_m: float, here: Situation, params: FollowingParams) -> None:
        """The robot falls behind while a wide gap grows although it drives at top speed."""
        then, earlier_m = self._gap
        lagging_m = excess_m + (earlier_m - excess_m) * math.exp(then - here.now)
        self._gap = here.now, lagging_m
        growth_mps = excess_m - lagging_m  # Over an average that lags by one second.
        flat_out = here.linear > 0.9 * params.max_linear_mps and not self.search
        least_mps = _GROWING_MPS / 4 if self.falling_behind else _GROWING_MPS
        self.falling_behind = flat_out and excess_m > _BEHIND_M and growth_mps > least_mps
