"""ImageNet features for the deep trackers, at one cell for every 8 px of a crop."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from heel.crops import crop
from heel.errors import ModelError
from heel.geometry import Box
from heel.models import store
from heel.models.runtime import Network
from heel.types import Array, Image

MODEL = "mobilenetv3_small_100.lamb_in1k"
LAYERS = {"blocks.1.1.bn2": 88, "blocks.3.1": 48}
"""Each layer's name in timm, and its channels. The shallow one places, the deep one recognises."""

STRIDE_PX = 8

METERED_PX = 80
"""The side of the square, in the middle of a crop, that sets its exposure: about a target's."""

MID_GREY = 0.45
"""ImageNet's mean brightness."""


def fetch_backbones() -> list[Path]:
    """The ONNX files, fetched and exported if this is their first use."""
    return [store.cached(f"{MODEL}.features.onnx", _export)]


def _export(path: Path) -> None:
    try:
        store.export("heel.trackers.backbone_export:export", path)
    except ModelError as error:
        raise ModelError(
            f"cannot get timm/{MODEL} from Hugging Face ({error}); "
            f"run `heel models` where it can be reached, and put {path.name} in $HEEL_MODELS"
        ) from error


class Grid(NamedTuple):
    """Where a feature map lies in the image. Its sides are odd, so that it has a middle cell."""

    cx: float
    cy: float
    cell_px: float
    columns: int
    rows: int

    @classmethod
    def covering(cls, box: Box, cell_px: float) -> "Grid":
        columns, rows = (2 * math.ceil(side / cell_px / 2) + 1 for side in (box.w, box.h))
        return cls(box.cx, box.cy, cell_px, columns, rows)

    def widened(self, cells: int) -> "Grid":
        """With this many more cells on each side."""
        return self._replace(columns=self.columns + 2 * cells, rows=self.rows + 2 * cells)

    def to_cells(self, boxes: Array) -> Array:
        """Image boxes on the map, where cell i covers i to i + 1."""
        middle = self.columns / 2, self.rows / 2, 0, 0
        cells: Array = (boxes - (self.cx, self.cy, 0, 0)) / self.cell_px + middle
        return cells


class Backbone:
    def __init__(self, *, threads: int = 1) -> None:
        (path,) = fetch_backbones()
        self._network = Network(path, threads=threads)

    def __call__(self, image: Image, grid: Grid) -> Array:
        """Features as rows x columns x channels."""
        # With a pixel over a whole number of strides, the first and last cells sit on the edges.
        width, height = (STRIDE_PX * (cells - 1) + 1 for cells in (grid.columns, grid.rows))
        zoom = grid.cell_px / STRIDE_PX
        region = Box.around(grid.cx, grid.cy, width * zoom, height * zoom)
        patch = exposed(crop(image, region, (width, height)))
        features: Array = self._network(patch[None])[0][0]
        return features


def exposed(patch: Image) -> Image:
    """With the gamma that makes its middle mid-grey, so that a target in shade keeps its look."""
    top, left = (max(side - METERED_PX, 0) // 2 for side in patch.shape[:2])
    brightness = patch[top : top + METERED_PX, left : left + METERED_PX].mean() / 255
    gamma = math.log(MID_GREY) / math.log(min(max(brightness, 0.02), 0.9))
    curve = np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    return cv2.LUT(patch, curve)


def channel_gains(features: Array) -> Array:
    """The factors that give the channels about equal variance. A nearly silent one stays faint."""
    variances = features.var(axis=(0, 1))
    gains: Array = 1 / np.sqrt(variances + 0.05 * variances.mean() + 1e-6)
    return gains


def unit_cells(features: Array, usual_energy: float) -> Array:
    """Cells of about length 1, so that a strong edge counts for no more than a faint one."""
    cells: Array = features / np.sqrt(cell_energies(features) + 0.05 * usual_energy + 1e-6)
    return cells


def cell_energies(features: Array) -> Array:
    """Each cell's squared length, as a map of one channel."""
    energies: Array = np.einsum("ijk,ijk->ij", features, features)[..., None]
    return energies


def mean_side(box: Box) -> float:
    """The length that sets a crop's zoom. A sliver counts as 9 to 1, which bounds its map."""
    return max(math.sqrt(box.area), max(box.w, box.h) / 3)
