"""A base's own bumper, cliff and wheel-drop sensors."""

import math
from collections.abc import Callable, Collection
from functools import partial
from importlib import import_module
from typing import Any

from rclpy.node import Node

from heel.errors import InputError
from heel_ros import topics
from heel_ros.orders import Timing
from heel_ros.rclpy_internals import subscribe_with_info
from heel_ros.switches import BEST_EFFORT, RELIABLE, timing_of

Latch = Callable[[str, Timing], None]


class Hazards:
    """A topic on which the base reports its state all the time, so that silence is a fault."""

    package: str
    kind: str
    topic: str
    advice: str

    def __init__(self, node: Node, latch: Latch, now: Callable[[], float]) -> None:
        try:
            self._messages = import_module(f"{self.package}.msg")
        except ImportError as error:
            raise InputError(
                "this base's preset will not drive without its bumper, cliff and wheel-drop "
                f"sensors; install {self.package} and source its workspace"
            ) from error
        self.active: Collection[str] = ()
        self._latch, self._now = latch, now
        self._heard = -math.inf
        kind = getattr(self._messages, self.kind)
        subscription = subscribe_with_info(node, kind, self.topic, self._on_state, BEST_EFFORT)
        self._name = subscription.topic_name

    def silence(self, stale_sec: float) -> str:
        """The fault, if the base has said nothing for this long."""
        if abs(self._now() - self._heard) <= stale_sec:
            return ""
        return f"nothing comes on {self._name}; {self.advice}"

    def _read(self, state: Any) -> list[str]:
        raise NotImplementedError

    def _on_state(self, state: Any, info: dict[str, Any]) -> None:
        self._heard, self.active = self._now(), self._read(state)
        for name in self.active:
            self._latch(name, timing_of(info))


class KobukiHazards(Hazards):
    package, kind, topic = "kobuki_ros_interfaces", "SensorState", topics.KOBUKI_STATE
    advice = "start kobuki_node, and switch the base on"

    def __init__(self, node: Node, latch: Latch, now: Callable[[], float]) -> None:
        super().__init__(node, latch, now)
        # Events come only on a change, but reliably, so they cover a lost state message.
        for kind, topic, name, bad in (
            (self._messages.BumperEvent, topics.BUMPER, "bumper", "PRESSED"),
            (self._messages.CliffEvent, topics.CLIFF, "cliff", "CLIFF"),
            (self._messages.WheelDropEvent, topics.WHEEL_DROP, "wheel drop", "DROPPED"),
        ):
            on_event = partial(self._on_event, name, getattr(kind, bad))
            subscribe_with_info(node, kind, topic, on_event, RELIABLE)

    def _read(self, state: Any) -> list[str]:
        bits = {"bumper": state.bumper, "cliff": state.cliff, "wheel drop": state.wheel_drop}
        return [name for name in bits if bits[name]]

    def _on_event(self, name: str, bad: int, event: Any, info: dict[str, Any]) -> None:
        if event.state == bad:
            self.active = {*self.active, name}
            self._latch(name, timing_of(info))


class Create3Hazards(Hazards):
    """The base of a TurtleBot 4."""

    package, kind, topic = "irobot_create_msgs", "HazardDetectionVector", topics.CREATE3_HAZARDS
    advice = "check that the Create 3 is on, and that its hazards are republished"

    def _read(self, state: Any) -> list[str]:
        kind = self._messages.HazardDetection
        names = {
            kind.BUMP: "bumper",
            kind.CLIFF: "cliff",
            kind.STALL: "wheel stall",
            kind.WHEEL_DROP: "wheel drop",
        }
        # These two only say that it will not reverse further, and that something is near.
        harmless = kind.BACKUP_LIMIT, kind.OBJECT_PROXIMITY
        found = {each.type for each in state.detections if each.type not in harmless}
        return [names.get(each, f"hazard {each}") for each in sorted(found)]
