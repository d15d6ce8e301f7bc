"""Answers the arbiter's requests with detections and their embeddings."""

import time
from collections import deque
from typing import Any

import numpy as np
from heel_msgs import msg
from rclpy.publisher import Publisher

from heel.detection.stage import DetectionStage
from heel.geometry import Box
from heel.sources.ros_colour import decode_colour
from heel.types import DetectionRequest, Frame
from heel_ros import convert, topics
from heel_ros.nodes.base import OK, Diagnosis, HeelNode
from heel_ros.sensor_subscription import IMAGES

_HISTORY_FRAMES = 10
"""A third of a second at 30 Hz: tracking that is any later than that is a fault."""

_QUEUE_FRAMES = 4
"""The next request may be about a frame that came during the last detection."""


class DetectorNode(HeelNode):
    uses = ("detector", "identity", "threads")

    def __init__(self) -> None:
        super().__init__("detector")
        identity = self.profile.identity if self.profile.arbiter.policy == "identity" else None
        self._stage = DetectionStage(self.profile.detector, identity, threads=self.profile.threads)
        _warm_up(self._stage)
        self._frames: deque[tuple[float, Any]] = deque(maxlen=_HISTORY_FRAMES)
        self._request: msg.DetectionRequest | None = None
        self._answers: Publisher | None = None
        self._answered = self._listeners = 0
        self._took_sec = 0.0
        self.create_subscription(msg.DetectionRequest, topics.REQUEST, self._on_request, 1)
        self._images = self.subscribe_sensor(
            topics.IMAGE, IMAGES, self._on_image, queue=_QUEUE_FRAMES
        )

    def connect(self) -> None:
        super().connect()
        # The arbiter takes this publisher as the sign that frames will be seen.
        if self._answers is None and self._images.connected:
            self._answers = self.create_publisher(msg.Detections, topics.DETECTIONS, 1)
        listeners = self._answers.get_subscription_count() if self._answers else 0
        if self._answers and listeners > self._listeners:
            # So that a new arbiter can refuse a person who was saved with another descriptor.
            self._answers.publish(msg.Detections(descriptor=self._stage.descriptor))
        self._listeners = listeners

    def health(self) -> Diagnosis:
        rate_hz = self.rate_hz("answers", self._answered)
        return Diagnosis(
            OK, "running", {"rate_hz": rate_hz, "detection_sec": f"{self._took_sec:.3f}"}
        )

    def _on_image(self, message: Any, stamp: float) -> None:
        if self._frames and stamp < self._frames[-1][0]:
            self._frames.clear()
        self._frames.append((stamp, message))  # Decoded only if it is asked about.
        self._answer()

    def _on_request(self, request: msg.DetectionRequest) -> None:
        self._request = request
        self._answer()

    def _answer(self) -> None:
        if self._request is None or self._answers is None:
            return
        asked = convert.from_time(self._request.stamp) - convert.SAME_STAMP_SEC
        if not self._frames or self._frames[-1][0] <= asked:
            return  # Its frame has not arrived yet.
        while self._frames[0][0] <= asked:
            self._frames.popleft()  # Requests come in the order of their frames.
        # If the asked frame was lost or dropped, the answer is about the next, and says so.
        stamp, message = self._frames[0]
        request, self._request = convert.from_request(self._request), None
        started = time.monotonic()
        image = self._images.decode(decode_colour, message)
        if image is not None:
            detections = self._stage.answer(Frame(image, stamp), request)
            self._answers.publish(convert.to_detections(detections))
            self._answered += 1
            self._took_sec = time.monotonic() - started


def _warm_up(stage: DetectionStage) -> None:
    """A network's first run is its slowest, so it is made before any request comes."""
    whole = Box(0, 0, 64, 64)
    request = DetectionRequest(0.0, whole, 64, 1, whole, embed_focus=True)
    stage.answer(Frame(np.zeros((64, 64, 3), np.uint8), 0.0), request)
