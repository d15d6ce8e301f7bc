"""A person's walk, worked out in advance. Points on the floor are complex numbers, x + iy."""

import cmath
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from heel.pose import clamp, wrapped
from heel.types import Array

BODY_RADIUS_M = 0.25
"""For clearance and collisions, a person is an upright cylinder."""
STEP_OVER_M = 0.355
"""People step over what is lower."""
HEADROOM_M = 1.9
"""People pass under what is higher."""
STANDING_MPS = 0.02
"""A robot that is no faster than this stands, though it may turn."""
TURN_RADPS = 3.0

_STEP_SEC = 0.02
# People get up to speed, and stop, within one step.
_RAMP_SEC = 0.3


class Waypoint(NamedTuple):
    place: complex
    wait_sec: float = 0.0


class Stance(NamedTuple):
    place: complex
    heading: float
    walked_m: float
    speed_mps: float


@dataclass(frozen=True, eq=False)
class Walk:
    """Sampled every `_STEP_SEC`. Before and after, the person stands still."""

    places: Array
    headings: Array
    walked_m: Array
    arrivals_sec: list[float]
    """When each waypoint is reached."""
    speed_mps: float
    pauses: list[tuple[float, float]]
    """After how many metres the person waits, and for how long."""

    @property
    def duration_sec(self) -> float:
        return len(self.places) * _STEP_SEC

    def at(self, time_sec: float) -> Stance:
        i = min(max(round(time_sec / _STEP_SEC), 0), len(self.places) - 1)
        speed = (self.walked_m[i] - self.walked_m[max(i - 1, 0)]) / _STEP_SEC
        return Stance(
            complex(self.places[i]), float(self.headings[i]), float(self.walked_m[i]), float(speed)
        )

    def times_at(self, walked_m: float) -> tuple[float, float]:
        """When the person comes within a step of this far along, and when they are a step past."""
        first, last = self.walked_m.searchsorted((walked_m - 0.1, walked_m + 0.1)).tolist()
        return first * _STEP_SEC, last * _STEP_SEC


def plan_walk(waypoints: list[Waypoint], speed_mps: float, bend_m: float) -> Walk:
    """Corners are rounded from `bend_m` before to `bend_m` after, except where the person waits."""
    places = [point.place for point in waypoints]
    line: list[complex] = []
    times: list[float] = []
    arrivals = []
    for index, (place, wait_sec) in enumerate(waypoints):
        corner = 0 < index < len(places) - 1 and not wait_sec
        points = _bend(*places[index - 1 : index + 2], bend_m=bend_m) if corner else [place]
        for point in points:
            times.append(times[-1] + abs(point - line[-1]) / speed_mps if line else 0.0)
            line.append(point)
        arrivals.append(times[-1 - len(points) // 2])
        line.append(line[-1])
        times.append(times[-1] + wait_sec)

    ramp = round(_RAMP_SEC / _STEP_SEC)
    clock = np.arange(-ramp, times[-1] / _STEP_SEC + ramp) * _STEP_SEC
    samples = np.convolve(np.interp(clock, times, line), np.full(ramp, 1 / ramp), "valid")
    steps = np.diff(samples, prepend=samples[0])
    # With nowhere to go, they face the robot's start.
    first = next((b - a for a, b in pairwise(places) if a != b), -places[0])
    headings, course = [float(np.angle(first))], float(np.angle(first))
    for step in steps[1:].tolist():
        course = cmath.phase(step) if abs(step) > 1e-6 else course
        turn = clamp(wrapped(course - headings[-1]), TURN_RADPS * _STEP_SEC)
        headings.append(headings[-1] + turn)
    walked_m = np.cumsum(np.abs(steps))
    sample_times = np.arange(len(samples)) * _STEP_SEC - _RAMP_SEC / 2
    pauses = [
        (float(np.interp(arrival + wait_sec / 2, sample_times, walked_m)), wait_sec)
        for arrival, (_, wait_sec) in zip(arrivals, waypoints, strict=True)
        if wait_sec
    ]
    return Walk(samples, np.array(headings), walked_m, arrivals, speed_mps, pauses)


def _bend(*places: complex, bend_m: float) -> list[complex]:
    before, corner, after = places
    start, end = (
        corner + (other - corner) * min(bend_m / max(abs(other - corner), 1e-9), 0.5)
        for other in (before, after)
    )
    t = np.linspace(0, 1, 11)
    return list((1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end)
