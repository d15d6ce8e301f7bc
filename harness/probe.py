"""Start a graph as a user would, listen to it, and call its services."""

from __future__ import annotations

import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.context import Context
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from heel_ros import topics
from heel_ros.graph.dds import dds_environment
from heel_ros.loop import Loop
from heel_ros.rclpy_internals import take_response

LOCAL_PAGE = ("--web", "--web-host", "127.0.0.1", "--web-port", 0)

PATIENCE_SEC = 120
"""Only a failing test waits this long."""

# A killed node is remembered for 20 s, so each graph gets a domain of its own, and none a robot's.
_DOMAINS = itertools.islice(itertools.cycle(range(40, 100)), os.getpid() % 60, None)


class Up:
    """One `heel up`, or another command that starts nodes."""

    def __init__(self, command: Sequence[object], environment: Mapping[str, str]) -> None:
        self._log = tempfile.NamedTemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        self.process = subprocess.Popen(
            list(map(str, command)), env=environment, stdout=self._log, stderr=self._log
        )

    @property
    def output(self) -> str:
        return Path(self._log.name).read_text(encoding="utf-8")

    def nodes(self) -> dict[str, psutil.Process]:
        """The running nodes' processes, by name without `heel_`."""
        found = {}
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                for word in child.cmdline():
                    if word.startswith("__node:=heel_"):
                        found[word.removeprefix("__node:=heel_")] = child
        return found

    def close(self) -> None:
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(PATIENCE_SEC)
        finally:
            self.process.kill()  # Only one that has hung is still there.
            print(self.output, end="")
            self._log.close()


class Probe:
    """A node that starts graphs, listens to them and calls their services."""

    def __init__(self, domain: int | None = None, namespace: str = "") -> None:
        os.environ |= dds_environment("images")
        self.domain = domain or next(_DOMAINS)
        self.environment = os.environ | {"ROS_DOMAIN_ID": str(self.domain)}
        self._context = Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=self.domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = Node("probe", namespace=namespace, context=self._context)
        self.loop = Loop(self.node)
        self._started = ExitStack()
        self.health: dict[str, dict[str, str]] = {}
        """The latest diagnostics of each node, by role."""
        self.node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_health, 50)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()
        self.node.destroy_node()
        self._context.shutdown()

    def start(self, *command: object) -> Up:
        up = Up(command, self.environment)
        self._started.callback(up.close)
        return up

    def heel(self, *arguments: object) -> Up:
        return self.start(sys.executable, "-m", "heel", *arguments)

    def listen(
        self, kind: type, topic: str, note: Callable[[Any], Any] = lambda message: message
    ) -> list[Any]:
        """A list that grows by `note(message)` while the probe waits."""
        heard: list[Any] = []
        self.node.create_subscription(kind, topic, lambda message: heard.append(note(message)), 200)
        return heard

    def wait(self, done: Callable[[], object], what: str = "the graph") -> None:
        assert self.loop.until(done, PATIENCE_SEC), f"gave up waiting for {what}"

    def pause(self, seconds: float) -> None:
        self.loop.until(lambda: False, seconds)

    def ended(self, up: Up) -> int:
        """Its exit status."""
        self.wait(lambda: up.process.poll() is not None, "the command to end")
        self.loop.poll(0)
        return up.process.returncode

    def say(self, topic: str, message: Any, qos: Any = 10) -> None:
        publisher = self.node.create_publisher(type(message), topic, qos)
        self.wait(publisher.get_subscription_count, f"a subscriber to {topic}")
        self.pause(0.3)
        publisher.publish(message)

    def call(
        self,
        service: str,
        kind: Any = Trigger,
        meanwhile: Callable[[], object] = lambda: None,
        **fields: object,
    ) -> Any:
        client = self.node.create_client(kind, service)
        self.wait(client.service_is_ready, service)
        client.call_async(kind.Request(**fields))
        answers: list[Any] = []

        def answered() -> list[Any]:
            answers.extend(filter(None, [take_response(client)]))
            if not answers:
                meanwhile()
            return answers

        self.wait(answered, f"an answer from {service}")
        self.node.destroy_client(client)
        return answers[0]

    def set_parameter(self, name: str, value: Any) -> Any:
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        answer = self.call("heel_controller/set_parameters", SetParameters, parameters=parameters)
        return answer.results[0]

    def _on_health(self, report: DiagnosticArray) -> None:
        for status in report.status:
            values = {pair.key: pair.value for pair in status.values}
            self.health[values["role"]] = values | {"message": status.message}


@contextmanager
def frozen(process: psutil.Process) -> Iterator[None]:
    """Hold a process still, as a hung driver or a swapping machine would."""
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def printed_link(probe: Probe, up: Up) -> str:
    pattern = r"http://127\.0\.0\.1:\d+/\?key=[\w-]+(?=\n)"
    probe.wait(lambda: re.search(pattern, up.output), "the page's link")
    return str(re.findall(pattern, up.output)[0])
