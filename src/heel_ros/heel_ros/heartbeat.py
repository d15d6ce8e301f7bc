"""Notices that this process has stopped receiving, as one can when Fast DDS loses its port.

Every node publishes a heartbeat, and touches a file when it does. A node is deaf if the files show
that others go on sending while none of that arrives. A peer that is loading, stopped or dead
touches nothing, so its silence is ignored. No camera is needed.
"""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from heel_ros import topics
from heel_ros.process import DeafError

PERIOD_SEC = 0.5

_MOST_MISSED = 8
"""Beats of a peer that has been heard before, while nothing comes from any other."""

_MOST_MISSED_OF_ONE = 40
"""Beats of any one peer. Discovering it can take seconds."""

_QOS = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)


class Heartbeat:
    def __init__(self, node: Node, folder: Path) -> None:
        self._folder = folder
        self._file = folder / f"{node.get_name()}.{os.getpid()}.beat"
        self._message = String(data=f"{folder.name}/{self._file.name}")
        self._touched: dict[str, int] = {}
        self._met: set[str] = set()
        self._missed: Counter[str] = Counter()
        self._missed_in_silence: Counter[str] = Counter()
        for predecessor in folder.glob(f"{node.get_name()}.*.beat"):
            predecessor.unlink(missing_ok=True)
        self._publisher = node.create_publisher(String, topics.HEARTBEAT, _QOS)
        node.create_subscription(String, topics.HEARTBEAT, self._on_beat, _QOS)

    def beat(self) -> None:
        """Call every `PERIOD_SEC`, after taking messages. It raises `DeafError`."""
        self._publisher.publish(self._message)
        with suppress(OSError):  # Without the folder, no node is judged deaf.
            # Only a beat that had a subscriber counts, or the others would seem deaf.
            if self._publisher.get_subscription_count() > 1:
                self._file.touch()
            for file in self._folder.glob("*.beat"):
                if file != self._file:
                    self._count(file.name, file.stat().st_mtime_ns)

    def close(self) -> None:
        with suppress(OSError):
            self._file.unlink(missing_ok=True)
            self._folder.rmdir()  # Only the last node succeeds, and only if no stop is kept.

    def _count(self, peer: str, touched: int) -> None:
        if touched != self._touched.get(peer, touched):
            self._missed[peer] += 1
            self._missed_in_silence[peer] += peer in self._met
            if (
                self._missed_in_silence[peer] > _MOST_MISSED
                or self._missed[peer] > _MOST_MISSED_OF_ONE
            ):
                sender = peer.partition(".")[0]
                raise DeafError(f"this node receives nothing of what {sender} sends")
        self._touched[peer] = touched

    def _on_beat(self, message: String) -> None:
        # Its own beats and another machine's come by other transports, so they are ignored.
        folder, _, peer = message.data.partition("/")
        if folder == self._folder.name and peer != self._file.name:
            self._met.add(peer)
            self._missed[peer] = 0
            self._missed_in_silence.clear()
