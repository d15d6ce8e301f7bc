"""What every node has: parameters, a loop, sensor subscriptions, a log and diagnostics."""

import ctypes
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_srvs.srv import Trigger

from heel.params import Params
from heel.profile import Profile, load_profile
from heel_ros import heartbeat, parameters, topics
from heel_ros.loop import Loop
from heel_ros.run_state import state_folder
from heel_ros.sensor_subscription import SensorSubscription

_log = logging.getLogger(__name__)

_SETTLE_SEC = 5.0

_TRIM_SEC = 3.0
"""Loading a model, or a backlog of images, leaves up to 20 MB free but resident until a trim."""


class Diagnosis(NamedTuple):
    level: bytes
    message: str
    values: dict[str, object]


OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class HeelNode(Node):
    options: Any = Params()
    """A subclass with parameters of its own puts their defaults here."""

    uses: tuple[str, ...] = ()
    """The parts of the profile that this node offers as ROS parameters."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.role = name
        self._started = time.monotonic()
        self._said: dict[str, str] = {}
        self.loop = Loop(self)
        self.sensors: dict[str, SensorSubscription] = {}
        for library in ("heel", "heel_ros"):
            logging.getLogger(library).addHandler(_ToRosLog(self))
            logging.getLogger(library).setLevel(logging.INFO)

        given = parameters.given_to(self)
        self.profile = load_profile(str(given.pop("profile", "default")))
        self._change(given)
        used = [item for item in self.profile.declared() if item[0].split(".")[0] in self.uses]
        parameters.expose(self, [*self.options.declared(), *used], self._change_live)

        self._diagnostics = self.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 1)
        self._counts: dict[str, tuple[float, int]] = {}
        self.state_folder = state_folder(self.context.get_domain_id(), self.get_namespace())
        self.heartbeat = heartbeat.Heartbeat(self, self.state_folder)
        self.loop.every(heartbeat.PERIOD_SEC, self.heartbeat.beat)
        self.loop.every(0.05, self.connect)
        self.loop.every(1.0, self._diagnose)
        self.loop.every(_TRIM_SEC, partial(ctypes.CDLL(None).malloc_trim, 0))

    def run(self) -> None:
        while True:
            self.loop.poll()
            self.after_messages()

    def after_messages(self) -> None:
        """Called when all that had arrived has been handled."""

    def interrupt(self) -> None:
        """Make `run` end soon. This is called from a signal handler."""
        self.loop.interrupted = True

    def close(self) -> None:
        """Called however the node ends, while it can still publish."""

    def check(self, options: Any, profile: Profile) -> None:
        """Raise `ParameterError` for values that are each allowed, but not together."""

    def reconfigure(self) -> None:
        """Called when `profile` or `options` has changed."""

    def health(self) -> Diagnosis:
        return Diagnosis(OK, "running", {})

    def connect(self) -> None:
        for sensor in self.sensors.values():
            sensor.connect()

    def subscribe_sensor(
        self, topic: str, kinds: tuple[type, ...], callback: Callable[..., object], **how: Any
    ) -> SensorSubscription:
        self.sensors[topic] = SensorSubscription(self, topic, kinds, callback, **how)
        return self.sensors[topic]

    def trigger(self, service: str, action: Callable[[], str | None]) -> None:
        """Offer a service with no arguments. The action returns why it refuses, if it does."""

        def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            response.message = action() or ""
            response.success = not response.message
            return response

        self.create_service(Trigger, service, serve)

    @property
    def settled(self) -> bool:
        """Whether the other nodes have had time to start, so that a missing one is logged."""
        return time.monotonic() - self._started > _SETTLE_SEC

    def say(self, subject: str, text: str, level: int = logging.WARNING) -> None:
        """Log the text, unless it is empty or what was last said on this subject."""
        if text and text != self._said.get(subject):
            _log.log(level, "%s", text)
        self._said[subject] = text

    def rate_hz(self, name: str, count: int) -> float:
        """How fast a counter has risen since the last call with this name."""
        now = time.monotonic()
        then, before = self._counts.get(name, (now - 1, count))
        self._counts[name] = now, count
        return round((count - before) / (now - then), 1)

    def _change(self, changes: dict[str, object]) -> None:
        own = {name for name, _, _ in self.options.declared()}
        options = self.options.changed({name: changes[name] for name in changes if name in own})
        profile = self.profile.changed({name: changes[name] for name in changes if name not in own})
        self.check(options, profile)
        self.options, self.profile = options, profile

    def _change_live(self, changes: dict[str, object]) -> None:
        self._change(changes)
        self.reconfigure()

    def _diagnose(self) -> None:
        level, message, values = self.health()
        values = {"role": self.role, **values}
        for name, sensor in self.sensors.items():
            values[f"{name} topic"] = sensor.topic
            values[f"{name} rate_hz"] = self.rate_hz(name, sensor.count)
            values[f"{name} corrupt"] = sensor.corrupt
            if sensor.problem:
                level, message = ERROR, f"cannot read {sensor.topic}: {sensor.problem}"
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name(),
            message=message,
            hardware_id="heel",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


class _ToRosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity for each line of code.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())
