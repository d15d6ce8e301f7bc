"""Find the target's place, then its size, and learn only while it is in plain view."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from heel.geometry import Box
from heel.params import Params, param
from heel.trackers.base import Tracker, bounded
from heel.trackers.dcf.appearance import AppearanceFilter, Response
from heel.trackers.dcf.grid import GRID, Footprint
from heel.trackers.dcf.size import ASPECT, SCALE, SizeFilter
from heel.types import Estimate, Image, size_of

# What a match of each quality is good for. 1 is what this target usually scores.
_SURE = 0.7
"""Needs no second look, and may pull the box to a distant window."""
_PLAIN = 0.45
"""May be learned, and may change the box's size."""
_FAINT = 0.35
"""May move the box."""
_NO_CONFIDENCE, _FULL_CONFIDENCE = 0.25, 0.85

_LEARN_EVERY = 4
"""Frames in between add cost and little else. The first few are all learned."""
_FIRST_FRAMES = 6
_FIRST_STEPS, _STEPS = 12, 3
"""Of conjugate gradients: from nothing, and from the last filter."""
_CORRECTION_RATE = 0.25
"""A box from outside is the only evidence that cannot have drifted, so it weighs much more."""
_SIZE_RATE = 0.04
_SCALE_GAIN, _ASPECT_GAIN = 1.15, 0.8
"""The ladder's taper makes it understate a change; a change of aspect is often only a stride."""
_LONG_STEP_RUNGS = 0.5
"""After a longer step the size is measured again, so that the shortfall is not learned."""
_ASPECT_PULL = 0.015
"""Toward the shape of the last box given, each frame, so that errors in it cannot pile up."""
_VELOCITY_RATE, _VELOCITY_TRUST, _VELOCITY_KEPT_WHEN_HIDDEN = 0.5, 0.7, 0.8
_OFF_CENTRE_CELLS = GRID / 12
"""Beyond this, the window's taper has begun to weaken the peak."""
_SWEEP_STRIDE_CELLS = 0.35 * GRID


@dataclass(frozen=True)
class DcfParams(Params):
    learning_rate: float = param(
        0.018, "A frame's weight in the model. Higher adapts, and drifts, sooner.", high=0.25
    )
    colour_weight: float = param(
        0.7, "The colour histograms' say in the position, beside the filter's 1.", high=5
    )
    sweep: int = param(
        2,
        "Rings of windows searched, one window a frame, around a hidden target. "
        "Each reaches 1.2 times the square root of the box's area further.",
        high=8,
    )


class Dcf(Tracker):
    params: DcfParams = DcfParams()

    def __init__(self, params: DcfParams, *, seed: int = 0, threads: int = 1) -> None:
        super().__init__(params, seed=seed, threads=threads)
        # Load the kernels now, or the first target would stall the robot while they compile.
        blank = np.zeros((8, 8, 3), np.uint8)
        self._init(blank, Box(0.0, 0.0, 8.0, 8.0))
        self._update(blank)

    def _init(self, image: Image, box: Box) -> None:
        self._footprint = Footprint.of(box)
        self._appearance = AppearanceFilter(self._footprint, self.params.colour_weight)
        self._scale = SizeFilter(self._footprint, SCALE)
        self._aspect = SizeFilter(self._footprint, ASPECT)
        ring = range(-self.params.sweep, self.params.sweep + 1)
        # Nearest first, and sideways before up and down: that is how people and robots move.
        places = sorted(itertools.product(ring, ring), key=lambda p: p[0] ** 2 + 1.2 * p[1] ** 2)
        self._sweep_places = places[1:]
        self._plain_frames = 0
        self._velocity = (0.0, 0.0)
        self._accept(image, box, 1.0, _FIRST_STEPS)

    def _correct(self, image: Image, box: Box) -> None:
        if box.iou(self._box) == 0:  # The motion was something else's.
            self._velocity = (0.0, 0.0)
        self._accept(image, box, _CORRECTION_RATE, _STEPS)

    def _accept(self, image: Image, box: Box, rate: float, steps: int) -> None:
        image = _read_only(image)
        self._box = self._given = box
        self._swept = 0
        self._appearance.learn_box(image, box, rate, steps)
        for size in (self._scale, self._aspect):
            size.learn(size.sample(image, box), 0.0, rate)

    def _update(self, image: Image) -> Estimate:
        image = _read_only(image)
        match = self._search_near(image)
        self._update_velocity(match)
        if match.quality > _PLAIN:
            self._swept = 0
        elif distant := self._search_far(image):
            match, self._velocity = distant, (0.0, 0.0)
        if match.quality > _PLAIN:
            self._plain_frames += 1
            self._box = bounded(self._fit_size(image, match.box), size_of(image))
            self._learn(match)
        elif match.quality > _FAINT:
            self._box = bounded(match.box, size_of(image))
        confidence = (match.quality - _NO_CONFIDENCE) / (_FULL_CONFIDENCE - _NO_CONFIDENCE)
        return Estimate(self._box, confidence)

    def _search_near(self, image: Image) -> Response:
        """Look where the target is heading, and again from closer if the peak is weak and far."""
        (x, y, w, h), (vx, vy) = self._box, self._velocity
        ahead = Box(x + _VELOCITY_TRUST * vx, y + _VELOCITY_TRUST * vy, w, h)
        match = self._appearance.search(image, ahead)
        if match.quality < _SURE and math.hypot(match.view.dx, match.view.dy) > _OFF_CENTRE_CELLS:
            return self._appearance.search(image, match.box)
        return match

    def _search_far(self, image: Image) -> Response | None:
        """Try the next window of the sweep whose centre is in view."""
        width, height = size_of(image)
        for _ in self._sweep_places:
            x, y = self._sweep_places[self._swept % len(self._sweep_places)]
            self._swept += 1
            box = self._footprint.shifted(
                self._box, x * _SWEEP_STRIDE_CELLS, y * _SWEEP_STRIDE_CELLS
            )
            if 0 < box.cx < width and 0 < box.cy < height:
                match = self._appearance.search(image, box)
                if match.quality > _FAINT:
                    match = self._appearance.search(image, match.box)
                return match if match.quality > _SURE else None
        return None

    def _update_velocity(self, match: Response) -> None:
        vx, vy = self._velocity
        if match.quality > _FAINT:
            dx, dy = match.box.cx - self._box.cx, match.box.cy - self._box.cy
            self._velocity = (vx + _VELOCITY_RATE * (dx - vx), vy + _VELOCITY_RATE * (dy - vy))
        else:
            self._velocity = (vx * _VELOCITY_KEPT_WHEN_HIDDEN, vy * _VELOCITY_KEPT_WHEN_HIDDEN)

    def _fit_size(self, image: Image, box: Box) -> Box:
        """Scale and aspect take turns, which halves their cost."""
        turns = (self._scale, _SCALE_GAIN), (self._aspect, _ASPECT_GAIN)
        size, gain = turns[self._plain_frames % 2]
        sample = size.sample(image, box)
        rung = gain * size.locate(sample)
        if abs(rung) > _LONG_STEP_RUNGS:
            box = size.resized(box, rung)
            sample = size.sample(image, box)
            rung = gain * size.locate(sample)
        size.learn(sample, rung, _SIZE_RATE)
        box = size.resized(box, rung)
        pull = (self._given.w / self._given.h * box.h / box.w) ** (_ASPECT_PULL / 2)
        return box.grown(pull, 1 / pull)

    def _learn(self, match: Response) -> None:
        self._appearance.note(match)
        if self._plain_frames % _LEARN_EVERY == 0 or self._plain_frames < _FIRST_FRAMES:
            self._appearance.learn(match.view, self.params.learning_rate * _LEARN_EVERY, _STEPS)


def _read_only(image: Image) -> Image:
    """Numba would compile the kernels once for writable images, and again for the others."""
    view = image.view()
    view.flags.writeable = False
    return view
