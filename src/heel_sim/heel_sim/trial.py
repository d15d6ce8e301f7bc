"""One run of a scenario, whatever drives the robot."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol

from heel.command import Command
from heel.controller_params import ControlParams
from heel.types import State, Target
from heel_sim.bridge import TICK_SEC, Bridge, Exposure, Plant
from heel_sim.robot import Robot
from heel_sim.scenario import Scenario
from heel_sim.score import Scorer, Summary

if TYPE_CHECKING:
    from heel.controller import Controller

# The people set off when the follower has picked someone, or after this long without it.
_PATIENCE_SEC = 5.0
# Waits and detours may make a run this much longer than its timetable.
_OVERTIME_SEC = 300.0


class Answer(NamedTuple):
    """What the follower made of one tick."""

    target: Target | None
    """Only in a tick that brought a frame."""
    command: Command | None


class Driver(Protocol):
    def step(self, trial: "Trial", exposure: Exposure | None) -> Answer:
        """Hand over this tick's input, and drive the base."""


class Trial:
    def __init__(
        self, scenario: Scenario, robot: Robot, plant: Plant, params: ControlParams
    ) -> None:
        self.bridge = Bridge(scenario, robot, plant)
        self.score = Scorer(scenario, self.bridge.truth, params)
        self._scenario, self._plant = scenario, plant
        self._arrived_sec: float | None = None

    @property
    def left_sec(self) -> float:
        """Of the target's timetable and the lingering after it."""
        return self._scenario.duration_sec - self.bridge.crowd.script_sec

    @property
    def over(self) -> bool:
        scenario, bridge = self._scenario, self.bridge
        if scenario.settled_sec is not None:
            # A contact latches a stop that nobody will release.
            if self.score.contacts and self.score.standing_sec >= scenario.settled_sec:
                return True
            if self._arrived_sec is not None:
                settled_sec = min(self.score.settled_sec, bridge.run_sec - self._arrived_sec)
                if settled_sec >= scenario.settled_sec:
                    return True
        overdue = bridge.crowd.walk_sec >= scenario.duration_sec + _OVERTIME_SEC
        return overdue or self.left_sec <= 0

    def run(self, driver: Driver) -> Iterator[tuple[Exposure, Target, Command] | None]:
        """Yields once a tick: the frame that arrived in it, if any, and the answer to that."""
        while not self.over:
            exposure = self.tick()
            target, command = driver.step(self, exposure)
            if command:
                self.score.add_command(command)
            if exposure and target and command:
                self.note(exposure, target, command)
                yield exposure, target, command
            else:
                yield None

    def tick(self) -> Exposure | None:
        bridge = self.bridge
        exposure = bridge.tick()
        bridge.walking |= bridge.run_sec > _PATIENCE_SEC
        self.score.add_tick(self._plant.pose, bridge.crowd.stances)
        walk_sec = self._scenario.people[0].walk.duration_sec
        if self._arrived_sec is None and bridge.crowd.script_sec >= walk_sec:
            self._arrived_sec = bridge.run_sec
        return exposure

    def feed(self, controller: "Controller") -> None:
        """Give a controller in this process all of the tick's input but the camera's."""
        bridge = self.bridge
        if bridge.enabling or bridge.run_sec == TICK_SEC:
            controller.enable(bridge.now)
        if self.score.touching:
            controller.latch("contact")
        if self._scenario.odometry:
            controller.on_odometry(bridge.odometry, bridge.now)
        if bridge.scan:
            controller.on_scan(bridge.scan, bridge.now)

    def note(self, exposure: Exposure, target: Target, command: Command) -> None:
        """What the follower made of a frame."""
        self.bridge.walking |= target.state is State.TRACKING
        self.score.add_frame(exposure, target, command)

    def summary(self) -> Summary:
        return self.score.summary(walk_finished=self._arrived_sec is not None)
