import math

import numpy as np
import pytest
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import Reader

from heel.mounting import Mounting
from heel.recording.bag_writer import BagWriter
from heel.types import Frame
from support import bags
from support.bags import ROS1, ROS2, write_bare_mcap, write_ros1, write_ros2
from support.reading import read

PIXELS = np.zeros((6, 8, 3), np.uint8)
LEVEL, TO_OPTICAL = (0, 0, 0), (-90, 0, -90)
FOOT = ("base_footprint", "base_link", (0, 0, 0.1), LEVEL)
MAST = ("base_link", "camera_link", (0.2, -0.05, 0.7), (0, 30, 0))
LENS = ("camera_link", "camera_optical_frame", (0, 0, 0), TO_OPTICAL)
# The columns are the image's right, its down and the view, for a camera that looks 30° down.
TILTED = [[0, -0.5, math.sqrt(0.75)], [-1, 0, 0], [0, -math.sqrt(0.75), -0.5]]


def records(frame_id, *links, store=ROS2, topic="/tf_static"):
    """Each link has a publisher of its own, and is recorded after the first image."""
    picture = bags.image(PIXELS, "bgr8", frame_id=frame_id, store=store)
    return [("/image", 1, picture)] + [
        (topic, 5 + at, bags.transforms(link, store=store)) for at, link in enumerate(links)
    ]


def mounting_in(tmp_path, recorded):
    [frame] = read(write_ros2(tmp_path / "run", recorded))
    return frame.mounting


@pytest.mark.parametrize("frame_id", ["camera_optical_frame", "/camera_link"])
@pytest.mark.parametrize(
    ("write", "name", "store"),
    [
        (write_ros2, "run", ROS2),
        (write_ros1, "run.bag", ROS1),
        (lambda path, recorded: write_bare_mcap(path, recorded, ROS1), "run.mcap", ROS1),
    ],
)
def test_an_optical_or_a_body_frame_gives_the_optical_pose(tmp_path, write, name, store, frame_id):
    [frame] = read(write(tmp_path / name, records(frame_id, FOOT, MAST, LENS, store=store)))
    assert frame.mounting.position == pytest.approx((0.2, -0.05, 0.8))
    np.testing.assert_allclose(frame.mounting.rotation, TILTED, atol=1e-9)


@pytest.mark.parametrize(
    ("frame_id", "angles", "view", "down"),
    [
        ("camera", TO_OPTICAL, (1, 0, 0), (0, 0, -1)),
        ("camera", (-90, 0, 90), (-1, 0, 0), (0, 0, -1)),
        ("camera", (180, 0, 0), (1, 0, 0), (0, 0, 1)),
        ("camera", (0, 0, 90), (0, 1, 0), (0, 0, -1)),
        ("floor_optical", (180, 0, -90), (0, 0, -1), (-1, 0, 0)),
    ],
    ids=["optical", "optical, backward", "body, upside down", "body, leftward", "named optical"],
)
def test_the_axes_tell_a_body_frame_where_the_name_does_not(tmp_path, frame_id, angles, view, down):
    found = mounting_in(tmp_path, records(frame_id, ("base_link", frame_id, (0, 0, 1), angles)))
    np.testing.assert_allclose(np.transpose(found.rotation)[1:], [down, view], atol=1e-9)


@pytest.mark.parametrize(
    ("links", "child_frame", "height"),
    [
        ([FOOT, MAST], "base_link", 0.8),
        ([("chassis", "base_link", (0, 0, 0.3), LEVEL), MAST], "chassis", 1.0),
        ([MAST], "elsewhere", 0.7),
        ([MAST, LENS], "camera_optical_frame", 0.7),
        ([("robot1/base_footprint", "camera_link", (0, 0, 0.4), LEVEL)], "", 0.4),
    ],
    ids=["footprint", "odometry's child", "base_link", "visual odometry", "prefixed"],
)
def test_which_frame_is_the_base(tmp_path, links, child_frame, height):
    recorded = [("/odom", 1, bags.odometry(child_frame))]
    recorded += records("camera_link", *links, topic="/robot1/tf_static")
    assert mounting_in(tmp_path, recorded).position[2] == pytest.approx(height)


@pytest.mark.parametrize(
    "links",
    [
        [FOOT, LENS],
        [("base_link", "camera_link", (0, 0, 0), LEVEL)],
        [("base_link", "camera_link", (math.inf, 0, 1), LEVEL)],
        [LENS, ("camera_optical_frame", "camera_link", (0, 0, 1), LEVEL)],
    ],
    ids=["not joined", "placeholder", "not finite", "cycle"],
)
def test_transforms_that_do_not_place_the_camera_leave_it_to_the_parameters(
    tmp_path, caplog, links
):
    assert mounting_in(tmp_path, records("camera_link", *links)) is None
    assert len(caplog.records) == 1 and "'camera_link' above a base" in caplog.text


def test_moving_transforms_are_no_mounting(tmp_path, caplog):
    assert mounting_in(tmp_path, records("camera_link", MAST, topic="/tf")) is None
    assert not caplog.text


def test_the_writer_saves_each_change_of_mounting_for_heel_and_for_tf2(tmp_path):
    first = Mounting.of_angles((0.1, 0.2, 0.9), 0.1, 0.3, -0.2).optical()
    second = Mounting.of_angles((0.0, 0.0, 0.3), math.pi, 1.2, 3.0).optical()
    sent = [first, first, second, second]
    with BagWriter(tmp_path / "run") as writer:
        for at, mounting in enumerate(sent):
            writer.write_frame(Frame(PIXELS, at / 10, mounting=mounting))
    for frame, mounting in zip(read(tmp_path / "run"), sent, strict=True):
        np.testing.assert_allclose(frame.mounting.matrix, mounting.matrix, atol=1e-9)
    with Reader(tmp_path / "run") as reader:
        [link] = reader.topics["/tf_static"].connections
    [offered] = link.ext.offered_qos_profiles
    assert (link.msgcount, offered.durability) == (2, QosDurability.TRANSIENT_LOCAL)
