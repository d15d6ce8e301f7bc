"""Feed a controller frame by frame, with no simulator."""

import numpy as np

from heel.camera import Intrinsics
from heel.controller import Controller
from heel.controller_params import ControlParams
from heel.geometry import Box
from heel.types import Odometry, State, Target

SIZE = (960, 540)
CAMERA = Intrinsics.from_fov(SIZE)


def person(range_m=2.5, left_m=0.0, camera=CAMERA):
    """The box of someone 1.7 m tall, from a level camera at 0.8 m."""
    scale = camera.fx / range_m
    x, y = camera.cx - (left_m + 0.25) * scale, camera.cy - 0.9 * scale
    return Box(x, y, 0.5 * scale, 1.7 * scale).clipped(camera.size)


def depth_of(*bodies, size=(160, 90)):
    """The floor, with flat bodies on it: each (range, left, width, height) in metres."""
    camera = CAMERA.resized(size)
    v, u = np.mgrid[: size[1], : size[0]] + 0.5
    down, left = (v - camera.cy) / camera.fy, (camera.cx - u) / camera.fx
    depth = 0.8 / np.maximum(down, 1e-3)
    for range_m, left_m, width_m, height_m in bodies:
        inside = (abs(left * range_m - left_m) < width_m / 2) & (0.8 - down * range_m < height_m)
        depth = np.where(inside, np.minimum(depth, range_m), depth)
    return np.where((depth >= 0.5) & (depth <= 4.5), depth, 0).astype(np.float32)


class Stand:
    """A controller on a stand, whose scene stays the same whatever it commands.

    With `odometry`, that says so, and the input counts as a recording. Without, it is live.
    """

    def __init__(self, *, enable=True, odometry=True, **changes):
        self.controller = Controller(ControlParams(**changes), recording=odometry)
        self.now, self.skew, self.odometry = 100.0, 0.0, odometry
        self._random = np.random.default_rng(0)
        if enable:
            self.controller.enable(self.now)

    def noisy(self, depth):
        """The factor is under 1, so that the largest float32 does not overflow."""
        return depth * np.float32(self._random.uniform(0.9998, 1.0))

    def frames(
        self, seconds, range_m=2.5, left_m=0.0, *, depth=True, period=0.05, age=0.0, **target
    ):
        """Show a person, or with `state` nobody. The watchdog runs between slow frames."""
        if depth is True:
            depth = depth_of((range_m, left_m, 0.5, 1.7))
        state = target.pop("state", State.TRACKING)
        box = target.pop("box", person(range_m, left_m) if state is State.TRACKING else None)
        commands = []
        for _ in range(round(seconds / period)):
            commands += self.silence(period - 0.05)
            self.now += min(period, 0.05)
            stamp = self.now + self.skew - age
            if self.odometry:
                self.controller.on_odometry(Odometry(self.now + self.skew, 0, 0, 0), self.now)
            if depth is not None:
                self.controller.on_depth(self.noisy(depth), stamp, self.now)
            self.controller.on_target(Target(stamp, SIZE, state, box, **target), self.now)
            commands.append(self.controller.command(self.now))
        return commands

    def last(self, *args, **kwargs):
        return self.frames(*args, **kwargs)[-1]

    def silence(self, seconds):
        commands = []
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            commands.append(self.controller.command(self.now))
        return commands


def still(*commands):
    return all(command.linear == 0 and command.angular == 0 for command in commands)
