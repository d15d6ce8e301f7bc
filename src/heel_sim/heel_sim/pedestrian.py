"""A person who follows their path, but steps round the robot and other people."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heel.pose import clamp, wrapped
from heel.types import Array
from heel_sim.floor_grid import FloorGrid
from heel_sim.robot import RADIUS_M
from heel_sim.walker import BODY_RADIUS_M, TURN_RADPS, Stance, Walk

# Distances between centres. They plan for more room than they insist on.
_CONTACT_M = RADIUS_M + BODY_RADIUS_M
_ROBOT_PLANNED_M, _ROBOT_KEPT_M = _CONTACT_M + 0.6, _CONTACT_M + 0.45
_SQUEEZE_PLANNED_M, _SQUEEZE_KEPT_M = _CONTACT_M + 0.08, _CONTACT_M + 0.03
_PERSON_PLANNED_M, _PERSON_KEPT_M = 0.7, 0.45
# Turned sideways, a person's centre can be this near to a wall.
_WALL_M, _WALL_PLANNED_M = 0.18, 0.4

_SPACING_M = 0.05
_ACCELERATION_MPS2 = 3.0
_LOOK_SEC, _LOOK_M, _PREDICT_SEC = 0.3, 2.5, 1.5
_DETOUR_MARGIN_M = 1.5
# A detour that strays farther than this from the last one costs more, so that they do not dither.
_SAME_WAY_M = 0.4
_SMOOTHING = 7
# Held up for this long, a bystander goes back, and the target makes room or brushes past.
_BYSTANDER_PATIENCE_SEC, _TARGET_PATIENCE_SEC = 2.5, 4.0
_RETREAT_M, _RETREAT_WAIT_SEC, _BRUSH_SEC = 3.0, 3.0, 3.0
# A bystander who is held up both ways walks this far from the robot, and waits there.
_ASIDE_M = 2.2
# A robot can keep cutting off a detour round a table. After this far, they let it come to them.
_LONGEST_DETOUR_M, _STANDOFF_SEC = 8.0, 6.0


class Mover(NamedTuple):
    place: complex
    velocity: complex
    """Exactly zero for one that stands."""


class Pedestrian:
    """With no `grid` they keep to their path, and can only be held."""

    def __init__(
        self, walk: Walk, start_sec: float, grid: FloorGrid | None, *, is_target: bool
    ) -> None:
        self.stance = walk.at(start_sec)._replace(speed_mps=0.0)
        self.velocity = 0j
        self._walk, self._grid, self._is_target = walk, grid, is_target
        marks = np.arange(math.ceil(walk.walked_m[-1] / _SPACING_M) + 1) * _SPACING_M
        self._line = np.interp(marks, walk.walked_m, walk.places)
        self._index = round(self.stance.walked_m / _SPACING_M)
        """The point of the line that they are walking to."""
        self._goal = len(self._line) - 1
        self._pauses = {
            min(round(at_m / _SPACING_M), self._goal): wait_sec
            for at_m, wait_sec in walk.pauses
            if at_m >= self.stance.walked_m - _SPACING_M
        }
        self._detour: list[complex] = []
        self._detour_m = 0.0
        self._way_back: list[complex] = []
        """While the detour leads aside, the points that lead from its end back to the line."""
        self._turned_back_at: complex | None = None
        self._left_at = self._last_pause = 0
        self._direction = 1
        self._wait_sec = self._held_sec = self._brush_sec = self._look_sec = 0.0
        self._may_squeeze = self._arrived = False

    @property
    def finished(self) -> bool:
        return self._arrived and self._wait_sec <= 0

    @property
    def along_m(self) -> float:
        """How far along their path they have come."""
        return (self._index - len(self._detour)) * _SPACING_M

    def step(
        self, seconds: float, robot: Mover, others: Sequence[Mover], *, hold: bool = False
    ) -> None:
        self._wait_sec -= seconds
        self._brush_sec -= seconds
        self._look_sec -= seconds
        if self._arrived or self._wait_sec > 0:
            self._stand()
            return
        if self._grid and self._look_sec <= 0 and not (hold or self._way_back):
            self._look_sec = _LOOK_SEC
            self._look(self._grid, robot, others)
        speed = self.stance.speed_mps
        speed += clamp(self._walk.speed_mps * (not hold) - speed, _ACCELERATION_MPS2 * seconds)
        place, passed = self._ahead(speed * seconds)
        if self._grid and (cause := self._obstruction(place, robot, others)):
            self._stand()
            self._held_sec += seconds
            self._give_way(cause, self._grid, robot)
            return
        self._held_sec = max(self._held_sec - seconds, 0)
        self._move(place, seconds)
        for _ in range(passed):
            self._pass_point()
        self._detour_m = self._detour_m + speed * seconds if self._detour else 0.0
        if self._detour_m > _LONGEST_DETOUR_M:
            self._detour_m, self._wait_sec = 0.0, _STANDOFF_SEC

    def _stand(self) -> None:
        if self.velocity or self.stance.speed_mps:
            self.stance, self.velocity = self.stance._replace(speed_mps=0.0), 0j

    def _move(self, place: complex, seconds: float) -> None:
        old, heading, walked_m, _ = self.stance
        step = place - old
        if abs(step) > 1e-6:
            heading += clamp(wrapped(cmath.phase(step) - heading), TURN_RADPS * seconds)
        self.velocity = step / seconds
        self.stance = Stance(place, heading, walked_m + abs(step), abs(self.velocity))

    def _ahead(self, distance_m: float) -> tuple[complex, int]:
        """Where a step of this length ends, and how many points it passes. A stop ends it early."""
        place, index, passed = self.stance.place, self._index, 0
        while True:
            on_detour = passed < len(self._detour)
            point = self._detour[passed] if on_detour else complex(self._line[index])
            gap_m = abs(point - place)
            if gap_m > distance_m:
                return place + (point - place) * distance_m / gap_m, passed
            place, distance_m, passed = point, distance_m - gap_m, passed + 1
            if self._way_back and passed == len(self._detour):
                return place, passed
            if not on_detour:
                if self._is_stop(index):
                    return place, passed
                index += self._direction

    def _is_stop(self, index: int) -> bool:
        return index == self._goal or index in self._pauses

    def _pass_point(self) -> None:
        if self._detour:
            del self._detour[0]
            if self._way_back and not self._detour:
                self._detour, self._way_back, self._wait_sec = self._way_back, [], _RETREAT_WAIT_SEC
            return
        if self._index in self._pauses:
            self._wait_sec, self._last_pause = self._pauses.pop(self._index), self._index
        if self._index != self._goal:
            self._index += self._direction
        elif self._is_target and self._direction < 0:
            self._direction, self._goal = 1, len(self._line) - 1
            self._wait_sec = _RETREAT_WAIT_SEC
        else:
            self._arrived = True

    def _obstruction(self, place: complex, robot: Mover, others: Sequence[Mover]) -> str:
        """What forbids a step. One that widens a gap is always allowed."""
        here = self.stance.place
        kept_m = _SQUEEZE_KEPT_M if self._may_squeeze and not robot.velocity else _ROBOT_KEPT_M
        if abs(place - robot.place) < min(kept_m, abs(here - robot.place)):
            return "robot"
        if self._brush_sec <= 0:
            for other in others:
                if abs(place - other.place) < min(_PERSON_KEPT_M, abs(here - other.place)):
                    return "person"
        return ""

    def _give_way(self, cause: str, grid: FloorGrid, robot: Mover) -> None:
        if self._held_sec < (_TARGET_PATIENCE_SEC if self._is_target else _BYSTANDER_PATIENCE_SEC):
            return
        self._held_sec = 0.0
        last = len(self._line) - 1
        if self._is_target and cause == "person":
            self._brush_sec = _BRUSH_SEC
        elif self._is_target and self.along_m > last * _SPACING_M - _ROBOT_PLANNED_M * 2:
            self._arrived = True  # The robot stands where their walk would end.
        elif not (self._is_stuck() and self._step_aside(grid, robot)):
            self._turned_back_at, self._way_back = self.stance.place, []
            if self._detour:
                low, high = sorted((self._left_at, self._index))
                gaps = np.abs(self._line[low : high + 1] - self.stance.place)
                self._index = self._left_at = low + int(gaps.argmin())
                self._detour = [complex(self._line[self._index])]
            self._direction, self._look_sec = -self._direction, 0.0
            back = max(self._index - round(_RETREAT_M / _SPACING_M), self._last_pause)
            self._goal = last if self._direction > 0 else min(back, self._index) * self._is_target

    def _is_stuck(self) -> bool:
        """Whether a bystander who has turned back is held up again in much the same place."""
        last = self._turned_back_at
        return not self._is_target and last is not None and abs(last - self.stance.place) < _ASIDE_M

    def _step_aside(self, grid: FloorGrid, robot: Mover) -> bool:
        from scipy import ndimage  # Few runs come to this, and it is slow to import.

        here = self.stance.place
        window, places = grid.around([here], 1.5 * _ASIDE_M)
        walls, gaps = grid.clearance_m[window], np.abs(places - robot.place)
        free = (walls >= _WALL_M) & (gaps > abs(here - robot.place) - 2 * _SPACING_M)
        regions = ndimage.label(free)[0]
        mine = regions == regions.flat[np.abs(places - here).argmin()]
        spots = places[free & mine & (gaps > _ASIDE_M) & (walls >= _WALL_PLANNED_M)]
        if not len(spots):
            return False
        spot = complex(spots[np.abs(spots - here).argmin()])
        route = grid.route(np.where(free, 1.0, np.inf), here, spot, window).tolist()
        self._way_back = route[::-1] + self._detour + self._way_back
        self._detour, self._turned_back_at = route[1:] or [here], None
        return True

    def _look(self, grid: FloorGrid, robot: Mover, others: Sequence[Mover]) -> None:
        """Plan a detour to the first free point beyond whoever is in the way."""
        here, reach_m = self.stance.place, _LOOK_M + 2 * _ROBOT_PLANNED_M
        # Bystanders make way for the target, so that two people do not dodge to the same side.
        bodies = [(robot, _ROBOT_PLANNED_M)]
        bodies += [(b, _PERSON_PLANNED_M) for b in others if not (self._is_target and b.velocity)]
        bodies = [(body, room_m) for body, room_m in bodies if abs(body.place - here) < reach_m]
        self._may_squeeze = False
        if not bodies and not self._detour:
            return
        indices = np.arange(self._index, self._goal + self._direction, self._direction)[:150]
        room = self._room(self._line[indices], bodies)
        first = 0
        if not self._detour:
            stop = next((n for n, i in enumerate(indices.tolist()) if self._is_stop(i)), len(room))
            crowded = np.flatnonzero(room[: min(stop + 1, round(_LOOK_M / _SPACING_M))] < 0.95)
            if not len(crowded):
                return
            first, self._left_at = int(crowded[0]), self._index
        for n, index in enumerate(indices[first:].tolist(), first):
            if room[n] > (0.9 if self._is_stop(index) else 1.4):
                self._plan(grid, index, bodies, robot)
                return
        if self._detour:  # With nowhere free, they return to the line and wait at a distance.
            self._plan(grid, self._index, bodies, robot)
            self._may_squeeze = False

    def _room(self, places: Array, bodies: Sequence[tuple[Mover, float]]) -> Array:
        """The gap at each place by the time that they get there, as a share of the gap wanted."""
        ahead_sec = np.abs(places - self.stance.place) / self._walk.speed_mps
        ahead_sec = np.minimum(ahead_sec, _PREDICT_SEC)
        room = np.full(places.shape, np.inf)
        for body, wanted_m in bodies:
            gaps = np.abs(places - body.place - body.velocity * ahead_sec)
            room = np.minimum(room, gaps / wanted_m)
        return room

    def _plan(
        self, grid: FloorGrid, index: int, bodies: Sequence[tuple[Mover, float]], robot: Mover
    ) -> None:
        here, goal = self.stance.place, complex(self._line[index])
        window, places = grid.around((here, goal), _DETOUR_MARGIN_M)
        walls = grid.clearance_m[window]
        costs = 1 + 30 * np.maximum(1 - self._room(places, bodies), 0)
        costs += 10 * np.maximum(_WALL_PLANNED_M - walls, 0)
        costs[np.abs(places - robot.place) < _SQUEEZE_PLANNED_M] += 500
        costs[walls < _WALL_M] = np.inf
        if self._detour:
            costs[np.abs(places[..., None] - self._detour[::4]).min(axis=-1) > _SAME_WAY_M] *= 1.5
        route = grid.route(costs, here, goal, window)
        if len(route) < 2:
            return
        route[0], route[-1] = here, goal
        padded = np.pad(route, _SMOOTHING // 2, "reflect", reflect_type="odd")
        smooth = np.convolve(padded, np.full(_SMOOTHING, 1 / _SMOOTHING), "valid")
        route = np.where([grid.at(place) >= _WALL_M for place in smooth.tolist()], smooth, route)
        self._may_squeeze = bool(np.abs(route[1:] - robot.place).min() > _SQUEEZE_KEPT_M)
        self._detour, self._index = route[1:].tolist(), index
