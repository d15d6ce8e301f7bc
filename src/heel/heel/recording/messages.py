"""Heel's types as the messages of a camera, a base and a laser, for a bag or a live topic.

`heel.sources.ros_messages` reads them back.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from heel.camera import Intrinsics
from heel.mounting import Mounting
from heel.types import Array, Depth, Frame, Odometry, Scan, size_of

OPTICAL_FRAME = "camera_color_optical_frame"
ODOMETRY_FRAME = "odom"
FOOTPRINT = "base_footprint"
"""REP 120's frame, on the floor under the base."""


def split_stamp(stamp: float) -> tuple[int, int]:
    """Seconds and nanoseconds. A stamp before zero, such as minus infinity, becomes zero."""
    stamp = max(stamp, 0.0)
    return divmod(math.floor(stamp) * 10**9 + round(stamp % 1 * 1e9), 10**9)


def millimetres(depth: Depth) -> Array:
    return np.minimum(depth * 1000 + 0.5, np.iinfo(np.uint16).max).astype(np.uint16)


class MessageBuilder:
    """`new("std_msgs/Header", **fields)` makes one message, of rclpy's classes or of rosbags'.

    It is given every field, and a NumPy array for each array of numbers.
    """

    def __init__(self, new: Callable[..., Any]) -> None:
        self._new = new

    def frame(self, frame: Frame, *, exact_depth: bool = False) -> Iterator[tuple[str, Any]]:
        """Each topic with its message. Colour is last, so that a reader has the rest by then.

        Depth is in whole millimetres, or with `exact_depth` in metres at twice the size.
        """
        header = self.header(frame.stamp)
        if frame.odometry:
            yield "odom", self.odometry(frame.odometry)
        if frame.intrinsics:
            yield "camera/camera_info", self.info(frame.intrinsics, header)
        if frame.depth is not None:
            pixels = frame.depth.astype("<f4") if exact_depth else millimetres(frame.depth)
            encoding = "32FC1" if exact_depth else "16UC1"
            yield "camera/depth", self.image(pixels, encoding, self.header(frame.depth_stamp))
        yield "camera/image", self.image(frame.image, "bgr8", header)

    def header(self, stamp: float, frame_id: str = OPTICAL_FRAME) -> Any:
        sec, nanosec = split_stamp(stamp)
        time = self._new("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
        return self._new("std_msgs/Header", stamp=time, frame_id=frame_id)

    def image(self, pixels: Array, encoding: str, header: Any) -> Any:
        width, height = size_of(pixels)
        data = np.ascontiguousarray(pixels).reshape(-1).view(np.uint8)
        return self._new(
            "sensor_msgs/Image",
            header=header,
            height=height,
            width=width,
            encoding=encoding,
            is_bigendian=0,
            step=len(data) // height,
            data=data,
        )

    def info(self, camera: Intrinsics, header: Any) -> Any:
        k = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1.0]])
        whole = dict.fromkeys(("x_offset", "y_offset", "height", "width"), 0)
        return self._new(
            "sensor_msgs/CameraInfo",
            header=header,
            height=camera.size[1],
            width=camera.size[0],
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=k.ravel(),
            r=np.eye(3).ravel(),
            p=(k @ np.eye(3, 4)).ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._new("sensor_msgs/RegionOfInterest", **whole, do_rectify=False),
        )

    def odometry(self, odometry: Odometry) -> Any:
        pose = self._new(
            "geometry_msgs/Pose",
            position=self._geometry("Point", odometry.x, odometry.y, 0),
            orientation=self._heading(odometry.yaw),
        )
        twist = self._new(
            "geometry_msgs/Twist",
            linear=self._geometry("Vector3", odometry.linear, 0, 0),
            angular=self._geometry("Vector3", 0, 0, odometry.angular),
        )
        unknown = np.zeros(36)
        return self._new(
            "nav_msgs/Odometry",
            header=self.header(odometry.stamp, ODOMETRY_FRAME),
            child_frame_id=FOOTPRINT,
            pose=self._new("geometry_msgs/PoseWithCovariance", pose=pose, covariance=unknown),
            twist=self._new("geometry_msgs/TwistWithCovariance", twist=twist, covariance=unknown),
        )

    def scan(self, scan: Scan, frame_id: str) -> Any:
        return self._new(
            "sensor_msgs/LaserScan",
            header=self.header(scan.stamp, frame_id),
            angle_min=scan.angle_min,
            angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
            angle_increment=scan.angle_increment,
            time_increment=0.0,
            scan_time=0.0,
            range_min=scan.range_min,
            range_max=scan.range_max,
            ranges=scan.ranges.astype(np.float32),
            intensities=np.zeros(0, np.float32),
        )

    def static_transform(self, mounting: Mounting, frame_id: str = OPTICAL_FRAME) -> Any:
        """A sensor's place on the base, for `/tf_static`."""
        rotation = self._geometry("Quaternion", *mounting.quaternion)
        return self._link(self.header(0.0, FOOTPRINT), frame_id, mounting.position, rotation)

    def odometry_transform(self, odometry: Odometry) -> Any:
        """The base's place in the odometry frame, for `/tf`."""
        header, place = self.header(odometry.stamp, ODOMETRY_FRAME), (odometry.x, odometry.y, 0)
        return self._link(header, FOOTPRINT, place, self._heading(odometry.yaw))

    def _link(self, header: Any, child: str, place: tuple[float, ...], rotation: Any) -> Any:
        shift = self._geometry("Vector3", *place)
        link = self._new(
            "geometry_msgs/TransformStamped",
            header=header,
            child_frame_id=child,
            transform=self._new("geometry_msgs/Transform", translation=shift, rotation=rotation),
        )
        return self._new("tf2_msgs/TFMessage", transforms=[link])

    def _heading(self, yaw: float) -> Any:
        return self._geometry("Quaternion", 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))

    def _geometry(self, name: str, *values: float) -> Any:
        fields = zip("xyzw", map(float, values), strict=False)
        return self._new(f"geometry_msgs/{name}", **dict(fields))
