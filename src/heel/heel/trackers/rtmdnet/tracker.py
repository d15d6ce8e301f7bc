"""RT-MDNet (Jung, Son, Baek and Han), as YOLO-RTM (Mou et al.) uses it, with its numbering."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from heel.geometry import Box
from heel.params import Params, param
from heel.trackers.backbones import Backbone, Grid, mean_side
from heel.trackers.base import Tracker, bounded
from heel.trackers.presence import Levels, Presence
from heel.trackers.rtmdnet.classifier import Classifier
from heel.trackers.rtmdnet.features import FeatureMap, Projection
from heel.trackers.rtmdnet.regression import BoxRegressor
from heel.trackers.rtmdnet.samples import (
    Memory,
    augmented,
    diluted,
    negative_boxes,
    positive_boxes,
    regression_boxes,
)
from heel.trackers.sampling import gaussian_boxes
from heel.types import Array, Estimate, Image, size_of

SHIFT, WIDE_SHIFT, FINE_SHIFT = 0.45, 0.7, 0.08
"""A deviation of the candidates' centres, in mean sides."""

SCALE = 1.025
"""A deviation of their size."""

FINE_SHARE = 0.25
"""The share of the candidates that is drawn around the best of the rest."""

MOVE_COST = 0.2
"""The score that a candidate gives up at one deviation, so that the nearer look-alike wins."""

BEST = 5

MARGIN = 0.6
"""The crop reaches this many mean sides past two deviations, to hold most of the negatives."""

FIRST_POSITIVES, FIRST_NEGATIVES, REGRESSION_SAMPLES = 300, 1200, 400
POSITIVES, NEGATIVES = 20, 100
LONG_TERM_FRAMES, SHORT_TERM_FRAMES = 100, 20
UPDATE_INTERVAL_FRAMES = 10

RECENT_FRAMES = 10
"""Their positives stand for the target's present look."""

RECENT_WEIGHT = 5
"""How many more times those count in a long-term update."""

POSITIVE_DILUTION = 0.5
REGRESSION_DILUTION = 0.5
"""With less, the regression takes any change of appearance for a box that is too large."""

REGRESSION_RIDGE = 300.0

CANDIDATE_SCALE_RATE, REGRESSION_SCALE_RATE = 0.8, 0.25
"""The shares of the best candidates' and the regression's change of size that are kept."""

FIRM_SCORE = 3.0
"""In log odds. A success below this is a new look, which is learned before it becomes a failure."""

WIDE_SEARCH_SHARE, SUCCESS_SHARE = 0.5, 0.4
"""Shares of the recent score. Appearance changes by degrees, but a jump or a cover is sudden."""

RECENT_SCORE_RATE = 0.3
"""The recent score follows about the last three successes."""

LEVELS = Levels(usual=3.0, lost=0.5, clear=0.65, found=0.6)
"""Scores climb from about 3 to about 6 as the layers learn, so confidence is relative."""


@dataclass(frozen=True)
class RtMdNetParams(Params):
    cells: int = param(
        9, "Feature cells along the target's mean side. The paper's 107 px is 13.", low=4, high=24
    )
    hidden: int = param(128, "Units in fc4 and in fc5. The paper has 512.", low=8, high=1024)
    candidates: int = param(256, "Boxes scored in each frame.", low=16, high=2048)
    first_steps: int = param(50, "Training steps on the first frame.", low=1, high=200)
    steps: int = param(6, "Training steps in an update. The paper has 15.", low=0, high=100)
    pool: int = param(
        256, "Negatives mined for each step's hardest 96. The paper has 1024.", low=96, high=2000
    )
    rate: float = param(0.005, "The learning rate.", low=1e-5, high=0.05)


class Match(NamedTuple):
    """The best candidates of one search, and their mean score."""

    feature_map: FeatureMap
    boxes: Array
    samples: Array
    score: float


class RtMdNet(Tracker):
    params: RtMdNetParams = RtMdNetParams()

    def __init__(self, params: RtMdNetParams, *, seed: int = 0, threads: int = 1) -> None:
        super().__init__(params, seed=seed, threads=threads)
        self._backbone = Backbone(threads=threads)

    def _init(self, image: Image, box: Box) -> None:
        rng = self.rng
        self._project = Projection(self._backbone(image, self._grid(box, SHIFT)))
        images = augmented(image, box)
        # Each is cropped differently, or the layers learn the place in the crop.
        crops = box, *gaussian_boxes(rng, box, len(images) - 1, shift=0.4, scale=1.05)
        maps = [self._map(i, Box(*crop), SHIFT) for i, crop in zip(images, crops, strict=True)]

        def samples(boxes: Array) -> Array:
            parts = zip(maps, np.array_split(boxes, len(maps)), strict=True)
            return np.vstack([feature_map.samples(part) for feature_map, part in parts])

        negatives = samples(negative_boxes(rng, box, FIRST_NEGATIVES))
        undiluted = samples(positive_boxes(rng, box, FIRST_POSITIVES))
        positives = diluted(rng, undiluted, negatives, POSITIVE_DILUTION)
        self._classifier = Classifier(negatives.mean(axis=0), self.params.hidden, rng)
        self._train(positives, negatives, self.params.first_steps)

        boxes = regression_boxes(rng, box, REGRESSION_SAMPLES)
        nearby = diluted(rng, samples(boxes), negatives, REGRESSION_DILUTION)
        self._regressor = BoxRegressor(nearby, boxes, box, ridge=REGRESSION_RIDGE)

        # Diluted samples score too low to stand for the target: any object would come close.
        self._least_usual = max(float(self._classifier.score(undiluted).mean()), LEVELS.usual)
        self._first = positives
        self._positives = Memory(positives, LONG_TERM_FRAMES * POSITIVES)
        self._negatives = Memory(negatives, SHORT_TERM_FRAMES * NEGATIVES)
        self._box = box
        self._expect(positives)
        self._frame = 0
        self._failed = False

    def _update(self, image: Image) -> Estimate:
        self._frame += 1
        match = self._find(image)
        self._presence.judge(match.score)
        failed_before = self._failed
        self._failed = match.score <= SUCCESS_SHARE * self._recent_score
        if not self._failed:
            self._recent_score += RECENT_SCORE_RATE * (match.score - self._recent_score)
            self._box = bounded(self._regress(match), size_of(image))
            self._collect(match.feature_map)
            if self._frame % UPDATE_INTERVAL_FRAMES == 0:
                self._long_term_update()
            elif match.score < FIRM_SCORE:
                self._short_term_update(RECENT_FRAMES, self.params.steps // 2)
        elif not failed_before:  # Further failures bring no new samples to learn from.
            self._short_term_update(SHORT_TERM_FRAMES, self.params.steps)
        return Estimate(self._box, self._presence.confidence)

    def _correct(self, image: Image, box: Box) -> None:
        """Eq. 4: the detection becomes the tracker's box, and its training sample."""
        self._box = box
        self._failed = False
        feature_map = self._map(image, box, SHIFT)
        positives = self._collect(feature_map)
        self._train(positives, self._negatives.samples, self.params.steps)
        self._expect(positives)

    def _expect(self, positives: Array) -> None:
        """Judge later scores against those of samples that are known to be the target."""
        score = float(self._classifier.score(positives).mean())
        self._recent_score = max(score, 0.0)
        self._presence = Presence(replace(LEVELS, usual=max(score, self._least_usual)))

    def _grid(self, box: Box, shift: float) -> Grid:
        """One crop that holds the candidates, and the negatives around the best of them."""
        side = mean_side(box)
        margin = 2 * (2 * shift + MARGIN) * side
        region = Box.around(box.cx, box.cy, box.w + margin, box.h + margin)
        return Grid.covering(region, side / self.params.cells)

    def _map(self, image: Image, box: Box, shift: float) -> FeatureMap:
        grid = self._grid(box, shift)
        return FeatureMap(grid, self._project(self._backbone(image, grid)))

    def _find(self, image: Image) -> Match:
        """Search widely after a failure, and before accepting a sudden fall in the score."""
        if self._failed:
            return self._search(image, WIDE_SHIFT)
        near = self._search(image, SHIFT)
        if near.score >= WIDE_SEARCH_SHARE * self._recent_score:
            return near
        return max(near, self._search(image, WIDE_SHIFT), key=lambda match: match.score)

    def _search(self, image: Image, shift: float) -> Match:
        """Eq. 1, in two rounds: candidates around the last box, then around the best of those."""
        box, fine = self._box, round(FINE_SHARE * self.params.candidates)
        feature_map = self._map(image, box, shift)
        boxes = gaussian_boxes(self.rng, box, self.params.candidates - fine, shift=shift, scale=1)
        moves = (boxes[:, :2] - box[:2]) / (shift * math.sqrt(box.area))
        scores = self._classifier.score(feature_map.samples(boxes))
        leader = Box(*boxes[np.argmax(scores - MOVE_COST * (moves**2).sum(axis=1))])

        boxes = gaussian_boxes(self.rng, leader, fine, shift=FINE_SHIFT, scale=SCALE)
        samples = feature_map.samples(boxes)
        scores = self._classifier.score(samples)
        best = np.argsort(-scores, kind="stable")[:BEST]
        return Match(feature_map, boxes[best], samples[best], float(scores[best].mean()))

    def _regress(self, match: Match) -> Box:
        """The regression's centre, and a damped change of size, which would otherwise wander."""
        found = Box(*match.boxes.mean(axis=0))
        refined = Box(*self._regressor.refine(match.samples, match.boxes).mean(axis=0))
        growth = (found.w / self._box.w) ** CANDIDATE_SCALE_RATE
        growth *= math.sqrt(refined.area / found.area) ** REGRESSION_SCALE_RATE
        return Box.around(refined.cx, refined.cy, self._box.w * growth, self._box.h * growth)

    def _collect(self, feature_map: FeatureMap) -> Array:
        """Remember samples around the present box. Gives the positives."""
        negatives = feature_map.samples(negative_boxes(self.rng, self._box, NEGATIVES))
        positives = feature_map.samples(positive_boxes(self.rng, self._box, POSITIVES))
        positives = diluted(self.rng, positives, negatives, POSITIVE_DILUTION)
        self._positives.add(positives)
        self._negatives.add(negatives)
        return positives

    def _long_term_update(self) -> None:
        """The first frame's positives stay in, as the only ones known to be right."""
        recent = [self._positives.newest(RECENT_FRAMES * POSITIVES)] * RECENT_WEIGHT
        positives = np.vstack([self._first, self._positives.samples, *recent])
        self._train(positives, self._negatives.samples, self.params.steps)

    def _short_term_update(self, frames: int, steps: int) -> None:
        self._train(self._positives.newest(frames * POSITIVES), self._negatives.samples, steps)

    def _train(self, positives: Array, negatives: Array, steps: int) -> None:
        params = self.params
        self._classifier.train(
            positives, negatives, steps=steps, pool=params.pool, rate=params.rate
        )
