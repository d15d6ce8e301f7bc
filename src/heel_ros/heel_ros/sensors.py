"""Publishes frames, as the drivers of a camera and a base would."""

from array import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from heel.mounting import Mounting
from heel.recording.messages import MessageBuilder
from heel.types import Frame
from heel_ros import topics
from heel_ros.mountings import LATCHED

_KINDS = {
    topics.ODOMETRY: Odometry,
    topics.INFO: CameraInfo,
    topics.DEPTH: Image,
    topics.IMAGE: Image,
}


@cache
def _class_of(name: str) -> Any:
    package, _, kind = name.partition("/")
    return getattr(import_module(f"{package}.msg"), kind)


def _new(name: str, **fields: Any) -> Any:
    """Arrays are copied whole, since rclpy's setters would take them number by number."""
    arrays = {key: fields.pop(key) for key in list(fields) if isinstance(fields[key], np.ndarray)}
    message = _class_of(name)(**fields)
    for key, numbers in arrays.items():
        field = getattr(message, key)
        if isinstance(field, array):
            field.frombytes(numbers.view(np.uint8).data)
        else:
            field[:] = numbers
    return message


messages = MessageBuilder(_new)


class FramePublisher:
    """Reliable, so that subscribers of either kind match.

    Given a `sample`, it advertises only what that has, and the rest if a later frame has it.
    """

    def __init__(self, node: Node, sample: Frame | None = None) -> None:
        self._node = node
        self._publishers: dict[str, Publisher] = {}
        self._mounting: Mounting | None = None
        for topic in dict(messages.frame(sample)) if sample else _KINDS:
            self.publisher(topic)
        if sample:
            self._mount(sample.mounting)

    def publisher(self, topic: str) -> Publisher:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(_KINDS[topic], topic, 1)
        return self._publishers[topic]

    def publish(self, frame: Frame) -> None:
        self._mount(frame.mounting)
        for topic, message in messages.frame(frame):
            self.publisher(topic).publish(message)

    def _mount(self, mounting: Mounting | None) -> None:
        if mounting is None or mounting == self._mounting:
            return
        if self._mounting is None:
            self._transforms = self._node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
        self._mounting = mounting
        self._transforms.publish(messages.static_transform(mounting))
