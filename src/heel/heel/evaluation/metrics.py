"""Scores. Boxes are rows of x, y, w, h, and a row of NaN is no box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heel.geometry import ious
from heel.types import Array

IOU_THRESHOLDS = np.linspace(0, 1, 21)
DISTANCE_THRESHOLDS_PX = np.arange(51)
PRECISION_PX = 20
VISIBLE_SHARE = 0.5
"""A target who shows this much should be found."""
CLEAR_SHARE = 0.9
"""A target who shows this much is in plain view."""
HIT_IOU = 0.4
WRONG_IOU = 0.1
HIDDEN_SHARE = 0.1
AWAY_SEC = 0.2
"""A return counts only after this long hidden, as brief gaps would lower the median."""
PROMPT_SEC = 1.0
"""A target who comes back into plain view should be found within this."""


@dataclass(frozen=True, eq=False)
class Score:
    """Of one task, or of several after `pool`."""

    success_curve: Array
    """The share of labelled frames with an IoU above each of `IOU_THRESHOLDS`."""
    precision_curve: Array
    """The share with a centre error of at most each of `DISTANCE_THRESHOLDS_PX`."""
    overlap: float
    centre_error_px: float
    frames: int
    visible_frames: int
    hit_frames: int
    wrong_frames: int
    refind_times_sec: tuple[float, ...]
    """One for each time that the target came back: infinite if they were not found again."""
    cpu_sec: float
    wall_sec: float
    plain_refind_times_sec: tuple[float, ...] = ()
    """Of the returns that stay half visible for `PROMPT_SEC`, and reach plain view in that time."""

    @property
    def success(self) -> float:
        return float(self.success_curve.mean())

    @property
    def precision(self) -> float:
        return float(self.precision_curve[PRECISION_PX])

    @property
    def recall(self) -> float:
        return self.hit_frames / self.visible_frames if self.visible_frames else np.nan

    @property
    def wrong(self) -> float:
        return self.wrong_frames / self.frames

    @property
    def refind_sec(self) -> float:
        """The median. NaN if the target never came back."""
        return float(np.median(self.refind_times_sec)) if self.refind_times_sec else np.nan

    @property
    def fps(self) -> float:
        return self.frames / self.wall_sec if self.wall_sec else np.nan

    @property
    def cpu_fps(self) -> float:
        """Frames for each second of processor time, which other programs' load hardly changes."""
        return self.frames / self.cpu_sec if self.cpu_sec else np.nan


def score(
    labels: Array,
    boxes: Array,
    stamps: Array,
    *,
    claimed: Array | None = None,
    cpu_sec: float = 0.0,
    wall_sec: float = 0.0,
) -> Score:
    """Score one task, whose `labels` are a `Task`'s.

    Recall, wrong and re-finding count only the boxes that are `claimed`: by default, all.
    """
    truth, visible = labels[:, :4], labels[:, 4] >= VISIBLE_SHARE
    labelled, given = ~np.isnan(truth[:, 0]), ~np.isnan(boxes[:, 0])
    claimed = given if claimed is None else given & claimed

    latest = np.maximum.accumulate(np.where(given, np.arange(1, len(boxes) + 1), 0))
    held = np.vstack([truth[:1], boxes])[latest][labelled]
    overlaps = ious(held, truth[labelled])
    errors = np.linalg.norm(_centres(held) - _centres(truth[labelled]), axis=1)

    iou = ious(boxes, truth)
    hits = claimed & visible & (iou >= HIT_IOU)
    returns = _returns(labels[:, 4], hits, stamps)
    return Score(
        success_curve=np.array([np.mean(overlaps > limit) for limit in IOU_THRESHOLDS]),
        precision_curve=np.array([np.mean(errors <= limit) for limit in DISTANCE_THRESHOLDS_PX]),
        overlap=float(overlaps.mean()),
        centre_error_px=float(errors.mean()),
        frames=len(labels),
        visible_frames=int(visible.sum()),
        hit_frames=int(hits.sum()),
        wrong_frames=int((claimed & (iou < WRONG_IOU)).sum()),
        refind_times_sec=tuple(time for time, _ in returns),
        plain_refind_times_sec=tuple(time for time, plain in returns if plain),
        cpu_sec=cpu_sec,
        wall_sec=wall_sec,
    )


def pool(scores: Sequence[Score]) -> Score:
    """OTB's figures are averaged over tasks. The others are pooled over all frames."""
    return Score(
        success_curve=np.mean([item.success_curve for item in scores], axis=0),
        precision_curve=np.mean([item.precision_curve for item in scores], axis=0),
        overlap=float(np.mean([item.overlap for item in scores])),
        centre_error_px=float(np.mean([item.centre_error_px for item in scores])),
        frames=sum(item.frames for item in scores),
        visible_frames=sum(item.visible_frames for item in scores),
        hit_frames=sum(item.hit_frames for item in scores),
        wrong_frames=sum(item.wrong_frames for item in scores),
        refind_times_sec=tuple(time for item in scores for time in item.refind_times_sec),
        plain_refind_times_sec=tuple(t for item in scores for t in item.plain_refind_times_sec),
        cpu_sec=sum(item.cpu_sec for item in scores),
        wall_sec=sum(item.wall_sec for item in scores),
    )


def _centres(boxes: Array) -> Array:
    return boxes[:, :2] + boxes[:, 2:] / 2


def _returns(shares: Array, hits: Array, stamps: Array) -> list[tuple[float, bool]]:
    """The time from each return to the first hit before the next, and if it is in plain view."""
    hidden_sec = np.cumsum(~(shares >= HIDDEN_SHARE) * np.diff(stamps, prepend=stamps[0]))
    visible = np.flatnonzero(shares >= VISIBLE_SHARE)
    returns = visible[1:][np.diff(hidden_sec[visible]).round(4) >= AWAY_SEC]
    times = []
    for back, end in zip(returns, [*returns[1:], len(hits)], strict=False):
        found = np.flatnonzero(hits[back:end])
        time = float(stamps[back + found[0]] - stamps[back]) if len(found) else np.inf
        soon = shares[back : np.searchsorted(stamps, stamps[back] + PROMPT_SEC)]
        times.append((time, bool(soon.min() >= VISIBLE_SHARE and soon.max() >= CLEAR_SHARE)))
    return times
