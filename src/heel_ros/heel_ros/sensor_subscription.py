"""A sensor's topic, read in whichever way its publisher offers it."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from heel.errors import InputError
from heel_ros.convert import from_time
from heel_ros.loop import drain
from heel_ros.rclpy_internals import subscribe_with_info

_T = TypeVar("_T")
_log = logging.getLogger(__name__)

IMAGES = (Image, CompressedImage)
_VIDEO_TYPES = {"ffmpeg_image_transport_msgs/msg/FFMPEGPacket", "foxglove_msgs/msg/CompressedVideo"}


def type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


class SensorSubscription:
    """Calls back with each new message and its stamp.

    A best-effort subscriber matches any publisher, but loses large images that a reliable one would
    get. So this waits for a publisher, and then copies its reliability and type.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        kinds: tuple[type, ...],
        callback: Callable[[Any, float], object],
        *,
        queue: int = 1,
        latched: bool = False,
    ) -> None:
        self.topic: str = node.resolve_topic_name(topic)
        self.count = 0
        self.skipped = 0
        """Messages that were overtaken by newer ones, or lost on the way."""
        self.corrupt = 0
        self.problem = ""
        """Why the last message could not be decoded, if it could not."""
        self._node, self._name, self._callback = node, topic, callback
        self._kinds = {type_name(kind): kind for kind in kinds}
        self._queue, self._latched = queue, latched
        self._subscription: Subscription | None = None
        self._offer: tuple[type, QoSProfile] | None = None
        self._stamp: float | None = None
        self._number = 0
        self._heard = self._warned = -float("inf")

    @property
    def connected(self) -> bool:
        return self._subscription is not None

    @property
    def best_effort(self) -> bool:
        return bool(self._offer and self._offer[1].reliability == ReliabilityPolicy.BEST_EFFORT)

    def connect(self) -> None:
        """Look for a publisher, or for one that has changed. Call this a few times a second."""
        if time.monotonic() - self._heard < 0.2:
            return
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        others = {found.topic_type for found in publishers} - self._kinds.keys()
        publishers = [found for found in publishers if found.topic_type in self._kinds]
        if not publishers:
            self._refuse(others & _VIDEO_TYPES)
            return
        offers = [found.qos_profile for found in publishers]
        qos = QoSProfile(depth=self._queue)
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched and all(o.durability == DurabilityPolicy.TRANSIENT_LOCAL for o in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        kind = self._kinds[publishers[0].topic_type]
        if self._offer != (kind, qos):
            self.disconnect()
            self._offer = (kind, qos)
            self._subscription = subscribe_with_info(self._node, kind, self._name, self._take, qos)

    def why_silent(self) -> str:
        if self.problem and not self.connected:
            return f"cannot read {self.topic}: {self.problem}"
        if self._node.count_publishers(self.topic) and self.connected:
            return f"{self.topic} has a publisher, but nothing new comes from it"
        others = [
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if self._kinds.keys() & kinds and "/heel/" not in name and name != self.topic
        ]
        advice = f"; start the camera, or remap {self._name} to {' or '.join(others[:4])}"
        return f"nothing publishes images on {self.topic}{advice if others else ''}"

    def disconnect(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._offer = None

    def drain(self) -> None:
        """Handle what has already arrived."""
        if self._subscription is not None:
            drain(self._subscription)

    def decode(self, decoder: Callable[[Any], _T], message: Any) -> _T | None:
        """None for a corrupt message, which is counted and now and then reported."""
        try:
            decoded = decoder(message)
        except InputError as error:
            self.corrupt += 1
            self.problem = str(error)
            if time.monotonic() - self._warned > 10:
                self._warned = time.monotonic()
                _log.warning("skipping a message on %s: %s", self.topic, error)
            return None
        self.problem = ""
        return decoded

    def _refuse(self, kinds: set[str]) -> None:
        if kinds:
            self.problem = (
                f"it carries video packets ({kinds.pop()}), which Heel reads only from a bag; "
                "use the camera's raw or compressed topic"
            )

    def _take(self, message: Any, info: dict[str, Any]) -> None:
        self._heard = time.monotonic()
        number = info.get("publication_sequence_number") or 0  # Not every middleware has one.
        if self._number:
            self.skipped += max(number - self._number - 1, 0)
        self._number = number
        stamp = from_time(message.header.stamp) if hasattr(message, "header") else 0.0
        repeated, self._stamp = stamp == self._stamp, stamp
        if repeated:
            if stamp:
                return  # A repeated stamp is a copy of the last message.
            stamp = info["source_timestamp"] * 1e-9  # The publisher stamps nothing.
        self.count += 1
        self._callback(message, stamp)
