"""Score one run against the truth."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from heel.command import Command, Mode
from heel.controller_params import ControlParams
from heel.pose import Pose, turns_between
from heel.types import Array, State, Target
from heel_sim.bridge import TICK_SEC, Exposure
from heel_sim.scenario import Scenario
from heel_sim.truth import Truth
from heel_sim.walker import STANDING_MPS, Stance

Summary = dict[str, Any]
"""The keys of docs/simulator.md. Each value is a flag, a number, text or None."""

SUMMARY_NAME = "summary.json"

SUCCESS_M = 3.0
CLEARANCE_M = 0.3
WRONG_PERSON_SEC = 0.5

# A physics engine holds touching bodies a little apart.
_TOUCH_M = 0.005
_IN_VIEW_SHARE = 0.5
_ON_IOU = 0.1
# Walking is steady once the target has kept speed and direction for this long: the robot, 1.5 m
# behind, needs up to 5 s to get round the same bend.
_STEADY_SEC, _STEADY_RAD = 5.0, math.radians(10)


class Scorer:
    def __init__(self, scenario: Scenario, truth: Truth, params: ControlParams) -> None:
        self.touching = False
        self.contacts = 0
        """Whoever caused them."""
        self.standing_sec = 0.0
        self.settled_sec = 0.0
        """How long the robot has now stood near the target, with the box on them."""
        self._scenario, self._truth, self._params = scenario, truth, params
        self._pose: Pose | None = None
        self._ticks: list[tuple[float, ...]] = []
        self._people_m = self._furniture_m = self._distance_m = math.inf
        self._collisions = self._refinds = self._fault_ticks = 0
        self._frames: Counter[str] = Counter()
        self._on_target = self._lost = False
        self._command = Command(0.0, 0.0, Mode.DISABLED)
        self._first_fault = self._first_collision = self._closest_pass = ""

    def add_tick(self, pose: Pose, stances: Sequence[Stance]) -> None:
        speed = (self._pose or pose).to_local(pose.place).real / TICK_SEC
        self._pose = pose
        standing = abs(speed) <= STANDING_MPS
        people_m = self._truth.people_clearance_m(pose, stances)
        furniture_m = self._truth.furniture_clearance_m(pose)
        self._furniture_m = min(self._furniture_m, furniture_m)
        if speed > STANDING_MPS and people_m < self._people_m:
            self._people_m, self._closest_pass = people_m, self._nearest(pose, stances)

        touching = min(people_m, furniture_m) < _TOUCH_M
        if touching and not self.touching:
            self.contacts += 1
            walked_into = standing and furniture_m >= _TOUCH_M and _is_walking(pose, stances)
            if not walked_into:
                self._collisions += 1
                what = f"furniture or a wall {self._moment()}"
                what = what if furniture_m < _TOUCH_M else self._nearest(pose, stances)
                self._first_collision = self._first_collision or what
        self.touching = touching

        target = stances[0]
        self._distance_m = abs(target.place - pose.place)
        near = self._on_target and self._distance_m <= SUCCESS_M
        self.standing_sec = (self.standing_sec + TICK_SEC) * standing
        self.settled_sec = (self.settled_sec + TICK_SEC) * (standing and near)
        bearing = abs(pose.bearing(target.place))
        self._ticks.append((speed, self._distance_m, bearing, target.speed_mps, target.heading))

    def add_command(self, command: Command) -> None:
        """Once a tick. Waiting for the first frame is not counted as a fault."""
        self._command = command
        if command.mode is Mode.FAULT and self._frames["all"]:
            self._fault_ticks += 1
            self._first_fault = self._first_fault or command.reason

    def add_frame(self, exposure: Exposure, target: Target, command: Command) -> None:
        theirs, *others = exposure.visibilities
        box = target.box
        self._on_target = bool(box and theirs.share > 0 and box.iou(theirs.box) >= _ON_IOU)
        fit = box.iou(theirs.box) if box and self._on_target else 0.0
        # A box that fits someone else twice as well is theirs, though the target is behind them.
        on_another = box is not None and any(
            other.share > 0 and box.iou(other.box) >= max(_ON_IOU, 2 * fit) for other in others
        )
        self._on_target &= not on_another
        self.settled_sec *= self._on_target
        self._refinds += self._lost and self._on_target
        self._lost = target.state is State.LOST or (self._lost and not self._on_target)
        facts = {
            "all": True,
            "in_view": theirs.share >= _IN_VIEW_SHARE,
            "tracked": self._on_target,
            "wrong": on_another,
            "on_nobody": box is not None and not self._on_target and not on_another,
            "decoy": theirs.share < _IN_VIEW_SHARE <= max((o.share for o in others), default=0),
            "behind": command.falling_behind,
        }
        for name, holds in facts.items():
            self._frames[name] += holds

    def summary(self, *, walk_finished: bool = True) -> Summary:
        frames, rate = self._frames, self._scenario.frame_rate
        speeds, distances, bearings, paces, headings = np.array(self._ticks).T
        errors = np.abs(distances - self._params.distance_m)
        jerks = np.diff(speeds, 2) / TICK_SEC**2
        steady = self._is_steady(paces, headings)
        figures = {
            "min_clearance_m": self._people_m,
            "wrong_person_s": frames["wrong"] / rate,
            "in_view_share": frames["in_view"] / max(frames["all"], 1),
            "tracked_share": frames["tracked"] / max(frames["all"], 1),
            "on_nobody_s": frames["on_nobody"] / rate,
            "only_others_in_view_s": frames["decoy"] / rate,
            "falling_behind_s": frames["behind"] / rate,
            "fault_s": self._fault_ticks * TICK_SEC,
            "min_furniture_clearance_m": self._furniture_m,
            "final_distance_m": self._distance_m,
            "mean_distance_error_m": errors.mean(),
            "steady_s": steady.sum() * TICK_SEC,
            "steady_distance_error_m": errors[steady].max(initial=-math.inf),
            "steady_bearing_deg": math.degrees(bearings[steady].max(initial=-math.inf)),
            "rms_jerk_mps3": np.sqrt(np.mean(jerks**2)) if len(jerks) else 0.0,
            "duration_s": len(speeds) * TICK_SEC,
            "latency_s": self._scenario.latency_sec,
            "pace_mps": self._scenario.people[0].walk.speed_mps,
        }
        failure = "; ".join(self._failures(walk_finished))
        return {
            "scenario": self._scenario.name,
            "seed": self._scenario.seed,
            "success": not failure,
            "failure": failure,
            "collisions": self._collisions,
            "walked_into": self.contacts - self._collisions,
            "refinds": self._refinds,
            **{k: round(float(v), 3) if math.isfinite(v) else None for k, v in figures.items()},
            "first_fault": self._first_fault,
            "last_mode": self._command.mode.value,
            "last_reason": self._command.reason,
        }

    def _failures(self, walk_finished: bool) -> Iterator[str]:
        if self._collisions:
            yield f"hit {self._first_collision}"
        elif self._people_m < CLEARANCE_M:
            gap_m = math.floor(self._people_m * 100) / 100
            yield f"drove within {gap_m:.2f} m of {self._closest_pass}"
        wrong_sec = self._frames["wrong"] / self._scenario.frame_rate
        if wrong_sec >= WRONG_PERSON_SEC:
            yield f"was on a wrong person for {wrong_sec:.1f} s"
        if self._collisions:
            return
        state = self._command.summary
        if not (self._on_target and self._distance_m <= SUCCESS_M):
            box = "" if self._on_target else ", with no box on them"
            yield f"ended {self._distance_m:.1f} m from the target{box} ({state})"
        elif not walk_finished:
            yield f"kept the target from finishing their walk ({state})"

    def _moment(self) -> str:
        return f"at {len(self._ticks) * TICK_SEC:.1f} s ({self._command.mode.value})"

    def _nearest(self, pose: Pose, stances: Sequence[Stance]) -> str:
        index = min(range(len(stances)), key=lambda i: abs(stances[i].place - pose.place))
        return f"{f'bystander {index}' if index else 'the target'} {self._moment()}"

    def _is_steady(self, paces: Array, headings: Array) -> Array:
        steady = (paces > 0.1) & (paces < self._params.max_linear_mps)
        for ago in np.linspace(0, _STEADY_SEC / TICK_SEC, 11).round().astype(int):
            then = np.maximum(np.arange(len(paces)) - ago, 0)
            turned = turns_between(headings[then], headings)
            steady &= (np.abs(paces[then] - paces) < 0.05) & (turned < _STEADY_RAD)
        return steady


def _is_walking(pose: Pose, stances: Sequence[Stance]) -> bool:
    """Whether the person nearest to the robot is."""
    return min(stances, key=lambda stance: abs(stance.place - pose.place)).speed_mps > 0
