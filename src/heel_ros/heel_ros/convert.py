"""The library's types as ROS messages, and back."""

from array import array
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from heel_msgs import msg
from sensor_msgs.msg import LaserScan

from heel.command import Command, Mode
from heel.geometry import Box
from heel.mounting import Mounting
from heel.recording.messages import split_stamp
from heel.types import (
    Array,
    Candidate,
    Detection,
    DetectionRequest,
    Detections,
    Estimate,
    Reset,
    Scan,
    State,
    Target,
    Track,
)

SAME_STAMP_SEC = 1e-6
"""A float holds today's date to a quarter of a microsecond."""


def to_time(stamp: float) -> Time:
    sec, nanosec = split_stamp(stamp)
    return Time(sec=sec, nanosec=nanosec)


def from_time(time: Time) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def to_box(box: Box) -> msg.Box:
    return msg.Box(x=float(box.x), y=float(box.y), w=float(box.w), h=float(box.h))


def from_box(box: msg.Box) -> Box:
    return Box(box.x, box.y, box.w, box.h)


def _to_optional(box: Box | None) -> list[msg.Box]:
    return [] if box is None else [to_box(box)]


def from_optional(boxes: Sequence[msg.Box]) -> Box | None:
    return from_box(boxes[0]) if boxes else None


def to_track(track: Track) -> msg.Track:
    box, confidence = track.estimate or (None, 0.0)
    return msg.Track(
        stamp=to_time(track.stamp),
        tracker=track.tracker,
        width=track.size[0],
        height=track.size[1],
        box=_to_optional(box),
        confidence=float(confidence),
        generation=track.generation,
        fingerprint=track.fingerprint,
        pan=np.array(track.pan, np.float64),
    )


def from_track(track: msg.Track) -> Track:
    estimate = Estimate(from_box(track.box[0]), track.confidence) if track.box else None
    size = (track.width, track.height)
    stamp, pan = from_time(track.stamp), (float(track.pan[0]), float(track.pan[1]))
    return Track(track.tracker, stamp, size, estimate, track.generation, track.fingerprint, pan)


def to_reset(reset: Reset) -> msg.Reset:
    return msg.Reset(
        stamp=to_time(reset.stamp),
        generation=reset.generation,
        box=_to_optional(reset.box),
        fresh=bool(reset.fresh),
    )


def from_reset(reset: msg.Reset) -> Reset:
    return Reset(reset.generation, from_time(reset.stamp), from_optional(reset.box), reset.fresh)


def _to_floats(vector: Array | None) -> "array[float]":
    return array("f", b"" if vector is None else vector.astype(np.float32).tobytes())


def _from_floats(floats: bytes) -> Array | None:
    return np.frombuffer(floats, np.float32) if floats else None


def to_request(request: DetectionRequest) -> msg.DetectionRequest:
    return msg.DetectionRequest(
        stamp=to_time(request.stamp),
        region=to_box(request.region),
        side=int(request.side),
        embed=int(request.embed),
        focus=_to_optional(request.focus),
        known=[to_box(box) for box in request.known],
        embed_focus=request.embed_focus,
        like=_to_floats(request.like),
        coarse_side=int(request.coarse_side),
    )


def from_request(request: msg.DetectionRequest) -> DetectionRequest:
    return DetectionRequest(
        stamp=from_time(request.stamp),
        region=from_box(request.region),
        side=request.side,
        embed=request.embed,
        focus=from_optional(request.focus),
        known=tuple(map(from_box, request.known)),
        embed_focus=request.embed_focus,
        like=_from_floats(request.like),
        coarse_side=request.coarse_side,
    )


def to_detections(detections: Detections) -> msg.Detections:
    items = [
        msg.Detection(
            box=to_box(item.box),
            score=float(item.score),
            embedding=_to_floats(item.embedding),
            unlike=item.unlike,
        )
        for item in detections.items
    ]
    return msg.Detections(
        stamp=to_time(detections.stamp),
        region=to_box(detections.region),
        items=items,
        descriptor=detections.descriptor,
    )


def from_detections(detections: msg.Detections) -> Detections:
    items = tuple(
        Detection(from_box(item.box), item.score, _from_floats(item.embedding), item.unlike)
        for item in detections.items
    )
    stamp, region = from_time(detections.stamp), from_box(detections.region)
    return Detections(stamp, region, items, detections.descriptor)


def to_target(target: Target) -> msg.Target:
    return msg.Target(
        stamp=to_time(target.stamp),
        width=target.size[0],
        height=target.size[1],
        state=target.state.value,
        box=_to_optional(target.box),
        confidence=float(target.confidence),
        choice=target.choice,
        detector_wait_sec=float(target.detector_wait_sec),
        iou=float(target.iou),
        bystanders=[to_box(box) for box in target.bystanders],
        candidates=[
            msg.Candidate(box=to_box(box), probability=float(probability))
            for box, probability in target.candidates
        ],
        fingerprint=target.fingerprint,
    )


def from_target(target: msg.Target) -> Target:
    return Target(
        stamp=from_time(target.stamp),
        size=(target.width, target.height),
        state=State(target.state),
        box=from_optional(target.box),
        confidence=target.confidence,
        choice=target.choice,
        detector_wait_sec=target.detector_wait_sec,
        iou=target.iou,
        bystanders=tuple(map(from_box, target.bystanders)),
        candidates=tuple(Candidate(from_box(c.box), c.probability) for c in target.candidates),
        fingerprint=target.fingerprint,
    )


def from_scan(scan: LaserScan, stamp: float, mounting: Mounting) -> Scan:
    ranges = np.frombuffer(scan.ranges, np.float32)
    limits = scan.range_min, scan.range_max
    return Scan(stamp, ranges, scan.angle_min, scan.angle_increment, *limits, mounting)


def to_status(command: Command) -> msg.Status:
    position = command.position
    return msg.Status(
        mode=command.mode.value,
        reason=command.reason,
        linear=float(command.linear),
        angular=float(command.angular),
        range=[] if command.range_m is None else [float(command.range_m)],
        position=[Point(x=float(position[0]), y=float(position[1]))] if position else [],
        falling_behind=bool(command.falling_behind),
        slow_input=bool(command.slow_input),
    )


def from_status(status: msg.Status) -> Command:
    return Command(
        linear=status.linear,
        angular=status.angular,
        mode=Mode(status.mode),
        reason=status.reason,
        range_m=status.range[0] if status.range else None,
        position=(status.position[0].x, status.position[0].y) if status.position else None,
        falling_behind=status.falling_behind,
        slow_input=status.slow_input,
    )
