"""Draws the annotated image and the RViz markers, each only while it has a subscriber."""

from typing import Any

from heel_msgs.msg import Status, Target
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from heel.history import History
from heel.threads import limit_threads
from heel_ros import convert, topics
from heel_ros.markers import to_markers
from heel_ros.nodes.base import HeelNode
from heel_ros.sensor_subscription import IMAGES, SensorSubscription
from heel_ros.sensors import messages

_FRAMES = 10


class ViewNode(HeelNode):
    def __init__(self) -> None:
        super().__init__("view")
        self._annotated = self.create_publisher(Image, topics.ANNOTATED, 1)
        self._markers = self.create_publisher(MarkerArray, topics.MARKERS, 1)
        self._frames: History[Any] = History(_FRAMES)
        self._status: Status | None = None
        self._images = SensorSubscription(self, topics.IMAGE, IMAGES, self._on_image, queue=2)
        self._statuses = SensorSubscription(self, topics.STATUS, (Status,), self._on_status)
        self._targets = SensorSubscription(self, topics.TARGET, (Target,), self._on_target)

    def connect(self) -> None:
        drawing = self._annotated.get_subscription_count()
        watched = drawing or self._markers.get_subscription_count()
        for subscription, wanted in (
            (self._images, drawing),
            (self._statuses, watched),
            (self._targets, drawing),
        ):
            if wanted:
                subscription.connect()
            else:
                subscription.disconnect()
        if not drawing:
            self._frames.clear()
        if not watched:
            self._status = None

    def _on_image(self, message: Any, stamp: float) -> None:
        self._frames.add(stamp, message)

    def _on_status(self, status: Status, _: float) -> None:
        self._status = status
        if self._markers.get_subscription_count():
            self._markers.publish(to_markers(status))

    def _on_target(self, message: Target, _: float) -> None:
        # OpenCV takes 20 MB, which a graph that nobody watches can save.
        from heel.drawing import annotate
        from heel.sources.ros_colour import decode_colour

        limit_threads(1)
        self._images.drain()
        target = convert.from_target(message)
        frame = self._frames.nearest(target.stamp)
        image = self._images.decode(decode_colour, frame) if frame else None
        if frame and image is not None:
            command = convert.from_status(self._status) if self._status else None
            picture = annotate(image, target, command)
            self._annotated.publish(messages.image(picture, "bgr8", frame.header))
