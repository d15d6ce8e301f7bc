"""All that the launch files decide, without `launch`. test_launch.py runs them where it exists."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest

from heel.errors import HeelError
from heel.mounting import Mounting
from heel.recording.messages import OPTICAL_FRAME
from heel_ros.graph.description import describe
from heel_ros.graph.launch_arguments import (
    declared_arguments,
    for_replay,
    refuse_unknown,
    settings_from,
)
from heel_ros.graph.turtlebot2 import drivers, for_turtlebot2
from support.graph_base import install_drivers

UNSET = dict.fromkeys(declared_arguments(), "")


def nodes(settings):
    return {node.executable: node for node in describe(settings)}


def test_only_heels_own_names_are_read():
    of_others = {"align_depth.enable": "true", "rgb.i_fps": "30", "ros_remaps": [("a", "b")]}
    own = {"camera": "realsense", "control.distance_m": "2", "detector": "none", "threads": "2"}
    controller = nodes(settings_from(UNSET | of_others | own))["controller"]
    assert controller.parameters["control.distance_m"] == 2
    assert controller.parameters["detector.model"] == "none"
    assert "aligned_depth" in controller.remaps["camera/depth"]
    assert settings_from(UNSET | of_others) == {}


def test_a_misspelt_parameter_is_refused_even_in_an_included_file():
    with pytest.raises(HeelError, match=r"did you mean 'control\.distance_m'"):
        describe(settings_from({"control.distanse_m": "2"}))


@pytest.mark.parametrize(
    ("typed", "meant"), [("enabel:=true", "enable"), ("contrl.k1:=0.01", "control.k1")]
)
def test_a_misspelt_argument_on_the_command_line_is_refused(typed, meant):
    refuse_unknown(["enable:=true", "control.k1:=0.01", "port:=/dev/ttyUSB1"], also=["port"])
    with pytest.raises(HeelError, match=f"did you mean '{meant}'"):
        refuse_unknown([typed])


@pytest.mark.parametrize(
    ("given", "enabled"),
    [
        ({}, True),
        ({"base": "kobuki"}, True),
        ({"enable": "false"}, False),
        ({"cmd_vel": "wheels"}, False),
        ({"remap": "cmd_vel:=wheels"}, False),
    ],
)
def test_a_replay_is_enabled_only_on_its_own_topic(given, enabled):
    settings = for_replay(settings_from(UNSET | {"input": "walk.mp4"} | given))
    assert nodes(settings)["controller"].parameters["enable"] == enabled


def test_a_turtlebot2_always_has_its_bases_stops_and_one_camera():
    plain = nodes(for_turtlebot2({}))
    assert plain["source"].parameters["input"] == "kinect2"
    assert plain["controller"].remaps["cmd_vel"] == "commands/velocity"
    other = nodes(for_turtlebot2({"camera": "realsense", "base": "twist_mux"}))
    assert "source" not in other and other["controller"].parameters["kobuki_events"]
    assert other["controller"].remaps["cmd_vel"] == "heel/cmd_vel"


def pose_of(urdf, link):
    joints = {j.find("child").get("link"): j for j in ElementTree.fromstring(urdf).iter("joint")}
    matrix = np.eye(4)
    while link != "base_footprint":
        origin, link = joints[link].find("origin"), joints[link].find("parent").get("link")
        xyz, rpy = (tuple(map(float, origin.get(name).split())) for name in ("xyz", "rpy"))
        matrix = Mounting.of_angles(xyz, *rpy).matrix @ matrix
    return matrix


def test_a_turtlebot2s_description_puts_the_camera_where_the_parameters_do(monkeypatch, tmp_path):
    install_drivers(monkeypatch, tmp_path)
    mounted = {"control.camera_height_m": "1.1", "control.camera_tilt_deg": "12"}
    base, model = drivers(for_turtlebot2(mounted), "/dev/null")
    assert base.parameters == {"device_port": "/dev/null", "base_frame": "base_footprint"}
    body = Mounting.of_angles((-0.087, 0, 1.1), pitch=math.radians(12))
    urdf = model.parameters["robot_description"]
    assert pose_of(urdf, OPTICAL_FRAME) == pytest.approx(body.optical().matrix, abs=1e-6)

    _, model = drivers(for_turtlebot2(mounted | {"camera": "realsense"}), "/dev/null")
    urdf = model.parameters["robot_description"]
    assert pose_of(urdf, "camera_link") == pytest.approx(body.matrix, abs=1e-6)
    assert OPTICAL_FRAME not in urdf


def test_a_missing_driver_or_port_is_named(monkeypatch, tmp_path):
    install_drivers(monkeypatch, tmp_path)
    with pytest.raises(HeelError, match="install its udev rule"):
        drivers({}, str(tmp_path / "kobuki"))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "nothing"))
    with pytest.raises(HeelError, match="kobuki_node is not installed"):
        drivers({})
