"""Sun, Fang, Liang and Zhang's tracker: match a template of chosen channels, disturbed online."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from heel.geometry import Box
from heel.params import Params, param
from heel.trackers.backbones import (
    LAYERS,
    Backbone,
    Grid,
    cell_energies,
    channel_gains,
    mean_side,
    unit_cells,
)
from heel.trackers.base import Tracker, bounded
from heel.trackers.pan import PanMeter
from heel.trackers.peaks import summit
from heel.trackers.presence import Levels, Presence
from heel.trackers.siamese.channels import choose_channels, gaussian_label
from heel.trackers.siamese.disturbance import disturbance_factor, disturbed
from heel.trackers.siamese.kernels import correlate
from heel.types import Array, Estimate, Image, size_of

CHANNELS = sum(LAYERS.values())

MIN_SIDE_PX = 12.0
"""A smaller target is matched together with its surroundings."""

CONTEXT = 0.05
"""The template's margin, in mean sides. A wide one holds on to the background."""

MIRRORED_SHARE = 0.3
"""The mirror image's share in the first template, so that a target may turn to face either way."""

LABEL_SIGMA = 0.1
"""In mean sides."""

LOST_REACH = 1.6
"""How much farther it searches for a lost target."""

WIDE_REACH, WIDE_EVERY = 3.0, 2
"""The mean sides that a wide search covers, and the frames from one to the next."""

CONVINCING, JUMP_MARGIN = 0.55, 0.1
"""In similarity to the first template. A nearby match below the first number starts a wide search,
whose match must reach that number, and beat the nearby one by the second."""

WINDOW_WEIGHT = 0.35
"""The share of its score that a match gives up at the rim of the search region."""

PLACING_CELLS = 3
"""How far from the peak the final position may lie."""

SCALE_STEP = 1.04
SCALE_RATE = 0.6
"""SiamFC's step and damping, rounded."""

SCALE_MARGIN_CELLS = 2
"""Keeps the backbone's zero padding off the template's rim in the small crops."""

LEVELS = Levels(usual=0.65, lost=0.6, clear=0.75, found=0.65, faint=0.3)
"""In cosines: about 0.65 on a target in plain view, and 0.35 on one that is hidden."""


@dataclass(frozen=True)
class SiameseParams(Params):
    select_channels: bool = param(True, "Match only the channels that pick out this target.")
    update_template: bool = param(True, "Let the disturbance factor adapt the first template.")
    channels: int = param(80, "How many channels are chosen.", low=8, high=CHANNELS)
    cells: int = param(
        10, "Feature cells along the target's mean side. More is finer and slower.", low=4, high=24
    )
    reach: float = param(
        1.1, "How far the nearby search reaches.", unit="mean sides", low=0.5, high=3
    )
    ridge: float = param(
        0.1, "The factor's λ, over the template's mean power. More adapts less.", low=1e-3, high=100
    )
    blend: float = param(0.6, "The disturbed template's weight against the first one.")
    rate: float = param(
        0.1, "The last frame's weight in the appearance that is fitted. The paper's is 1."
    )


class Peak(NamedTuple):
    """The template's grid where it matches best, and the similarities there."""

    grid: Grid
    to_template: float
    to_first: float


def hann(rows: int, columns: int) -> Array:
    """A window whose rim is just above zero."""
    return np.outer(np.hanning(rows + 2)[1:-1], np.hanning(columns + 2)[1:-1]).astype(np.float32)


def highest(response: Array) -> tuple[int, int]:
    """The row and column of the maximum."""
    return divmod(int(response.argmax()), response.shape[1])


def similarity(features: Array, template: Array, weights: Array) -> Array:
    """Eq. 11, normalised: the weighted cosine between the template and each patch of the map."""
    weighted = template * weights
    energies = correlate(cell_energies(features), weights) * np.vdot(template, weighted)
    response: Array = correlate(features, weighted) / np.sqrt(energies + 1e-9)
    return response


class Siamese(Tracker):
    params: SiameseParams = SiameseParams()

    def __init__(self, params: SiameseParams, *, seed: int = 0, threads: int = 1) -> None:
        super().__init__(params, seed=seed, threads=threads)
        self._backbone = Backbone(threads=threads)

    def _init(self, image: Image, box: Box) -> None:
        params = self.params
        side = max(mean_side(box), MIN_SIDE_PX)
        cell_px = side / params.cells
        columns, rows = (2 * int((s / 2 + CONTEXT * side) / cell_px) + 1 for s in (box.w, box.h))
        self._box = box
        self._grid = Grid(box.cx, box.cy, cell_px, columns, rows)
        self._reach = reach = round(params.reach * params.cells)
        self._weights = hann(rows, columns)[..., None]
        self._presence = Presence(LEVELS)
        self._pan = PanMeter()
        self._panned = self._pan.add(image)
        self._frames = 0

        features = self._backbone(image, self._grid.widened(reach))
        self._mean = features.mean(axis=(0, 1))
        self._energy = float(features.var(axis=(0, 1)).sum())
        features = self._normalised(features)
        self._channels = np.arange(CHANNELS)
        if params.select_channels:
            label = gaussian_label(reach, LABEL_SIGMA * params.cells)
            self._channels = choose_channels(features, label, params.channels)
        target = np.s_[reach:-reach, reach:-reach]
        own = features[target].take(self._channels, axis=2)
        opposite = self._grid._replace(cx=size_of(image)[0] - box.cx).widened(reach)
        mirrored = self._embed(cv2.flip(image, 1), opposite)[target]
        self._first = (1 - MIRRORED_SHARE) * own + MIRRORED_SHARE * mirrored
        self._template = self._recent = self._first
        self._gains = channel_gains(features)[self._channels]

    def _update(self, image: Image) -> Estimate:
        self._frames += 1
        grid, score, _ = self._find(image, self._expected(image))
        self._presence.judge(score)
        if self._presence.worth_following:
            growth, patch = self._rescale(image, grid)
            if not self._presence.plausible:
                growth = 1.0
            size = self._box.w * growth, self._box.h * growth
            self._move(bounded(Box.around(grid.cx, grid.cy, *size), size_of(image)))
            if self.params.update_template and self._presence.clear:
                self._adapt(patch)
        return Estimate(self._box, self._presence.confidence)

    def _normalised(self, features: Array) -> Array:
        """Centred on the first frame's mean, as ImageNet features were not trained for matching."""
        return unit_cells(features - self._mean, self._energy)

    def _embed(self, image: Image, grid: Grid) -> Array:
        """Eq. 10: the target-aware features."""
        return self._normalised(self._backbone(image, grid)).take(self._channels, axis=2)

    def _expected(self, image: Image) -> Grid:
        """The last grid, moved as the whole scene has moved since the last frame."""
        before, self._panned = self._panned, self._pan.add(image)
        dx, dy = np.subtract(self._panned, before).tolist()
        return self._grid._replace(cx=self._grid.cx + dx, cy=self._grid.cy + dy)

    def _find(self, image: Image, grid: Grid) -> Peak:
        """Search nearby, and also widely if the match there may be something else.

        The first template judges that, as a later one may have learned the look-alike.
        """
        reach = self._reach if self._presence.worth_following else round(self._reach * LOST_REACH)
        near = self._locate(image, grid, reach, WINDOW_WEIGHT)
        if near.to_first >= CONVINCING or self._frames % WIDE_EVERY:
            return near
        far = self._locate(image, grid, round(WIDE_REACH * self.params.cells), 0)
        convincing = far.to_first >= max(CONVINCING, near.to_first + JUMP_MARGIN)
        return far if convincing and far.to_template > near.to_template else near

    def _locate(self, image: Image, grid: Grid, reach: int, window_weight: float) -> Peak:
        """The best match within `reach` cells of the grid."""
        features = self._embed(image, grid.widened(reach))
        response = similarity(features, self._template, self._weights)
        prior = 1 - window_weight + window_weight * hann(*response.shape)
        row, column = highest(response * prior)
        patch = features[row : row + grid.rows, column : column + grid.columns].copy()
        to_first = similarity(patch, self._first, self._weights).item()
        x, y = self._place(features, row, column)
        cx, cy = grid.cx + (x - reach) * grid.cell_px, grid.cy + (y - reach) * grid.cell_px
        return Peak(grid._replace(cx=cx, cy=cy), float(response[row, column]), to_first)

    def _place(self, features: Array, row: int, column: int) -> tuple[float, float]:
        """The best x, y near a peak. With the channels counting equally, the response is sharp."""
        top, left = max(row - PLACING_CELLS, 0), max(column - PLACING_CELLS, 0)
        bottom, right = np.add((row, column), self._template.shape[:2]) + PLACING_CELLS
        nearby = features[top:bottom, left:right] * self._gains
        response = similarity(nearby, self._template * self._gains, self._weights)
        y, x = highest(response)
        return left + summit(response[y], x), top + summit(response[:, x], y)

    def _rescale(self, image: Image, grid: Grid) -> tuple[float, Array]:
        """Compare three scales. Gives the target's growth, and its features at the nearest one.

        Only the first template is of a known size: a later one has learned any error in the box.
        The channels count equally here, as the strong, deep ones hardly change with size.
        """
        margin = SCALE_MARGIN_CELLS
        grids = [grid._replace(cell_px=grid.cell_px * SCALE_STEP**step) for step in (-1, 0, 1)]
        maps = [self._embed(image, scaled.widened(margin)) for scaled in grids]
        patches = [features[margin:-margin, margin:-margin] for features in maps]
        first = self._first * self._gains
        scores = np.ravel([similarity(p * self._gains, first, self._weights) for p in patches])
        steps = SCALE_RATE * (summit(scores, 1) - 1)
        return SCALE_STEP**steps, patches[1 + round(steps)]

    def _move(self, box: Box) -> None:
        cell_px = self._grid.cell_px * math.sqrt(box.area / self._box.area)
        self._grid = self._grid._replace(cx=box.cx, cy=box.cy, cell_px=cell_px)
        self._box = box

    def _adapt(self, patch: Array) -> None:
        """Eq. 7 to 9: carry the change since the first frame over to the template."""
        params = self.params
        self._recent = self._recent + params.rate * (patch - self._recent)
        window = np.sqrt(self._weights)
        first = self._first * window
        ridge = params.ridge * float(np.vdot(first, first)) / first.shape[2] + 1e-9
        template = disturbed(first, disturbance_factor(first, self._recent * window, ridge))
        self._template = params.blend * template / window + (1 - params.blend) * self._first
