"""What the map only hints at. A route avoids it where there is a short way round."""

import cv2
import numpy as np

from heel.control import kernels
from heel.control.raster import Raster
from heel.mapping.grid import OccupancyGrid
from heel.types import Array

_CELL_M, _REACH_M = 0.1, 2.5
# A box shows as at least this many cells, and may go on this far beyond them.
_BOX_CELLS, _BOX_M = 4, 0.5
# A figure is this high, shows as at least this many cells, and is no wider than this.
_FIGURE_HEIGHT_M, _FIGURE_CELLS, _FIGURE_M = 0.95, 4, 0.6


def low_boxes(grid: OccupancyGrid, place: complex) -> tuple[Array, Array]:
    """Their cells, and the unseen floor beside those, over which a box may go on."""
    boxes = grid.boxes(place, _REACH_M)
    if len(boxes) < _BOX_CELLS:
        return boxes[:0], boxes[:0]
    raster = Raster([place], _REACH_M, _CELL_M)
    steps = raster.filled(np.inf)
    kernels.lower_to_distance(steps, raster.to_cells(boxes), 0.0, _BOX_M / _CELL_M)
    beside = raster.places[steps < _BOX_M / _CELL_M]
    return boxes, beside[~grid.seen_bare(beside)]


def figures(grid: OccupancyGrid, place: complex, reach_m: float = _REACH_M) -> Array:
    """What is tall, narrow and apart from all else may be someone whom the detector has missed."""
    raster = Raster([place], reach_m + _FIGURE_M, _CELL_M)
    held = raster.holding(grid.reaching(_FIGURE_HEIGHT_M)).astype(np.uint8)
    joined = cv2.dilate(held, np.ones((3, 3), np.uint8))
    count, labels, stats, centres = cv2.connectedComponentsWithStats(joined)
    narrow = (
        stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) <= _FIGURE_M / _CELL_M + 2
    )
    narrow &= np.bincount(labels[held > 0], minlength=count) >= _FIGURE_CELLS
    found = raster.corner + (centres[narrow, 1] + 1j * centres[narrow, 0]) * _CELL_M
    return found[np.abs(found - place) < reach_m]
