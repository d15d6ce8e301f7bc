"""Shows what the graph does: an annotated image and RViz markers, each only while it is watched."""

from typing import Any

from geometry_msgs.msg import Point, Vector3
from heel_msgs.msg import Status, Target
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from heel.drawing import annotate
from heel.history import History
from heel.sources.ros_messages import decode_colour
from heel_ros import convert, topics
from heel_ros.nodes.base import HeelNode
from heel_ros.sensor_subscription import IMAGES, SensorSubscription
from heel_ros.sensors import messages

_FRAMES = 10
_PERSON = Vector3(x=0.4, y=0.4, z=1.7)
_GREEN = ColorRGBA(r=0.2, g=0.8, b=0.3, a=0.8)
_WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_LIFETIME_NS = 500_000_000


class Viewer:
    def __init__(self, node: HeelNode) -> None:
        self._annotated = node.create_publisher(Image, topics.ANNOTATED, 1)
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, 1)
        self._frames: History[Any] = History(_FRAMES)
        self._status: Status | None = None
        self._images = SensorSubscription(node, topics.IMAGE, IMAGES, self._on_image, queue=2)
        self._statuses = SensorSubscription(node, topics.STATUS, (Status,), self._on_status)
        self._targets = SensorSubscription(node, topics.TARGET, (Target,), self._on_target)
        node.loop.every(0.2, self._connect)

    def _connect(self) -> None:
        drawing = self._annotated.get_subscription_count()
        watched = drawing or self._markers.get_subscription_count()
        for sensor, on in (
            (self._images, drawing),
            (self._statuses, watched),
            (self._targets, drawing),
        ):
            if on:
                sensor.connect()
            else:
                sensor.disconnect()
        if not drawing:
            self._frames.clear()

    def _on_image(self, message: Any, stamp: float) -> None:
        self._frames.add(stamp, message)

    def _on_status(self, status: Status, _: float) -> None:
        self._status = status
        if self._markers.get_subscription_count():
            self._markers.publish(to_markers(status))

    def _on_target(self, message: Target, _: float) -> None:
        self._images.drain()
        target = convert.from_target(message)
        frame = self._frames.nearest(target.stamp)
        image = self._images.decode(decode_colour, frame) if frame else None
        if frame and image is not None:
            command = convert.from_status(self._status) if self._status else None
            self._annotated.publish(
                messages.image(annotate(image, target, command), "bgr8", frame.header)
            )


def to_markers(status: Status) -> MarkerArray:
    """The mode above the robot, a second's travel as an arrow, and the person."""

    def marker(name: str, kind: int, scale: Vector3, colour: ColorRGBA, at: Point) -> Marker:
        made = Marker(ns=name, type=kind, scale=scale, color=colour)
        made.header.frame_id = status.header.frame_id  # With no stamp, RViz takes the newest pose.
        made.pose.position = at
        made.lifetime.nanosec = _LIFETIME_NS
        return made

    label = marker("mode", Marker.TEXT_VIEW_FACING, Vector3(z=0.15), _WHITE, Point(z=1.1))
    label.text = f"{status.mode}\n{status.reason}".strip()
    markers = [label]
    if status.linear or status.angular:
        arrow = marker("command", Marker.ARROW, Vector3(x=0.03, y=0.08), _WHITE, Point(z=0.1))
        arrow.points = [Point(), Point(x=status.linear, y=status.angular / 2)]
        markers.append(arrow)
    for position in status.position:
        middle = Point(x=position.x, y=position.y, z=_PERSON.z / 2)
        markers.append(marker("target", Marker.CYLINDER, _PERSON, _GREEN, middle))
    return MarkerArray(markers=markers)
