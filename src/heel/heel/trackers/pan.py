"""Measure how far the whole scene moves between frames, by phase correlation of thumbnails."""

import math

import cv2
import numpy as np

from heel.types import Array, Image, size_of

THUMBNAIL = (64, 48)
LEAST_RESPONSE = 0.15
"""Two unrelated images peak lower than this."""

LEAST_SEC = 0.05
"""A camera's turning changes little in this time."""

_WINDOW = np.sqrt(np.outer(np.hanning(THUMBNAIL[1]), np.hanning(THUMBNAIL[0]))).astype(np.float32)


class PanMeter:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._total = self._speed = (0.0, 0.0)
        self._stamp = -math.inf

    def follow(self, image: Image, stamp: float) -> tuple[float, float]:
        """As `add`, but a frame that comes soon after the last one measured keeps its speed."""
        seconds, (x, y) = stamp - self._stamp, self._total
        if 0 <= seconds < LEAST_SEC:
            return x + self._speed[0] * seconds, y + self._speed[1] * seconds
        new_x, new_y = self.add(image)
        self._stamp, self._speed = stamp, (0.0, 0.0)
        if seconds > 0:
            self._speed = (new_x - x) / seconds, (new_y - y) / seconds
        return self._total

    def add(self, image: Image) -> tuple[float, float]:
        """The sum of the shifts so far, in px."""
        small = cv2.resize(image, (2 * THUMBNAIL[0], 2 * THUMBNAIL[1]))
        small = cv2.resize(small, THUMBNAIL, interpolation=cv2.INTER_AREA)
        grey = (small[..., small.shape[2] // 3] if small.ndim == 3 else small).astype(np.float32)
        grey = (grey - grey.mean()) * _WINDOW
        if self._last is not None:
            (x, y), response = cv2.phaseCorrelate(self._last, grey)
            if response > LEAST_RESPONSE:
                scale = np.divide(size_of(image), THUMBNAIL).tolist()
                self._total = self._total[0] + x * scale[0], self._total[1] + y * scale[1]
        self._last = grey
        return self._total
