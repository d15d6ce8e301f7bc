"""Where everyone is, tick by tick."""

import math

import numpy as np

from heel_sim.floor_grid import FloorGrid, length_m
from heel_sim.pedestrian import Mover, Pedestrian
from heel_sim.scenario import Scenario
from heel_sim.walker import HEADROOM_M, STANDING_MPS, STEP_OVER_M, Stance

# People take the robot for standing once it has been still for this long.
_STILL_SEC = 0.4
_GLANCE_SEC = 0.5
# A waiting target walks on when the robot has made up this much, or is at the following distance.
_CATCH_UP_M, _NEAR_M = 2.0, 2.5
# After a wait that timed out, they walk this far before they wait again.
_WALK_ON_M = 4.0


class Crowd:
    """Scripted people keep to their timetable. Those who react or wait are `Pedestrian`s."""

    def __init__(self, scenario: Scenario) -> None:
        self.stances: list[Stance] = [person.at(0) for person in scenario.people]
        """The target comes first."""
        self.walk_sec = 0.0
        """Since the people set off."""
        self.script_sec = 0.0
        """How far the target has come, as a time in their timetable. Cues go by this."""
        self._scenario = scenario
        self._robot, self._still_sec = 0j, 0.0
        self._clocks = [max(-person.delay_sec, 0.0) for person in scenario.people]
        self._pedestrians: dict[int, Pedestrian] = {}
        self._glance_sec, self._waiting_since, self._waits_from_m = 0.0, math.inf, 0.0
        if not (scenario.reactive or scenario.waiting):
            return
        blocks = scenario.world.blocks
        tall = [b for b in blocks if b.high[2] > STEP_OVER_M and b.low[2] < HEADROOM_M]
        self._grid = FloorGrid(scenario.world.room, tall)
        self._open_floor = np.where(self._grid.clearance_m > 0.15, 1.0, np.inf)
        grid = self._grid if scenario.reactive else None
        for i, person in enumerate(scenario.people if scenario.reactive else scenario.people[:1]):
            self._pedestrians[i] = Pedestrian(person.walk, self._clocks[i], grid, is_target=not i)
            self.stances[i] = self._pedestrians[i].stance

    def step(self, seconds: float, robot_place: complex) -> None:
        self.walk_sec += seconds
        if not self._pedestrians:
            self.script_sec = self.walk_sec
            self.stances = [person.at(self.walk_sec) for person in self._scenario.people]
            return
        robot = self._watch(robot_place, seconds)
        bodies = [Mover(one.stance.place, one.velocity) for one in self._pedestrians.values()]
        stances = list(self.stances)
        for i, person in enumerate(self._scenario.people):
            if self.script_sec < person.delay_sec:
                continue
            self._clocks[i] += seconds
            if pedestrian := self._pedestrians.get(i):
                hold = not i and self._target_waits(pedestrian, robot_place)
                pedestrian.step(seconds, robot, bodies[:i] + bodies[i + 1 :], hold=hold)
                stances[i] = pedestrian.stance
            else:
                stances[i] = person.walk.at(self._clocks[i])
        self.stances = stances
        self._advance_script(seconds)

    def _watch(self, place: complex, seconds: float) -> Mover:
        velocity, self._robot = (place - self._robot) / seconds, place
        self._still_sec = self._still_sec + seconds if abs(velocity) <= STANDING_MPS else 0.0
        return Mover(place, 0j if self._still_sec >= _STILL_SEC else velocity or 1e-9)

    def _advance_script(self, seconds: float) -> None:
        target, walk = self._pedestrians[0], self._scenario.people[0].walk
        if target.finished:
            self.script_sec = max(self.script_sec + seconds, walk.duration_sec)
            return
        earliest, latest = walk.times_at(target.along_m)
        reached = min(max(self.script_sec + seconds, earliest), latest, walk.duration_sec - seconds)
        self.script_sec = max(self.script_sec, reached)

    def _target_waits(self, target: Pedestrian, robot_place: complex) -> bool:
        rule = self._scenario.waiting
        if not rule or target.finished:
            return False
        waiting = self._waiting_since < math.inf
        if self.walk_sec < self._glance_sec or target.along_m < self._waits_from_m:
            return waiting
        self._glance_sec = self.walk_sec + _GLANCE_SEC
        limit_m = max(rule.behind_m - _CATCH_UP_M * waiting, _NEAR_M)
        if not self._is_behind(robot_place, target.stance.place, limit_m):
            self._waiting_since = math.inf
        elif self.walk_sec - self._waiting_since >= rule.for_sec:
            self._waiting_since, self._waits_from_m = math.inf, target.along_m + _WALK_ON_M
        elif not waiting:
            self._waiting_since = self.walk_sec
        return self._waiting_since < math.inf

    def _is_behind(self, robot: complex, target: complex, limit_m: float) -> bool:
        """Whether the way from one to the other, round walls and furniture, is over the limit."""
        if abs(target - robot) > limit_m:
            return True
        return length_m(self._grid.route(self._open_floor, robot, target)) > limit_m
