"""Scenario and world files, and the parts of a trial that need no Gazebo."""

import math
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from heel.cli.main import main
from heel.command import Command, Mode
from heel.controller_params import ControlParams
from heel.pose import Pose
from heel.types import State, Target
from heel_sim.bridge import Bridge
from heel_sim.domain import claim_domain
from heel_sim.fast import IMAGE_SIZE, KinematicPlant
from heel_sim.faults import KINDS, Fault
from heel_sim.fields import built_in
from heel_sim.figure import write_figure
from heel_sim.robot import build_robot, robot_urdf
from heel_sim.scenario import LaserSpec, load_scenario
from heel_sim.trial import Trial
from heel_sim.truth import Truth

PLAIN = "about: 走廊\ntarget:\n  wander_m: 0\n  speed_mps: 0.5\n  path: [[2, 0, 1], [4, 0]]\n"


def small_robot():
    return build_robot(IMAGE_SIZE, ControlParams())


def scenario_from(tmp_path, text):
    path = tmp_path / "mine.yaml"
    path.write_text(text, encoding="utf-8")
    return load_scenario(str(path), 0)


@pytest.mark.parametrize("name", built_in("scenario"))
def test_nobody_walks_through_tall_furniture_or_each_other(name):
    for seed in range(5):
        scenario = load_scenario(name, seed)
        tall = [block for block in scenario.world.blocks if block.high[2] > 0.35]
        world = replace(scenario.world, blocks=tuple(tall))
        truth = Truth(replace(scenario, world=world), replace(small_robot(), radius_m=0))
        for when in np.arange(0, scenario.duration_sec, 0.3):
            target, *others = (person.at(when).place for person in scenario.people)
            assert min(truth.furniture_clearance_m(Pose(at)) for at in (target, *others)) > 0.2
            assert all(abs(other - target) > 0.4 for other in others)


def test_a_seed_repeats_and_varies_paths_timing_and_clothes():
    def traits(seed):
        scenario = load_scenario("crossing", seed)
        people = scenario.people
        return people[0].at(5).place, people[1].delay_sec, [person.outfit for person in people]

    assert traits(1) == traits(1)
    assert all(one != other for one, other in zip(traits(1), traits(2), strict=True))


def test_a_seed_gives_the_run_that_it_gave_in_the_first_release():
    scenario = load_scenario("crossing", 1)
    target, *_, last = scenario.people
    assert target.at(5).place == pytest.approx(3.3144286 + 0.0052944j)
    assert (last.delay_sec, last.height_m) == pytest.approx((6.2742550, 1.6738737))
    assert last.outfit[:3] == ((0.1, 0.32, 0.1), (0.45, 0.38, 0.25), (0.33, 0.2, 0.13))
    assert scenario.latency_sec == pytest.approx(0.2181359)


def test_clothes_are_as_written_and_only_a_twin_shares_the_targets_top(tmp_path):
    others = "{path: [[3, 1]], clothes: twin}" + ", {path: [[3, 2]]}" * 7
    text = PLAIN + "  clothes: {top: red, trousers: [0, 0.5, 1], pattern: checks}\n"
    target, twin, *rest = scenario_from(tmp_path, f"{text}others: [{others}]").people
    assert target.outfit[1::2] == ((0, 0.5, 1), "checks") and target.outfit.top[0] > 0.6
    assert (twin.outfit, twin.height_m) == (target.outfit, target.height_m)
    assert len({person.outfit.top for person in (target, *rest)}) == 8

    write_figure(target.outfit, tmp_path / "figure.dae")
    named = ElementTree.parse(tmp_path / "figure.dae").findtext(".//{*}image/{*}init_from")
    cloth = cv2.imread(str(tmp_path / named))
    assert len(np.unique(cloth.reshape(-1, 3), axis=0)) == 2


@pytest.mark.parametrize(
    "height_m, tilt_deg, forward_m", [(0.25, 0, -0.06), (0.1, 0, 0), (0.5, 20, -0.087), (0.8, 0, 0)]
)
def test_the_stack_stays_out_of_a_low_cameras_view(height_m, tilt_deg, forward_m):
    params = ControlParams(
        camera_height_m=height_m, camera_tilt_deg=tilt_deg, camera_forward_m=forward_m
    )
    tree = ElementTree.fromstring(robot_urdf(build_robot((384, 216), params), 10))
    assert all(float(shape.get("length")) > 0 for shape in tree.iter("cylinder"))
    lowest_seen_m = height_m - (0.17 - forward_m) * math.tan(math.radians(tilt_deg + 27))
    for visual in tree.iterfind("link[@name='stack_link']/visual"):
        if float(visual.find(".//cylinder").get("radius")) > 0.1:
            assert float(visual.find("origin").get("xyz").split()[2]) < lowest_seen_m


def test_a_file_as_windows_saves_it_gives_the_same_walk(tmp_path):
    folder = tmp_path / "我的 场景"
    folder.mkdir()
    (folder / "mine.yaml").write_bytes(PLAIN.replace("\n", "\r\n").encode("utf-8-sig"))
    saved, clean = load_scenario(str(folder / "mine.yaml"), 0), scenario_from(tmp_path, PLAIN)
    assert saved.about == "走廊" and saved.people[0].at(3) == clean.people[0].at(3)
    assert clean.people[0].at(3).speed_mps == pytest.approx(0.5)
    assert clean.people[0].at(99).place == pytest.approx(4)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "'target' is missing"),
        (PLAIN + "wrold: flat", "did you mean 'world'"),
        (PLAIN + "world: attic", "unknown world 'attic'"),
        (PLAIN + "latency_sec: [0.1, fast]", "latency_sec is 'fast'"),
        (PLAIN + "things: [{kind: piano, at: [1, 1], size: [1, 1]}]", "things[0]: kind is 'piano'"),
        (PLAIN + "set: {control.distanc_m: 2}", "did you mean 'control.distance_m'"),
        (PLAIN + "others: [{path: [[1, 1]], cue: {target_point: 2}}]", "target_point is 2"),
        (PLAIN + "camera: {rate_hz: 15}", "5, 10 or 20"),
        (PLAIN + "world: {room: [1, 1, 5, 5]}", "world: room is [x0, y0, x1, y1] around"),
        (PLAIN + "  clothes: twin", "target, clothes must hold"),
        (PLAIN + "  clothes: {top: pink}", "top is 'pink', but must be one of red"),
        (PLAIN + "  waits: {behind_m: 1}", "behind_m is 1, but must be a number from 3"),
        (PLAIN + "laser: {rate_hz: 50}", "laser: rate_hz is 50"),
        (PLAIN + "faults: [{kind: fire}]", "faults[0]: kind is 'fire'"),
        (PLAIN + "faults: [{kind: glare, amount: 3}]", "amount is 3, but must be a number from 0"),
        (PLAIN + "faults: [{kind: yaw_stuck, amount: 3}]", "yaw_stuck has no amount"),
        (PLAIN + "faults: [{kind: scan_nan}]", "scan_nan needs a laser"),
        (PLAIN + "odometry: false\nfaults: [{kind: yaw_stuck}]", "yaw_stuck needs odometry"),
        (PLAIN + "depth: false\nfaults: [{kind: glare}]", "glare needs depth"),
        ("target: {path: [2, 0]}", "each point of path"),
        ("target: {path: [[2, .nan]]}", "a coordinate is nan"),
        ("target: {path: []}", "at least one point"),
        ("target: {path: [[2, 0, 500], [3, 0, 500]]}", "over 600 s"),
        ("target: {path: [[2, 0], [30, 0]]}", "outside the room"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, capsys, text, cause):
    (tmp_path / "bad.yaml").write_text(text, encoding="utf-8")
    assert main(["sim", str(tmp_path / "bad.yaml"), "--out", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not (tmp_path / "out").exists()


def test_the_robot_has_kobukis_and_the_kinects_dimensions():
    params = ControlParams()
    robot = build_robot((384, 216), params)
    tree = ElementTree.fromstring(robot_urdf(robot, 10))
    rim = tree.find("link[@name='base_link']/collision//cylinder").get("radius")
    wheel = tree.find("link[@name='wheel_left_link']/collision//sphere").get("radius")
    axle = tree.find("joint[@name='wheel_left_joint']/origin").get("xyz").split()[1]
    assert robot.radius_m == float(rim) == params.robot_radius_m
    assert (robot.wheel_radius_m, robot.track_m) == (float(wheel), 2 * float(axle)) == (0.035, 0.23)
    fov_rad = 2 * math.atan(robot.camera.cx / robot.camera.fx)
    assert fov_rad == pytest.approx(float(tree.findtext(".//horizontal_fov")))
    assert math.degrees(2 * math.atan(robot.camera.cy / robot.camera.fy)) == pytest.approx(
        54, abs=0.5
    )
    links = {link.get("name") for link in tree.iter("link")}
    assert {"base_footprint", "camera_color_optical_frame", "camera_depth_optical_frame"} <= links


def test_the_bridge_has_a_real_robots_flaws(tmp_path):
    crate = "things: [{kind: cabinet, at: [0.4, 0.25], size: [0.2, 0.1]}]\nlatency_sec: 0.2"
    scenario, robot = scenario_from(tmp_path, PLAIN + crate), small_robot()
    plant = KinematicPlant(scenario, robot)
    bridge = Bridge(scenario, robot, plant)
    while not (exposure := bridge.tick()):
        pass
    assert bridge.now - exposure.frame.stamp == pytest.approx(0.2)
    depth, exact = exposure.frame.depth, plant.pictures()[1]
    assert (exact < 0.5).any() and not depth[(exact < 0.5) | (exact > 4.5)].any()
    assert not depth[:, -8:].any() and 0.001 < np.std((depth - exact)[depth > 0]) < 0.05

    bridge.drive(0.3, 0)
    for _ in range(30):
        bridge.tick()
    assert bridge.odometry.linear == 0
    assert plant.pose.place.real == pytest.approx(0.3 * 0.6, abs=0.01)
    assert bridge.odometry.x == pytest.approx(plant.pose.place.real, rel=0.01)


@pytest.mark.parametrize("followed, wrong", [(0, False), (1, True)])
def test_the_score_tells_the_target_from_another_and_counts_a_collision(tmp_path, followed, wrong):
    text = "target: {path: [[2, 0, 5]]}\nothers: [{path: [[2.5, 1]]}]"
    scenario, robot = scenario_from(tmp_path, text), small_robot()
    trial = Trial(scenario, robot, KinematicPlant(scenario, robot), ControlParams())
    for _ in range(20):
        if exposure := trial.tick():
            box = exposure.visibilities[followed].box
            target = Target(0, robot.camera.size, State.TRACKING, box)
            trial.note(exposure, target, Command(0, 0, Mode.FOLLOWING))
    summary = trial.score.summary()
    assert (summary["success"], summary["wrong_person_s"] > 0.5) == (not wrong, wrong)
    assert summary["collisions"] == 0 and summary["min_clearance_m"] is None

    for _ in range(70):
        trial.bridge.drive(0.5, 0)
        trial.tick()
    summary = trial.score.summary()
    assert summary["collisions"] == 1 and summary["min_clearance_m"] < 0


def test_each_run_gets_a_ros_domain_that_is_not_the_users(monkeypatch):
    first = claim_domain()
    monkeypatch.setenv("ROS_DOMAIN_ID", str(first + 1))
    assert claim_domain() not in (0, first, first + 1)


def test_the_docs_example_loads_and_they_list_every_fault_and_scenario(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text(encoding="utf-8")
    scenario = scenario_from(tmp_path, page.split("```yaml\n")[1].split("```")[0])
    assert scenario.laser == LaserSpec() and scenario.faults == (Fault("glare", 4, 2, 0.03),)
    assert [name for name in (*KINDS, *built_in("scenario")) if f"`{name}`" not in page] == []
    world, visit = (block.split("```")[0] for block in page.split("```yaml\n")[2:])
    (tmp_path / "hall.yaml").write_text(world, encoding="utf-8")
    assert scenario_from(tmp_path, visit).world.room == (-2, -3, 8, 3)
