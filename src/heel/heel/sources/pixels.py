"""Pixel conversions that files, messages and cameras share."""

from __future__ import annotations

from typing import Any

import numpy as np

from heel.errors import InputError
from heel.sources.base import check_size
from heel.types import Array, Depth, size_of

DEPTH_WIDTH_PX = 320  # A person 4.5 m from a Kinect v2 is still 20 px wide.
MILLIMETRE = 0.001


def decompress(data: Any, flags: int, what: str) -> Array:
    """The pixels of a JPEG, PNG or the like, from any buffer. `flags` are those of `imread`."""
    import cv2  # It takes 20 MB, which a node that reads only raw depth can save.

    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise InputError(f"{what} is cut off, or is not an image")
    check_size(size_of(pixels), what)
    return pixels


def thinned(depth: Array) -> Array:
    """A view of the middle reading of each block, at least `DEPTH_WIDTH_PX` wide.

    Averaging would invent ranges between a person and the wall behind them.
    """
    stride = max(1, min(depth.shape[1] // DEPTH_WIDTH_PX, depth.shape[0]))
    return depth[stride // 2 :: stride, stride // 2 :: stride]


def to_metres(depth: Array, unit_m: float) -> Depth:
    """A thinned copy in metres, with 0 for each kind of missing reading."""
    metres = thinned(depth).astype(np.float32)
    if depth.dtype.kind == "f":
        metres[~((metres > 0) & (metres < np.inf))] = 0
    else:
        metres[metres == 65535] = 0  # Saturated: some drivers' mark for "too far".
    metres *= unit_m
    return metres
