"""Turn ROS messages, from rclpy or a bag, into Heel's types. Corrupt ones raise `InputError`."""

from __future__ import annotations

import math
import re
import struct
from typing import Any

import numpy as np

from heel.camera import Intrinsics
from heel.errors import InputError
from heel.sources.base import check_size
from heel.sources.pixels import MILLIMETRE, decompress, thinned, to_metres
from heel.sources.rvl import decompress_rvl
from heel.types import Array, Depth, Odometry

_DEPTH_TYPES = {"16UC1": "uint16", "32FC1": "float32", "64FC1": "float64"}
# Publishers name a codec, as in `h264`, or an encoder, as in `libx264` and `hevc_nvenc`.
_VIDEO_CODECS = {"264": "h264", "265": "hevc", "hevc": "hevc", "vp9": "vp9", "av1": "libdav1d"}
_IMREAD_UNCHANGED = -1
_PNG_MAGIC = b"\x89PNG"
# compressed_depth_image_transport's header: a format code, and the two terms of its inverse depth.
_DEPTH_HEADER = struct.Struct("<iff")
# No depth camera sees 100 m, or as near as 100 mm, so a median past this is in millimetres.
_MAX_MEDIAN_M = 100.0


def stamp_of(message: Any) -> float:
    stamp = message.header.stamp
    return float(stamp.sec + stamp.nanosec * 1e-9)


def encoding_of(message: Any) -> str:
    """That of an Image, or of the image that a CompressedImage was made from."""
    return str(message.format.partition(";")[0] if is_compressed(message) else message.encoding)


def is_depth(message: Any) -> bool:
    """Whether an Image or CompressedImage says that it holds depth."""
    return encoding_of(message) in _DEPTH_TYPES or "compressedDepth" in getattr(
        message, "format", ""
    )


def video_codec(message: Any) -> str | None:
    """FFmpeg's decoder for a CompressedImage that is one packet of a video, or else None."""
    found = re.search("|".join(_VIDEO_CODECS), getattr(message, "format", "").lower())
    return _VIDEO_CODECS[found[0]] if found else None


def decode_depth(message: Any) -> Depth:
    """An Image or CompressedImage in metres. From 640 px wide, it is thinned to 320 to 480 px."""
    if is_compressed(message):
        return _decompress_depth(message)
    if message.encoding not in (*_DEPTH_TYPES, "mono16"):
        raise InputError(f"depth is {message.encoding!r}, but must be 16UC1 or 32FC1")
    pixels = pixels_of(message, _DEPTH_TYPES.get(message.encoding, "uint16"))
    if pixels.dtype.kind == "u":
        return to_metres(pixels, MILLIMETRE)
    depth = to_metres(pixels, 1.0)
    # Nodes that pass on libfreenect2's floats as they come publish millimetres.
    if 2 * np.count_nonzero(depth > _MAX_MEDIAN_M) > np.count_nonzero(depth):
        depth *= MILLIMETRE
    return depth


def decode_intrinsics(message: Any) -> Intrinsics | None:
    """A CameraInfo's pinhole model, or None from a camera that is not calibrated."""
    matrix = message.k if hasattr(message, "k") else message.K  # ROS 1 spells it in capitals.
    fx, cx, fy, cy = (float(matrix[at]) for at in (0, 2, 4, 5))
    size = int(message.width), int(message.height)
    roi = message.roi
    if roi.width and roi.height:
        size, cx, cy = (int(roi.width), int(roi.height)), cx - roi.x_offset, cy - roi.y_offset
    if min(fx, fy, *size) <= 0 or not math.isfinite(fx + fy + cx + cy):
        return None
    return Intrinsics(size, fx, fy, cx, cy)


def decode_odometry(message: Any) -> Odometry:
    pose, twist = message.pose.pose, message.twist.twist
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    values = pose.position.x, pose.position.y, yaw, twist.linear.x, twist.angular.z
    if not math.isfinite(sum(values)):
        raise InputError("odometry holds NaN or infinity")
    return Odometry(stamp_of(message), *map(float, values))


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def pixels_of(message: Any, type_name: str, channels: int = 1) -> Array:
    """An Image's pixels where they lie. rosbags' own reader takes no notice of padded rows."""
    width, height, encoding = int(message.width), int(message.height), message.encoding
    check_size((width, height), "the image")
    dtype = np.dtype(type_name).newbyteorder(">" if message.is_bigendian else "<")
    pixel_bytes = channels * dtype.itemsize
    # Hand-written publishers often leave `step` at 0, or give it in pixels.
    step = max(int(message.step), width * pixel_bytes)
    if encoding in ("nv12", "nv21") and len(message.data) >= step * (height * 3 // 2):
        height = height * 3 // 2  # The colour plane follows, at half the height.
    if len(message.data) < step * height:
        raise InputError(
            f"a {width}x{message.height} {encoding} image needs {step * height} bytes, "
            f"but has {len(message.data)}"
        )
    strides = step, pixel_bytes, dtype.itemsize
    pixels: Array = np.ndarray((height, width, channels), dtype, message.data, strides=strides)
    return pixels[..., 0] if channels == 1 else pixels


def _decompress_depth(message: Any) -> Depth:
    data = np.frombuffer(message.data, np.uint8)
    has_header = data[:4].tobytes() != _PNG_MAGIC and "compressedDepth" in message.format
    payload = data[_DEPTH_HEADER.size :] if has_header else data
    if "rvl" in message.format:
        pixels = decompress_rvl(payload)
    else:
        pixels = decompress(payload, _IMREAD_UNCHANGED, "the compressed depth image")
    if pixels.dtype != np.uint16 or pixels.ndim != 2:
        raise InputError(f"depth compressed as {message.format!r} has lost its 16-bit ranges")
    if not (has_header and encoding_of(message) == "32FC1"):
        return to_metres(pixels, MILLIMETRE)
    _, scale, offset = _DEPTH_HEADER.unpack_from(data.data)
    inverse = thinned(pixels).astype(np.float32)
    with np.errstate(all="ignore"):
        return to_metres(np.where(inverse > 0, scale / (inverse - offset), 0), 1.0)
