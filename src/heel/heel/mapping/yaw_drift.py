"""How far odometry veers for each metre, measured by how the walls seem to turn."""

import math

import numpy as np

from heel.mapping.depth_view import DepthView
from heel.mapping.walls import wall_direction

_EVERY_M = 0.3
# Deviations: of a wall's measured direction; of what a metre of slip adds to the heading; and of
# the veer, at first and as a metre changes it.
_WALL_RAD, _SLIP_RAD = 0.008, 0.003
_VEER_RAD, _VEER_CHANGE_RAD = 0.012, 0.0005
_GATE = 3.0
# After this far with no wall like the last, it takes up another.
_FORGET_M = 2.0


class YawDrift:
    """A Kalman filter on the walls' direction and the veer. Unequal tyres cause a steady one."""

    def __init__(self) -> None:
        self.rad_per_m = 0.0
        """To take off odometry's heading. The views must be placed with it taken off."""
        self._direction = 0.0
        self._covariance = np.diag([0.0, _VEER_RAD**2])
        self._looked_at_m = self._matched_at_m = -math.inf

    def add_depth(self, view: DepthView, driven_m: float) -> None:
        if driven_m - self._looked_at_m < _EVERY_M:
            return
        self._looked_at_m = driven_m
        if (direction := wall_direction(view)) is not None:
            self._update(direction, driven_m)

    def _update(self, direction: float, driven_m: float) -> None:
        step_m = min(driven_m - self._matched_at_m, _FORGET_M)
        motion = np.array([[1, step_m], [0, 1]])
        noise = step_m * np.diag([_SLIP_RAD**2, _VEER_CHANGE_RAD**2])
        covariance = motion @ self._covariance @ motion.T + noise
        variance = covariance[0, 0] + _WALL_RAD**2
        # Walls that are all but parallel or square to each other are taken to be exactly so.
        turn = math.remainder(direction - self._direction, math.pi / 2)
        if step_m == _FORGET_M:
            self._direction = direction
            self._covariance = np.diag([_WALL_RAD**2, covariance[1, 1]])
        elif turn**2 < _GATE**2 * variance:
            gains = covariance[0] / variance
            self._direction += gains[0] * turn
            self.rad_per_m += gains[1] * turn
            self._covariance = covariance - np.outer(gains, covariance[0])
        else:
            return
        self._matched_at_m = driven_m
