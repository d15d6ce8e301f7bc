"""Answer the arbiter's requests: detect, then embed those whom it asks about."""

import logging
import math
from dataclasses import replace
from typing import Protocol

from heel.detection import osnet
from heel.detection.colour import ColourStripes
from heel.detection.detector import Detector, merged
from heel.detection.identity_params import IdentityParams
from heel.detection.light import grey_world_gains
from heel.detection.params import DetectorParams
from heel.geometry import TOUCHING_IOU, Box
from heel.models import store
from heel.threads import limit_threads
from heel.types import Array, Detection, DetectionRequest, Detections, Frame, Image

KNOWN_IOU = 0.6

log = logging.getLogger(__name__)


class Descriptor(Protocol):
    name: str

    def embed(self, image: Image, box: Box, gains: Array) -> Array:
        """A vector of length 1 for `box`, with these gains on its blue, green and red."""

    def screen(self, image: Image, box: Box, gains: Array, like: Array) -> float:
        """A quick score of `box` against the embedding `like`: below 0 for someone else."""


class DetectionStage:
    """With no `identity`, as for the paper's arbiter, it loads no re-identification network."""

    def __init__(
        self, detector: DetectorParams, identity: IdentityParams | None, *, threads: int = 1
    ) -> None:
        limit_threads(threads)
        self._detector = Detector(detector, threads=threads)
        wanted = identity.descriptor if identity else ColourStripes.name
        self._descriptor = _create_descriptor(wanted, detector.label, threads)

    @property
    def descriptor(self) -> str:
        return self._descriptor.name

    def answer(self, frame: Frame, request: DetectionRequest) -> Detections:
        items = self._detect(frame.image, request.region, request.side)
        if request.coarse_side:
            items = merged(items, self._detect(frame.image, request.region, request.coarse_side))
        wanted = [
            index
            for index, item in enumerate(items)
            if all(item.box.iou(known) < KNOWN_IOU for known in request.known)
        ]
        if focus := request.focus:
            wanted.sort(key=lambda index: _distance(items[index].box, focus))
        del wanted[request.embed :]
        gains = grey_world_gains(frame.image)
        boxes = {index: items[index].box for index in wanted}
        for index in self._unlike(frame.image, boxes, gains, request):
            items[index] = replace(items[index], unlike=True)
            wanted.remove(index)
        if focus and request.embed_focus:
            wanted.append(len(items))
            items.append(Detection(focus, 0.0))
        for index in wanted:
            embedding = self._embed(frame.image, items[index].box, gains)
            items[index] = replace(items[index], embedding=embedding)
        return Detections(frame.stamp, request.region, tuple(items), self.descriptor)

    def _unlike(
        self, image: Image, boxes: dict[int, Box], gains: Array, request: DetectionRequest
    ) -> list[int]:
        """Who fails the screening.

        Anyone in the focus passes, and so does the best, as the light may have changed.
        """
        if request.like is None or len(boxes) < 2:
            return []
        scores = {
            index: math.inf
            if request.focus and box.iou(request.focus) >= TOUCHING_IOU
            else self._descriptor.screen(image, box, gains, request.like)
            for index, box in boxes.items()
        }
        least = min(max(scores.values()), 0.0)
        return [index for index, score in scores.items() if score < least]

    def _detect(self, image: Image, region: Box, side: int) -> list[Detection]:
        return self._detector.detect(image, region, side)

    def _embed(self, image: Image, box: Box, gains: Array) -> Array:
        return self._descriptor.embed(image, box, gains)


def _distance(box: Box, focus: Box) -> float:
    """In the focus's heights. A difference in size counts, as it is one in range."""
    apart = math.hypot(box.cx - focus.cx, box.cy - focus.cy) / focus.h
    return apart + abs(math.log(box.h / focus.h))


def _create_descriptor(wanted: str, label: str, threads: int) -> Descriptor:
    if wanted == "osnet":
        return osnet.Osnet(osnet.fetch_osnet(), threads=threads)
    if wanted == "auto" and label == "person":
        if path := store.fetch_optional(osnet.NAME, osnet.fetch_osnet):
            return osnet.Osnet(path, threads=threads)
        log.warning(
            "OSNet is not available, so people are told apart by colour, which is weaker; "
            "`heel models` fetches it, or names the file to put in $HEEL_MODELS"
        )
    return ColourStripes()
