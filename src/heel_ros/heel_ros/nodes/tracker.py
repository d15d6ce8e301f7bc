"""Runs one tracker on the newest frame."""

from dataclasses import replace
from typing import Any

import numpy as np
from heel_msgs import msg
from rclpy.publisher import Publisher

from heel.errors import ParameterError
from heel.geometry import Box
from heel.sources.ros_colour import decode_colour
from heel.trackers import create_tracker
from heel.trackers.base import Tracker
from heel.trackers.runner import TrackerRunner
from heel.types import Frame, Reset
from heel_ros import convert, topics
from heel_ros.nodes.base import OK, WARN, Diagnosis, HeelNode
from heel_ros.sensor_subscription import IMAGES

_KEEPING_UP = 0.7
_SKIPPING = "frames are being skipped: the processor or the link is too slow"
_LOSSY = (
    ", or the camera's best-effort driver was started without "
    "FASTRTPS_DEFAULT_PROFILES_FILE set to config/dds/camera.xml"
)


class TrackerNode(HeelNode):
    uses = ("tracker", "threads", "seed")

    def __init__(self) -> None:
        super().__init__("tracker")
        name, *others = self.profile.trackers
        if others:
            raise ParameterError(f"a tracker node runs one tracker, not '{self.profile.tracker}'")
        tracker = create_tracker(name, seed=self.profile.seed, threads=self.profile.threads)
        _warm_up(tracker)
        self._runner = TrackerRunner(name, tracker)
        self._tracks: Publisher | None = None
        self._order: Reset | None = None
        self.create_subscription(msg.Reset, topics.RESET, self._on_reset, 10)
        self.create_subscription(msg.DetectionRequest, topics.REQUEST, self._on_request, 1)
        self._images = self.subscribe_sensor(topics.IMAGE, IMAGES, self._on_image)

    def connect(self) -> None:
        super().connect()
        # The arbiter takes this publisher as the sign that frames will be seen.
        if self._tracks is None and self._images.connected:
            self._tracks = self.create_publisher(msg.Track, topics.TRACKS, 1)

    def health(self) -> Diagnosis:
        rate_hz = self.rate_hz("tracks", self._images.count)
        offered_hz = rate_hz + self.rate_hz("skipped", self._images.skipped)
        slow = rate_hz < _KEEPING_UP * offered_hz
        values: dict[str, object] = {"tracker": self.profile.tracker, "slow": slow}
        if not rate_hz:
            if self.settled and not self._images.connected:
                self.say("images", self._images.why_silent())
            return Diagnosis(WARN, self._images.why_silent(), values)
        if slow:
            if self.settled:
                self.say("pace", _SKIPPING + _LOSSY * self._images.best_effort)
            return Diagnosis(
                WARN, f"tracks {rate_hz:.0f} of {offered_hz:.0f} frames a second", values
            )
        return Diagnosis(OK, "keeping up", values)

    def after_messages(self) -> None:
        if self._order:
            self._runner.reset(self._order)
            self._order = None

    def _on_reset(self, message: msg.Reset) -> None:
        """Of queued orders only the last is carried out, with any call for a new model."""
        order = convert.from_reset(message)
        self._order = replace(order, fresh=True) if self._order and self._order.fresh else order

    def _on_request(self, message: msg.DetectionRequest) -> None:
        self._runner.keep(convert.from_time(message.stamp))

    def _on_image(self, message: Any, stamp: float) -> None:
        self.after_messages()
        image = self._images.decode(decode_colour, message)
        if image is not None and self._tracks is not None:
            self._tracks.publish(convert.to_track(self._runner.step(Frame(image, stamp))))


def _warm_up(tracker: Tracker) -> None:
    """Load or compile its kernels now. On the first real frame, that wait would be a fault."""
    image = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    tracker.init(image, Box(60, 30, 30, 60))
    tracker.update(image)
