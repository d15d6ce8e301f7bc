"""Lets a replay or a simulator wait for the graph, so that no frame is dropped."""

import time

from heel_msgs.msg import Progress, Status
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from heel_ros import topics
from heel_ros.convert import SAME_STAMP_SEC, from_time, to_time

_SETTLE_SEC = 0.2
"""The two ends of a topic discover each other separately, and nodes look every 0.05 s."""


class Pacer:
    """Serve `node` with a `heel_ros.loop.Loop`, or any executor, while asking.

    Create the camera's publishers first: the graph is not ready until it has found them.
    """

    def __init__(self, node: Node) -> None:
        self.progress = Progress()
        self.status: Status | None = None
        """The controller's latest, with the command that it sent."""
        self._ready_at = float("inf")
        self._clock = node.create_publisher(Clock, topics.CLOCK, 1)
        self._subscriptions = (
            node.create_subscription(Progress, topics.PROGRESS, self._on_progress, 1),
            node.create_subscription(Status, topics.STATUS, self._on_status, 1),
        )
        self._node = node

    def tick(self, now: float) -> None:
        """Publish /clock. Do so before publishing a frame."""
        self._clock.publish(Clock(clock=to_time(now)))

    def ready(self) -> bool:
        """Whether every node has loaded its models and will see the next frame."""
        if not (self.progress.ready and self.status) or self.status.starting:
            self._ready_at = float("inf")
        else:
            self._ready_at = min(self._ready_at, time.monotonic() + _SETTLE_SEC)
        return time.monotonic() >= self._ready_at

    def finished(self, stamp: float, detector_lag_sec: float = 0.0) -> bool:
        """Whether the command for this frame is out, and the detector is at most so far behind."""
        done = [*self.progress.tracked, *(self.status.frame if self.status else ())]
        return sum(abs(from_time(each) - stamp) < SAME_STAMP_SEC for each in done) == 2 and all(
            stamp - from_time(asked) + SAME_STAMP_SEC < detector_lag_sec
            for asked in self.progress.detecting
        )

    def stop_listening(self) -> None:
        """Unsubscribe once nothing more will be asked, so that the graph stops reporting."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _on_progress(self, progress: Progress) -> None:
        self.progress = progress

    def _on_status(self, status: Status) -> None:
        self.status = status
