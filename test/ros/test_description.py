"""The graph's description, its presets, and the rule for restarts."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from heel.errors import HeelError
from heel_ros import topics
from heel_ros.graph.dds import profiles_variable
from heel_ros.graph.description import describe
from heel_ros.graph.presets import config_dir
from heel_ros.graph.restarts import MOST_RESTARTS, Refused, Restarts
from heel_ros.options import GraphOptions


def graph(**settings):
    return {node.name.removeprefix("heel_"): node for node in describe(settings)}


def command_topic(**settings):
    return graph(**settings)["controller"].remaps.get("cmd_vel", "cmd_vel")


def test_nothing_is_chosen_or_enabled_by_default():
    nodes = graph()
    assert not nodes["controller"].parameters["enable"]
    assert not nodes["arbiter"].parameters["choose"]


def test_a_node_of_its_own_draws():
    assert set(graph()) - set(graph(view=False)) == {"view"}


def test_a_recording_drives_a_robot_only_when_its_topic_is_named():
    assert command_topic(input="0", base="kobuki") == "commands/velocity"
    assert command_topic(input="walk.mp4") == "heel/replay/cmd_vel"
    assert command_topic(input="walk.mp4", base="kobuki") == "heel/replay/cmd_vel"
    assert command_topic(input="walk.mp4", cmd_vel="wheels") == "wheels"
    assert command_topic(input="walk.mp4", remap="cmd_vel:=wheels") == "wheels"


def test_a_recordings_orders_never_enable_a_robot():
    assert graph(input="run")["source"].parameters["orders"]
    for settings in {"cmd_vel": "wheels"}, {"remap": "cmd_vel:=wheels"}:
        assert not graph(input="run", **settings)["source"].parameters["orders"]


def test_a_bases_limits_undo_no_caution_and_cannot_be_passed(tmp_path):
    def profile(speed):
        (tmp_path / "mine.yaml").write_text(f"control.max_linear_mps: {speed}")
        return str(tmp_path / "mine.yaml")

    controller = graph(base="kobuki", profile=profile(0.2))["controller"]
    assert "control.max_linear_mps" not in controller.parameters
    assert controller.parameters["control.linear_acceleration"] == 1
    assert graph(profile=profile(1.5))["controller"].parameters["top_speed_mps"] == 2
    with pytest.raises(HeelError, match=r"at most 0\.65 m/s"):
        graph(base="kobuki", profile=profile(1.5), top_speed_mps=2)


def test_twist_mux_comes_between_heel_and_a_kobuki():
    controller = graph(base="kobuki,twist_mux")["controller"]
    assert controller.parameters["kobuki_events"]
    assert (
        f"topic: {controller.remaps['cmd_vel']}," in (config_dir() / "twist_mux.yaml").read_text()
    )


@pytest.mark.parametrize("camera", ["kinect2_bridge", "realsense", "oakd", "turtlebot4"])
def test_a_camera_preset_names_all_three_topics_and_yields_to_the_user(camera):
    remaps = graph(camera=camera, remap="camera/depth:=mine")["arbiter"].remaps
    assert set(remaps) == {"camera/image", "camera/depth", "camera/camera_info"}
    assert remaps["camera/depth"] == "mine"


def test_a_rule_may_give_a_topics_full_name():
    rules = "/one/camera/image:=/rgb,/tf_static:=/one/tf_static"
    remaps = graph(namespace="one", camera="realsense", remap=rules)["arbiter"].remaps
    assert (remaps["camera/image"], remaps["/tf_static"]) == ("/rgb", "/one/tf_static")


def test_a_preset_of_the_users_own_as_windows_saves_it(tmp_path):
    path = tmp_path / "我的 相机.yaml"
    text = "topics:\r\n  camera/image: /rgb\r\ncontrol.camera_height_m: 1.1\r\n"
    path.write_bytes(text.encode("utf-8-sig"))
    controller = graph(camera=str(path))["controller"]
    assert controller.remaps == {"camera/image": "/rgb"}
    assert controller.parameters["control.camera_height_m"] == 1.1


def test_the_split_keeps_the_controller_on_the_robot():
    assert set(graph(side="robot", peer="127.0.0.2", input="0")) == {
        "controller",
        "source",
        "uplink",
    }
    desk = graph(side="workstation", peer="127.0.0.3", tracker="dcf,shog:d=20", view=False)
    assert set(desk) == {"downlink", "tracker_dcf", "tracker_shog_d_20", "detector", "arbiter"}
    assert desk["arbiter"].environment["ROS_STATIC_PEERS"] == "127.0.0.3"


def test_a_tracker_in_a_file_gets_a_name_that_ros_allows():
    [name] = [name for name in graph(tracker="/abs/_x.py:Class") if name.startswith("tracker")]
    assert name == "tracker_abs_x_py_Class"


def test_discovery_stays_on_this_host(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")  # As ROS's setup.bash leaves it.
    for node in graph().values():
        assert node.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in node.environment


@pytest.mark.parametrize("prefix", ["FASTRTPS", "FASTDDS"])
def test_a_dds_profile_of_the_users_own_is_kept(monkeypatch, prefix):
    assert graph()["arbiter"].environment[profiles_variable()].endswith("small.xml")
    monkeypatch.setenv(f"{prefix}_DEFAULT_PROFILES_FILE", "/etc/mine.xml")
    assert not any("PROFILES" in name for name in graph()["arbiter"].environment)


def test_a_node_may_use_threads_if_the_user_asks(monkeypatch):
    monkeypatch.delenv("MKL_THREADING_LAYER", raising=False)
    assert graph()["tracker_dcf"].environment["MKL_THREADING_LAYER"] == "SEQUENTIAL"
    assert "MKL_THREADING_LAYER" not in graph(threads=2)["tracker_dcf"].environment


def test_sourcing_the_workspace_changes_nothing_but_the_transports():
    hook = (config_dir().parent / "environment" / "dds.dsv").read_text(encoding="utf-8")
    assert hook.startswith("set-if-unset;")
    profile = ElementTree.parse(config_dir() / "dds" / Path(hook.strip()).name).getroot()
    tags = [each.tag.partition("}")[2] for each in (*profile, *profile.find(".//{*}rtps"))]
    assert tags == [
        "transport_descriptors",
        "participant",
        "userTransports",
        "useBuiltinTransports",
    ]


def test_rclpys_private_names_stay_in_one_file():
    private = re.compile(r"rclpy\.impl|\.handle\b|_callback_type|\._parameter_overrides")
    files = Path(__file__).parents[2].glob("src/**/*.py")
    users = [file.name for file in files if private.search(file.read_text(encoding="utf-8"))]
    assert users == ["rclpy_internals.py"]


@pytest.mark.parametrize("command", ["heel up", "heel doctor", "heel_ros controller"])
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("ROS_DISTRO", "humble", "needs ROS 2 Jazzy or later, but this is Humble"),
        ("ROS_DOMAIN_ID", "robot", "from 0 to 232"),
        ("ROS_DOMAIN_ID", "233", "from 0 to 232"),
    ],
)
def test_an_unusable_environment_is_refused_in_one_line(monkeypatch, command, name, value, cause):
    monkeypatch.setenv(name, value)
    words = [sys.executable, "-m", *command.split()]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 2 and cause in line


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"camera": "realsens"}, "did you mean 'realsense'"),
        ({"base": "~mine/base.yaml"}, "unknown base preset"),
        ({"control.max_linear_mps": 3}, "from 0 to 2"),
        ({"box": "1,2,3"}, "is not 4 numbers"),
        ({"remap": "cmd_vel=x"}, "from:=to"),
        ({"cmd_vel": "my topic"}, "not a ROS name"),
        ({"namespace": "2nd"}, "not a ROS name"),
        ({"side": "robot"}, "needs peer"),
        ({"side": "robot", "peer": "10..2"}, "neither an IPv4 address"),
        ({"lockstep": True, "input": "kinect2"}, "lockstep needs"),
        ({"enable": True, "detector.model": "none"}, "needs a box"),
    ],
)
def test_bad_settings_are_refused_before_anything_starts(settings, cause):
    with pytest.raises(HeelError, match=cause):
        describe(settings)


def test_a_recordings_end_ends_the_graph_but_a_camera_is_started_again():
    assert Restarts().after(graph(input="walk.mp4")["source"], 0) is None
    assert Restarts().after(graph(input="kinect2")["source"], 0).executable == "source"


def test_a_node_that_keeps_dying_ends_the_graph():
    restarts, node = Restarts(), graph()["arbiter"]
    for _ in range(MOST_RESTARTS):
        assert restarts.after(node, -9).name == node.name
    with pytest.raises(HeelError, match="heel_arbiter ended 4 times"):
        restarts.after(node, -9)
    with pytest.raises(Refused):
        Restarts().after(node, 2)


def test_the_manual_lists_every_option_and_topic():
    manual = (Path(__file__).parents[2] / "docs" / "ros.md").read_text(encoding="utf-8")
    names = [name for name, _, _ in GraphOptions().declared()]
    names += [value for name, value in vars(topics).items() if name.isupper()]
    assert [name for name in names if f"`{name}`" not in manual] == []
