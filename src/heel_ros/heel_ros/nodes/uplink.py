"""On the robot: compresses the camera's images for the workstation."""

from typing import Any

import cv2
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage

from heel.recording.messages import millimetres
from heel.sources.ros_colour import decode_colour
from heel.sources.ros_messages import decode_depth
from heel.threads import limit_threads
from heel.types import Array, size_of
from heel_ros import topics
from heel_ros.nodes.base import OK, WARN, Diagnosis, HeelNode
from heel_ros.options import UplinkOptions
from heel_ros.sensor_subscription import IMAGES
from heel_ros.sensors import messages

_DEPTH_WIDTH_PX = 160
"""The arbiter only ranges whole people. The controller, on the robot, has all of the depth."""

_DEPTH_HEADER = bytes(12)
"""compressedDepth's header, which 16-bit depth leaves unused."""

_RESEND_FRAMES = 4
"""A lost packet can be sent again until its frame has left the queue."""


class UplinkNode(HeelNode):
    options = UplinkOptions()

    def __init__(self) -> None:
        super().__init__("uplink")
        limit_threads(1)
        self._images = self.subscribe_sensor(topics.IMAGE, IMAGES, self._on_image)
        self._depths = self.subscribe_sensor(topics.DEPTH, IMAGES, self._on_depth)
        self._colour: Publisher | None = None
        self._depth = self.create_publisher(CompressedImage, topics.SENT_DEPTH, _RESEND_FRAMES)

    def connect(self) -> None:
        super().connect()
        if self._colour is None and self._images.connected:
            self._colour = self.create_publisher(CompressedImage, topics.SENT_IMAGE, _RESEND_FRAMES)

    def health(self) -> Diagnosis:
        if self.rate_hz("sent", self._images.count):
            return Diagnosis(OK, "sending images", {})
        return Diagnosis(WARN, self._images.why_silent(), {})

    def _on_image(self, message: Any, stamp: float) -> None:
        image = self._images.decode(decode_colour, message)
        if image is not None and self._colour is not None:
            image = _shrunk(image, self.options.link_width, cv2.INTER_LINEAR)
            _, data = cv2.imencode(
                ".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, self.options.link_quality)
            )
            sent = CompressedImage(format="bgr8; jpeg compressed bgr8", data=data.tobytes())
            sent.header = messages.header(stamp, message.header.frame_id)
            self._colour.publish(sent)

    def _on_depth(self, message: Any, stamp: float) -> None:
        depth = self._depths.decode(decode_depth, message)
        if depth is not None:
            _, data = cv2.imencode(
                ".png", millimetres(_shrunk(depth, _DEPTH_WIDTH_PX, cv2.INTER_NEAREST))
            )
            sent = CompressedImage(
                format="16UC1; compressedDepth png", data=_DEPTH_HEADER + data.tobytes()
            )
            sent.header = messages.header(stamp, message.header.frame_id)
            self._depth.publish(sent)


def _shrunk(pixels: Array, most_px: int, interpolation: int) -> Array:
    width, height = size_of(pixels)
    if width <= most_px:
        return pixels
    size = most_px, max(round(height * most_px / width), 1)
    return cv2.resize(pixels, size, interpolation=interpolation)
