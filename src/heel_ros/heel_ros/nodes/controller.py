"""Turns the target into velocity commands, and keeps them safe."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from heel_msgs.msg import Order, Status, Target
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Joy, LaserScan
from std_msgs.msg import Header

from heel.command import Command, Mode
from heel.controller import Controller
from heel.controller_params import ControlParams
from heel.errors import ParameterError
from heel.mounting import Mounting
from heel.params import parse_settings
from heel.profile import Profile
from heel.recording.messages import OPTICAL_FRAME
from heel.sources.ros_messages import decode_depth, decode_intrinsics, decode_odometry
from heel.threads import limit_threads
from heel_ros import convert, navigation, topics
from heel_ros.cmd_vel import CmdVelPublisher
from heel_ros.hazards import Create3Hazards, KobukiHazards
from heel_ros.journal import Journal
from heel_ros.mountings import Mountings, attitude
from heel_ros.nodes.base import ERROR, OK, WARN, Diagnosis, HeelNode
from heel_ros.operating.follow_server import FollowServer
from heel_ros.operating.operator import Operator
from heel_ros.options import ControllerNodeOptions
from heel_ros.orders import Timing
from heel_ros.sensor_subscription import IMAGES
from heel_ros.sensors import messages
from heel_ros.stops import Stops

_log = logging.getLogger(__name__)

WATCHDOG_SEC = 0.05
_OTHER_CLOCK_SEC = 60.0

_DISCOVERY_SEC = 3.5
"""With Fast DDS's defaults, a node whose greeting was missed greets again after 3 s."""

_REHEARSAL_DISCOVERY_SEC = 1.0
"""In a simulation, or while a recording's commands stay on their own topic."""


class ControllerNode(HeelNode):
    options = ControllerNodeOptions()
    uses = ("control",)

    def __init__(self) -> None:
        super().__init__("controller")
        limit_threads(1)
        options = self.options
        self._controller = Controller(self._control_params(), recording=options.recording)
        self._simulated = self.get_parameter("use_sim_time").value
        self._cmd_vel = CmdVelPublisher(self, stamped=options.stamped)
        self._replaying = self._cmd_vel.topic.endswith(topics.REPLAYED_COMMAND)
        """Whether the commands stay on a recording's own topic, so that no base is driven."""
        self._journal = Journal(self)
        self._stops = self._create_stops()
        self._statuses = self.create_publisher(Status, topics.STATUS, 1)
        self._navigation = navigation.NavigationOutputs(self, self._controller)
        self._command = Command(0.0, 0.0, Mode.DISABLED)
        self._command_stamp = -math.inf
        self._logged = ""
        self._target: Target | None = None
        self._frame_age_sec = math.nan

        self._mountings = Mountings(options.base_frame, options.base_height_m)
        if options.use_tf:
            self._mountings.listen(self)
        self._camera_frames = dict.fromkeys((topics.INFO, topics.DEPTH), "")
        self._camera: Mounting | None = None

        self.subscribe_sensor(topics.INFO, (CameraInfo,), self._on_info, latched=True)
        self.subscribe_sensor(topics.ODOMETRY, (Odometry,), self._on_odometry, queue=10)
        self.subscribe_sensor(topics.DEPTH, IMAGES, self._on_depth)
        self.subscribe_sensor(topics.SCAN, (LaserScan,), self._on_scan)
        if options.dead_man_button >= 0:
            self.subscribe_sensor(topics.JOYSTICK, (Joy,), self._on_joystick)
        if self._replaying:
            self.create_subscription(Order, topics.REPLAYED_ORDERS, self._on_replayed_order, 100)
        self.create_subscription(Target, topics.TARGET, self._on_target, 1)
        self._offer(topics.ENABLE, self._stops.enable)
        self._offer(topics.DISABLE, self._stops.disable)
        self._offer(topics.STOP, self._stops.stop)
        self._offer(topics.RELEASE, self._stops.release)
        self._watchdog = self.loop.every(WATCHDOG_SEC, self._on_watchdog)
        if options.enable:
            self._stops.enable()
        self._send()
        self.loop.every(navigation.PERIOD_SEC, lambda: self._navigation.publish_map(self._header()))

        self._operator = Operator(f"{self.get_name()}_operator", self.get_namespace())
        self._action = FollowServer(self._operator, self.get_name())
        self._panel = None
        if options.kobuki_events and not self._replaying:
            from heel_ros.operating.kobuki_panel import KobukiPanel  # It needs Kobuki's messages.

            self._panel = KobukiPanel(self._operator)

    def check(self, options: ControllerNodeOptions, profile: Profile) -> None:
        options.check_speed(profile.control.max_linear_mps)

    def after_messages(self) -> None:
        starting = self._stops.starting
        self._stops.update()
        if starting != self._stops.starting:
            self._send()

    def reconfigure(self) -> None:
        old, new = self._controller.params, self._control_params()
        self._controller.params = new
        for name, value, _ in new.declared():
            if value != getattr(old, name):
                self._journal.note(Order.SET, f"control.{name}={value}")

    def close(self) -> None:
        self._controller.disable()
        stop = partial(
            self._cmd_vel.stop, messages.header(self._ros_time(), self.options.base_frame)
        )
        stop()
        if self._action.close(self.loop):
            stop()  # The loop has run again, and the last command must be a zero.
        if self._panel:
            self._panel.close()
        self._operator.close()

    def health(self) -> Diagnosis:
        command, control = self._command, self.profile.control
        wiring = self._cmd_vel.trouble() or self._base_silence()
        if self.settled:
            self.say("wiring", wiring)
        of_parameters = control.camera_height_m, control.camera_tilt_deg, 0.0
        height_m, tilt_deg, roll_deg = attitude(self._camera) if self._camera else of_parameters
        values: dict[str, object] = {
            "enabled": self._controller.enabled,
            "mode": command.mode.value,
            "reason": command.reason,
            "wiring": wiring,
            "frame_age_sec": f"{self._frame_age_sec:.4f}",
            "clock_stopped": self._simulated
            and not self.rate_hz("clock", round(self._ros_time() * 1e3)),
            "camera_from_tf": self._camera is not None,
            "camera_height_m": height_m,
            "camera_tilt_deg": tilt_deg,
            "camera_roll_deg": roll_deg,
        }
        summary = command.summary
        if command.mode in (Mode.FAULT, Mode.LATCHED):
            return Diagnosis(ERROR, summary, values)
        return Diagnosis(WARN if wiring or command.slow_input else OK, wiring or summary, values)

    def _create_stops(self) -> Stops:
        rehearsal = self._simulated or self._replaying
        stops = Stops(
            self,
            self._controller,
            self._now,
            self._send,
            self._journal,
            file=self.state_folder / f"{self.get_name()}.stop",
            listen_sec=_REHEARSAL_DISCOVERY_SEC if rehearsal else _DISCOVERY_SEC,
        )
        if not self._replaying:
            if self.options.kobuki_events:
                stops.hazards.append(KobukiHazards(self, stops.latch, self._now))
            if self.options.create3_hazards:
                stops.hazards.append(Create3Hazards(self, stops.latch, self._now))
        return stops

    def _offer(self, service: str, obey: Callable[[Timing], str | None]) -> None:
        def serve() -> str | None:
            refusal = obey(self.loop.request)
            self._send()
            return refusal

        self.trigger(service, serve)

    def _on_replayed_order(self, order: Order) -> None:
        stops, timing = self._stops, Timing(time.time(), time.time())
        obey = {
            Order.ENABLE: stops.enable,
            Order.DISABLE: stops.disable,
            Order.RELEASE: stops.release,
        }
        if order.name in obey:
            obey[order.name](timing)
        elif order.name == Order.STOP:
            stops.latch(order.text or "emergency stop", timing)
        elif order.name == Order.SET:
            try:
                self._change_live(dict(parse_settings([order.text])))
            except ParameterError as error:
                _log.warning("skipping a recorded order: %s", error)

    def _control_params(self) -> ControlParams:
        control = self.profile.control
        return replace(control, dead_man=control.dead_man or self.options.dead_man_button >= 0)

    def _ros_time(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _now(self) -> float:
        """The controller's time. Unless it is simulated, setting the date does not move it."""
        if self._simulated:
            return self._ros_time()
        now = time.monotonic()
        self._controller.stamp_offset_sec = self._ros_time() - now
        return now

    def _base_silence(self) -> str:
        stale_sec = self.profile.control.stale_sec
        return next(filter(None, (each.silence(stale_sec) for each in self._stops.hazards)), "")

    def _mount_camera(self) -> None:
        # A replay has only the transform that its source node sends.
        frames = [OPTICAL_FRAME] if self.options.recording else self._camera_frames.values()
        for frame in frames:
            if mounting := self._mountings.camera(frame):
                if mounting != self._camera:
                    self._camera = mounting
                    self._controller.on_mounting(mounting)
                    height_m, tilt_deg, _ = attitude(mounting)
                    _log.info(
                        "the camera is at %s: %.2f m up, %.1f° down", frame, height_m, tilt_deg
                    )
                return

    def _on_info(self, message: CameraInfo, _: float) -> None:
        self._camera_frames[topics.INFO] = message.header.frame_id
        if intrinsics := decode_intrinsics(message):
            self._controller.on_intrinsics(intrinsics)

    def _on_odometry(self, message: Odometry, stamp: float) -> None:
        if odometry := self.sensors[topics.ODOMETRY].decode(decode_odometry, message):
            before = self._controller.poses.latest
            self._controller.on_odometry(replace(odometry, stamp=stamp), self._now())
            if self._controller.poses.latest is not before:  # Else it was late or invalid.
                self._navigation.on_odometry(odometry, message.header.frame_id)

    def _on_depth(self, message: Any, stamp: float) -> None:
        self._camera_frames[topics.DEPTH] = message.header.frame_id
        self._mount_camera()
        depth = self.sensors[topics.DEPTH].decode(decode_depth, message)
        if depth is not None:
            self._controller.on_depth(depth, stamp, self._now())

    def _on_scan(self, message: LaserScan, stamp: float) -> None:
        mounting = self._mountings.sensor(message.header.frame_id) or Mounting.of_angles(
            (self.options.scan_x_m, 0.0, 0.0), yaw=self.options.scan_yaw_rad
        )
        self._controller.on_scan(convert.from_scan(message, stamp, mounting), self._now())

    def _on_joystick(self, message: Joy, _: float) -> None:
        button = self.options.dead_man_button
        if button < len(message.buttons) and message.buttons[button]:
            self._controller.on_dead_man(self._now())

    def _on_target(self, message: Target) -> None:
        for sensor in self.sensors.values():
            sensor.drain()
        self._mount_camera()
        self._target, target = message, convert.from_target(message)
        age_sec = self._ros_time() - target.stamp
        self._frame_age_sec = age_sec if abs(age_sec) < _OTHER_CLOCK_SEC else math.nan
        self._controller.on_target(target, self._now())
        self._send()
        self._journal.frame = target.stamp
        self._navigation.on_target(self._command.position, target.choice, self._header())

    def _on_watchdog(self) -> None:
        # A simulated clock moves in steps, each just before a frame, so wait for that frame.
        if not self._simulated or abs(self._now() - self._command_stamp) > 1.5 * WATCHDOG_SEC:
            self._send()
        elif self._command.linear or self._command.angular:
            self._report()  # If the clock has stopped for good, the base must time out.
        else:
            self._publish()

    def _send(self) -> None:
        self._controller.set_fault("base", self._base_silence())
        self._command_stamp = self._ros_time()
        self._command = self._controller.command(self._now())
        if self._stops.will_enable:
            reason = "listening for a stop from before the start"
            self._command = replace(self._command, mode=Mode.WAITING, reason=reason)
        self._publish()
        self._watchdog.restart()
        if self._command.cause != self._logged:
            self._logged = self._command.cause
            _log.info("%s", self._command.summary)

    def _publish(self) -> None:
        self._cmd_vel.send(self._command.linear, self._command.angular, self._header())
        self._report()

    def _report(self) -> None:
        if self._statuses.get_subscription_count():
            status = convert.to_status(self._command)
            status.header, status.enabled = self._header(), self._controller.enabled
            status.starting, status.stops = self._stops.starting, self._stops.count
            status.disabled_by_fault = self._stops.disabled_by_fault
            status.distance_m = self.profile.control.distance_m
            if target := self._target:
                status.frame = [target.stamp]
                status.target_state, status.choice = target.state, target.choice
            self._statuses.publish(status)

    def _header(self) -> Header:
        return messages.header(self._command_stamp, self.options.base_frame)
