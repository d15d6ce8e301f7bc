"""Find a bag's camera among its topics."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from heel.errors import InputError
from heel.geometry import Size
from heel.sources.bag_records import FFMPEG_TYPE, FOXGLOVE_TYPE, TRANSFORMS_TYPE, Topic
from heel.sources.bag_storage import Contents
from heel.sources.ros_messages import decode_depth, encoding_of, is_depth, video_codec

log = logging.getLogger(__name__)

IMAGE_TYPES = ("sensor_msgs/Image", "sensor_msgs/CompressedImage", FFMPEG_TYPE, FOXGLOVE_TYPE)
INFO_TYPE, ODOMETRY_TYPE = "sensor_msgs/CameraInfo", "nav_msgs/Odometry"
TYPES = (*IMAGE_TYPES, INFO_TYPE, ODOMETRY_TYPE, TRANSFORMS_TYPE)
_MAX_LISTED = 8


@dataclass(frozen=True)
class TopicSummary:
    topic: Topic
    count: int
    first: Any
    """Its first message, or None if that is corrupt."""

    @property
    def name(self) -> str:
        return self.topic.name

    @property
    def frame_id(self) -> str:
        return str(self.first.header.frame_id).lstrip("/") if self.first else ""

    @property
    def encoding(self) -> str:
        return encoding_of(self.first) if self.first else ""

    def named(self, *words: str) -> bool:
        return not set(words).isdisjoint(re.split(r"[/_\d]+", self.name.lower()))

    @property
    def holds_depth(self) -> bool:
        if self.first and is_depth(self.first):
            return True
        # mono16 and a bare "png" could be either.
        return self.named("depth", "compresseddepth") and self.encoding in ("mono16", "png", "")


@dataclass(frozen=True)
class CameraTopics:
    colour: TopicSummary
    depth: TopicSummary | None
    info: TopicSummary | None
    odometry: TopicSummary | None
    static_transforms: tuple[TopicSummary, ...]

    @property
    def roles(self) -> dict[Topic, str]:
        """What each topic is read for."""
        chosen = [(role, getattr(self, role)) for role in ("colour", "depth", "info", "odometry")]
        chosen += [("transforms", each) for each in self.static_transforms]
        return {each.topic: role for role, each in chosen if each}


def choose_topics(
    bag: str,
    contents: dict[Topic, Contents],
    image_topic: str | None,
    depth_topic: str | None,
    info_topic: str | None,
    image_size: Callable[[Topic], Size | None],
) -> CameraTopics:
    """The topics that were named, and for the rest the likeliest of the right type."""
    found = [_summarise(topic, held) for topic, held in sorted(contents.items()) if held.first]
    images = [each for each in found if each.topic.type in IMAGE_TYPES]
    colours = [each for each in images if not each.holds_depth]
    colour = _choose(bag, "colour", colours, _colour_rank, "--image-topic", image_topic)
    if colour is None:
        held = _listing([f"{topic.name} ({topic.type})" for topic in contents])
        kind = "depth but no colour" if images else "no camera"
        raise InputError(f"{bag} has {kind} images; its topics: {held}")

    def kinship(other: TopicSummary) -> tuple[Any, ...]:
        shared = set(other.name.split("/")) & set(colour.name.split("/"))
        return other.frame_id == colour.frame_id, other.named("aligned", "registered"), len(shared)

    def info_rank(other: TopicSummary) -> tuple[Any, ...]:
        # By convention it lies beside its image.
        beside = colour.name.startswith(other.name.rpartition("/")[0] + "/")
        return beside, *kinship(other)

    depths = [each for each in images if each.holds_depth or each.encoding == "mono16"]
    if not depth_topic:
        # Infrared comes as 16UC1 too.
        depths = [each for each in depths if each.holds_depth and not each.named("ir", "infra")]
        objections = {each.name: _objection(each, colour, image_size) for each in depths}
        depths = [each for each in depths if not objections[each.name]]
        if objections and not depths:
            log.warning("going without the depth on %s: %s", *next(iter(objections.items())))
    depth = _choose(bag, "depth", depths, kinship, "--depth-topic", depth_topic)
    if depth and _from_elsewhere(depth, colour):
        log.warning(
            "%s is in the frame %s, not in %s; it is taken to be aligned with the colour image",
            *(depth.name, depth.frame_id, colour.frame_id),
        )
    infos = [each for each in found if each.topic.type == INFO_TYPE]
    if not info_topic:
        infos = [each for each in infos if info_rank(each)[0] or not _from_elsewhere(each, colour)]
    info = _choose(bag, "camera_info", infos, info_rank, "--info-topic", info_topic)
    odometries = [each for each in found if each.topic.type == ODOMETRY_TYPE]
    odometry = _choose(bag, "odometry", odometries, lambda it: (it.named("odom"), -len(it.name)))
    trees = [each for each in found if each.topic.type == TRANSFORMS_TYPE]
    static = tuple(each for each in trees if each.name.rpartition("/")[2] == "tf_static")
    return CameraTopics(colour, depth, info, odometry, static)


def _summarise(topic: Topic, contents: Contents) -> TopicSummary:
    try:
        return TopicSummary(topic, contents.count, contents.first and contents.first.message())
    except InputError:
        return TopicSummary(topic, contents.count, None)


def _colour_rank(each: TopicSummary) -> tuple[Any, ...]:
    return (
        not each.named("annotated", "debug", "depth", "ir", "infra"),
        not each.encoding.startswith(("mono", "8UC1")),
        each.named("color", "colour", "rgb"),
        each.named("rect"),
        not video_codec(each.first),
        each.count,
    )


def _from_elsewhere(each: TopicSummary, colour: TopicSummary) -> bool:
    return bool(each.frame_id and colour.frame_id and each.frame_id != colour.frame_id)


def _objection(
    depth: TopicSummary, colour: TopicSummary, image_size: Callable[[Topic], Size | None]
) -> str:
    """Why this depth cannot go with this colour, if it cannot."""
    if not (depth.first and colour.first):
        return ""
    try:
        height, width = decode_depth(depth.first).shape
        # Simulators give aligned depth a frame of its own, so the frame alone does not tell.
        size = image_size(colour.topic) if _from_elsewhere(depth, colour) else None
        if size and abs(width / height * size[1] / size[0] - 1) > 0.01:
            return "it shows another view (choose it with --depth-topic if it is aligned)"
    except InputError as error:
        return str(error) if hasattr(depth.first, "format") else ""
    return ""


def _choose(
    bag: str,
    role: str,
    candidates: list[TopicSummary],
    rank: Callable[[TopicSummary], tuple[Any, ...]],
    option: str = "",
    wanted: str | None = None,
) -> TopicSummary | None:
    if wanted:
        for each in candidates:
            if each.name.lstrip("/") == wanted.lstrip("/"):
                return each
        fitting = _listing([each.name for each in candidates])
        raise InputError(f"{bag} has no {role} on {wanted}; topics that have: {fitting}")
    best = max(candidates, key=rank, default=None)
    if best and len(candidates) > 1:
        others = _listing([each.name for each in candidates if each is not best])
        how = f"{option} chooses another" if option else "the bag also has"
        log.warning("reading %s from %s; %s: %s", role, best.name, how, others)
    return best


def _listing(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return (", ".join(names[:_MAX_LISTED]) or "none") + more
