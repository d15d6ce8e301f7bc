"""Patches of the target and its surroundings, at any motion parameters."""

import math

import numpy as np

from heel.crops import crop
from heel.geometry import Box, Size
from heel.trackers.channels import CHANNELS, channels
from heel.trackers.correlation import correlate, energies
from heel.trackers.warps import warped_patches
from heel.types import Array, Image

SIDE_PX = 32
"""A whole patch's mean side, in a view's pixels."""

CELL = 5
"""The samples along a local patch's side. A whole patch is some 4 by 4 local ones."""

CONTEXT = 1.3
"""A patch shows this many times the target's width and height."""

TAPER = 0.45
"""The power of the Hann window over a patch."""

MAX_VIEW_PX = 256


def taper_for(box: Box) -> Array:
    """The weights of a patch's samples. Its shape is the nearest to the box's in whole cells."""
    columns = round(4 * math.sqrt(min(max(box.w / box.h, 1 / 4), 4)))
    across, down = (np.hanning(CELL * n + 2)[1:-1] for n in (columns, round(16 / columns)))
    return (np.outer(down, across) ** TAPER).astype(np.float32)


class Neighbourhood:
    """The image within `reach` mean sides of `box`.

    Motion parameters p are rows of five, all 0 for the upright `box`: the shift across and down in
    this view's pixels, the logarithms of the change of width and height, and the turn in radians.
    """

    def __init__(self, image: Image, box: Box, taper: Array, reach: float) -> None:
        self.box, self.taper = box, taper
        self.shape: Size = (taper.shape[1], taper.shape[0])
        self.reach_px = reach * SIDE_PX / CONTEXT
        self._zoom = SIDE_PX / CONTEXT / math.sqrt(box.area)
        self.extent = np.multiply(box[2:], self._zoom * CONTEXT)
        """A patch's width and height, in this view's pixels."""
        side = min(2 * int(self.extent.max() / 2 + self.reach_px), MAX_VIEW_PX)
        region = Box.around(box.cx, box.cy, side / self._zoom, side / self._zoom)
        self._channels = channels(crop(image, region, (side, side)))
        self._weights = taper.repeat(CHANNELS)
        self._step = self.extent / self.shape
        self._steps = int(self.reach_px * 4 * CELL / SIDE_PX)
        self._origin = np.array([side / 2, side / 2, *np.log(self._step), 0])

    def patches(self, motions: Array) -> Array:
        """x(p): a flat, tapered patch of length one or less for each row."""
        patches = warped_patches(self._channels, motions + self._origin, *self.shape)
        patches = patches.reshape(len(motions), len(self._weights))
        patches *= self._weights
        patches /= np.sqrt(np.einsum("ij,ij->i", patches, patches) + 1)[:, None]
        return np.asarray(patches)

    def responses(self, vectors: Array, turn: float) -> Array:
        """The largest x(p)·v among `vectors`, for every whole step of shift within reach."""
        width, height = (side + 2 * self._steps for side in self.shape)
        pose = self._origin[None] + (0, 0, 0, 0, turn)
        field = warped_patches(self._channels, pose, width, height)[0]
        lengths = np.sqrt(correlate(energies(field), self.taper[..., None] ** 2) + 1)
        templates = (vectors * self._weights).reshape(-1, *self.taper.shape, CHANNELS)
        products = [correlate(field, template) for template in templates]
        return np.asarray(np.max(products, axis=0) / lengths)

    def motions_at(self, cells: Array, turn: float) -> Array:
        """The motion parameters of these x, y places in `responses`."""
        cos, sin = math.cos(turn), math.sin(turn)
        motions = np.zeros((len(cells), 5))
        motions[:, :2] = (cells - self._steps) * self._step @ [[cos, sin], [-sin, cos]]
        motions[:, 4] = turn
        return motions

    def box_at(self, motion: Array) -> Box:
        """The upright box of the same centre, width and height."""
        cx, cy = (self.box.cx, self.box.cy) + motion[:2] / self._zoom
        w, h = self.box[2:] * np.exp(motion[2:4])
        return Box.around(cx, cy, w, h)
