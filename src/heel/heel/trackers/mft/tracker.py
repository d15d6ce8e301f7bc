"""The paper's algorithm 2. Numbers in brackets are its equations."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from heel.geometry import Box
from heel.params import Params, param
from heel.trackers.base import Tracker, bounded
from heel.trackers.mft.ferns import FernDetector, window_variances
from heel.trackers.mft.fragments import COUNT, FragmentView, Layout
from heel.trackers.mft.kernels import SIDE
from heel.trackers.mft.library import Library
from heel.trackers.mft.voting import SLACK, SLACK_PX, settle, spreading, square, vote_weights
from heel.trackers.prediction import MovingBox
from heel.trackers.presence import Levels, Presence
from heel.trackers.window import local_maxima
from heel.types import Array, Estimate, Image, size_of

REACH = 1.2
"""Mean sides scanned around the prediction on every frame."""

SCAN_SCALES = tuple(1.2**power for power in (0, 1, -1, 0, 2, -2))
"""The sizes at which the whole frame is scanned for a lost target, each in its turn."""

CANDIDATES, CLIMBERS = 20, 3
"""How many boxes the ferns propose, and how many of those are looked at more closely."""

DISTANCE_COST = 0.15
"""The similarity that a candidate forfeits for each mean side from the prediction, up to one."""

DOUBT_WEIGHT = 0.6
"""What a fragment forfeits for each unit by which it is more like background than itself."""

STEADY_SHARE = 0.7
"""The steady template's say in where a fragment settles."""

SIZE_GAIN = 0.45
"""The share of a measured change of size that is taken."""

LEARN_EVERY = 2
FIRST_ROUNDS = 10
"""The ferns learn this many times the usual samples from the first frame."""

LOOK_ALIKES, FIRST_LOOK_ALIKES = 4, 12
LOOK_ALIKE_SIDES = 0.6
"""The best matches at least this far from the target are learned as background."""

LEVELS = Levels(usual=0.45, lost=0.52, clear=0.64, found=0.72)

ENOUGH = 0.6
"""A higher score counts as this, or a target that stood still could not come back in a new pose."""

WORTH_A_JUMP, JUMP_MARGIN = 0.3, 0.05
"""What a match elsewhere in the frame must score, and by how much it must beat the nearby one."""

NEIGHBOURS = square(1)


@dataclass(frozen=True)
class MftParams(Params):
    active: int = param(4, "M: how many of the 8 fragments detect and vote", low=1, high=COUNT)
    rescan: bool = param(True, "Scan the whole frame for a lost target")


class FragmentMatch(NamedTuple):
    box: Box
    score: float


class Mft(Tracker):
    params: MftParams = MftParams()

    def _init(self, image: Image, box: Box) -> None:
        self._layout = Layout(box)
        view = self._layout.near(image, box, REACH)
        first = view.patches(view.middle[None])
        self._library = Library(first[:, 0])
        self._detectors = [FernDetector(self.rng) for _ in range(COUNT)]
        for detector, offset in zip(self._detectors, self._layout.offsets, strict=True):
            detector.learn(view.grey, view.middle + offset, SLACK[:0], FIRST_ROUNDS)
        best_first = np.argsort(-self._library.similarity(first)[:, 0], kind="stable")
        self.active: list[int] = best_first[: self.params.active].tolist()
        """SP: the fragments that vote, numbered across and then down."""
        self._library.add_negatives(view.patches(self._look_alikes(view, FIRST_LOOK_ALIKES)))
        self._track, self._presence, self._frames = MovingBox(box), Presence(LEVELS), 0

    def _correct(self, image: Image, box: Box) -> None:
        self._track, self._presence = MovingBox(box), Presence(LEVELS)
        view = self._layout.near(image, box, REACH)
        self._learn(view, np.ones(COUNT, bool))

    def _update(self, image: Image) -> Estimate:
        self._frames += 1
        presence, box = self._presence, self._track.box
        near = best = self._find(self._layout.near(image, self._track.predicted, REACH))
        if presence.lost_frames > 1 and self.params.rescan:
            far = self._rescan(image)
            best = far if far.score > max(near.score + JUMP_MARGIN, WORTH_A_JUMP) else near
        presence.judge(min(best.score, ENOUGH))
        if not presence.lost_frames:
            box = bounded(best.box, size_of(image))
            if self._frames % LEARN_EVERY == 0:
                self._review(self._layout.near(image, box, REACH))
        elif presence.worth_following:
            box = bounded(Box.around(best.box.cx, best.box.cy, box.w, box.h), size_of(image))
        if best is not near:  # A jump is no velocity.
            self._track = MovingBox(box)
        self._track.move_to(box)
        return Estimate(box, presence.confidence)

    def _find(self, view: FragmentView) -> FragmentMatch:
        return self._vote(view, self._detect(view).clip(SLACK_PX, view.last_corner - SLACK_PX))

    def _scan(self, view: FragmentView) -> Array:
        """The corners of the boxes for which the active fragments' ferns vote most, by (6)."""
        grey, (columns, rows) = view.grey, view.last_corner + 1
        variances = window_variances(grey)
        votes = np.zeros((rows, columns), np.float32)
        for k in self.active:
            x, y = self._layout.offsets[k]
            part = np.ascontiguousarray(grey[y : y + rows + SIDE - 1, x : x + columns + SIDE - 1])
            votes += self._detectors[k].scan(part, variances[y : y + rows, x : x + columns])
        return local_maxima(cv2.blur(votes, (3, 3)), radius=2, count=CANDIDATES, above=0)

    def _evidence(self, patches: Array) -> Array:
        """Each box's mean similarity, less what its fragments owe to looking like background."""
        similarity = self._library.similarity(patches)
        doubt = np.maximum(self._library.background_similarity(patches) - similarity, 0)
        return np.asarray(np.maximum(similarity - DOUBT_WEIGHT * doubt, 0).mean(axis=0))

    def _detect(self, view: FragmentView) -> Array:
        """The ferns propose corners; nearest neighbour picks one, and climbs to its best pixel."""
        predicted = self._track.predicted
        expected = view.window.from_image(np.array([predicted.cx, predicted.cy]))
        expected -= np.divide(self._layout.size, 2)
        side = view.window.zoom * math.sqrt(predicted.area)

        def best(corners: Array, count: int) -> Array:
            distances = np.minimum(np.hypot(*((corners - expected) / side).T), 1)
            scores = self._evidence(view.patches(corners)) - DISTANCE_COST * distances
            return np.asarray(corners[np.argsort(-scores, kind="stable")[:count]])

        corners = best(np.concatenate([view.middle[None], self._scan(view)]), CLIMBERS)
        for step_px in (2, 1):
            around = (corners[:, None] + step_px * NEIGHBOURS).reshape(-1, 2)
            corners = best(around.clip(0, view.last_corner), 1)
        return np.asarray(corners[0])

    def _rescan(self, image: Image) -> FragmentMatch:
        """One more tile of the whole frame, at one of the scales."""
        sweep, turn = divmod(self._presence.lost_frames - 2, len(SCAN_SCALES))
        box = self._track.box.grown(SCAN_SCALES[turn], SCAN_SCALES[turn])
        window = self._layout.tile(box, size_of(image), sweep + turn)
        return self._find(FragmentView(self._layout, image, window))

    def _vote(self, view: FragmentView, corner: Array) -> FragmentMatch:
        """Let each fragment settle on its own best place near the box, and vote from there."""
        patches = view.patches(corner + SLACK)
        similarity = self._library.similarity(patches)
        steady = self._library.steady_similarity(patches)
        shifts, peaks = settle(similarity + STEADY_SHARE * (steady - similarity), similarity)
        trust = np.maximum(peaks, 0.01) ** 2
        votes = np.array([view.box_at(corner + shifts[k]) for k in self.active])  # (6)
        weights = vote_weights(votes, self._track.box, trust[self.active])
        box = Box(*(weights @ votes).tolist())  # (7)
        growth = math.exp(SIZE_GAIN * spreading(self._layout.offsets, shifts, trust))
        score = self._evidence(patches[:, len(SLACK) // 2, None])[0]
        return FragmentMatch(box.grown(growth, growth), float(score))

    def _review(self, view: FragmentView) -> None:
        """Cut the new box afresh; replace a fragment that fails, and learn from those that hold."""
        patches = view.patches(view.middle[None])
        self._replace_invalid(view, self._library.similarity(patches)[:, 0])
        if self._presence.clear:
            self._learn(view, self._library.confirms(patches)[:, 0])

    def _replace_invalid(self, view: FragmentView, similarity: Array) -> None:
        """At most one a frame, by the unused fragment that is most like its last use."""
        unused = [k for k in range(COUNT) if k not in self.active]
        best = max(unused, key=lambda k: similarity[k], default=None)  # (10)
        for k in sorted(self.active, key=lambda k: similarity[k]):
            if best is None or similarity[k] >= similarity[best]:
                return
            corners = view.middle + self._layout.offsets[k] + NEIGHBOURS
            if self._detectors[k].posterior(view.grey, corners) <= 0.5:
                self.active[self.active.index(k)] = best
                return

    def _learn(self, view: FragmentView, valid: Array) -> None:
        look_alikes = self._look_alikes(view, LOOK_ALIKES)
        self._library.add_views(view.patches(view.middle[None])[:, 0], valid)
        self._library.add_negatives(view.patches(look_alikes))
        for k in self.active:
            if valid[k]:
                offset = self._layout.offsets[k]
                self._detectors[k].learn(view.grey, view.middle + offset, look_alikes + offset)

    def _look_alikes(self, view: FragmentView, count: int) -> Array:
        """The corners of the boxes beside the target that look most like it."""
        drawn = self.rng.integers(view.last_corner + 1, size=(FIRST_LOOK_ALIKES, 2))
        corners = np.concatenate([drawn, self._scan(view)])
        sides = (np.abs(corners - view.middle) / self._layout.size).max(axis=1)
        corners = corners[sides > LOOK_ALIKE_SIDES]
        likeness = self._library.similarity(view.patches(corners)).mean(axis=0)
        return np.asarray(corners[np.argsort(-likeness, kind="stable")[:count]])
