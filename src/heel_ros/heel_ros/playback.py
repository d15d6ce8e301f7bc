"""Plays what a bag holds beside its frames: the operator's orders, and the laser's scans."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from heel_msgs.msg import Order
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from heel.errors import InputError
from heel.sources.bag_records import TRANSFORMS_TYPE, Topic
from heel.sources.bag_storage import read_records, survey
from heel_ros import topics
from heel_ros.convert import SAME_STAMP_SEC, from_time
from heel_ros.mountings import LATCHED, Mountings
from heel_ros.options import ControllerOptions
from heel_ros.sensors import messages

_log = logging.getLogger(__name__)

_ORDER_TYPE, _SCAN_TYPE = "heel_msgs/Order", "sensor_msgs/LaserScan"
_AS_AT_A_START = (Order.FORGET, Order.DISABLE, Order.RELEASE)
_OBEYERS = 2
"""The arbiter and the controller."""


class Playback:
    """Orders are given only if the bag holds a choice. They then replace the replay's own."""

    def __init__(self, node: Node, parts: list[Path], *, orders: bool) -> None:
        self._parts = parts
        self._topics = [topic for topic in survey(parts, ())[0] if topic.serialisation == "cdr"]
        given = list(self._messages(_ORDER_TYPE, topics.ORDERS, Order)) if orders else []
        self._orders = sorted(given, key=lambda order: from_time(order.frame))
        if any(order.name == Order.CHOOSE for order in given):
            _log.info("giving the recording's %d orders again", len(given))
            self._ordering = node.create_publisher(Order, topics.REPLAYED_ORDERS, 100)
        else:
            self._orders = []
        if first := next(self._scans(), None):
            self._scanning = node.create_publisher(LaserScan, topics.SCAN, 1)
            self._mount_laser(node, first.header.frame_id)
        self._due: list[Order] = []
        self._coming: Iterator[LaserScan] = iter(())
        self._scan: LaserScan | None = None
        self._stamp = math.inf

    def ready(self) -> bool:
        return not self._orders or self._ordering.get_subscription_count() >= _OBEYERS

    def before(self, stamp: float) -> None:
        """Publish all that came before the frame with this stamp."""
        if stamp < self._stamp:
            self._rewind()
        self._stamp = stamp
        while self._due and from_time(self._due[0].frame) < stamp - SAME_STAMP_SEC:
            self._ordering.publish(self._due.pop(0))
        newest = None
        while self._scan and from_time(self._scan.header.stamp) <= stamp + SAME_STAMP_SEC:
            newest, self._scan = self._scan, next(self._coming, None)
        if newest:
            self._scanning.publish(newest)

    def _rewind(self) -> None:
        if self._orders:
            self._due = [*(Order(name=name) for name in _AS_AT_A_START), *self._orders]
        self._coming = self._scans()
        self._scan = next(self._coming, None)

    def _scans(self) -> Iterator[LaserScan]:
        return self._messages(_SCAN_TYPE, topics.SCAN, LaserScan)

    def _mount_laser(self, node: Node, frame: str) -> None:
        mountings = Mountings(ControllerOptions().base_frame, 0.0)
        for message in self._messages(TRANSFORMS_TYPE, topics.TRANSFORMS, TFMessage):
            mountings.add(message)
        if mounting := mountings.sensor(frame):
            transforms = node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
            transforms.publish(messages.static_transform(mounting, frame))

    def _messages(self, type_name: str, name: str, kind: type) -> Iterator[Any]:
        """Of the topic that Heel's recorder gave this name. They end at any damage to the bag."""
        if (topic := Topic("/" + name.lstrip("/"), type_name, "cdr")) in self._topics:
            with suppress(InputError):
                for record in read_records(self._parts, [topic]):
                    with suppress(RuntimeError):  # rclpy's error for bytes of another layout.
                        yield deserialize_message(bytes(record.data), kind)
