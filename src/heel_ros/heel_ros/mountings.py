"""Where the camera and the laser are on the robot, from `/tf_static`."""

import math
from dataclasses import replace

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from heel.mounting import Mounting, StaticTransforms, camera_of
from heel.recording.messages import FOOTPRINT
from heel_ros import topics

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A bag that does not say that its transforms were latched plays them as volatile.
TRANSFORM_QOS = (LATCHED, QoSProfile(depth=100))

BODY = "base_link"
"""REP 105's frame on the robot, which may be at any height."""


class Mountings:
    """Looks frames up from the floor under the base. It answers None where nothing joins them."""

    def __init__(self, base_frame: str, base_height_m: float) -> None:
        self._base, self._base_height_m = base_frame.lstrip("/"), base_height_m
        prefix = self._base[: self._base.rfind("/") + 1]
        self._footprint = prefix + FOOTPRINT
        self._bases = list(dict.fromkeys([self._base, self._footprint, prefix + BODY]))
        self._tree = StaticTransforms()
        self._found: dict[str, Mounting | None] = {}

    def listen(self, node: Node) -> None:
        for qos in TRANSFORM_QOS:
            node.create_subscription(TFMessage, topics.TRANSFORMS, self.add, qos)

    def add(self, message: TFMessage) -> None:
        self._tree.add(message)
        self._found.clear()

    def sensor(self, frame: str) -> Mounting | None:
        if frame not in self._found:
            self._found[frame] = self._look_up(frame.lstrip("/"))
        return self._found[frame]

    def camera(self, frame: str) -> Mounting | None:
        """The optical frame, even where a driver wrongly stamps its images with the body's."""
        return camera_of(frame, self.sensor(frame))

    def _look_up(self, frame: str) -> Mounting | None:
        if not frame or frame in self._bases:  # A base's own frame gives no mounting.
            return None
        for base in self._bases:
            if mounting := self._tree.lookup(base, frame):
                x, y, z = mounting.position
                if on_floor := self._tree.lookup(self._footprint, frame):
                    return replace(mounting, position=(x, y, on_floor.position[2]))
                return replace(mounting, position=(x, y, z + self._base_height_m))
        return None


def attitude(camera: Mounting) -> tuple[float, float, float]:
    """An optical frame's height in metres, then its downward tilt and its roll in degrees."""
    x, y, z = (-each for each in camera.rotation[2])  # Down, as the camera sees it.
    tilt, roll = math.atan2(z, math.hypot(x, y)), math.atan2(x, y)
    tilt_deg, roll_deg = (round(math.degrees(each), 2) + 0.0 for each in (tilt, roll))  # No -0.
    return round(camera.position[2], 3), tilt_deg, roll_deg
