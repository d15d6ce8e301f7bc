"""The launch files, under the real `ros2 launch`, where that is installed."""

import shutil

import pytest
from geometry_msgs.msg import Twist
from harness.probe import Probe
from harness.scene import BOX_OPTION, is_following, is_still, scene
from rcl_interfaces.srv import GetParameters

from heel_ros import topics
from support.cameras import install_kinect2
from support.commands import write_street
from support.graph import Rig, deafened
from support.graph_base import install_drivers

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


def launch(name, *arguments):
    return "ros2", "launch", "heel_bringup", f"{name}.launch.py", *arguments


@pytest.mark.parametrize("files", [["follow"], ["robot", "workstation"]])
def test_it_follows_and_a_killed_controller_comes_back_disabled(files):
    arguments = "use_sim_time:=true", "enable:=true", "detector:=none", f"box:={BOX_OPTION}"
    commands = [launch(name, *arguments, "peer:=127.0.0.1") for name in files]
    with Rig(command=commands[0]) as rig:
        for command in commands[1:]:
            rig.start(*command)
        assert is_following(rig.ready().play(scene, 10))
        rig.up.nodes()["controller"].kill()
        rig.wait(lambda: rig.status.mode == "disabled")


def test_replay_turns_on_its_own_topic_and_ends_with_the_video(tmp_path):
    folder = tmp_path / "街 上"
    folder.mkdir()
    write_street(folder, 40)
    with Probe() as probe:
        commands = probe.listen(Twist, topics.REPLAYED_COMMAND)
        up = probe.start(*launch("replay", f"input:={folder}/video.mp4", "lockstep:=true"))
        assert probe.ended(up) == 0
        assert max(command.angular.z for command in commands) > 0.2
        assert is_still(commands[-1])


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("enabel:=true", "did you mean 'enable'?"),
        ("control.k1:=9", "control.k1 is '9'"),
        ("detector:=gone.onnx", "gone.onnx"),
    ],
)
def test_a_mistake_ends_the_launch(argument, cause):
    with Probe() as probe:
        up = probe.start(*launch("follow", argument))
        assert probe.ended(up) != 0
        assert cause in up.output and "Traceback" not in up.output


INCLUDER = """
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, LogInfo
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace

def generate_launch_description():
    heel = get_package_share_directory("heel_bringup") + "/launch/follow.launch.py"
    return LaunchDescription([
        DeclareLaunchArgument("align_depth.enable", default_value="true"),
        GroupAction([
            PushRosNamespace("one"),
            IncludeLaunchDescription(heel),
            DeclareLaunchArgument("camera", default_value="of a later file"),
            LogInfo(msg=["camera is ", LaunchConfiguration("camera")]),
        ]),
    ])
"""


def test_it_can_be_included_between_other_files_and_restarts_in_their_namespace(tmp_path):
    file = tmp_path / "follow.launch.py"
    file.write_text(INCLUDER)
    arguments = "use_sim_time:=true", "enable:=true", "detector:=none", f"box:={BOX_OPTION}"
    command = "ros2", "launch", file, *arguments, "serial_no:=7"
    with Rig(command=command, namespace="one") as rig:
        assert is_following(rig.ready().play(scene, 10))
        assert "camera is of a later file" in rig.up.output
        rig.call(topics.STOP)
        rig.restart("controller")
        rig.pacer.status = None
        rig.wait(lambda: rig.status and rig.status.mode == "latched")


def test_a_deaf_node_is_started_again():
    with Probe() as probe:
        up = probe.start(*launch("follow", "detector:=none", "view:=false"))
        probe.wait(lambda: {"tracker", "arbiter", "controller"} <= probe.health.keys())
        probe.pause(1.5)
        deaf = up.nodes()["controller"]
        with deafened(probe, deaf):
            probe.wait(lambda: up.nodes().get("controller", deaf) != deaf)
        assert "controller: this node receives nothing" in up.output


def test_one_command_starts_a_whole_turtlebot2(monkeypatch, tmp_path):
    install_drivers(monkeypatch, tmp_path)
    install_kinect2(monkeypatch, tmp_path, frame_sec=0.1)
    with Probe() as probe:
        commands = probe.listen(Twist, "commands/velocity")
        probe.start(*launch("turtlebot2", "port:=/dev/null", "detector:=none", "view:=false"))
        probe.wait(lambda: commands and {"source", "tracker"} <= probe.health.keys())

        def parameter(node, name):
            answer = probe.call(f"{node}/get_parameters", GetParameters, names=[name])
            return answer.values[0].string_value

        assert parameter("kobuki_ros_node", "device_port") == "/dev/null"
        assert "camera_link" in parameter("robot_state_publisher", "robot_description")
        probe.wait(lambda: "/sensors/core" in probe.health.get("controller", {}).get("wiring", ""))
