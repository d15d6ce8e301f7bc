"""Fit the arbiter's appearance model: `python -m heel.evaluation.fitting SUITE...`."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from heel.arbiter.gallery import VIEW_SEC, Gallery, Similarity
from heel.arbiter.likelihood import FITTED, AppearanceModel, weight_of
from heel.arbiter.observation import CLEAR, Observation, observe
from heel.detection.identity_params import IdentityParams
from heel.detection.params import DetectorParams
from heel.detection.stage import DetectionStage
from heel.evaluation.cache import CachedDetectionStage
from heel.evaluation.edits import EditedTask
from heel.evaluation.hardships import scene_of, with_hardships
from heel.evaluation.metrics import HIDDEN_SHARE, HIT_IOU, WRONG_IOU
from heel.evaluation.sequences import find_tasks
from heel.geometry import Box, ious
from heel.types import Array, DetectionRequest

DESCRIPTORS = ("osnet", "colour")
SIDES_PX = {"away": 512, "away, other light": 512, "away, shadow": 512, "zoomed": 256}
"""The hardships that are sampled, and the detector's input for each."""

EMBEDS = 10
LAG_SEC = 2.0
"""A view is compared only with views this much older, as it is after a loss."""
YOUNG_SEC = 1.0
"""Each task is sampled twice: also with a gallery that saw only this much."""
RIDGE, NEWTON_STEPS = 1e-3, 25


class Sample(NamedTuple):
    scenes: frozenset[str]
    """Of the gallery, and of the view."""
    is_target: bool
    similarity: Similarity
    visible: float


class _LabelledLook(NamedTuple):
    stamp: float
    scene: str
    target: Observation | None
    others: list[Observation]


def samples_of(task: EditedTask, stage: DetectionStage, side: int) -> Iterator[Sample]:
    looks = list(_looks(task, stage, side))
    for until in (YOUNG_SEC, math.inf):
        gallery, waiting = Gallery(IdentityParams()), list(looks)
        for look in looks:
            while waiting[0].stamp < min(look.stamp - LAG_SEC, until):
                _learn(gallery, waiting.pop(0))
            scenes = frozenset({scene_of(task.source), look.scene})
            for view in (look.target, *look.others) if len(gallery.target) else ():
                if view and view.embedding is not None:
                    similarity = gallery.similarity(view.embedding)
                    yield Sample(scenes, view is look.target, similarity, view.visible)


def _looks(task: EditedTask, stage: DetectionStage, side: int) -> Iterator[_LabelledLook]:
    stride = round(VIEW_SEC * task.rate_hz)
    rows = [row for row, shot in enumerate(task.shots) if shot.number % stride == 0]
    thinned = replace(task, labels=task.labels[rows], shots=[task.shots[row] for row in rows])
    request = DetectionRequest(0.0, Box(0.0, 0.0, *task.size), min(side, max(task.size)), EMBEDS)
    for row, frame in zip(rows, thinned.frames(), strict=True):
        views, label = observe(stage.answer(frame, request), task.size), task.labels[row]
        overlaps = {view: float(ious(view.box, label[:4])) for view in views}
        best = max(views, key=overlaps.__getitem__, default=None)
        target = best if best and overlaps[best] >= HIT_IOU and label[4] > HIDDEN_SHARE else None
        others = [view for view in views if overlaps[view] < WRONG_IOU]
        yield _LabelledLook(row / task.rate_hz, scene_of(task.shots[row].source), target, others)


def _learn(gallery: Gallery, look: _LabelledLook) -> None:
    if look.target is None or look.target.embedding is None:
        return
    if look.target.clear or not len(gallery.target):
        gallery.target.add(look.target.embedding)


def fit(samples: Sequence[Sample]) -> AppearanceModel:
    rows = [
        weight_of(one.visible)
        * np.array([one.similarity.target, 1, math.log2(one.similarity.views)])
        for one in samples
    ]
    slope, *rest = logistic_regression(np.array(rows), np.array([s.is_target for s in samples]))
    usual = np.median([s.similarity.target for s in samples if s.is_target and s.visible >= CLEAR])
    values = slope, *(-weight / slope for weight in rest), usual
    return AppearanceModel(*(round(float(value), 3) for value in values))


def logistic_regression(rows: Array, labels: Array) -> Array:
    """With both classes weighted equally, the log-odds are a log-likelihood ratio."""
    shares = np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean()))
    weights = np.zeros(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        gradient = rows.T @ (shares * (chances - labels)) + RIDGE * weights
        hessian = (rows.T * shares * chances * (1 - chances)) @ rows + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, gradient)
    return weights


def main(suites: Sequence[Path]) -> None:
    tasks = [task for suite in suites for task in find_tasks(suite)]
    edited, scenes = with_hardships(tasks), sorted({scene_of(task.source) for task in tasks})
    whole: dict[str, object] = {}
    without: dict[str, dict[str, object]] = {scene: {} for scene in scenes}
    for name in DESCRIPTORS:
        stage = CachedDetectionStage(DetectorParams("yolo11n"), IdentityParams(name))
        samples = [
            sample
            for hardship, side in SIDES_PX.items()
            for task in edited[hardship]
            for sample in samples_of(task, stage, side)
        ]
        whole[name] = fit(samples)._asdict()
        for scene in scenes:
            without[scene][name] = fit([s for s in samples if scene not in s.scenes])._asdict()
    text = yaml.safe_dump({"all": whole, "without": without}, default_flow_style=None, width=100)
    FITTED.write_text(
        f"# Written by `python -m heel.evaluation.fitting`.\n{text}", encoding="utf-8"
    )
    print(text, end="")


if __name__ == "__main__":
    main([Path(suite) for suite in sys.argv[1:]])
