"""Whether the robot can stop clear, along the arc of a command. Places are in the base's frame."""

import cmath
import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from heel.compiled import inner, kernel
from heel.mapping.local_map import Surroundings
from heel.mapping.params import RobotParams
from heel.types import Array

BODY_RADIUS_M = 0.25
PERSON_GAP_M = 0.3
"""The least gap between the rim and a person while the robot drives."""

SHOWS_LITTLE = "depth shows little of the way ahead"

_STEP_M = 0.05
# The margin ahead narrows to this share of the radius, so that the robot can curve past a wall.
_NOSE_SHARE = 0.5
# The camera must have seen this far beyond the rim, this far to each side of the middle.
_SEEN_AHEAD_M, _SEEN_SIDE_M = 0.15, 0.075
# Someone seen this recently is certainly still there, whichever way the robot would go.
_FRESH_SEC = 3.0
_COAST_SEC = 1.5
# A walker may stray this far from a straight line, per m/s of their speed.
_SWERVE_SEC = 0.15
# Limbs and clothes make someone's range less sure than their bearing, by this much.
_HEAD_ON_M = 0.08
_HALVINGS = 7
# With none of the way ahead giving readings it may go this fast, and so much more with all of it.
_BLIND_MPS, _SIGHTED_MPS = 0.3, 2.5


class Hindrance(IntEnum):
    NONE = 0
    OBSTACLE = 1
    UNSEEN = 2
    PERSON = 3
    """The first person. The others follow."""


class Margins(NamedTuple):
    radius_m: float
    side_m: float
    """Between the rim and any obstacle."""
    ahead_m: float
    """Between the rim and an obstacle straight ahead."""
    person_m: float
    """Between the rim and a person, at a crawl."""
    person_sec: float
    """How much that grows with each m/s."""
    reaction_sec: float
    braking_mps2: float
    foresight_sec: float
    """How far beyond the robot's own motion a walker's is predicted."""

    def stopping_m(self, speed: float) -> float:
        return speed * self.reaction_sec + speed**2 / (2 * self.braking_mps2)


def least_margins(params: RobotParams) -> Margins:
    """Those that the safety filter keeps. A planner that keeps more is never held back by it."""
    return Margins(
        radius_m=params.robot_radius_m,
        side_m=0.04,
        ahead_m=params.stop_margin_m,
        person_m=PERSON_GAP_M + 0.03,  # Depth places a person's axis to about this.
        person_sec=0.15,
        reaction_sec=0.25,
        braking_mps2=0.9 * params.linear_acceleration,
        foresight_sec=0.3,
    )


def sighted_speed(around: Surroundings) -> float:
    """The less of the way ahead that gives readings, the slower the robot must go."""
    return _BLIND_MPS + _SIGHTED_MPS * around.lane_share


def why(hindrance: int, around: Surroundings) -> str:
    """A `Hindrance` in words."""
    if hindrance >= Hindrance.PERSON:
        passing = around.velocities[hindrance - Hindrance.PERSON]
        return "someone is passing" if passing else "someone is in the way"
    return ("", "something is in the way", "the way ahead has not been seen")[hindrance]


def fastest_speed(
    linear: float, angular: float, around: Surroundings, margins: Margins
) -> tuple[float, int]:
    """The most of a forward speed that is safe at this rate of turn, and the `Hindrance`."""
    places = around.obstacles, around.unseen, around.people, around.velocities
    return _fastest_speed(linear, angular, *places, around.unseen_sec, np.array(margins, float))


@inner
def _nearest_m(places: Array, place: complex) -> float:
    least = 1e12
    for other in places:
        least = min(least, (other.real - place.real) ** 2 + (other.imag - place.imag) ** 2)
    return math.sqrt(least)


@inner
def _from_walk_m(place: complex, start: complex, stride: complex) -> float:
    """A person may stop anywhere along their way, so all of it counts."""
    share = ((place - start) * stride.conjugate()).real / max(abs(stride) ** 2, 1e-12)
    return abs(start + min(max(share, 0.0), 1.0) * stride - place)


@inner
def _hindrance(
    speed: float,
    angular: float,
    obstacles: Array,
    unseen: Array,
    people: Array,
    velocities: Array,
    unseen_sec: Array,
    margins: Array,
) -> int:
    radius, side, ahead, person, person_sec, reaction, braking, foresight = margins
    contact = radius + BODY_RADIUS_M
    for at in range(len(people)):
        apart = _from_walk_m(0j, people[at], velocities[at] * min(unseen_sec[at], _COAST_SEC))
        if unseen_sec[at] < _FRESH_SEC and apart < contact + PERSON_GAP_M:
            return Hindrance.PERSON.value + at
    # What is already inside a margin may be left, but not approached.
    room = min(radius + side, _nearest_m(obstacles, 0j) - 1e-4)
    length = speed * reaction + speed**2 / (2 * braking)
    steps = int(length / _STEP_M) + 1
    place, heading = 0j, 0.0
    for step in range(1, steps + 1):
        turn = angular / speed * length / steps
        place += cmath.rect(length / steps, heading + turn / 2)
        heading += turn
        left = math.sqrt(2 * braking * length * (1 - step / steps))
        seconds = length * step / steps / speed
        if left < speed:
            seconds = reaction + (speed - left) / braking
        for at in range(len(people)):
            gap = person + person_sec * min(left, speed) + _SWERVE_SEC * abs(velocities[at])
            gap += _HEAD_ON_M * max(math.cos(cmath.phase(people[at] - place) - heading), 0.0) ** 2
            ahead_sec = min(unseen_sec[at], _COAST_SEC) + seconds + foresight
            apart = _from_walk_m(place, people[at], velocities[at] * ahead_sec)
            if apart < min(contact + gap, abs(people[at]) - 1e-6):
                return Hindrance.PERSON.value + at
        if _nearest_m(obstacles, place) < room:
            return Hindrance.OBSTACLE.value
        if _nearest_m(unseen, place) < _SEEN_SIDE_M:
            return Hindrance.UNSEEN.value

    nose = min(_NOSE_SHARE * radius, room)
    length = ahead + radius - nose
    steps = int(length / _STEP_M) + 1
    for step in range(1, steps + 1):
        tip = place + cmath.rect(length * step / steps, heading)
        if _nearest_m(obstacles, tip) < room + (nose - room) * step / steps:
            return Hindrance.OBSTACLE.value
    for step in range(1, int((radius + _SEEN_AHEAD_M) / _STEP_M) + 1):
        if _nearest_m(unseen, place + cmath.rect(step * _STEP_M, heading)) < _SEEN_SIDE_M:
            return Hindrance.UNSEEN.value
    return Hindrance.NONE.value


@kernel("(f8, f8, c16[::1], c16[::1], c16[::1], c16[::1], f8[::1], f8[::1])")
def _fastest_speed(
    linear: float,
    angular: float,
    obstacles: Array,
    unseen: Array,
    people: Array,
    velocities: Array,
    unseen_sec: Array,
    margins: Array,
) -> tuple[float, int]:
    """Only a speed that has itself been checked is returned, or 0."""
    safe, unsafe, trial, cause = 0.0, linear, linear, 0
    for _ in range(_HALVINGS + 1):
        found = _hindrance(
            trial, angular, obstacles, unseen, people, velocities, unseen_sec, margins
        )
        if not found and trial == linear:
            return linear, 0
        if found:
            unsafe, cause = trial, found
        else:
            safe = trial
        trial = (safe + unsafe) / 2
    return safe, cause
