"""The sensors' mountings, from /tf_static."""

import math
from dataclasses import replace

import numpy as np
import pytest
from harness.probe import Probe
from harness.scene import TRACKER_ALONE, is_following, scene
from heel_msgs.msg import Status
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from heel.mounting import Mounting
from heel.recording.messages import OPTICAL_FRAME
from heel.sources import open_source
from heel_ros import topics
from heel_ros.mountings import LATCHED, Mountings, attitude
from heel_ros.sensors import messages
from support.graph import Rig

BODY = Mounting.of_angles((0.1, 0.05, 0.6), pitch=math.radians(10))


def link(parent, child, mounting):
    message = messages.static_transform(mounting, child)
    message.transforms[0].header.frame_id = parent
    return message


def robot(base_frame="base_footprint", base_height_m=0.0, *, footprint=True, prefix=""):
    """base_link is 0.2 m above the floor, and the camera 0.6 m above that."""
    mountings = Mountings(prefix + base_frame, base_height_m)
    links = [
        ("base_link", "camera_link", BODY),
        ("camera_link", "camera_optical_frame", Mounting().optical()),
        ("camera_link", "lens", Mounting().optical()),
        ("elsewhere", "other_optical_frame", BODY.optical()),
    ]
    links += [("base_footprint", "base_link", Mounting((0.0, 0.0, 0.2)))] * footprint
    for parent, child, mounting in links:
        mountings.add(link(prefix + parent, prefix + child, mounting))
    return mountings


@pytest.mark.parametrize(
    ("mountings", "frame"),
    [
        (robot(), "camera_optical_frame"),
        (robot(), "/lens"),
        (robot(), "camera_link"),
        (robot("base_link"), "camera_optical_frame"),
        (robot("base_link", 0.2, footprint=False), "camera_optical_frame"),
        (robot(base_height_m=0.2, footprint=False), "camera_optical_frame"),
        (robot("base_link", prefix="one/"), "one/camera_optical_frame"),
    ],
)
def test_the_camera_is_its_optical_frame_measured_from_the_floor(mountings, frame):
    expected = replace(BODY, position=(0.1, 0.05, 0.8)).optical()
    assert mountings.camera(frame).matrix == pytest.approx(expected.matrix)
    assert attitude(mountings.camera(frame)) == pytest.approx((0.8, 10, 0))


@pytest.mark.parametrize("frame", ["", "unknown", "other_optical_frame", "base_link"])
def test_a_frame_that_says_nothing_leaves_it_to_the_parameters(frame):
    assert robot().camera(frame) is None


def test_transforms_overrule_the_parameters_and_a_recording_keeps_them(tmp_path):
    wrong = "--set", "control.camera_height_m=1.3", "--no-view", *TRACKER_ALONE
    with Rig("--enable", *wrong, "--record", tmp_path / "run") as rig:
        for child, mounting in (
            (OPTICAL_FRAME, Mounting((-0.087, 0.0, 0.8)).optical()),
            ("backward", Mounting.of_angles((0.0, 0.0, 0.3), yaw=math.pi)),
        ):
            publisher = rig.node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
            publisher.publish(messages.static_transform(mounting, child))
        laser = rig.node.create_publisher(LaserScan, topics.SCAN, 1)

        def world(wall_at_deg):
            degrees = np.arange(360)
            near = np.cos(np.radians(degrees - wall_at_deg)) > 0.8
            sweep = {"angle_increment": math.radians(1), "range_max": 8.0}

            def make_frame(stamp):
                ranges = np.where(near, 0.45, 6.0) + 0.002 * np.sin(degrees + 50 * stamp)
                header = messages.header(stamp, "backward")
                laser.publish(LaserScan(header=header, ranges=ranges.tolist(), **sweep))
                return scene(stamp)

            return make_frame

        rig.ready().wait(lambda: "recorder" in rig.health)
        assert is_following(rig.play(world(wall_at_deg=0), 10))
        assert rig.play(world(wall_at_deg=180), 15).linear == 0
        _, output = rig.doctor(world(wall_at_deg=180))
        assert "as Heel was told by /tf_static" in output

    with open_source(tmp_path / "run") as source:
        assert list(source)[-1].mounting.position == pytest.approx((-0.087, 0, 0.8))
    with Probe() as probe:
        # A robot that is running beside the replay.
        own = probe.node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
        own.publish(messages.static_transform(Mounting((0.0, 0.0, 0.3)).optical()))
        statuses = probe.listen(Status, topics.STATUS)
        options = "--input", tmp_path / "run", "--lockstep", "--frames", "15", "--enable"
        up = probe.heel("up", *options, *wrong)
        assert probe.ended(up) == 0
        assert up.output.count("the camera is at") == 1 and "0.80 m up" in up.output
        assert any(map(is_following, statuses))
