"""Drive a trial through the ROS 2 graph, which sees only the topics of a real robot."""

import time
from collections.abc import Callable
from contextlib import ExitStack

import rclpy
from geometry_msgs.msg import Twist
from heel_msgs.msg import Target as TargetMessage
from nav_msgs.msg import Odometry
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from heel.errors import HeelError
from heel.types import Frame, Target
from heel_ros import convert, topics
from heel_ros.graph.supervisor import Supervisor
from heel_ros.loop import Loop
from heel_ros.mountings import LATCHED
from heel_ros.pacer import Pacer
from heel_ros.sensors import FramePublisher, messages
from heel_sim.bridge import Exposure
from heel_sim.scenario import Scenario
from heel_sim.trial import Answer, Trial

# A first start may download and export a model.
_START_SEC = 900.0
_FRAME_SEC = 60.0
# Simulated time waits for a detector that is this far behind, so scores do not depend on the host.
_DETECTOR_LAG_SEC = 0.2
_LASER_FRAME = "laser"


class RosDriver:
    """With no `graph`, the nodes are someone else's to run."""

    def __init__(self, stack: ExitStack, scenario: Scenario, graph: Supervisor | None) -> None:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = rclpy.create_node("heel_sim_bridge")
        stack.callback(node.destroy_node)
        self._graph = graph
        self._sensors = FramePublisher(node)
        self._odometry = node.create_publisher(Odometry, topics.ODOMETRY, 10)
        self._transforms = node.create_publisher(TFMessage, topics.MOVING_TRANSFORMS, 10)
        self._has_odometry = scenario.odometry
        self._scans = node.create_publisher(LaserScan, topics.SCAN, 1) if scenario.laser else None
        if scenario.laser:
            transforms = node.create_publisher(TFMessage, topics.TRANSFORMS, LATCHED)
            transforms.publish(messages.static_transform(scenario.laser.mounting, _LASER_FRAME))
        self._operator = rclpy.create_node("heel_sim_operator")  # `Loop` serves no clients.
        stack.callback(self._operator.destroy_node)
        self._enable = self._operator.create_client(Trigger, topics.ENABLE)
        self._contact = node.create_publisher(Bool, topics.CONTACT, 1)
        self._pacer, self._loop = Pacer(node), Loop(node)
        self._twist: Twist | None = None
        self._target: Target | None = None
        node.create_subscription(Twist, topics.COMMAND, self._on_twist, 1)
        node.create_subscription(TargetMessage, topics.TARGET, self._on_target, 1)
        self._started = False

    def step(self, trial: Trial, exposure: Exposure | None) -> Answer:
        bridge, pacer, frame = trial.bridge, self._pacer, exposure.frame if exposure else None
        if not self._started:
            self._wait(lambda: self._announce(bridge.now), _START_SEC, "start")
            self._started = True
        if self._graph:
            self._graph.tend()
        pacer.tick(bridge.now)
        self._contact.publish(Bool(data=trial.score.touching))
        if self._has_odometry:
            self._odometry.publish(messages.odometry(bridge.odometry))
            if self._transforms.get_subscription_count():
                self._transforms.publish(messages.odometry_transform(bridge.odometry))
        if self._scans and bridge.scan:
            self._scans.publish(messages.scan(bridge.scan, _LASER_FRAME))
        if bridge.enabling:
            self._wait(self._enable.service_is_ready, _FRAME_SEC, f"offer {topics.ENABLE}")
            reply = self._enable.call_async(Trigger.Request())
            rclpy.spin_until_future_complete(self._operator, reply, timeout_sec=_FRAME_SEC)
            if not reply.done():
                raise HeelError(f"the graph did not answer {topics.ENABLE} in {_FRAME_SEC:g} s")
        if frame:
            self._sensors.publish(frame)
            self._wait(lambda: self._has_answered(frame), _FRAME_SEC, f"finish frame {frame.index}")
        self._loop.poll(0)
        if self._twist:
            bridge.drive(self._twist.linear.x, self._twist.angular.z)
            self._twist = None
        command = convert.from_status(pacer.status) if pacer.status else None
        return Answer(self._target if frame else None, command)

    def _announce(self, now: float) -> bool:
        self._pacer.tick(now)
        time.sleep(0.01)
        return self._pacer.ready() and self._twist is not None

    def _has_answered(self, frame: Frame) -> bool:
        target = self._target
        judged = target is not None and abs(target.stamp - frame.stamp) < convert.SAME_STAMP_SEC
        return judged and self._pacer.finished(frame.stamp, _DETECTOR_LAG_SEC)

    def _wait(self, done: Callable[[], bool], timeout_sec: float, what: str) -> None:
        deadline = time.monotonic() + timeout_sec
        while not self._loop.until(done, 0.5):
            if self._graph:
                self._graph.tend()
            if time.monotonic() > deadline:
                raise HeelError(f"the graph did not {what} within {timeout_sec:g} s")

    def _on_twist(self, message: Twist) -> None:
        self._twist = message

    def _on_target(self, message: TargetMessage) -> None:
        self._target = convert.from_target(message)
