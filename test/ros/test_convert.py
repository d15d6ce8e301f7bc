"""Nothing is lost between the library's types and the messages."""

from dataclasses import fields, replace

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from harness.scene import scene
from heel_msgs import msg
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from heel.command import Command, Mode
from heel.geometry import Box
from heel.recording.messages import millimetres
from heel.sources import ros_messages
from heel.sources.ros_colour import decode_colour
from heel.types import (
    Candidate,
    Detection,
    DetectionRequest,
    Detections,
    Estimate,
    Odometry,
    Reset,
    State,
    Target,
    Track,
)
from heel_ros import convert
from heel_ros.sensors import messages

A, B = Box(-1.5, 2, 30, 40.25), Box(5, 6, 7, 8)
FULL = {
    "track": Track("shog:d=20", 12.5, (640, 360), Estimate(A, 0.75), 3, 2**32 - 1, (-4.5, 2.0)),
    "reset": Reset(4, 12.5, A, fresh=False),
    "request": DetectionRequest(12.5, A, 160, 2, B, (A, B), True, np.ones(1, np.float32), 256),
    "target": Target(
        12.5, (640, 360), State.TRACKING, A, 0.5, 2, 0.25, 0.6, (A, B), 7, (Candidate(A, 0.25),)
    ),
    "status": Command(0.3, -0.2, Mode.PURSUING, "why", 2.5, (2.0, -1.0), True, True),
}
EMPTY = {
    "track": {"estimate": None},
    "reset": {"box": None},
    "request": {"focus": None, "known": (), "like": None},
    "target": {"box": None, "bystanders": (), "candidates": ()},
    "status": {"range_m": None, "position": None},
}


def on_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("name", FULL)
def test_every_field_crosses(name):
    full = FULL[name]
    # A field that is new to the library fails here until it has a value above, and so a message.
    assert all(getattr(full, field.name) != field.default for field in fields(full))
    for value in full, replace(full, **EMPTY[name]):
        message = on_the_wire(getattr(convert, f"to_{name}")(value))
        assert vars(getattr(convert, f"from_{name}")(message)) == vars(value)


def test_detections_keep_their_embeddings():
    embedding = np.linspace(-1, 1, 512, dtype=np.float32)
    sent = Detections(
        3.0, A, (Detection(A, 0.9, embedding), Detection(B, 0.4, unlike=True)), "osnet"
    )
    got = convert.from_detections(on_the_wire(convert.to_detections(sent)))
    assert replace(got, items=()) == replace(sent, items=())
    assert [(item.box, item.score) for item in got.items] == [(A, 0.9), (B, 0.4)]
    assert np.array_equal(got.items[0].embedding, embedding)
    assert got.items[1].embedding is None
    assert [item.unlike for item in got.items] == [False, True]
    assert [field.name for field in fields(Detection)] == list(
        msg.Detection._fields_and_field_types
    )


def test_the_states_are_the_messages_constants():
    assert all(getattr(msg.Target, state.name) == state.value for state in State)


@given(st.integers(0, 2**31 - 2), st.integers(0, 10**9 - 1))
def test_a_stamp_means_the_same_frame_in_every_node(sec, nanosec):
    stamp = convert.from_time(Time(sec=sec, nanosec=nanosec))
    assert convert.from_time(convert.to_time(stamp)) == stamp


def test_sensor_messages_read_back():
    frame, header = scene(5.0), messages.header(5.0)
    image = on_the_wire(messages.image(frame.image[:, ::-1], "bgr8", header))
    assert np.array_equal(decode_colour(image), frame.image[:, ::-1])
    info = on_the_wire(messages.info(frame.intrinsics, header))
    assert ros_messages.decode_intrinsics(info) == frame.intrinsics
    odometry = Odometry(5.0, 1.0, -2.0, 2.5, 0.3, -0.1)
    got = ros_messages.decode_odometry(on_the_wire(messages.odometry(odometry)))
    assert vars(got) == pytest.approx(vars(odometry))


def test_cv_bridge_reads_what_heel_publishes():
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    frame, header = scene(5.0), messages.header(5.0)
    image = messages.image(frame.image, "bgr8", header)
    assert np.array_equal(bridge.imgmsg_to_cv2(image), frame.image)
    # PyPI's cv_bridge takes 16UC1 for 8 bits, so depth goes by its other name.
    depth = messages.image(millimetres(frame.depth), "mono16", header)
    assert np.abs(bridge.imgmsg_to_cv2(depth) / 1000 - frame.depth).max() < 0.001
