"""From what the nodes report to what the user should do, in the order that data flows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum

from heel.command import Mode
from heel.depth_history import MAX_SKEW_SEC
from heel.types import State
from heel_ros import topics
from heel_ros.doctor.floor import Floor

# Beyond these the map takes the floor for an obstacle, or overlooks a low one.
_HEIGHT_TOLERANCE_M = 0.05
_TILT_TOLERANCE_DEG = 2.0
_ROLL_TOLERANCE_DEG = 3.0

_SLOW_DEPTH_HZ = 7.0
"""Any slower, and one missed image is a gap of the default `control.stale_sec`."""


class Level(Enum):
    OK = "ok"
    NOTE = "note"
    PROBLEM = "PROBLEM"


Finding = tuple[Level, str]
Report = dict[str, str]


@dataclass
class Evidence:
    nodes: dict[str, Report] = field(default_factory=dict)
    """Each node's diagnostics, by the node's name."""
    floor: Floor | None = None

    def first(self, role: str) -> Report:
        return next((report for report in self.nodes.values() if report["role"] == role), {})

    def missing(self) -> list[str]:
        roles = ["tracker", "arbiter", "controller"]
        if self.first("arbiter").get("detector") != "none":
            roles.insert(1, "detector")
        return [role for role in roles if not self.first(role)]


def diagnose(evidence: Evidence) -> list[Finding]:
    if not evidence.nodes:
        advice = "start `heel up`, or check ROS_DOMAIN_ID, --namespace and --peer"
        return [(Level.PROBLEM, f"no Heel node is running: {advice}")]
    if missing := evidence.missing():
        causes = "still loading, dead, or on a machine that cannot be reached"
        return [(Level.PROBLEM, f"no report from the {' or the '.join(missing)}: {causes}")]
    findings = list(_input(evidence))
    if all(level is not Level.PROBLEM for level, _ in findings):
        findings += [*_sensors(evidence), *_decision(evidence)]
    wiring = evidence.first("controller")["wiring"]
    return list(dict.fromkeys([*findings, (Level.PROBLEM, wiring)])) if wiring else findings


def _rate(report: Report, topic: str) -> float:
    return float(report.get(f"{topic} rate_hz", 0))


def _input(evidence: Evidence) -> Iterator[Finding]:
    unreadable = {
        r["message"] for r in evidence.nodes.values() if r["message"].startswith("cannot")
    }
    yield from ((Level.PROBLEM, message) for message in sorted(unreadable))
    camera_hz = max(_rate(report, topics.IMAGE) for report in evidence.nodes.values())
    if not camera_hz:
        yield Level.PROBLEM, (evidence.first("uplink") or evidence.first("tracker"))["message"]
        return
    yield Level.OK, f"images arrive at {camera_hz:g} Hz"
    yield from _slow_depth(evidence, camera_hz)
    for report in evidence.nodes.values():
        if report.get("slow") == "True":
            yield Level.NOTE, f"{report['tracker']} {report['message']}"
    if evidence.first("controller")["clock_stopped"] == "True":
        yield Level.PROBLEM, "use_sim_time is set, but /clock does not advance"


def _slow_depth(evidence: Evidence, camera_hz: float) -> Iterator[Finding]:
    """A Kinect v2's colour waits for its depth, so there both are slow together."""
    source = evidence.first("source")
    lag_sec, pipeline = float(source.get("depth_lag_sec", 0)), source.get("depth_pipeline")
    # The source's own rate says how fast depth is made, whatever a busy controller takes.
    depth_hz = (
        float(source["rate_hz"]) if pipeline else _rate(evidence.first("controller"), topics.DEPTH)
    )
    slow = 0 < depth_hz < _SLOW_DEPTH_HZ and bool(pipeline or camera_hz > 2 * _SLOW_DEPTH_HZ)
    if slow or lag_sec > MAX_SKEW_SEC:
        late = f", {lag_sec:.2f} s older than colour" if lag_sec > 0 else ""
        advice = "lower its resolution, or free the processor"
        if pipeline == "cpu":
            advice = "the Kinect v2 computes it on the CPU; give libfreenect2 CUDA or OpenCL"
        yield Level.PROBLEM, f"depth is too slow, at {depth_hz:g} Hz{late}: {advice}"


def _sensors(evidence: Evidence) -> Iterator[Finding]:
    controller = evidence.first("controller")
    for topic, without in (
        (topics.DEPTH, "it sees no obstacles"),
        (topics.INFO, "unless it came earlier, a Kinect v2's field of view is assumed"),
        (topics.ODOMETRY, "it goes by the commands that it sent"),
    ):
        name, rate_hz = controller[f"{topic} topic"], _rate(controller, topic)
        if rate_hz:
            yield Level.OK, f"{name} arrives at {rate_hz:g} Hz"
        else:
            yield Level.NOTE, f"nothing comes on {name}: {without}"
    if _rate(controller, topics.DEPTH):
        yield _mounting(evidence.floor, controller)


def _mounting(floor: Floor | None, controller: Report) -> Finding:
    if floor is None:
        return Level.NOTE, "too little floor is in view to check the camera's mounting"
    seen = f"the camera is {floor.height_m:.2f} m above the floor, {floor.tilt_deg:.1f}° down"
    height_m, tilt_deg, roll_deg = (
        float(controller[f"camera_{name}"]) for name in ("height_m", "tilt_deg", "roll_deg")
    )
    leans = abs(math.remainder(floor.roll_deg - roll_deg, 360)) > _ROLL_TOLERANCE_DEG
    differs = (
        abs(floor.height_m - height_m) > _HEIGHT_TOLERANCE_M
        or abs(floor.tilt_deg - tilt_deg) > _TILT_TOLERANCE_DEG
    )
    height, tilt = f"{floor.height_m:.2f}", f"{floor.tilt_deg:.1f}"
    if controller["camera_from_tf"] == "True":
        if not (leans or differs):
            return Level.OK, f"{seen}, as Heel was told by {topics.TRANSFORMS}"
        measured = f"control.camera_height_m:={height} control.camera_tilt_deg:={tilt}"
        told = f"{height_m:.2f} m, {tilt_deg:.1f}° down and rolled {roll_deg:.0f}°"
        return Level.PROBLEM, (
            f"{seen} and rolled {floor.roll_deg:.0f}°, but {topics.TRANSFORMS} says {told}: "
            f"correct the robot's description, or start turtlebot2.launch.py with {measured}"
        )
    if leans:
        return Level.PROBLEM, f"{seen}, and leans {abs(floor.roll_deg):.0f}° sideways: level it"
    if differs:
        advice = f"set control.camera_height_m={height} and control.camera_tilt_deg={tilt}"
        return Level.PROBLEM, f"{seen}, which is not what Heel was told: {advice}"
    return Level.OK, f"{seen}, as Heel was told"


def _decision(evidence: Evidence) -> Iterator[Finding]:
    state, controller = State(evidence.first("arbiter")["state"]), evidence.first("controller")
    yield {
        State.IDLE: (Level.PROBLEM, f"nobody is chosen: call {topics.CHOOSE}"),
        State.CHOOSING: (Level.PROBLEM, "nobody who fits the choice has been seen: step in front"),
        State.TRACKING: (Level.OK, "the target is in view"),
        State.OCCLUDED: (Level.NOTE, "the target is hidden for the moment"),
        State.LOST: (
            Level.PROBLEM,
            f"the target is lost: bring them back, or call {topics.CHOOSE}",
        ),
    }[state]
    mode, reason = Mode(controller["mode"]), controller["reason"]
    if mode is Mode.DISABLED:
        yield Level.PROBLEM, f"{reason}: call {topics.ENABLE}"
    elif mode is Mode.LATCHED:
        yield Level.PROBLEM, f"stopped by {reason}: call {topics.RELEASE}, then {topics.ENABLE}"
    elif mode is Mode.FAULT or (mode is Mode.WAITING and state is State.TRACKING):
        yield Level.PROBLEM, reason
    elif mode is not Mode.WAITING:
        yield (Level.NOTE if reason else Level.OK), f"{mode.value}: {reason}".removesuffix(": ")
