"""The doctor's reasoning, on made-up evidence."""

import math

import numpy as np
import pytest
from harness.probe import Probe
from harness.scene import room

from heel.camera import Intrinsics
from heel_ros.doctor.findings import Evidence, Level, diagnose
from heel_ros.doctor.floor import Floor, find_floor

CAMERA = Intrinsics.from_fov((320, 180))


def noisy(depth):
    return depth + np.random.default_rng(1).normal(0, 0.01, depth.shape).astype(np.float32)


@pytest.mark.parametrize(
    "mounting", [(0.8, 0, 0), (0.4, -5, 0), (1.2, 20, 0), (0.8, 5, 6), (0.8, 5, 175)]
)
def test_the_floor_gives_the_mounting(mounting):
    height_m, tilt_deg, roll_deg = mounting
    depth = room(CAMERA, height_m, math.radians(tilt_deg), math.radians(roll_deg))
    depth[30:170, 130:190] = np.minimum(depth[30:170, 130:190], 1.5)  # Someone stands in the way.
    floor = find_floor(noisy(depth), CAMERA, round(roll_deg / 180) * 180)
    assert floor.height_m == pytest.approx(height_m, abs=0.02)
    assert floor[1:] == pytest.approx((tilt_deg, roll_deg), abs=0.7)


def test_a_wall_or_nothing_is_no_floor():
    assert find_floor(noisy(room(CAMERA, wall_m=1.2)), CAMERA) is None
    assert find_floor(np.zeros((180, 320), np.float32), CAMERA) is None


def problems(floor=Floor(0.8, 0, 0), **changes):  # noqa: B008
    controller = {"mode": "following", "reason": "", "wiring": "", "clock_stopped": "False"}
    controller |= {"camera_height_m": "0.8", "camera_tilt_deg": "0", "camera_roll_deg": "0"}
    controller |= {"camera_from_tf": "False"}
    for topic in "camera/depth", "camera/camera_info", "odom":
        controller |= {f"{topic} topic": f"/{topic}", f"{topic} rate_hz": "30"}
    reports = {
        "tracker": {"tracker": "dcf", "camera/image rate_hz": "30"},
        "detector": {},
        "arbiter": {"state": "tracking"},
        "controller": controller,
    }
    nodes = {
        role: {"role": role, "message": ""} | report | changes.get(role, {})
        for role, report in reports.items()
        if changes.get(role, {}) is not None
    }
    return [text for level, text in diagnose(Evidence(nodes, floor)) if level is Level.PROBLEM]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"detector": None}, "no report from the detector"),
        ({"tracker": {"camera/image rate_hz": "0", "message": "nothing publishes"}}, "publishes"),
        ({"tracker": {"message": "cannot read /camera/image"}}, "cannot read"),
        ({"controller": {"clock_stopped": "True"}}, "/clock"),
        ({"controller": {"camera/depth rate_hz": "4"}}, "depth is too slow, at 4 Hz"),
        ({"arbiter": {"state": "lost"}}, "the target is lost"),
        ({"controller": {"mode": "disabled"}}, "call heel/enable"),
        ({"controller": {"mode": "latched", "reason": "bumper"}}, "bumper: call heel/release"),
        ({"controller": {"mode": "waiting", "reason": "the dead-man button"}}, "dead-man"),
        ({"controller": {"wiring": "nothing subscribes"}}, "nothing subscribes"),
        ({"floor": Floor(1.1, 10, 0)}, "camera_height_m=1.10 and control.camera_tilt_deg=10.0"),
        ({"floor": Floor(0.8, 0, 8)}, "level it"),
        ({"controller": {"camera_from_tf": "True", "camera_height_m": "1.1"}}, "says 1.10 m"),
        ({"controller": {"camera_from_tf": "True", "camera_roll_deg": "180"}}, "rolled 180°"),
    ],
)
def test_one_fault_gives_one_problem(changes, cause):
    assert not problems()
    [text] = problems(**changes)
    assert cause in text


def test_with_no_graph_it_says_so():
    with Probe() as probe:
        run = probe.heel("doctor", "--seconds", "1")
        assert probe.ended(run) == 1
        assert "no Heel node is running" in run.output
