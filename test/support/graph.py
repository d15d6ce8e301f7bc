"""Stand in for the camera, the base and the operator of a running graph."""

import re
from contextlib import contextmanager
from pathlib import Path

from geometry_msgs.msg import Twist
from harness.probe import Probe, frozen
from heel_msgs.msg import Status, Target
from heel_msgs.srv import Choose

from heel.pose import Pose
from heel.types import Odometry
from heel_ros import topics
from heel_ros.convert import SAME_STAMP_SEC, from_time
from heel_ros.pacer import Pacer
from heel_ros.sensors import FramePublisher


class Rig(Probe):
    """A camera and a base on simulated time, so that the machine's load changes nothing."""

    PERIOD_SEC = 0.05

    def __init__(
        self,
        *options,
        camera=FramePublisher,
        commands=(Twist, topics.COMMAND),
        command=(),
        namespace="",
    ):
        super().__init__(namespace=namespace)
        self.now = 100.0
        self._pose = Pose()
        self.camera = camera(self.node)
        self.commands = self.listen(*commands)
        self.targets = self.listen(Target, topics.TARGET)
        self.pacer = Pacer(self.node)
        self.up = self.start(*command) if command else self.heel("up", "--use-sim-time", *options)

    def ready(self):
        self.wait(lambda: self.pacer.ready() or self.up.process.poll() is not None)
        assert self.up.process.poll() is None, self.up.output
        return self

    @property
    def status(self) -> Status:
        return self.pacer.status

    def restart(self, name):
        """Kill a node, and wait for its successor to report."""
        role, old = name.partition("_")[0], self.up.nodes()[name]
        old.kill()
        self.wait(lambda: self.up.nodes().get(name, old) != old)
        self.health.pop(role, None)
        self.wait(lambda: role in self.health)
        self.pacer.progress.ready = False  # That report may be from before the kill.
        self.wait(lambda: self.pacer.progress.ready, "the nodes to discover each other")
        self.pause(1.5)

    def doctor(self, make_frame):
        """The exit status and output of `heel doctor`, while frames go on."""
        run = self.heel("doctor", "--seconds", "60")
        while run.process.poll() is None:
            self.play(make_frame)
            self.pause(0.1)
        return run.process.returncode, run.output

    def choose(self, make_frame, **fields):
        """The answer to a choice, which is made in the frames that go on meanwhile."""
        return self.call(topics.CHOOSE, Choose, lambda: self.play(make_frame), **fields)

    def odometry(self):
        """That of wheels which have obeyed the last command for one more frame."""
        speeds = self.status.linear, self.status.angular
        place, yaw = self._pose = self._pose.advanced(*speeds, self.PERIOD_SEC)
        return Odometry(self.now, place.real, place.imag, yaw, *speeds)

    def send(self, make_frame):
        """Move the clock on, and publish the frame that `make_frame(stamp)` gives."""
        self.now += self.PERIOD_SEC
        self.pacer.tick(self.now)
        self.camera.publish(make_frame(self.now))

    def play(self, make_frame, count=1):
        """Send frames, each when the last is finished, and return the last status."""
        for _ in range(count):
            self.send(make_frame)
            self.wait(lambda: self.pacer.finished(self.now), f"the frame at {self.now:.2f}")
        return self.status

    def coast(self, seconds, make_frame=None):
        """Let time pass, with frames that the graph may not finish, or with none."""
        for _ in range(round(seconds / 0.1)):
            self.now += 0.1 - self.PERIOD_SEC * bool(make_frame)
            self.send(make_frame) if make_frame else self.pacer.tick(self.now)
            self.wait(lambda: abs(from_time(self.status.header.stamp) - self.now) < SAME_STAMP_SEC)
        return self.status


@contextmanager
def deafened(probe, process):
    """Make Fast DDS lose the shared-memory ports of one of the probe's nodes.

    A port is given up when its reader has not stirred for a few seconds. The reader then usually
    makes it again, which a folder in the file's place prevents.
    """
    locks = [file.path for file in process.open_files() if re.search(r"/fast\w+_port", file.path)]
    ports = [Path(lock.removesuffix("_el")) for lock in locks]
    assert ports, "the node does not use Fast DDS's shared memory"
    with frozen(process):
        probe.pause(4)
        for port in ports:
            port.unlink(missing_ok=True)
            port.mkdir()
    try:
        yield
    finally:
        for port in ports:
            port.rmdir()
