"""`heel up` with other people's cameras and bases, and how it ends."""

import signal
import sys
from itertools import count

import cv2
import psutil
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from harness.probe import Probe
from harness.scene import (
    BOX,
    RANGE_M,
    TRACKER_ALONE,
    colour_only,
    is_following,
    is_still,
    scene,
)
from heel_msgs.msg import Track
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from heel_ros import topics
from heel_ros.convert import from_optional, from_time
from heel_ros.sensors import messages
from support.commands import write_street
from support.graph import Rig


class SloppyCamera:
    """Best effort, RGB, small float depth stamped 0.2 s early, and no camera_info."""

    def __init__(self, node):
        self._image = node.create_publisher(Image, "rgb", qos_profile_sensor_data)
        self._depth = node.create_publisher(Image, topics.DEPTH, qos_profile_sensor_data)

    def publish(self, frame):
        self._depth.publish(
            messages.image(frame.depth[::2, ::2], "32FC1", messages.header(frame.stamp - 0.2))
        )
        self._image.publish(
            messages.image(frame.image[..., ::-1], "rgb8", messages.header(frame.stamp))
        )


class JpegCamera:
    def __init__(self, node):
        self._image = node.create_publisher(CompressedImage, topics.IMAGE, 1)

    def publish(self, frame):
        data = cv2.imencode(".jpg", frame.image)[1].tobytes()
        self._image.publish(
            CompressedImage(header=messages.header(frame.stamp), format="jpeg", data=data)
        )


def test_best_effort_images_skewed_depth_and_no_camera_info():
    remap = "--ros-args", "-r", "camera/image:=rgb"
    with Rig("--enable", *TRACKER_ALONE, *remap, camera=SloppyCamera) as rig:
        status = rig.ready().play(scene, 15)
        assert is_following(status)
        assert status.range[0] == pytest.approx(RANGE_M, abs=0.25)


def test_with_compressed_colour_alone_it_only_turns_a_stamped_base():
    options = "--enable", *TRACKER_ALONE, "--base", "stamped", "--cmd-vel", "wheels"
    with Rig(*options, camera=JpegCamera, commands=(TwistStamped, "wheels")) as rig:
        rig.ready().play(colour_only, 10)
        rig.wait(lambda: from_time(rig.commands[-1].header.stamp) == pytest.approx(rig.now))
        assert rig.commands[-1].twist.angular.z < 0
        assert not any(command.twist.linear.x for command in rig.commands)


def test_each_papers_tracker_works_as_a_node():
    names = {"mft", "shog", "pls", "rtmdnet", "siamese"}
    with Rig("--enable", *TRACKER_ALONE, "--tracker", ",".join(names), "--no-view") as rig:
        tracks = rig.listen(Track, topics.TRACKS)
        assert is_following(rig.ready().play(scene, 5))
        rig.wait(lambda: len(tracks) == 5 * len(names))
        boxes = {track.tracker: from_optional(track.box) for track in tracks}
        assert {name for name, box in boxes.items() if box and box.iou(BOX) > 0.6} == names


def test_images_with_no_stamps_are_followed_in_a_namespace():
    with Probe() as probe:
        camera = probe.node.create_publisher(Image, "one/camera/image", 1)
        commands = probe.listen(Twist, "one/cmd_vel")
        images = (messages.image(scene(tick).image, "bgr8", messages.header(0)) for tick in count())
        probe.loop.every(0.1, lambda: camera.publish(next(images)))
        patient = "--set", "control.stale_sec=2", "--set", "control.max_latency_sec=2"
        probe.heel("up", "--enable", *TRACKER_ALONE, "--namespace", "one", *patient)
        probe.wait(lambda: commands and commands[-1].angular.z < -0.2, "a turn")


def test_it_says_why_no_images_come_and_why_the_base_does_not_hear():
    with Probe() as probe:
        probe.node.create_publisher(Image, "usb_cam/image_raw", 1)
        probe.listen(TwistStamped, topics.COMMAND)
        up = probe.heel("up", *TRACKER_ALONE)
        probe.wait(lambda: "remap camera/image to /usb_cam/image_raw" in up.output)
        probe.wait(lambda: "TwistStamped on /cmd_vel, not Twist; set stamped to true" in up.output)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_however_it_ends_the_last_command_is_zero_and_no_node_is_left(number):
    with Rig("--enable", *TRACKER_ALONE) as rig:
        assert is_following(rig.ready().play(scene, 10))
        nodes = list(rig.up.nodes().values())
        rig.wait(lambda: not is_still(rig.commands[-1]))
        rig.up.process.send_signal(number)
        if number == signal.SIGINT:  # A terminal sends it to all of them.
            for node in nodes:
                node.send_signal(number)
        rig.wait(lambda: is_still(rig.commands[-1]), "a final zero")
        rig.wait(lambda: not any(map(is_alive, nodes)), "the nodes to end")
        assert "Traceback" not in rig.up.output


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_exception_in_the_controller_sends_a_final_zero(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'controller' in sys.orig_argv:\n"
        "    from heel.controller import Controller\n"
        "    command = Controller.command\n"
        "    Controller.command = lambda self, now: command(self, now) if now < 101 else 1 / 0\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with Rig("--enable", *TRACKER_ALONE) as rig:
        assert is_following(rig.ready().play(scene, 10))
        rig.wait(lambda: not is_still(rig.commands[-1]))
        rig.pacer.tick(102)
        rig.wait(lambda: is_still(rig.commands[-1]), "a final zero")
        rig.wait(lambda: "ZeroDivisionError" in rig.up.output)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--set control.k1=9", "control.k1 is '9'"),
        ("--detector none --tracker dfc", "unknown tracker 'dfc'"),
        ("--detector gone.onnx", "gone.onnx"),
        ("--detector none --input gone.mp4", "gone.mp4 does not exist"),
        ("--detector none --input video.mp4 --box -900,1,50,50", "outside the 640x360 image"),
        ("--base kobuki --set control.max_linear_mps=0.7", "allows at most 0.65 m/s"),
    ],
)
def test_a_mistake_ends_it_with_one_line(options, cause, tmp_path, monkeypatch):
    write_street(tmp_path, 30)
    monkeypatch.chdir(tmp_path)
    with Probe() as probe:
        up = probe.heel("up", "--no-view", *options.split())
        assert probe.ended(up) == 2
        [line] = [line for line in up.output.splitlines() if not line.startswith("[")]
        assert line.startswith("heel: error: ") and cause in line


SIGNALLED_IN_A_CALLBACK = """
import ctypes, signal, sys
from heel_ros import process
from heel_ros.nodes import view

class ViewNode(view.ViewNode):
    def __init__(self):
        super().__init__()
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGTERM))()

view.ViewNode, sys.argv = ViewNode, ["view"]
sys.exit(process.main())
"""


def test_a_node_ends_quietly_on_a_signal_inside_a_callback_such_as_numbas():
    with Probe() as probe:
        node = probe.start(sys.executable, "-c", SIGNALLED_IN_A_CALLBACK)
        assert (probe.ended(node), node.output) == (0, "")
