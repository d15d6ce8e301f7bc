"""The orders that the page, the buttons, the commands and the action all give.

An operator only calls the graph's services. It has no way to send a velocity, so whatever it asks
for passes through the controller's stops and safety filter.
"""

import threading
import time
from collections.abc import Callable, Mapping

from heel_msgs.msg import Status, Target
from heel_msgs.srv import Choose, People, Remember
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from heel.params import Value
from heel_ros import topics
from heel_ros.operating.client import PATIENCE_SEC, GraphClient, NoAnswerError, Outcome
from heel_ros.orders import OVERRULED

_CHOICE_SEC = 5.0
"""More than the arbiter takes to answer a choice."""


class Operator(GraphClient):
    """It also hears the controller's status, so that an order can depend on it."""

    def __init__(
        self, name: str, namespace: str = "", *, patience_sec: float = PATIENCE_SEC
    ) -> None:
        super().__init__(name, namespace, patience_sec=patience_sec)
        self._changed = threading.Condition()
        self._status: Status | None = None
        self._heard_at = 0.0
        self._watching = False

    def watch(self) -> None:
        """Subscribe to the status. The controller sends it only while it has a subscriber."""
        with self._changed:
            if not self._watching:
                self._watching = True
                self.node.create_subscription(Status, topics.STATUS, self._on_status, 1)

    def prepare(self) -> None:
        """Find the services that stop the robot now, so that the first stop waits for nothing."""
        self.watch()
        for service in topics.STOP, topics.DISABLE:
            self._client(service, Trigger)

    def latest(self, max_age_sec: float) -> Status | None:
        return self._status if time.monotonic() - self._heard_at <= max_age_sec else None

    def status(self, fits: Callable[[Status], object] = lambda _: True) -> Status:
        """The next status that fits."""
        self.watch()
        with self._changed:
            old = self._status
            if self._changed.wait_for(
                lambda: self._status is not old and fits(self._status), self._patience_sec
            ):
                return self._status
            if self._status is not old:
                raise NoAnswerError("the controller has not acted on the order; try `heel doctor`")
        raise self._absent(self.node.resolve_topic_name(topics.STATUS))

    def follow(self, whom: Choose.Request | None = None, stops: int | None = None) -> Outcome:
        """Choose and enable. With no `whom`, it keeps the target, or takes whoever is in front.

        Any stop since `Status.stops` had this value, or else since this call, cancels it.
        """
        before = self.status()
        if before.mode == Status.LATCHED:
            return Outcome(False, f"a stop is latched ({before.reason}); release it first")
        if whom is None and before.target_state in ("", Target.IDLE):
            whom = Choose.Request()
        if whom is not None and not (chosen := self.choose(whom)).done:
            return chosen
        return self.enable(before.stops if stops is None else stops)

    def choose(self, whom: Choose.Request) -> Outcome:
        """If it is refused, the present target is kept."""
        answer = self._call(topics.CHOOSE, Choose, whom, _CHOICE_SEC)
        return Outcome(answer.success, answer.message, answer.no_image)

    def enable(self, stops: int | None = None) -> Outcome:
        return self._go(topics.ENABLE, stops)

    def release(self, stops: int | None = None) -> Outcome:
        return self._go(topics.RELEASE, stops)

    def disable(self) -> Outcome:
        return self.trigger(topics.DISABLE)

    def stop(self) -> Outcome:
        return self.trigger(topics.STOP)

    def forget(self) -> Outcome:
        return self.trigger(topics.FORGET)

    def remember(self, name: str) -> Outcome:
        answer = self._call(topics.REMEMBER, Remember, Remember.Request(name=name))
        return Outcome(answer.success, answer.message)

    def people(self) -> list[str]:
        return list(self._call(topics.PEOPLE, People, People.Request()).names)

    def discard(self, name: str) -> Outcome:
        """Delete a remembered person."""
        answer = self._call(topics.PEOPLE, People, People.Request(discard=name))
        return Outcome(answer.success, answer.message)

    def set(self, node_name: str, changes: Mapping[str, Value]) -> Outcome:
        """Change all of these parameters of one node, or none."""
        values = [Parameter(name, value=v).to_parameter_msg() for name, v in changes.items()]
        request = SetParametersAtomically.Request(parameters=values)
        service = f"{node_name}/set_parameters_atomically"
        result = self._call(service, SetParametersAtomically, request).result
        return Outcome(result.successful, result.reason)

    def _go(self, service: str, stops: int | None) -> Outcome:
        if stops is not None:
            self._reach(service, Trigger)  # So that the order follows the check at once.
            if self.status().stops != stops:
                return Outcome(False, OVERRULED)
        return self.trigger(service)

    def _on_status(self, status: Status) -> None:
        with self._changed:
            self._status, self._heard_at = status, time.monotonic()
            self._changed.notify_all()
