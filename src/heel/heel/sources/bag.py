"""A ROS 1 or ROS 2 bag, as frames with their depth, intrinsics, odometry and mounting."""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from heel.depth_history import MAX_SKEW_SEC
from heel.errors import InputError
from heel.geometry import Size
from heel.mounting import Mounting, StaticTransforms
from heel.sources import ros_messages
from heel.sources.bag_clock import Times, TopicClock, frame_rate, is_timeless
from heel.sources.bag_mounting import first_transforms
from heel.sources.bag_records import Topic
from heel.sources.bag_storage import read_records, survey
from heel.sources.bag_topics import IMAGE_TYPES, TYPES, choose_topics
from heel.sources.bag_video import VideoPicture, with_pictures
from heel.sources.base import Source
from heel.sources.pairing import Paired, Timed, pair_up
from heel.sources.ros_colour import decode_colour
from heel.types import Frame, Image, size_of

log = logging.getLogger(__name__)
_T = TypeVar("_T")

_RATE_SAMPLE = 16  # Frames whose spacing gives the rate.
_SIZE_SAMPLE = 300  # Encoders send a key frame at least this often, by default.


class BagSource(Source):
    """Stamps are the messages' own. A corrupt message is skipped, and keeps its frame number."""

    def __init__(
        self,
        path: Path,
        parts: list[Path],
        image_topic: str | None = None,
        depth_topic: str | None = None,
        info_topic: str | None = None,
    ) -> None:
        super().__init__(str(path))
        self._parts = parts
        self._warned: set[str] = set()
        contents, damage = survey(parts, TYPES)
        if damage and not any(topic.type in IMAGE_TYPES for topic in contents):
            raise InputError(damage)
        named = image_topic, depth_topic, info_topic
        self.topics = choose_topics(self.name, contents, *named, self._image_size)
        self._total = self.topics.colour.count
        self._sample = self._first_times()
        self.fps = frame_rate(self._sample)
        if is_timeless(self._sample):
            self._warn("clock", f"its times never change, so {self.fps:.0f} Hz is assumed")

    def _first_messages(self, topic: Topic, count: int) -> Iterator[Timed]:
        with suppress(InputError):  # Reading the frames will report any damage.
            for record in islice(read_records(self._parts, [topic]), count):
                with suppress(InputError):
                    message = record.message()
                    yield Timed("colour", ros_messages.stamp_of(message), record.arrival, message)

    def _first_times(self) -> Times:
        items = self._first_messages(self.topics.colour.topic, _RATE_SAMPLE)
        return [(item.stamp, item.arrival) for item in items]

    def _image_size(self, topic: Topic) -> Size | None:
        for item in with_pictures(self._first_messages(topic, _SIZE_SAMPLE)):
            with suppress(InputError):
                return size_of(_image_of(item.value))
        return None

    def _read(self, start: int) -> Generator[Frame, None, None]:
        roles = [role for role in self.topics.roles.values() if role in ("depth", "odometry")]
        refusal, given, index = None, False, -1
        try:
            for index, paired in enumerate(pair_up(with_pictures(self._items()), roles)):
                if index < start:
                    continue
                try:
                    frame = self._frame(index, paired)
                except InputError as error:
                    refusal = error
                    if given:
                        self._warn("colour", f"skipping frame {index}, and others like it: {error}")
                    continue
                if refusal and not given:
                    self._warn("colour", f"skipping the frames before {index}: {refusal}")
                given = True
                yield frame
        except InputError as error:
            raise InputError(f"{error} after {index + 1} frames") from error
        if refusal and not given:
            raise InputError(f"{self.name}, {self.topics.colour.name}: {refusal}")

    def _items(self) -> Iterator[Timed]:
        """Colour goes with the last camera_info and transforms before it, or else the first."""
        roles, info = self.topics.roles, self.topics.info and self.topics.info.first
        camera = ros_messages.decode_intrinsics(info) if info else None
        transforms = first_transforms(self._parts, self.topics.static_transforms)
        mounting = lru_cache(lambda frame: self._mounting(transforms, frame))
        clocks = {role: TopicClock(self._sample) for role in roles.values()}
        last_depth: Any = None
        for record in read_records(self._parts, roles):
            role, arrival = roles[record.topic], record.arrival
            try:
                message = record.message()
            except InputError as error:
                if role == "colour":
                    yield Timed(role, *clocks[role].times(0.0, arrival), error)
                else:
                    self._warn(role, f"skipping corrupt {role}: {error}")
                continue
            if role == "info":
                camera = ros_messages.decode_intrinsics(message) or camera
                continue
            if role == "transforms":
                transforms.add(message)
                mounting.cache_clear()
                continue
            stamp = ros_messages.stamp_of(message)
            if clocks[role].repeats(stamp):
                if role == "depth" and np.array_equal(message.data, last_depth):
                    continue  # A copy of an old image must not pass for a new one.
                self._warn("clock", f"{record.topic.name} repeats a stamp; using recording times")
            if role == "depth":
                last_depth = message.data
            context = (camera, mounting(message.header.frame_id)) if role == "colour" else None
            yield Timed(role, *clocks[role].times(stamp, arrival), message, context)

    def _mounting(self, transforms: StaticTransforms, frame: str) -> Mounting | None:
        odometry = self.topics.odometry and self.topics.odometry.first
        found = transforms.camera(frame, odometry.child_frame_id if odometry else "")
        if found is None and self.topics.static_transforms:
            self._warn(
                "mounting",
                f"tf_static does not place the image's frame {frame!r} above a base, "
                "so the control.camera_* parameters do",
            )
        return found

    def _frame(self, index: int, paired: Paired) -> Frame:
        image = np.require(_image_of(paired.colour.value), requirements=["C", "W"])
        camera, mounting = paired.colour.context
        if self.topics.depth and "depth" not in paired.partners:
            self._warn("gap", f"frame {index} has no depth within {MAX_SKEW_SEC} s; others may not")
        odometry = self._decode(paired, "odometry", ros_messages.decode_odometry)
        depth = self._decode(paired, "depth", ros_messages.decode_depth)
        return Frame(
            image,
            paired.colour.stamp,
            index,
            depth,
            camera and camera.resized(size_of(image)),
            odometry and replace(odometry, stamp=paired.partners["odometry"].stamp),
            mounting,
            0.0 if depth is None else paired.colour.stamp - paired.partners["depth"].stamp,
        )

    def _decode(self, paired: Paired, role: str, decode: Callable[[Any], _T]) -> _T | None:
        try:
            return decode(paired.partners[role].value) if role in paired.partners else None
        except InputError as error:
            self._warn(role, f"skipping corrupt {role}: {error}")
            return None

    def _warn(self, kind: str, text: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning("%s: %s", self.name, text)


def _image_of(colour: Any) -> Image:
    """From a message, a video's picture, or the error that took its place."""
    if isinstance(colour, InputError):
        raise colour
    return colour.image() if isinstance(colour, VideoPicture) else decode_colour(colour)
