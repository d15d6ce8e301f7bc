"""A whole graph with its page, on a Kobuki whose surroundings a test can change."""

import numpy as np
from harness.probe import LOCAL_PAGE, PATIENCE_SEC, printed_link
from harness.scene import is_still
from sensor_msgs.msg import LaserScan

from heel.pose import clamp
from heel_ros import topics
from heel_ros.sensors import messages
from support.graph import Rig
from support.graph_base import KOBUKI_COMMANDS, FakeKobuki

NAMESPACE = "one"
_TURN_RAD = 0.1


class Site(Rig):
    def __init__(self):
        options = "--namespace", NAMESPACE, "--base", "kobuki", "--no-view", *LOCAL_PAGE
        brief = "identity.descriptor=colour", "control.pursuit_sec=1", "control.search_sec=1"
        settings = [f"--set={each}" for each in brief]
        super().__init__(*options, *settings, commands=KOBUKI_COMMANDS, namespace=NAMESPACE)
        self.base = FakeKobuki(self.node)
        self._laser = self.node.create_publisher(LaserScan, topics.SCAN, 1)
        self.man = self.filming = True
        self.fence_m = np.inf
        """The radius of a low fence round the robot, which only the laser sees."""
        self.wheels = None
        self.link = printed_link(self, self.up)
        self.ready()

    def frame(self, stamp):
        frame = self.base.scene(stamp, odometry=self.odometry(), man=self.man)
        beams = {"angle_min": -np.pi, "angle_increment": np.pi / 180, "range_max": 8.0}
        self._laser.publish(
            LaserScan(header=messages.header(stamp), ranges=[self.fence_m] * 360, **beams)
        )
        self.wheels = frame.odometry
        return frame

    def until(self, done, what="it"):
        """Let time pass, at no more than the real rate."""

        def step():
            if done():
                return True
            self.play(self.frame) if self.filming else self.coast(0.1)
            self.pause(0.02)
            return False

        assert self.loop.until(step, PATIENCE_SEC), f"gave up waiting for {what}: {self.status}"

    def in_mode(self, mode):
        self.until(lambda: self.status.mode == mode, mode)

    def command(self, *arguments):
        """The exit status and output of a `heel` command."""
        run = self.heel(*arguments, "--namespace", NAMESPACE, "--seconds", 60)
        self.until(lambda: run.process.poll() is not None, arguments)
        self.play(self.frame, 2) if self.filming else self.coast(0.2)
        return run.process.returncode, run.output

    def reset(self):
        """Disabled, facing as at the start, with the man in view and nobody chosen."""
        self.man, self.filming, self.fence_m, self.base.state = True, True, np.inf, {}
        self.call(topics.DISABLE)
        self.play(self.frame, 2)
        while self._pose.yaw:  # Someone turns it back by hand.
            self._pose = self._pose._replace(yaw=self._pose.yaw - clamp(self._pose.yaw, _TURN_RAD))
            self.play(self.frame)
        for service in topics.FORGET, topics.RELEASE:
            assert self.call(service).success
        self.play(self.frame, 2)

    def stays_still(self):
        self.until(lambda: not self.status.enabled and is_still(self.commands[-1]))
        self.commands.clear()
        self.play(self.frame, 4)
        return not self.status.enabled and all(map(is_still, self.commands))
