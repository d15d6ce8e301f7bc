"""On the workstation: decodes the robot's images, so that each crosses the network only once."""

from typing import Any

from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image

from heel.sources.ros_colour import decode_colour
from heel.threads import limit_threads
from heel_ros import topics
from heel_ros.nodes.base import HeelNode
from heel_ros.sensors import messages


class DownlinkNode(HeelNode):
    def __init__(self) -> None:
        super().__init__("downlink")
        limit_threads(1)
        self._images = self.subscribe_sensor(topics.SENT_IMAGE, (CompressedImage,), self._on_image)
        self._decoded: Publisher | None = None

    def connect(self) -> None:
        super().connect()
        if self._decoded is None and self._images.connected:
            self._decoded = self.create_publisher(Image, topics.RECEIVED_IMAGE, 1)

    def _on_image(self, message: Any, _: float) -> None:
        image = self._images.decode(decode_colour, message)
        if image is not None and self._decoded is not None:
            self._decoded.publish(messages.image(image, "bgr8", message.header))
