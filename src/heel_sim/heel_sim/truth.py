"""Ground truth from the geometry, for the simulated sensors and the scores."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heel.geometry import Box
from heel.pose import Pose
from heel.types import Array, Depth
from heel_sim import raycast
from heel_sim.robot import Robot
from heel_sim.scenario import Scenario
from heel_sim.walker import BODY_RADIUS_M, Stance
from heel_sim.world import block_rows


class Visibility(NamedTuple):
    box: Box
    """Around the whole person, hidden or not, clipped to the image."""
    share: float
    """How much of them the camera sees, from 0 to 1."""
    unhidden: float
    """The same, of the part that is neither above nor below the image."""


class Truth:
    def __init__(self, scenario: Scenario, robot: Robot) -> None:
        self._people, self._robot = scenario.people, robot
        self._blocks = block_rows(scenario.world.blocks)
        self._in_reach = self._blocks[self._blocks[:, 2] < robot.camera_height_m]
        camera = robot.camera
        self._camera = np.array([*camera.size, camera.fx, camera.fy, camera.cx, camera.cy])

    def people_clearance_m(self, pose: Pose, stances: Sequence[Stance]) -> float:
        nearest = min(abs(stance.place - pose.place) for stance in stances)
        return nearest - BODY_RADIUS_M - self._robot.radius_m

    def furniture_clearance_m(self, pose: Pose) -> float:
        gap_m = raycast.gap_m(pose.place.real, pose.place.imag, self._in_reach)
        return float(gap_m) - self._robot.radius_m

    def visibilities(self, pose: Pose, stances: Sequence[Stance]) -> list[Visibility]:
        rows = raycast.sight(*self._eye(pose), self._camera, self._blocks, self._rows(stances))
        size = self._robot.camera.size
        return [Visibility(Box(*row[:4]).clipped(size), *row[4:]) for row in rows.tolist()]

    def depth(self, pose: Pose, stances: Sequence[Stance], far_m: float) -> Depth:
        """The camera's view, exact up to `far_m`."""
        limbs = raycast.limbs_of(self._rows(stances))
        return raycast.render(*self._eye(pose), self._camera, self._blocks, limbs, far_m)

    def cast(self, origin: Array, rays: Array, stances: Sequence[Stance]) -> Array:
        """The share of each ray at which it meets a block or a person, or infinity."""
        return raycast.cast(origin, rays, self._blocks, raycast.limbs_of(self._rows(stances)))

    def _eye(self, pose: Pose) -> tuple[Array, Array]:
        """The camera's place, and its axes as rows: right, down and forward."""
        robot = self._robot
        place = pose.to_world(complex(robot.camera_forward_m))
        x, y = math.cos(pose.yaw), math.sin(pose.yaw)
        cos, sin = math.cos(robot.camera_tilt_rad), math.sin(robot.camera_tilt_rad)
        axes = (y, -x, 0.0), (-x * sin, -y * sin, -cos), (x * cos, y * cos, -sin)
        return np.array([place.real, place.imag, robot.camera_height_m]), np.array(axes)

    def _rows(self, stances: Sequence[Stance]) -> Array:
        pairs = zip(stances, self._people, strict=True)
        return np.array([(s.place.real, s.place.imag, *s[1:], p.height_m) for s, p in pairs])
