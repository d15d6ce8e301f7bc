"""The target, the map and the plan, for Nav2 and RViz. Each is sent only to a subscriber."""

import cmath
import math
from collections import deque
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from heel.controller import Controller
from heel.pose import Pose
from heel.types import Array, Odometry
from heel_ros import topics

PERIOD_SEC = 0.5
"""Between paths and clouds, which take the controller some milliseconds to make."""

_TRAIL_STEP_M, _TRAIL_POINTS = 0.15, 200
_PLAN_POINTS = 60
_FIELDS = [
    PointField(name=name, offset=4 * at, datatype=PointField.FLOAT32, count=1)
    for at, name in enumerate("xyz")
]


class NavigationOutputs:
    """The controller's points are in a frame of its own, which a reset of odometry leaves alone."""

    def __init__(self, node: Node, controller: Controller) -> None:
        self._controller = controller
        self._in_base = node.create_publisher(PoseStamped, topics.TARGET_POSE, 1)
        self._in_odometry = node.create_publisher(PoseStamped, topics.TARGET_IN_ODOMETRY, 1)
        self._last_seen = node.create_publisher(PoseStamped, topics.LAST_SEEN, 1)
        self._trails = node.create_publisher(Path, topics.TRAIL, 1)
        self._plans = node.create_publisher(Path, topics.PLAN, 1)
        self._obstacles = node.create_publisher(PointCloud2, topics.OBSTACLES, 1)
        self._trail: deque[complex] = deque(maxlen=_TRAIL_POINTS)
        self._choice = 0
        self._frame = ""
        self._anchor = self._reading = Pose()
        """The robot at the last odometry message, in the controller's frame and in odometry's."""

    def on_odometry(self, odometry: Odometry, frame: str) -> None:
        """Call this after the controller has taken the message."""
        self._frame, self._anchor = frame or "odom", self._controller.poses.latest[1]
        self._reading = Pose(complex(odometry.x, odometry.y), odometry.yaw)

    def on_target(self, position: tuple[float, float] | None, choice: int, header: Header) -> None:
        """`position` is in the base's frame, which `header` names."""
        if choice != self._choice:
            self._choice = choice
            self._trail.clear()
        search = self._controller.behaviour.search
        if position:
            local = complex(*position)
            place = self._controller.poses.latest[1].to_world(local)
            if not self._trail or abs(place - self._trail[-1]) >= _TRAIL_STEP_M:
                self._trail.append(place)
            if self._in_base.get_subscription_count():
                self._in_base.publish(_pose(local, cmath.phase(local), header))
            if self._frame and self._in_odometry.get_subscription_count():
                self._in_odometry.publish(self._seen_from_here(place, header))
        elif self._frame and search and self._last_seen.get_subscription_count():
            self._last_seen.publish(self._seen_from_here(search.place, header))

    def publish_map(self, header: Header) -> None:
        """Call this every `PERIOD_SEC`."""
        controller = self._controller
        if self._frame and self._trails.get_subscription_count():
            trail = map(self._to_odometry, self._trail)
            self._trails.publish(_path(trail, Header(stamp=header.stamp, frame_id=self._frame)))
        if self._plans.get_subscription_count():
            route = controller.behaviour.planner.route if controller.enabled else None
            points = route.points if route else np.zeros(0, complex)
            points = points[:: len(points) // _PLAN_POINTS + 1]
            self._plans.publish(_path(controller.poses.latest[1].to_local(points), header))
        if self._obstacles.get_subscription_count():
            points = controller.poses.latest[1].to_local(controller.world.obstacles)
            self._obstacles.publish(_cloud(points, header))

    def _to_odometry(self, place: complex) -> complex:
        return self._reading.to_world(self._anchor.to_local(place))

    def _seen_from_here(self, place: complex, header: Header) -> PoseStamped:
        """Facing away from the robot, since the way that the person faces is not known."""
        there = self._to_odometry(place)
        header = Header(stamp=header.stamp, frame_id=self._frame)
        return _pose(there, cmath.phase(there - self._reading.place), header)


def _pose(place: complex, yaw: float, header: Header) -> PoseStamped:
    message = PoseStamped(header=header)
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = float(place.real), float(place.imag)
    orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def _path(places: Iterable[complex], header: Header) -> Path:
    """Each pose faces along the path."""
    points = np.fromiter(places, complex)
    yaws = np.angle(np.gradient(points)) if len(points) > 1 else np.zeros(len(points))
    poses = [_pose(point, yaw, header) for point, yaw in zip(points, yaws, strict=True)]
    return Path(header=header, poses=poses)


def _cloud(points: Array, header: Header) -> PointCloud2:
    xyz = np.column_stack([points.real, points.imag, np.zeros(len(points))]).astype("<f4")
    message = PointCloud2(header=header, height=1, width=len(xyz), fields=_FIELDS, is_dense=True)
    message.point_step, message.row_step = 12, xyz.nbytes
    message.data.frombytes(xyz.tobytes())
    return message
