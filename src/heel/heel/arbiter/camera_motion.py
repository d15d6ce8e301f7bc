"""How far the camera's own turning has moved the scene: by odometry, or else by the image."""

import math

from heel.arbiter.selector import HISTORY_FRAMES
from heel.camera import Intrinsics
from heel.geometry import Box
from heel.history import History
from heel.pose import wrapped
from heel.types import Odometry, Track

ODOMETRY_SEC = 0.3
"""Odometry that is further than this from a frame is not used for it."""

Pan = tuple[float, float]


def panned(box: Box, pan: Pan, sign: int = 1) -> Box:
    return Box(box.x + sign * pan[0], box.y + sign * pan[1], box.w, box.h)


class CameraMotion:
    """Taking `pan` from a box gives its place in a panorama, where only people's walking shows."""

    def __init__(self) -> None:
        self.pan: Pan = (0.0, 0.0)
        self._past: History[Pan] = History(HISTORY_FRAMES)
        self._track: Track | None = None
        self._yaw: float | None = None

    def add(self, track: Track, odometry: Odometry | None, intrinsics: Intrinsics | None) -> None:
        yaw, across, down = None, 0.0, 0.0
        if odometry and abs(track.stamp - odometry.stamp) <= ODOMETRY_SEC:
            yaw = odometry.yaw + odometry.angular * (track.stamp - odometry.stamp)
            yaw = yaw if math.isfinite(yaw) else None
        if self._track and self._track.tracker == track.tracker:
            across, down = track.pan[0] - self._track.pan[0], track.pan[1] - self._track.pan[1]
        if yaw is not None and self._yaw is not None:
            camera = intrinsics or Intrinsics.from_fov(track.size)
            view_rad = 2 * math.atan2(camera.size[0] / 2, camera.fx)
            across = wrapped(yaw - self._yaw) * track.size[0] / view_rad
        self._track, self._yaw = track, yaw
        self.pan = self.pan[0] + across, self.pan[1] + down
        self._past.add(track.stamp, self.pan)

    def at(self, stamp: float) -> Pan:
        return self._past.nearest(stamp) or self.pan
