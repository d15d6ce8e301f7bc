"""The simulated robot as its drivers would present it, with the flaws of the real one."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from heel.pose import Pose, clamp
from heel.types import Depth, Frame, Image, Odometry, Scan
from heel_sim.camera_flaws import BLINDING, CameraFlaws
from heel_sim.crowd import Crowd
from heel_sim.faults import active_faults
from heel_sim.laser import Laser
from heel_sim.robot import Robot
from heel_sim.scenario import Scenario
from heel_sim.truth import Truth, Visibility
from heel_sim.walker import Stance

TICK_SEC = 0.05

_TIMEOUT_SEC = 0.6
# Kobuki limits no acceleration itself. This stands for its motors, and is a guess.
_MOTOR_MPS2 = 3.0
# Worn tyres: each wheel's odometry is off by about this share.
_WHEEL_ERROR = 0.002


class Plant(Protocol):
    """The physics and the renderer."""

    wheel_speeds: tuple[float, float]
    wheel_angles: tuple[float, float]
    stances: Sequence[Stance]
    pose: Pose

    def advance(self, seconds: float) -> None: ...

    def pictures(self) -> tuple[Image, Depth]: ...


class Exposure(NamedTuple):
    """A frame, and how things stood when it was taken."""

    frame: Frame
    pose: Pose
    stances: Sequence[Stance]
    visibilities: Sequence[Visibility]
    odometry: Odometry | None
    """None in a scenario without odometry."""
    blank: bool
    """A fault has left nobody to be seen in the image."""


class Bridge:
    def __init__(self, scenario: Scenario, robot: Robot, plant: Plant) -> None:
        # ROS reads a time of zero as no time at all, so no step of the clock may reach it.
        steps = [fault.amount for fault in scenario.faults if fault.kind == "clock_step"]
        self.now = self._epoch = 1.0 + math.ceil(-sum(min(step, 0) for step in steps))
        """The robot's clock, which also stamps its sensors."""
        self.odometry = Odometry(self.now, 0.0, 0.0, 0.0)
        self.scan: Scan | None = None
        """The sweep that ended in this tick."""
        self.enabling = False
        """The operator enables following again in this tick."""
        self.walking = False
        """The people stand still until this is set."""
        self.crowd, self.truth = Crowd(scenario), Truth(scenario, robot)
        self._scenario, self._robot, self._plant = scenario, robot, plant
        random = np.random.default_rng(scenario.seed)
        self._wheel_m = (robot.wheel_radius_m * random.normal(1, _WHEEL_ERROR, 2)).tolist()
        self._camera = CameraFlaws(scenario, robot, random)
        self._laser = Laser(scenario.laser, self.truth, scenario.seed) if scenario.laser else None
        self._enables = sorted(f.start_sec for f in scenario.faults if f.kind == "enable")
        self._faults: dict[str, float] = {}
        self._command = (0.0, 0.0, -math.inf)
        self._ticks = 0
        self._in_transit: deque[tuple[float, Exposure]] = deque()

    @property
    def run_sec(self) -> float:
        """Since the start, whatever the robot's clock says."""
        return self._ticks * TICK_SEC

    def drive(self, linear: float, angular: float) -> None:
        if math.isfinite(linear + angular):
            self._command = linear, angular, self.run_sec

    def tick(self) -> Exposure | None:
        """Move on by `TICK_SEC`. The answer is the frame that reaches the computer now, if any."""
        plant, crowd, before = self._plant, self.crowd, self._plant.wheel_angles
        self._turn_wheels()
        if self.walking:
            crowd.step(TICK_SEC, plant.pose.place)
        plant.stances = crowd.stances
        plant.advance(TICK_SEC)
        self._ticks += 1
        faults = self._faults = active_faults(self._scenario.faults, crowd.walk_sec)
        self.now = round(self._epoch + self.run_sec + faults.get("clock_step", 0), 6)
        self.enabling = bool(self._enables) and self._enables[0] <= crowd.walk_sec + 1e-6
        del self._enables[: self.enabling]
        self._count_wheels(before)
        if self._laser:
            self.scan = self._laser.scan(self.run_sec, self.now, plant.pose, crowd.stances, faults)

        index, rest = divmod(self._ticks, round(1 / TICK_SEC / self._scenario.frame_rate))
        if not rest and "dropped_frames" not in faults:
            self._in_transit.append((self.run_sec, self._expose(index - 1)))
        latency_sec = self._scenario.latency_sec + faults.get("late_frames", 0)
        due, arrived = self.run_sec - latency_sec + TICK_SEC / 2, None
        while self._in_transit and self._in_transit[0][0] <= due:
            arrived = self._in_transit.popleft()[1]
        return arrived

    def _expose(self, index: int) -> Exposure:
        (image, exact), faults = self._plant.pictures(), self._faults
        image, depth = self._camera.image(image, faults), self._camera.depth(exact, faults)
        frame = Frame(image, self.now, index, depth, self._robot.camera)
        pose, stances = self._plant.pose, self.crowd.stances
        blank = any(kind in faults for kind in BLINDING)
        visibilities = self.truth.visibilities(pose, stances)
        odometry = self.odometry if self._scenario.odometry else None
        return Exposure(frame, pose, stances, visibilities, odometry, blank)

    def _turn_wheels(self) -> None:
        linear, angular, sent = self._command
        if self.run_sec - sent >= _TIMEOUT_SEC - 1e-6:
            linear = angular = 0.0
        radius, swing = self._robot.wheel_radius_m, angular * self._robot.track_m / 2
        top_mps = self._robot.top_wheel_mps
        left, right = (
            old + clamp(clamp(new, top_mps) - old * radius, _MOTOR_MPS2 * TICK_SEC) / radius
            for old, new in zip(
                self._plant.wheel_speeds, (linear - swing, linear + swing), strict=True
            )
        )
        self._plant.wheel_speeds = left, right

    def _count_wheels(self, before: tuple[float, float]) -> None:
        """A stuck pose or yaw leaves the reported speeds true."""
        scale = self._faults.get("odometry_scale", 1.0) / TICK_SEC
        left, right = (
            (new - old) * wheel_m * scale
            for new, old, wheel_m in zip(
                self._plant.wheel_angles, before, self._wheel_m, strict=True
            )
        )
        linear, angular = (left + right) / 2, (right - left) / self._robot.track_m
        last = self.odometry
        pose = Pose(complex(last.x, last.y), last.yaw)
        if "odometry_stuck" not in self._faults:
            pose = pose.advanced(linear, angular * ("yaw_stuck" not in self._faults), TICK_SEC)
        place, yaw = pose
        self.odometry = Odometry(self.now, place.real, place.imag, yaw, linear, angular)
