"""Cut a box into K equal fragments, and see the image at their scale (the paper's figure 1)."""

import math

import cv2
import numpy as np

from heel.crops import crop
from heel.geometry import Box, Size
from heel.trackers.channels import channels
from heel.trackers.mft import kernels
from heel.trackers.mft.kernels import SIDE, STRIDE
from heel.trackers.window import Window
from heel.types import Array, Image

COUNT = 8
"""The paper's K."""

CONTEXT = 1.25
"""The fragments tile a box this much larger than the target, so that they hold its outline."""

TAPER = 0.4
"""The power of a Hann window over the whole box: its rim is often background."""

CONTRAST_FLOOR = 0.4
"""The length of a pixel's channels. A much flatter patch is noise, and matches nothing."""

SMOOTHING_PX = 0.4
MAX_MARGIN_PX = 90
TILE_PX = 320
"""The most that one frame scans of a larger image, at the fragments' scale."""


class Layout:
    """Two fragments by four, along the box's longer side. Positions are in window pixels."""

    def __init__(self, box: Box) -> None:
        columns, rows = (2, 4) if box.h >= box.w else (4, 2)
        self.size: Size = (SIDE * columns, SIDE * rows)
        self.offsets = SIDE * np.array([(x, y) for y in range(rows) for x in range(columns)])
        """From the box's top left corner to each fragment's: (5), for a box that is cut afresh."""
        across, down = (np.hanning(side + 2)[1:-1] ** TAPER for side in self.size)
        taper = np.outer(down, across).astype(np.float32)
        self.masks = np.array(
            [taper[y + 1 : y + SIDE : STRIDE, x + 1 : x + SIDE : STRIDE] for x, y in self.offsets]
        )

    def near(self, image: Image, box: Box, reach: float) -> "FragmentView":
        """The view that reaches `reach` mean sides beyond `box`."""
        box = box.grown(CONTEXT, CONTEXT)
        wanted = reach * math.sqrt(box.area) * np.divide(self.size, box[2:])
        across, down = wanted.round().clip(4, MAX_MARGIN_PX).astype(int).tolist()
        return FragmentView(self, image, Window.around(box, self.size, (across, down)))

    def tile(self, box: Box, image_size: Size, index: int) -> Window:
        """One of the windows that between them hold a box of this size anywhere in the image."""
        zoom = np.divide(self.size, box[2:]) / CONTEXT
        places = np.ceil(image_size * zoom)
        columns, rows = np.ceil(places / (TILE_PX - np.array(self.size))).astype(int).tolist()
        step = np.ceil(places / (columns, rows))
        x, y = ((index % columns, index // columns % rows) * step - np.divide(self.size, 2)) / zoom
        width, height = (step + self.size).astype(int).tolist()
        return Window(Box(x, y, width / zoom[0], height / zoom[1]), (width, height))


class FragmentView:
    """A window, in grey for the ferns and as channels for the templates.

    A box in it is named by its top left corner.
    """

    def __init__(self, layout: Layout, image: Image, window: Window) -> None:
        self.layout, self.window = layout, window
        picture = crop(image, *window)
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        self.grey = cv2.GaussianBlur(grey, (3, 3), SMOOTHING_PX)
        self._channels = channels(picture)
        self.last_corner = np.subtract(window.size, layout.size)
        self.middle = self.last_corner // 2

    def patches(self, corners: Array) -> Array:
        """The feature vector of each fragment (first axis) of each box (second axis)."""
        offsets, masks = self.layout.offsets, self.layout.masks
        return np.asarray(
            kernels.patches_at(self._channels, corners, offsets, masks, CONTRAST_FLOOR)
        )

    def box_at(self, corner: Array) -> Box:
        x, y = self.window.to_image(corner)
        w, h = self.layout.size / self.window.zoom
        return Box(x, y, w, h).grown(1 / CONTEXT, 1 / CONTEXT)
