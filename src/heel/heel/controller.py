"""Mapping, control and safety, called in order: inputs in, and a safe command out."""

import math
import zlib

import numpy as np

from heel.camera import Intrinsics
from heel.command import Command, Mode
from heel.control.behaviour import Behaviour
from heel.control.situation import Situation
from heel.controller_params import ControlParams
from heel.depth_history import DepthHistory
from heel.geometry import Box, Size
from heel.mapping.depth_kernels import REACH_M
from heel.mapping.depth_view import DepthView, thinned
from heel.mapping.laser_view import LaserView
from heel.mapping.local_map import LocalMap
from heel.mapping.mapped_person import MappedPerson
from heel.mapping.mounted_camera import MountedCamera, declared_mounting, mounted_camera
from heel.mapping.people import MAX_PEOPLE
from heel.mapping.pose_history import PoseHistory
from heel.mapping.sighting import Sighting, sight
from heel.mounting import Mounting
from heel.pose import Pose
from heel.safety import plausibility
from heel.safety.clock import SteadyClock
from heel.safety.filter import SafetyFilter
from heel.safety.health import Health
from heel.safety.interlock import Interlock
from heel.safety.plausibility import Repeats
from heel.safety.stream import Stream
from heel.types import Depth, Odometry, Scan, State, Target, size_of

# Depth is mapped at up to 15 Hz: the robot moves under a cell's width meanwhile.
_MAPPING_SEC = 0.06
_FROZEN_IMAGE = "the image is frozen: it stays the same while the robot moves"
_WHY_WAITING = {
    State.IDLE: "nobody is chosen",
    State.CHOOSING: "nobody who fits the choice is in view",
}


class Controller:
    """No clock, thread or I/O. `now` is seconds on the clock of the stamps.

    It starts disabled. `params` may be replaced at any time.
    """

    def __init__(self, params: ControlParams, *, recording: bool = False) -> None:
        """A `recording` has a clock of its own, and its motion does not come from the commands."""
        self.params = params
        self.stamp_offset_sec = 0.0
        """What the stamps' clock reads less `now`, for a caller whose `now` is monotonic."""
        self.poses, self.world, self.behaviour = PoseHistory(), LocalMap(), Behaviour()
        self._recording = recording
        self._clock, self._health, self._filter = SteadyClock(), Health(), SafetyFilter()
        self._interlock = Interlock(self._health)
        self._depths = DepthHistory()
        self._depth_repeats, self._image_repeats = Repeats(), Repeats()
        self._judged_at, self._blank = -math.inf, False
        self._intrinsics: Intrinsics | None = None
        self._mounting: Mounting | None = None
        self._size: Size | None = None
        self._state, self._choice = State.IDLE, 0

    @property
    def enabled(self) -> bool:
        return self._interlock.enabled

    def enable(self, now: float) -> None:
        """Allow motion. It has no effect while a stop is latched."""
        now = self._tick(now)
        if not self.enabled:
            self.world.trust_blank_lane()
            if self.behaviour.search:
                self.behaviour = Behaviour()
        self._interlock.enable(now, self.params)
        if not self._health.scan.started:
            self.world.drop_scan()

    def disable(self) -> None:
        self._interlock.disable()

    def latch(self, reason: str) -> None:
        """Stop until `release` and then `enable` are called."""
        self._interlock.latched = reason or "emergency stop"
        self._interlock.disable()

    def release(self) -> None:
        self._interlock.latched = ""

    def set_fault(self, source: str, reason: str) -> None:
        """A fault that only the caller can see. It holds until set again with no reason."""
        self._health.reported[source] = reason

    def on_dead_man(self, now: float) -> None:
        """The button is down. Say so again within `stale_sec`, for as long as it is."""
        self._interlock.dead_man_at = self._tick(now)

    def on_intrinsics(self, intrinsics: Intrinsics) -> None:
        """Until a usable calibration comes, the camera is taken to have a Kinect v2's view."""
        i = intrinsics
        if min(i.fx, i.fy, *i.size) >= 1 and math.isfinite(i.fx + i.fy + i.cx + i.cy):
            self._intrinsics = intrinsics

    def on_mounting(self, mounting: Mounting) -> None:
        """The camera's optical frame, which overrules the `camera_*` parameters."""
        complaint = plausibility.camera_complaint(mounting)
        self.set_fault("mounting", complaint)
        self._mounting = None if complaint else mounting

    def on_odometry(self, odometry: Odometry, now: float) -> None:
        o, stream, check = odometry, self._health.odometry, self._health.odometry_check
        when = self._receive(stream, o.stamp, now)
        finite = math.isfinite(o.x + o.y + o.yaw + o.linear + o.angular)
        if when is None or not stream.judge("" if finite else "odometry is not finite"):
            return
        self.poses.on_odometry(odometry, when, self._clock.now)
        if not self._recording and check.on_pose(*self.poses.latest, self.poses.veered_rad):
            self.poses.correct(*check.missed)
            for track in self.world.people.tracks:
                track.doubt()

    def on_depth(self, depth: Depth, stamp: float, now: float) -> None:
        stream = self._health.depth
        when = self._receive(stream, stamp, now) if depth.size else None
        if when is None:
            return
        small, pose, complaint = thinned(depth), self.poses.pose_at(when), stream.complaint
        if not 0 <= when - self._judged_at < _MAPPING_SEC:
            self._judged_at = when
            view = DepthView(small, self._camera(size_of(small)), pose, when)
            people = [track.at(when) for track in self.world.people.tracks]
            complaint = plausibility.depth_complaint(view, np.append(self.world.obstacles, people))
            mark = zlib.crc32(small.tobytes()) if view.readings else 0
            if self._is_frozen(self._depth_repeats, mark, pose):
                complaint = complaint or "depth is frozen: it stays the same while the robot moves"
            # Over a dark floor there may be nothing to read. It cannot drive then, but may turn.
            self._blank = complaint == plausibility.BLANK_DEPTH and self.world.dark_floor
            if self._blank:
                complaint = ""
            elif not complaint:
                self.world.add_depth(view, self.params.robot_radius_m, self.poses.driven_m)
                if self.poses.has_odometry(self._clock.now):
                    self.poses.drift.add_depth(view, self.poses.driven_m)
        # A recording's camera may have been anywhere, and its depth still gives the target's range.
        if stream.judge(complaint) or self._recording:
            self._depths.add(stamp, small)

    def on_scan(self, scan: Scan, now: float) -> None:
        stream, radius_m = self._health.scan, self.params.robot_radius_m
        when = self._receive(stream, scan.stamp, now)
        if when is None:
            return
        if complaint := plausibility.scan_complaint(scan):
            stream.judge(complaint)
            return
        pose = self.poses.pose_at(when)
        view = LaserView(scan, pose, when, radius_m)
        if stream.judge(plausibility.beams_complaint(view)):
            self.world.add_scan(view, pose, radius_m, self.poses.driven_m)

    def on_target(self, target: Target, now: float) -> None:
        health, heard = self._health, self._health.frames.heard
        when = self._receive(health.frames, target.stamp, now)
        if when is None:
            return
        if health.frames.rewound and self._recording:
            self.world, self.behaviour = LocalMap(), Behaviour()
            self._depth_repeats, self._image_repeats = Repeats(), Repeats()
        pose = self.poses.pose_at(when)
        frozen = self._is_frozen(self._image_repeats, target.fingerprint, pose)
        if not health.frames.judge(_FROZEN_IMAGE if frozen else ""):
            return
        health.note_frame(self._clock.now - heard, self.params)
        health.detector_wait_sec = target.detector_wait_sec
        if target.state in _WHY_WAITING or target.choice != self._choice:
            self.behaviour = Behaviour()
        self._state, self._choice = target.state, target.choice
        if min(target.size) > 0:
            self._size = target.size
            self._place_people(target, pose, when)

    def command(self, now: float) -> Command:
        """Call after each target, and at 20 Hz besides: only a call can notice silence."""
        now, params, health = self._tick(now), self.params, self._health
        here, behaviour, safety = self._situation(), self.behaviour, self._filter
        veto = self._interlock.veto(now, params)
        if veto or not behaviour.target.motion:
            waiting = _WHY_WAITING.get(self._state, "the target is not in view")
            mode, reason = veto or (Mode.WAITING, waiting)
            safety.stop(now)
        else:
            linear, angular, mode, reason = behaviour.desire(here, params)
            held_back = safety.apply(
                linear,
                angular,
                here.around,
                now,
                params,
                has_depth=here.has_depth,
                pace=health.pace,
            )
            reason = reason if mode is Mode.GAVE_UP else held_back or reason
        self.poses.on_command(safety.linear, safety.angular, now)
        health.odometry_check.on_command(safety.linear, safety.angular, now)

        range_m = position = None
        motion = behaviour.target.motion
        if motion and behaviour.in_view and health.is_good(health.frames, now, params):
            place = motion.predict(now) if here.has_odometry else behaviour.target.sighting.place
            local = here.pose.to_local(place)
            range_m, position = abs(local - here.camera.place), (local.real, local.imag)
        behind, slow = behaviour.falling_behind and not veto, health.pace < 1
        return Command(safety.linear, safety.angular, mode, reason, range_m, position, behind, slow)

    def _place_people(self, target: Target, pose: Pose, when: float) -> None:
        camera, depth = self._camera(target.size), self._depths.at(target.stamp)
        others = sorted(filter(_is_usable, target.bystanders), key=lambda box: -box.h)
        for box in others[:MAX_PEOPLE]:
            sighting = sight(box, camera, pose, depth)
            if not self.world.shows_bare_wall(sighting):
                self._add_person(sighting, when)
        behaviour = self.behaviour
        if target.state is State.TRACKING and target.box and _is_usable(target.box):
            self._interlock.engage()
            sighting = behaviour.see(target.box, camera, pose, depth, when, self.params)
            behaviour.body = self._add_person(sighting, when)
        elif behaviour.in_view or behaviour.body:
            behaviour.miss(when, self._situation(), self.params)

    def _add_person(self, sighting: Sighting, when: float) -> MappedPerson | None:
        if sighting.range_m > REACH_M:
            return None
        return self.world.people.add_sighting(sighting, when, self.poses.driven_m)

    def _situation(self) -> Situation:
        now, params, poses = self._clock.now, self.params, self.poses
        has_depth = self._health.is_good(self._health.depth, now, params) and not self._blank
        self.world.people.expire(now, poses.driven_m, has_depth=self._health.depth.started)
        pose = poses.pose_at(now)
        top = params.max_linear_mps
        reach_m = top * (0.5 + top / params.linear_acceleration) + params.stop_margin_m
        reach_m += 2 * params.robot_radius_m + 0.2
        return Situation(
            now,
            pose,
            poses.driven_m,
            poses.has_odometry(now),
            has_depth,
            self._camera(self._size or (960, 540)),
            self.world,
            self.world.surroundings(pose, now, reach_m, has_depth=has_depth),
            self._filter.linear,
            self._filter.angular,
        )

    def _is_frozen(self, repeats: Repeats, fingerprint: int, pose: Pose) -> bool:
        moves = not self._recording or self.poses.has_odometry(self._clock.now)
        return bool(fingerprint) and moves and repeats.is_frozen(fingerprint, pose)

    def _camera(self, size: Size) -> MountedCamera:
        lens = (self._intrinsics or Intrinsics.from_fov(self._size or size)).resized(size)
        return mounted_camera(lens, self._mounting or declared_mounting(self.params))

    def _receive(self, stream: Stream, stamp: float, now: float) -> float | None:
        age_sec, own_clock = now + self.stamp_offset_sec - stamp, self.params.own_clock
        return stream.receive(
            stamp, age_sec, self._tick(now), self.params, own_clock=own_clock or self._recording
        )

    def _tick(self, now: float) -> float:
        """Note the time. A gap must be seen here, before the input that ends it hides it."""
        now = self._clock.read(now)
        self._interlock.watch(now, self.params)
        return now


def _is_usable(box: Box) -> bool:
    return all(abs(value) < 1e6 for value in box) and min(box.w, box.h) > 0
