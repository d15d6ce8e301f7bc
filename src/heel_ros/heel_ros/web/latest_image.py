"""The camera's newest image, which becomes a JPEG only when a viewer asks for it."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2

from heel.types import Image, size_of

MAX_SIDE_PX = 640
_QUALITY = 70
_STALE_SEC = 1.0


class Jpeg(NamedTuple):
    stamp: float
    data: bytes


class LatestImage:
    """`put` and `jpeg` may be called from different threads."""

    def __init__(self, decode: Callable[[Any], Image | None]) -> None:
        self.encoded = 0
        self._decode = decode
        self._newest: tuple[Any, float, float] | None = None
        self._jpeg: Jpeg | None = None
        self._encoding = threading.Lock()

    def put(self, message: Any, stamp: float) -> None:
        self._newest = message, stamp, time.monotonic()

    def clear(self) -> None:
        self._newest = self._jpeg = None

    @property
    def stamp(self) -> float | None:
        """Of the newest image. None if the camera is silent."""
        newest = self._newest
        return newest[1] if newest and time.monotonic() - newest[2] < _STALE_SEC else None

    def jpeg(self) -> Jpeg | None:
        """Each image is encoded once, however many viewers there are."""
        with self._encoding:
            newest, made = self._newest, self._jpeg
            if newest is None or (made and made.stamp == newest[1]):
                return made
            image = self._decode(newest[0])
            if image is None:
                return None
            scale = min(MAX_SIDE_PX / max(size_of(image)), 1.0)
            small = cv2.resize(image, [max(round(side * scale), 1) for side in size_of(image)])
            data = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1]
            self._jpeg = made = Jpeg(newest[1], data.tobytes())
            self.encoded += 1
            return made
