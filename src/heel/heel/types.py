"""What the stages pass on. Stamps are capture times in seconds, on the camera's clock."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heel.camera import Intrinsics
from heel.geometry import Box, Size
from heel.mounting import Mounting

Array = NDArray[Any]

Image = NDArray[Any]
"""BGR uint8, height x width x 3."""

Depth = NDArray[np.float32]
"""Metres along the optical axis, 0 for no reading: the colour image's view, at any size."""


def size_of(image: Array) -> Size:
    return image.shape[1], image.shape[0]


def fingerprint(image: Array) -> int:
    """A checksum of about 32 rows. Sensor noise or any motion changes it; a copy does not."""
    return zlib.crc32(image[:: max(len(image) // 32, 1)].tobytes())


@dataclass(frozen=True)
class Odometry:
    """The base's pose in the odometry frame (m, rad), and its speeds (m/s, rad/s)."""

    stamp: float
    x: float
    y: float
    yaw: float
    linear: float = 0.0
    angular: float = 0.0


@dataclass(frozen=True, eq=False)
class Scan:
    """One sweep of a laser, with the meanings of `sensor_msgs/LaserScan` and REP 117."""

    stamp: float
    ranges: Array
    """In metres. -inf is too close, +inf is nothing in range, and NaN or 0 is no reading."""
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    mounting: Mounting = Mounting()


@dataclass(frozen=True)
class Frame:
    image: Image
    stamp: float
    index: int = 0
    """Counted from 0 at the input's start."""
    depth: Depth | None = None
    intrinsics: Intrinsics | None = None
    odometry: Odometry | None = None
    mounting: Mounting | None = None
    """Of the camera. Without it, the `control.camera_*` parameters say where it is."""
    depth_lag_sec: float = 0.0
    """How long before the image the depth was taken."""

    @property
    def depth_stamp(self) -> float:
        return self.stamp - self.depth_lag_sec

    @property
    def size(self) -> Size:
        return size_of(self.image)


class Estimate(NamedTuple):
    """A tracker's answer. The box may reach outside the image."""

    box: Box
    confidence: float
    """From 0 to 1: above 0.5 on a target in plain view, below 0.25 on one hidden or gone."""


@dataclass(frozen=True)
class Track:
    """One tracker's report on one frame. It goes out on every frame, with or without a target."""

    tracker: str
    stamp: float
    size: Size
    estimate: Estimate | None
    generation: int
    """That of the last `Reset` that the tracker has carried out."""
    fingerprint: int = 0
    """Of the frame's image, or 0 if unknown."""
    pan: tuple[float, float] = (0.0, 0.0)
    """How far the whole scene has moved in the image since this tracker's first frame, in px."""


@dataclass(frozen=True)
class Reset:
    """An order to all trackers: the target was in `box` at `stamp`. No box stops them."""

    generation: int
    stamp: float
    box: Box | None
    fresh: bool = True
    """Start a new model. If false, a tracker moves its box and keeps what it has learned."""


@dataclass(frozen=True)
class DetectionRequest:
    """Look in `region` of the frame at `stamp`, shrunk to at most `side` px on its longer side."""

    stamp: float
    region: Box
    side: int
    embed: int = 0
    """How many of the detections get an embedding, nearest to `focus` first."""
    focus: Box | None = None
    known: tuple[Box, ...] = ()
    """Bystanders who need no new embedding."""
    embed_focus: bool = False
    """Embed `focus` itself too, as a last detection with a score of 0."""
    like: NDArray[np.float32] | None = field(default=None, compare=False)
    """The target's mean embedding. Away from `focus`, those in other colours are not embedded."""
    coarse_side: int = 0
    """Look at this size too. At `side`, someone who fills the frame may be missed."""


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    score: float
    embedding: NDArray[np.float32] | None = None
    unlike: bool = False
    """Their colours are too far from the request's `like` to be worth an embedding."""


@dataclass(frozen=True)
class Detections:
    stamp: float
    region: Box
    items: tuple[Detection, ...]
    descriptor: str = ""
    """What made the embeddings: `osnet` or `colour`."""


@dataclass(frozen=True, eq=False)
class Appearance:
    """What is remembered of one person: embeddings, and no picture."""

    descriptor: str
    embeddings: NDArray[np.float32]
    """One in each row."""


@dataclass(frozen=True)
class Choice:
    """Whom to follow: by a box, a point or their appearance, or else the most central near one."""

    box: Box | None = None
    point: tuple[float, float] | None = None
    person: Appearance | None = None


class Candidate(NamedTuple):
    """Someone in view, with the probability that they are the target."""

    box: Box
    probability: float


class State(str, Enum):
    IDLE = "idle"
    """Nobody has been asked for."""
    CHOOSING = "choosing"
    """Waiting for someone who fits the choice."""
    TRACKING = "tracking"
    """The only state with a box."""
    OCCLUDED = "occluded"
    """Out of sight for a moment, and expected near where they were."""
    LOST = "lost"


@dataclass(frozen=True)
class Target:
    """The arbiter's verdict on one frame."""

    stamp: float
    size: Size
    state: State
    box: Box | None = None
    """Clipped to the image."""
    confidence: float = 0.0
    choice: int = 0
    """Goes up with each new choice, so that a consumer knows to drop what it remembers."""
    detector_wait_sec: float = 0.0
    """How long the detector has left a request unanswered."""
    iou: float = 0.0
    """Between the tracker's box and the detection, at the last check."""
    bystanders: tuple[Box, ...] = ()
    """Where everyone else who was detected lately is in this frame."""
    fingerprint: int = 0
    """Of the frame's image, or 0 if unknown."""
    candidates: tuple[Candidate, ...] = ()
    """The bystanders and the target."""
