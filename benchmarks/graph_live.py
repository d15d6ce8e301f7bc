"""A camera and a base on the wall clock, around a running graph, and the record of what passed."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from geometry_msgs.msg import Twist
from harness.probe import Probe, Up
from heel_msgs.msg import Status
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock

from heel.threads import POOL_VARIABLES
from heel.types import Array, Frame
from heel_ros import topics
from heel_ros.convert import from_time
from heel_ros.rclpy_internals import subscribe_with_info
from heel_ros.sensors import FramePublisher

DEFAULT_GRAPH = ("up", "--enable", "--detector", "yolo11n")
CAMERA_HZ = 30
CPU_CGROUPS = Path("/sys/fs/cgroup/cpu")


class Sent(NamedTuple):
    """`at` is when DDS took the message from its publisher, whenever it was read."""

    at: float
    message: Any


class Live(Probe):
    """`camera(stamp)` makes each frame; set it to None to freeze the camera."""

    def __init__(self, camera: Callable[[float], Frame | None] | None = None) -> None:
        super().__init__()
        for name in POOL_VARIABLES:  # The nodes must limit themselves, as they do for a user.
            self.environment.pop(name, None)
        self.camera = camera
        self.skew_sec = 0.0
        """Of the camera's clock."""
        self.shown: dict[float, float] = {}
        """When each frame began to be published, by its stamp."""
        self.commands: list[Sent] = []
        self.statuses: list[Sent] = []
        self._record(Twist, topics.COMMAND, self.commands.append)
        self._record(Twist, topics.REPLAYED_COMMAND, self.commands.append)
        self._record(Status, topics.STATUS, self.statuses.append)
        self._record(Clock, topics.CLOCK, self._on_tick)
        if camera:
            self.attach(camera)

    def attach(self, camera: Callable[[float], Frame | None]) -> None:
        self.camera, self.driver = camera, FramePublisher(self.node)
        self.loop.every(1 / CAMERA_HZ, self._show)

    @property
    def status(self) -> Any:
        return self.statuses[-1].message if self.statuses else Status()

    @property
    def moving(self) -> bool:
        return bool(self.commands) and moves(self.commands[-1])

    def ages_sec(self, since: float, until: float = math.inf) -> Array:
        """From image to command, for each frame shown in this time; NaN if it was dropped."""
        answered: dict[float, float] = {}
        for at, status in self.statuses:  # A status goes out just after its command.
            if status.frame and at >= since:
                answered.setdefault(from_time(status.frame[0]), at)
        shown = [(stamp, at) for stamp, at in self.shown.items() if since <= at < until]
        return np.array([answered.get(stamp, math.nan) - at for stamp, at in shown])

    def _record(self, kind: type, topic: str, keep: Callable[[Sent], None]) -> None:
        def on_message(message: Any, info: dict[str, int]) -> None:
            keep(Sent(info["source_timestamp"] * 1e-9, message))

        subscribe_with_info(self.node, kind, topic, on_message, QoSProfile(depth=200))

    def _on_tick(self, tick: Sent) -> None:
        """A replay publishes /clock just before each frame."""
        self.shown[from_time(tick.message.clock)] = tick.at

    def _show(self) -> None:
        stamp = time.time() + self.skew_sec
        if self.camera and (frame := self.camera(stamp)):
            self.shown[stamp] = time.time()
            self.driver.publish(frame)


def moves(command: Sent) -> bool:
    return bool(command.message.linear.x or command.message.angular.z)


def family(up: Up) -> list[psutil.Process]:
    """`heel up` and its nodes."""
    return [psutil.Process(up.process.pid), *up.nodes().values()]


def cpu_sec(processes: Sequence[psutil.Process]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def resident_mb(processes: Sequence[psutil.Process]) -> float:
    """What they hold in memory, with each library and shared segment counted once and in full.

    Unlike PSS, it does not fall when other programs map the same libraries.
    """
    own = 0
    shared: dict[str, int] = {}
    for process in processes:
        for part in process.memory_maps():
            own += part.anonymous
            shared[part.path] = max(shared.get(part.path, 0), part.rss - part.anonymous)
    return (own + sum(shared.values())) / 1e6


def pss_mb(processes: Sequence[psutil.Process]) -> float:
    return float(sum(process.memory_full_info().pss for process in processes)) / 1e6


@contextmanager
def throttled(processes: Sequence[psutil.Process], share: float) -> Iterator[None]:
    """Hold these to a share of one core in all, with a cgroup that lasts as long as this does."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    own = next(line.split(":")[2] for line in lines if "cpu" in line.split(":")[1].split(","))
    home = CPU_CGROUPS / own.lstrip("/")
    group = home / f"heel-{os.getpid()}"
    group.mkdir()
    try:
        period_us = int((group / "cpu.cfs_period_us").read_text())
        (group / "cpu.cfs_quota_us").write_text(str(round(share * period_us)))
        for process in processes:
            (group / "cgroup.procs").write_text(str(process.pid))
        yield
    finally:
        for pid in (group / "cgroup.procs").read_text().split():
            (home / "cgroup.procs").write_text(pid)
        group.rmdir()
