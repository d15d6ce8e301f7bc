"""Saves the sensors' topics, the orders and what Heel made of them, as a bag that replays."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from ament_index_python.packages import get_package_share_path
from geometry_msgs.msg import Twist, TwistStamped
from heel_msgs.msg import Order, Status, Target
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, LaserScan
from tf2_msgs.msg import TFMessage

from heel.errors import InputError
from heel.paths import user_path
from heel.recording.bag_writer import BagWriter
from heel_ros import topics
from heel_ros.loop import drain
from heel_ros.mountings import LATCHED, TRANSFORM_QOS
from heel_ros.nodes.base import ERROR, OK, Diagnosis, HeelNode
from heel_ros.options import RecorderOptions
from heel_ros.sensor_subscription import IMAGES, type_name

_log = logging.getLogger(__name__)

_QUEUE = 15
"""Half a second of frames, for when the disk is busy."""

_RECORDED = {
    topics.ODOMETRY: (Odometry,),
    topics.SCAN: (LaserScan,),
    topics.INFO: (CameraInfo,),
    topics.DEPTH: IMAGES,
    topics.IMAGE: IMAGES,
    topics.COMMAND: (Twist, TwistStamped),
    topics.MOVING_TRANSFORMS: (TFMessage,),
}

_SAVED_AS = {
    topics.COMMAND: topics.REPLAYED_COMMAND,
    topics.TARGET: "heel/recorded/target",
    topics.STATUS: "heel/recorded/status",
}
"""`ros2 bag play` beside a running graph must neither drive the base nor mislead the nodes."""


class RecorderNode(HeelNode):
    options = RecorderOptions()

    def __init__(self) -> None:
        super().__init__("recorder")
        named = self.options.record.lower() not in ("true", "false")
        folder = self.options.record if named else time.strftime("heel-%Y%m%d-%H%M%S")
        self._path = user_path(folder).resolve()
        self._bag = BagWriter(self._path)
        self._failure = ""
        _log.info("recording to %s", self._path)
        self._transforms: dict[str, Any] = {}
        for qos in TRANSFORM_QOS:
            self.create_subscription(TFMessage, topics.TRANSFORMS, self._on_transforms, qos)
        for topic, kinds in _RECORDED.items():
            write = partial(self._write, topic)
            self.subscribe_sensor(topic, kinds, write, queue=_QUEUE, latched=topic == topics.INFO)
        for file in (get_package_share_path("heel_msgs") / "msg").glob("*.msg"):
            self._bag.define(f"heel_msgs/msg/{file.stem}", file.read_text(encoding="utf-8"))
        # Not sensor subscriptions, which would drop a second status with the same stamp.
        for kind, topic, history in (
            (Order, topics.ORDERS, LATCHED),
            (Target, topics.TARGET, _QUEUE),
            (Status, topics.STATUS, _QUEUE),
        ):
            self.create_subscription(kind, topic, self._writer(topic), history)

    def health(self) -> Diagnosis:
        level = ERROR if self._failure else OK
        return Diagnosis(level, self._failure or "recording", {"bag": self._path})

    def close(self) -> None:
        for subscription in self.subscriptions:
            drain(subscription)
        if not self._failure:
            self._bag.close()

    def _on_transforms(self, message: TFMessage) -> None:
        """Each message saved has the whole tree, since a player latches only its last."""
        links = self._transforms | {link.child_frame_id: link for link in message.transforms}
        if links != self._transforms:
            self._transforms = links
            self._write(topics.TRANSFORMS, TFMessage(transforms=list(links.values())), 0.0)

    def _writer(self, topic: str) -> Callable[[Any], None]:
        return lambda message: self._write(topic, message, 0.0)

    def _write(self, topic: str, message: Any, _: float) -> None:
        if self._failure:
            return
        saved, kind = _SAVED_AS.get(topic, topic), type_name(type(message))
        try:
            self._bag.write_raw(saved, kind, time.time(), serialize_message(message))
        except InputError as error:  # A full disk is no reason to stop following.
            self._failure = f"recording has stopped: {error}"
            _log.warning("%s", self._failure)
