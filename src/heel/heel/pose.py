"""Poses on the floor. Points are complex numbers: x + iy, in metres."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple, TypeVar

import numpy as np

from heel.types import Array

Points = TypeVar("Points", complex, Array)


def wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)


def turns_between(first: Array, second: Array | float) -> Array:
    """From 0 to π."""
    return np.abs((first - second + math.pi) % math.tau - math.pi)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


class Pose(NamedTuple):
    place: complex = 0j
    yaw: float = 0.0

    def to_world(self, local: Points) -> Points:
        return local * cmath.rect(1, self.yaw) + self.place

    def to_local(self, world: Points) -> Points:
        return (world - self.place) * cmath.rect(1, -self.yaw)

    def bearing(self, world: complex) -> float:
        return cmath.phase(self.to_local(world))

    def advanced(self, linear: float, angular: float, seconds: float) -> Pose:
        step = cmath.rect(linear * seconds, self.yaw + angular * seconds / 2)
        return Pose(self.place + step, self.yaw + angular * seconds)
