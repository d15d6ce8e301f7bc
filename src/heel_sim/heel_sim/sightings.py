"""A stand-in for the detector, trackers and arbiter, with their misses but no wrong person."""

import math
from dataclasses import replace

import numpy as np

from heel.geometry import Box, Size
from heel.types import State, Target, fingerprint
from heel_sim.bridge import Exposure
from heel_sim.truth import Visibility

# Someone cut off by the image's top or bottom is still found, down to this share of them.
_LEAST_UNHIDDEN, _LEAST_SHARE = 0.5, 0.3
_FARTHEST_M = 12.0
_REFIND_SEC = 0.1, 0.5
_OCCLUDED_SEC = 1.5
_MISS_EVERY_SEC, _MISS_SEC = 12.0, (0.1, 0.6)
# The verdict reads the last frame, so no miss begins too late to be over by then.
_LAST_MISS_SEC = 1.5
# The whole frame is searched for a part of each period while tracking, and always while lost.
_SURVEY_SEC, _SURVEY_PERIOD_SEC = 0.3, 1.5
_BYSTANDER_MISS_SHARE = 0.12
# Of a box's width and height, for its centre and for its size.
_CENTRE_NOISE, _SIZE_NOISE = (0.03, 0.008), (0.05, 0.015)


class Sightings:
    def __init__(self, seed: int, frame_rate: int) -> None:
        self._random = np.random.default_rng([seed, *b"sightings"])
        self._frame_sec = 1 / frame_rate
        self._sec = self._missed_until = 0.0
        self._survey_phase_sec = self._random.uniform(0, _SURVEY_PERIOD_SEC)
        self._found_at = math.inf
        self._seen_at: float | None = None
        self._last: Target | None = None

    def see(self, exposure: Exposure, left_sec: float = math.inf) -> Target:
        """`left_sec` is the time until the run must end."""
        frame, random = exposure.frame, self._random
        mark = fingerprint(frame.image)
        if self._last and self._last.fingerprint == mark:
            return replace(self._last, stamp=frame.stamp)
        self._sec += self._frame_sec
        if left_sec > _LAST_MISS_SEC and random.random() < self._frame_sec / _MISS_EVERY_SEC:
            self._missed_until = self._sec + random.uniform(*_MISS_SEC)

        if self._sec < self._missed_until or not self._is_visible(exposure, 0):
            self._found_at = math.inf
        elif self._found_at == math.inf:
            self._found_at = self._sec + random.uniform(*_REFIND_SEC)
        box = None
        if self._sec >= self._found_at:
            state, self._seen_at = State.TRACKING, self._sec
            box = self._noisy(exposure.visibilities[0], frame.size)
        elif self._seen_at is None:
            state = State.CHOOSING
        else:
            state = State.OCCLUDED if self._sec - self._seen_at < _OCCLUDED_SEC else State.LOST

        surveying = (self._sec + self._survey_phase_sec) % _SURVEY_PERIOD_SEC < _SURVEY_SEC
        bystanders = tuple(
            self._noisy(visibility, frame.size)
            for index, visibility in enumerate(exposure.visibilities[1:], 1)
            if (surveying or box is None)
            and self._is_visible(exposure, index)
            and random.random() > _BYSTANDER_MISS_SHARE
        )
        confidence = 0.0 if box is None else 0.8
        target = Target(
            frame.stamp, frame.size, state, box, confidence, bystanders=bystanders, fingerprint=mark
        )
        self._last = target
        return target

    def _is_visible(self, exposure: Exposure, index: int) -> bool:
        _, share, unhidden = exposure.visibilities[index]
        near = abs(exposure.stances[index].place - exposure.pose.place) <= _FARTHEST_M
        return near and unhidden >= _LEAST_UNHIDDEN and share >= _LEAST_SHARE and not exposure.blank

    def _noisy(self, visibility: Visibility, size: Size) -> Box:
        box, (x, y, w, h) = visibility.box, self._random.standard_normal(4).tolist()
        centre = box.cx + x * _CENTRE_NOISE[0] * box.w, box.cy + y * _CENTRE_NOISE[1] * box.h
        extent = box.w * (1 + w * _SIZE_NOISE[0]), box.h * (1 + h * _SIZE_NOISE[1])
        noisy = Box.around(*centre, *extent)
        # Where the image cuts a person off, the box ends at the image's edge.
        top = noisy.y if box.y > 0 else 0.0
        bottom = noisy.bottom if box.bottom < size[1] - 1e-6 else size[1]
        return Box(noisy.x, top, noisy.w, bottom - top).clipped(size)
