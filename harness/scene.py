"""What a robot's camera sees: one man, to its right, on a floor before a far wall.

Each frame has noise of its own, as a working sensor's has. The view turns with the robot's
odometry, if there is any. It never comes nearer, as if the man and the wall kept their distance.
"""

import math
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np

from harness.footage import SIZE, street
from heel.camera import Intrinsics
from heel.geometry import Size
from heel.types import Array, Depth, Frame, Image, Odometry

RANGE_M = 2.5
IMAGE, BOX = list(street(41, sweep=-200))[-1]
BOX_OPTION = ",".join(f"{value:.0f}" for value in BOX)
TRACKER_ALONE = ("--detector", "none", "--box", BOX_OPTION)

_BLANK_GREY = 120
_NOISE_LEVELS = 3
_DEPTH_NOISE_M = 0.003
_NOISE_PATTERNS = 100_003


def room(
    camera: Intrinsics,
    height_m: float = 0.8,
    tilt_rad: float = 0.0,
    roll_rad: float = 0.0,
    wall_m: float = 4.4,
    yaw_rad: float = 0.0,
) -> Depth:
    """The depth image of an empty floor and a wall."""
    v, u = np.mgrid[: camera.size[1], : camera.size[0]] + 0.5
    right, below = (u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy
    below = below * np.cos(roll_rad) + right * np.sin(roll_rad)
    down = below * np.cos(tilt_rad) + np.sin(tilt_rad)
    ahead = np.cos(tilt_rad) - below * np.sin(tilt_rad)
    ahead = np.maximum(ahead * np.cos(yaw_rad) + right * np.sin(yaw_rad), 1e-6)
    return np.minimum(height_m / np.maximum(down, 1e-6), wall_m / ahead).astype(np.float32)


@lru_cache(maxsize=8)
def _pixels(size: Size, yaw_rad: float, man: bool) -> tuple[Image, Depth, Intrinsics]:
    camera, box = Intrinsics.from_fov(size), BOX.rescaled(SIZE, size)
    depth, cos, sin = room(camera, yaw_rad=yaw_rad), math.cos(yaw_rad), math.sin(yaw_rad)
    if not man or cos <= 0:
        return np.full((*depth.shape, 3), _BLANK_GREY, np.uint8), depth, camera
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    turn = matrix @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) @ np.linalg.inv(matrix)
    image = cv2.warpPerspective(
        cv2.resize(IMAGE, size), turn, size, borderMode=cv2.BORDER_REPLICATE
    )
    body = np.zeros_like(depth)
    columns = np.arange(int(box.x), int(box.right))
    body[int(box.y) : int(box.bottom), columns] = RANGE_M * (
        cos - sin * (columns - camera.cx) / camera.fx
    )
    seen = cv2.warpPerspective(body, turn, size, flags=cv2.INTER_NEAREST)
    return image, np.where(seen > 0, np.minimum(seen, depth), depth), camera


@cache
def _noise(count: int) -> tuple[Array, Array]:
    """For colour and for depth. A frame takes a slice, which is far cheaper than drawing anew."""
    random, count = np.random.default_rng(0), count + _NOISE_PATTERNS
    levels = random.integers(_NOISE_LEVELS, size=count, dtype=np.uint8)
    return levels, _DEPTH_NOISE_M * random.standard_normal(count, np.float32)


def scene(
    stamp: float, size: Size = SIZE, *, odometry: Odometry | None = None, man: bool = True
) -> Frame:
    """Without the man, the image is blank."""
    yaw_rad = round(odometry.yaw, 3) if odometry else 0.0
    return replace(noisy(*_pixels(size, yaw_rad, man), stamp), odometry=odometry)


def noisy(image: Image, depth: Depth, camera: Intrinsics, stamp: float) -> Frame:
    """A frame whose pixels differ from those of every other stamp, as a working sensor's do."""
    start = round(stamp * 1000) % _NOISE_PATTERNS
    levels, metres = _noise(image.size)
    image = cv2.add(image, levels[start : start + image.size].reshape(image.shape))
    depth = depth + metres[start : start + depth.size].reshape(depth.shape)
    return Frame(image, stamp, 0, depth, camera)


def colour_only(stamp: float) -> Frame:
    return Frame(scene(stamp).image, stamp)


def is_following(status: Any) -> bool:
    """Driving toward the man, who is to the right."""
    return status.mode == "following" and status.linear > 0 and status.angular < 0


def is_still(twist: Any) -> bool:
    return twist.linear.x == 0 and twist.angular.z == 0
