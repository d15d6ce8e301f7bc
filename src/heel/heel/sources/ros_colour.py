"""Turn a ROS image message into BGR. This needs OpenCV, which the other messages do without."""

from typing import Any

import cv2
import numpy as np
from rosbags.image.image import ImageError, convert_color, to_cvtype

from heel.errors import InputError
from heel.sources.pixels import decompress
from heel.sources.ros_messages import encoding_of, is_compressed, is_depth, pixels_of, video_codec
from heel.types import Image

_UNNAMED_COLOUR = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}


def decode_colour(message: Any) -> Image:
    """An Image or CompressedImage as BGR. Plain bgr8 shares the message's memory."""
    encoding = encoding_of(message)
    if is_depth(message):
        raise InputError(f"the colour image is {encoding}, which is depth; check its topic")
    if video_codec(message):  # A node takes only the newest message, and video needs them all.
        raise InputError(
            f"the camera sends {message.format!r} video, which Heel reads only from a bag; "
            "use its raw or JPEG topic, or decode it with image_transport's republish"
        )
    try:
        if is_compressed(message):
            return _decompress_colour(message, encoding)
        encoding = _UNNAMED_COLOUR.get(encoding, encoding)
        _, _, type_name, channels = to_cvtype(encoding)
        pixels = pixels_of(message, type_name, channels)
        if pixels.itemsize == 2 and encoding.endswith("16"):
            pixels, encoding = (pixels >> 8).astype(np.uint8), encoding.replace("16", "8")
        return np.ascontiguousarray(convert_color(pixels, encoding, "bgr8"))
    except (ImageError, cv2.error) as error:
        raise InputError(
            f"cannot read this {encoding!r} image as colour; use bgr8, rgb8, mono8, bayer or yuv422"
        ) from error


def _decompress_colour(message: Any, encoding: str) -> Image:
    what = f"the {message.format!r} image"
    if encoding.startswith("bayer"):  # image_transport compresses the mosaic as a grey image.
        mosaic = decompress(message.data, cv2.IMREAD_GRAYSCALE, what)
        return convert_color(mosaic, encoding.replace("16", "8"), "bgr8")
    image = decompress(message.data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION, what)
    return convert_color(image, "rgb8", "bgr8") if "compressed rgb" in message.format else image
