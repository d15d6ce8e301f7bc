"""Calls a running graph's services. It loads neither heel_msgs nor NumPy, so it starts quickly."""

import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from heel.errors import HeelError

PATIENCE_SEC = 5.0

_POLL_SEC = 0.01


class NoAnswerError(HeelError):
    """There is no graph, or one of its nodes is silent."""


class Outcome(NamedTuple):
    done: bool
    message: str = ""
    """What happened, or why it was refused."""
    no_image: bool = False
    """A choice was refused because the camera or the detector is silent."""


class GraphClient:
    """Each method waits for its answer. Call them from any thread but the node's callbacks."""

    def __init__(
        self, name: str, namespace: str = "", *, patience_sec: float = PATIENCE_SEC
    ) -> None:
        # Without its own rule, the process's `__node:=` would rename this node too.
        self.node = Node(
            name,
            namespace=namespace,
            cli_args=["--ros-args", "-r", f"__node:={name}"],
            parameter_overrides=[
                Parameter("use_sim_time", value=False),
                Parameter("start_type_description_service", value=False),
            ],
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._patience_sec = patience_sec
        self._clients: dict[str, Any] = {}
        self._creating = threading.Lock()
        self._closed = False
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self.executor.create_task(lambda: None)  # `spin_once` returns only after some work.
        self._thread.join()
        self.executor.shutdown(0)
        self.node.destroy_node()

    def trigger(self, service: str) -> Outcome:
        """Call a service that takes no arguments."""
        answer = self._call(service, Trigger, Trigger.Request())
        return Outcome(answer.success, answer.message)

    def _client(self, service: str, kind: Any) -> Any:
        with self._creating:
            if service not in self._clients:
                self._clients[service] = self.node.create_client(kind, service)
            return self._clients[service]

    def _reach(self, service: str, kind: Any) -> Any:
        client, deadline = self._client(service, kind), time.monotonic() + self._patience_sec
        while not client.service_is_ready():
            if time.monotonic() > deadline:
                raise self._absent(self.node.resolve_service_name(service))
            time.sleep(_POLL_SEC)
        return client

    def _call(self, service: str, kind: Any, request: Any, takes_sec: float = 0.0) -> Any:
        client, answered = self._reach(service, kind), threading.Event()
        future = client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        timeout_sec = self._patience_sec + takes_sec
        if not answered.wait(timeout_sec) and not future.done():
            client.remove_pending_request(future)
            name = self.node.resolve_service_name(service)
            raise NoAnswerError(f"{name} did not answer within {timeout_sec:g} s")
        return future.result()

    def _absent(self, name: str) -> NoAnswerError:
        return NoAnswerError(f"no graph offers {name}; start one with `heel up`")

    def _spin(self) -> None:
        with suppress(ExternalShutdownException):
            while not self._closed:
                self.executor.spin_once()
