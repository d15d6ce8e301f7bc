"""Where the robot is and was."""

import math
from collections import deque

from heel.mapping.yaw_drift import YawDrift
from heel.pose import Pose, clamp, wrapped
from heel.types import Odometry

ODOMETRY_TIMEOUT_SEC = 0.5

# Odometry that moves faster than any such base has been reset.
_JUMP_MPS, _JUMP_RADPS = 3.0, 8.0
_HISTORY_SEC = 2.5


class PoseHistory:
    """Adds up odometry's steps, or without odometry the commands sent.

    So its frame stays whole through a reset of odometry, and has odometry's veer taken out.
    """

    def __init__(self) -> None:
        self.driven_m = 0.0
        self.drift = YawDrift()
        self.veered_rad = 0.0
        """All that has been taken off odometry's heading."""
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=1000)
        self._speeds = (0.0, 0.0)
        self._reading = Pose()
        self._heard = -math.inf

    def has_odometry(self, now: float) -> bool:
        return now - self._heard <= ODOMETRY_TIMEOUT_SEC

    def on_odometry(self, odometry: Odometry, when: float, now: float) -> None:
        """`when` is its stamp, on the clock of `now`."""
        o = odometry
        reading, pose = Pose(complex(o.x, o.y), o.yaw), self.pose_at(when)
        if self.has_odometry(now):
            then, last = self._poses[-1]
            step, turn = self._reading.to_local(reading.place), wrapped(o.yaw - self._reading.yaw)
            span = max(when - then, 0.1)
            if (
                math.hypot(step.real, step.imag) < _JUMP_MPS * span
                and abs(turn) < _JUMP_RADPS * span
            ):
                veer = self.drift.rad_per_m * step.real
                pose = Pose(last.to_world(step), last.yaw + turn - veer)
                self.veered_rad += veer
        self._reading, self._heard = reading, now
        self._record(when, pose, clamp(o.linear, _JUMP_MPS), clamp(o.angular, _JUMP_RADPS))

    def on_command(self, linear: float, angular: float, now: float) -> None:
        if not self.has_odometry(now):
            self._record(now, self.pose_at(now), linear, angular)

    def correct(self, ahead_m: float, turn_rad: float) -> None:
        """Add motion that odometry has missed."""
        when, pose = self._poses[-1]
        self._record(when, pose.advanced(ahead_m, turn_rad, 1.0), *self._speeds)

    @property
    def latest(self) -> tuple[float, Pose]:
        return self._poses[-1]

    def pose_at(self, when: float) -> Pose:
        if not self._poses:
            return Pose()
        later, after = self._poses[-1]
        if when >= later:
            return after.advanced(*self._speeds, min(when - later, ODOMETRY_TIMEOUT_SEC))
        for earlier, before in reversed(self._poses):
            if earlier <= when:
                share = (when - earlier) / (later - earlier)
                return Pose(
                    before.place + share * (after.place - before.place),
                    before.yaw + share * (after.yaw - before.yaw),
                )
            later, after = earlier, before
        return after

    def _record(self, when: float, pose: Pose, linear: float, angular: float) -> None:
        if self._poses:
            self.driven_m += abs(pose.place - self._poses[-1][1].place)
        while self._poses and self._poses[-1][0] >= when:
            self._poses.pop()
        self._poses.append((when, pose))
        while self._poses[0][0] < when - _HISTORY_SEC:
            self._poses.popleft()
        self._speeds = (linear, angular)
