"""Find one class of object in part of an image."""

import ast
import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from heel.crops import quick_crop
from heel.detection.params import DetectorParams
from heel.detection.weights import locate
from heel.errors import ModelError, unknown_name
from heel.geometry import Box, Size
from heel.models.runtime import Network
from heel.types import Array, Detection, Image, size_of

STRIDE = 32
"""Every YOLO wants its input's sides to be multiples of this."""

PADDING_GREY = 114
"""What Ultralytics pads with in training."""

END_TO_END_MIN_SIDE = 128
"""YOLOv10 and YOLO26 pick their best 300 cells, and fail on an input that has fewer."""

NMS_IOU = 0.6
MAX_DETECTIONS = 100


class Detector:
    """Runs an ONNX model that has Ultralytics' layout, which Heel's other exports copy."""

    def __init__(self, params: DetectorParams, *, threads: int = 1) -> None:
        self.path: Path = locate(params.model)
        self._network = Network(self.path, threads=threads)
        self._min_score = params.min_score
        metadata = self._network.metadata
        names = _mapping(metadata.get("names", ""))
        if metadata.get("task") not in ("detect", "segment", "pose") or not names:
            raise ModelError(f"{params.model} is not a detector that Ultralytics or Heel exported")
        labels = {name: index for index, name in names.items()}
        if params.label not in labels:
            raise unknown_name("detector.label", params.label, labels)
        self._label = labels[params.label]
        self._score_row = 4 + self._label
        self._wanted: dict[str, Array] = {}
        if "label" in self._network.other_inputs:  # A `SparseYolo` scores only that class.
            self._score_row = 4
            self._wanted = {
                "label": np.array([self._label], np.int64),
                "min_score": np.array(params.min_score, np.float32),
            }
        # An export with NMS built in gives finished rows, as the models that need no NMS do.
        has_nms = _mapping(metadata.get("args", "")).get("nms")
        self._end_to_end = metadata.get("end2end") == "True" or bool(has_nms)
        self._min_side = int(metadata.get("min_side", STRIDE))
        height, width = self._network.input_shape[2:]
        fixed = isinstance(width, int) and isinstance(height, int)
        self._fixed_size: Size | None = (int(width or 0), int(height or 0)) if fixed else None

    def detect(self, image: Image, region: Box | None = None, side: int = 640) -> list[Detection]:
        """Look in `region`, scaled to `side` px on its longer side. The best come first.

        What lies beyond the image is grey, which helps to find someone who fills its height.
        """
        region = region or Box(0.0, 0.0, *size_of(image))
        seen = region.clipped(size_of(image))
        if min(seen.w, seen.h) < 2:
            return []
        seen = seen.whole_pixels(size_of(image))
        batch, placed = self._letterbox(image, region, seen, side)
        boxes, scores = self._decode(self._network(batch, **self._wanted)[0][0])
        kept = cv2.dnn.NMSBoxes(boxes, scores, self._min_score, NMS_IOU)[:MAX_DETECTIONS]  # type: ignore[arg-type]
        boxes = (boxes - (placed.x, placed.y, 0, 0)) * ((seen.w / placed.w, seen.h / placed.h) * 2)
        boxes += (seen.x, seen.y, 0, 0)
        found = [
            Detection(Box(*boxes[index].tolist()).intersection(seen), float(scores[index]))
            for index in kept
        ]
        return [item for item in found if min(item.box.w, item.box.h) >= 2]

    def _letterbox(self, image: Image, region: Box, seen: Box, side: int) -> tuple[Array, Box]:
        """The network's input, and where in it the `seen` part of the region lies."""
        room = self._fixed_size or (max(side, self._min_side),) * 2
        scale = min(room[0] / region.w, room[1] / region.h)
        full = (max(round(region.w * scale), 1), max(round(region.h * scale), 1))
        least = END_TO_END_MIN_SIDE if self._end_to_end else STRIDE
        padded = self._fixed_size or tuple(max(math.ceil(n / STRIDE) * STRIDE, least) for n in full)
        width = min(max(round(seen.w * scale), 1), padded[0])
        height = min(max(round(seen.h * scale), 1), padded[1])
        x = min(int(max(seen.x - region.x, 0) * scale), padded[0] - width)
        y = min(int(max(seen.y - region.y, 0) * scale), padded[1] - height)
        batch = np.full((1, 3, padded[1], padded[0]), PADDING_GREY / 255, np.float32)
        planes = quick_crop(image, seen, (width, height)).transpose(2, 0, 1)[::-1]
        np.multiply(planes, np.float32(1 / 255), out=batch[0, :, y : y + height, x : x + width])
        return batch, Box(x, y, width, height)

    def _decode(self, output: Array) -> tuple[Array, Array]:
        """The x, y, w, h rows and scores of the wanted class."""
        if self._end_to_end:
            rows = output[(output[:, 5] == self._label) & (output[:, 4] > self._min_score)]
            return np.hstack([rows[:, :2], rows[:, 2:4] - rows[:, :2]]), rows[:, 4].copy()
        scores = output[self._score_row]
        rows = output[:4, scores > self._min_score].T
        corners = rows[:, :2] - rows[:, 2:] / 2
        return np.hstack([corners, rows[:, 2:]]), scores[scores > self._min_score]


def merged(first: list[Detection], second: list[Detection]) -> list[Detection]:
    """Two looks at one image, with the better of each pair of boxes on one object."""
    items = first + second
    boxes, scores = [item.box for item in items], [item.score for item in items]
    return [items[index] for index in cv2.dnn.NMSBoxes(boxes, scores, 0.0, NMS_IOU)]


def _mapping(text: str) -> dict[Any, Any]:
    """Ultralytics keeps dictionaries in a model's metadata as Python text."""
    try:
        return dict(ast.literal_eval(text))
    except (SyntaxError, ValueError, TypeError):
        return {}
