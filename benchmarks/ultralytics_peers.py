"""YOLO11n with Ultralytics' ByteTrack or BoT-SORT, which know of no target."""

import multiprocessing
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
import yaml

from heel.detection.detector import PADDING_GREY
from heel.errors import ModelError
from heel.evaluation.sequences import Task
from heel.evaluation.thresholds import Run
from heel.geometry import ious
from heel.models import store
from heel.sources import open_source
from heel.threads import limit_threads
from heel.types import Array, Frame, Image, size_of

BYTETRACK = "YOLO11n on ONNX Runtime + ByteTrack"
INPUT_SIZE = (640, 384)
MIN_SCORE, NMS_IOU = 0.1, 0.7
"""As in `YOLO.track`."""

BOTSORT_CHANGES = {"with_reid": True, "track_buffer": 300}
"""To Ultralytics' own settings. 300 frames is a memory of 10 s."""

LOCK_IOU = 0.5

Tracking = Callable[[Image], Array]
"""Gives a row for each person: the corners of their box, their id and the confidence."""


class OnnxByteTrack:
    """A static export on a bare session, with no torch between the frame and the tracks."""

    def __init__(self, weights: Path) -> None:
        from ultralytics import YOLO

        export = YOLO(weights).export(format="onnx", imgsz=INPUT_SIZE[::-1], simplify=False)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(export, options, ["CPUExecutionProvider"])

    def start(self) -> Tracking:
        from ultralytics.engine.results import Boxes
        from ultralytics.trackers import BYTETracker

        tracker = BYTETracker(SimpleNamespace(**_settings("bytetrack.yaml")))
        batch = np.full((1, 3, *INPUT_SIZE[::-1]), PADDING_GREY / 255, np.float32)

        def track(image: Image) -> Array:
            tracks: Array = tracker.update(Boxes(self._detect(image, batch), image.shape[:2]))
            return tracks[:, :6] if len(tracks) else np.empty((0, 6))

        return track

    def _detect(self, image: Image, batch: Array) -> Array:
        """Rows of corners, score and class. The padding of `batch` is filled only once."""
        scale = min(np.divide(INPUT_SIZE, size_of(image)))
        small = cv2.resize(image, None, fx=scale, fy=scale)
        height, width = small.shape[:2]
        x, y = (INPUT_SIZE[0] - width) // 2, (INPUT_SIZE[1] - height) // 2
        planes = small.transpose(2, 0, 1)[::-1]
        np.multiply(planes, np.float32(1 / 255), out=batch[0, :, y : y + height, x : x + width])
        output = self._session.run(None, {"images": batch})[0][0]
        rows = output[:5, output[4] > MIN_SCORE].T
        rows[:, :2] -= rows[:, 2:4] / 2 + (x, y)
        rows[:, :4] /= scale
        rows = rows[list(cv2.dnn.NMSBoxes(rows[:, :4], rows[:, 4], MIN_SCORE, NMS_IOU))]
        rows[:, 2:4] += rows[:, :2]
        rows[:, :4] = rows[:, :4].clip(0, size_of(image) * 2)
        return np.pad(rows, ((0, 0), (0, 1)))


class TorchBotSort:
    """`YOLO.track`. Its re-identification reads the detector's features, which no export gives."""

    def __init__(self, weights: Path) -> None:
        self._weights = weights

    def start(self) -> Tracking:
        import torch
        from ultralytics import YOLO

        model, tracker = YOLO(self._weights), self._weights.with_name("botsort.yaml")
        tracker.write_text(yaml.safe_dump(_settings(tracker.name) | BOTSORT_CHANGES))
        options = {"tracker": str(tracker), "classes": [0], "project": tracker.parent}

        def track(image: Image) -> Array:
            found = model.track(image, persist=True, device="cpu", **options)[0].boxes.numpy()
            torch.set_num_threads(1)  # The first call raises it.
            return found.data[:, :6] if found.is_track else np.empty((0, 6))

        return track


Peer = OnnxByteTrack | TorchBotSort
PEERS: dict[str, type[Peer]] = {BYTETRACK: OnnxByteTrack, "YOLO11n + BoT-SORT": TorchBotSort}


class Seen(NamedTuple):
    stamp: float
    ids: Array
    boxes: Array
    confidences: Array
    cpu_sec: float
    wall_sec: float


def _settings(filename: str) -> dict[str, Any]:
    from ultralytics.utils import ROOT

    return dict(yaml.safe_load((ROOT / "cfg" / "trackers" / filename).read_text("utf-8")))


@contextmanager
def open_peer(name: str) -> Iterator[Peer]:
    """For a process of its own, as it loads torch and changes the environment."""
    weights = store.find("yolo11n.pt") or store.cache_path("yolo11n.pt")
    if not weights.exists():
        raise ModelError("the peers need yolo11n.pt: put it in $HEEL_MODELS, or run `heel models`")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(store.quiet_environment(Path(scratch)), YOLO_VERBOSE="false")
        yield PEERS[name](shutil.copyfile(weights, Path(scratch) / weights.name))


def watch(peer: Peer, frames: Iterable[Frame]) -> list[Seen]:
    """Track and time one video, after an untimed call to warm up."""
    track = peer.start()
    seen: list[Seen] = []
    for frame in frames:
        if not seen:
            track(frame.image)
            limit_threads(1)
        cpu, wall = time.process_time(), time.perf_counter()
        rows = track(frame.image)
        times = time.process_time() - cpu, time.perf_counter() - wall
        boxes = np.hstack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
        seen.append(Seen(frame.stamp, rows[:, 4], boxes, rows[:, 5], *times))
    return seen


def run_peer(name: str, tasks: Iterable[Task], jobs: int) -> list[Run]:
    videos: dict[Path, list[Task]] = {}
    for task in tasks:
        videos.setdefault(task.source, []).append(task)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as workers:
        runs = [workers.submit(_run_video, name, group) for group in videos.values()]
        return [each for run in runs for each in run.result()]


def _run_video(name: str, tasks: list[Task]) -> list[Run]:
    """One pass serves all of a video's tasks."""
    first = min(task.start for task in tasks)
    frames = max(task.start + len(task) for task in tasks) - first
    with (
        open_peer(name) as peer,
        open_source(tasks[0].source, start=first, frames=frames, fps=tasks[0].fps) as source,
    ):
        seen = watch(peer, source)
    return [_follow(task, seen[task.start - first :][: len(task)]) for task in tasks]


def _follow(task: Task, seen: list[Seen]) -> Run:
    boxes, chosen = np.full((len(task), 4), np.nan), None
    confidences = np.zeros(len(task))
    for index, (label, frame) in enumerate(zip(task.labels, seen, strict=True)):
        if chosen is None and len(frame.ids):
            overlaps = ious(frame.boxes, label[:4])
            chosen = frame.ids[overlaps.argmax()] if overlaps.max() > LOCK_IOU else None
        if chosen is not None and chosen in frame.ids:
            boxes[index] = frame.boxes[frame.ids == chosen][0]
            confidences[index] = frame.confidences[frame.ids == chosen][0]
    return Run(
        task.labels,
        boxes,
        np.array([frame.stamp for frame in seen]),
        confidences,
        cpu_sec=sum(frame.cpu_sec for frame in seen),
        wall_sec=sum(frame.wall_sec for frame in seen),
    )
