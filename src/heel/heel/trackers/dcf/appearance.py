"""What the target looks like: the filter and the histograms, scored together on one window."""

import math
from typing import NamedTuple

import numpy as np

from heel.geometry import Box
from heel.trackers.dcf import kernels
from heel.trackers.dcf.colour import ColourModel
from heel.trackers.dcf.grid import GRID, SHIFTS, Footprint
from heel.trackers.dcf.position import PositionFilter, sample_of
from heel.trackers.peaks import summit
from heel.types import Array, Image, size_of

_PRIOR_SIGMA = 2.4
"""In the target's sides. Of two equal peaks, the one nearer to the prediction wins."""
_FIRST_PEAK = 0.6
"""About what the filter scores on a view that is new to it."""
_LEAST_USUAL = 0.25
"""Below this a score is clutter, however slowly it has sunk there."""
_USUAL_RATE = 0.03
_LEAST_COLOUR_SHARE = 0.3
"""So that a change of lighting alone does not hide a target whose shape still fits."""
_COLOUR_HASTE = 2.0
"""The histograms learn this much faster than the filter, since lighting changes fast."""


class Patch(NamedTuple):
    """The features of one window, and where in it the target is, in cells."""

    sample: Array
    bins: Array
    dx: float = 0.0
    dy: float = 0.0


class Response(NamedTuple):
    box: Box
    view: Patch
    peak: float
    colour: float
    quality: float
    """The scores as a share of their usual values."""


class AppearanceFilter:
    def __init__(self, footprint: Footprint, colour_weight: float) -> None:
        self._footprint = footprint
        self._colour_weight = colour_weight
        self._filter = PositionFilter(footprint)
        self._colours = ColourModel(footprint)
        prior = np.exp(-0.5 * (SHIFTS / (_PRIOR_SIGMA * footprint.side)) ** 2)
        self._prior = np.outer(prior, prior).astype(np.float32)
        self._usual_peak = _FIRST_PEAK
        self._usual_colour = _LEAST_USUAL

    def search(self, image: Image, around: Box) -> Response:
        """The best place for a box of this size in the window around it."""
        view = self._view(image, around)
        shape, colour = self._filter.respond(view.sample), self._colours.respond(view.bins)
        score = shape + self._colour_weight * colour
        row, column = divmod(int((score * self._prior).argmax()), len(SHIFTS))
        dx, dy = _shift_at(score[row], column), _shift_at(score[:, column], row)
        peak, tint = float(shape[row, column]), float(colour[row, column])
        colour_share = min(max(tint / self._usual_colour, _LEAST_COLOUR_SHARE), 1.0)
        quality = peak / self._usual_peak * math.sqrt(colour_share)
        box = self._footprint.shifted(around, dx, dy)
        return Response(box, Patch(view.sample, view.bins, dx, dy), peak, tint, quality)

    def note(self, match: Response) -> None:
        """Count the scores of a match that was accepted toward the usual ones."""
        self._usual_peak = _toward(self._usual_peak, match.peak, _USUAL_RATE)
        self._usual_colour = _toward(self._usual_colour, match.colour, _USUAL_RATE)

    def learn(self, view: Patch, rate: float, steps: int) -> None:
        self._filter.learn(view.sample, view.dx, view.dy, rate, steps)
        self._colours.learn(view.bins, view.dx, view.dy, min(_COLOUR_HASTE * rate, 1.0))

    def learn_box(self, image: Image, box: Box, rate: float, steps: int) -> None:
        """Learn from a box that is given, not found."""
        view = self._view(image, box)
        self.learn(view, rate, steps)
        middle = len(SHIFTS) // 2
        colour = float(self._colours.respond(view.bins)[middle, middle])
        self._usual_colour = _toward(self._usual_colour, colour, rate)

    def _view(self, image: Image, box: Box) -> Patch:
        window, side_px = self._footprint.window(box), GRID * kernels.CELL_PX
        patches = kernels.resample(image, np.array([window], float), side_px, side_px)
        sample = sample_of(kernels.describe(patches)[0], window, size_of(image))
        return Patch(sample, kernels.colour_bins(patches[0]))


def _toward(usual: float, score: float, rate: float) -> float:
    return max(usual + rate * (score - usual), _LEAST_USUAL)


def _shift_at(scores: Array, index: int) -> float:
    """The shift at the top of the peak, between the samples."""
    return float(SHIFTS[0] + summit(scores, index) * (SHIFTS[1] - SHIFTS[0]))
