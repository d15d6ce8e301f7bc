"""The HOG descriptor of any box, read from an integral histogram (the paper's section 1.1)."""

import math

import cv2
import numpy as np

from heel.geometry import Box
from heel.trackers.correlation import correlate, energies
from heel.trackers.crops import grey_crop
from heel.trackers.shog import kernels
from heel.trackers.shog.kernels import BINS, BLOCKS, SPAN, STEPS
from heel.trackers.window import Window
from heel.types import Array, Image

SIDE_PX = 48
"""The target is resampled to this mean side: about three pixels to a step of the block grid."""

MAX_ASPECT = 6.0
"""A thinner target is stretched, or its blocks would be under a pixel wide."""

SMOOTHING_PX = 0.7

CLEAN_NOISE = 6.0
NOISE_SMOOTHING = 0.14
"""Image pixels of further smoothing for each grey level of noise beyond that of a clean image."""

GRADIENT_FLOOR = 2.0
"""Grey levels across two pixels. This plus half the window's mean gradient counts as noise."""


class IntegralHistogram:
    """The gradients within `reach` mean sides of `box`."""

    def __init__(self, image: Image, box: Box, reach: float) -> None:
        stretch = math.sqrt(min(max(box.w / box.h, 1 / MAX_ASPECT), MAX_ASPECT))
        target = round(SIDE_PX * stretch), round(SIDE_PX / stretch)
        self._margin = math.ceil(reach * SIDE_PX)
        self._window = Window.around(box, target, (self._margin, self._margin))
        self._step_px = np.divide(target, STEPS)
        self._steps = (self._margin / self._step_px).astype(int)
        grey = grey_crop(image, *self._window).astype(np.float32)
        smooth = cv2.GaussianBlur(grey, (5, 5), SMOOTHING_PX)
        if (excess := noise_level(image) - CLEAN_NOISE) > 0:
            zoom = float(self._window.zoom.mean())
            smooth = cv2.GaussianBlur(smooth, (0, 0), min(NOISE_SMOOTHING * excess * zoom, 3))
        magnitude, angle = gradients(smooth)
        self._total = kernels.integrate(magnitude, angle)
        self._floor = GRADIENT_FLOOR + cv2.mean(magnitude)[0] / 2

    def describe(self, boxes: Array) -> Array:
        """H, a row for each x, y, w, h row of `boxes`."""
        window = self._window
        inside = np.hstack([window.from_image(boxes[:, :2]), boxes[:, 2:] * window.zoom])
        blocks = kernels.block_histograms(self._total, inside, self._floor)
        kernels.standardise(blocks)
        return np.asarray(blocks).reshape(len(boxes), kernels.LENGTH)

    def correlations(self, descriptor: Array) -> Array:
        """H·`descriptor` for each shift of the box within reach, by whole steps of its grid.

        Such boxes share their blocks, so each block is read only once.
        """
        columns, rows = (
            np.floor(self._margin + step * np.arange(-count, STEPS + count + 1) + 0.5).astype(int)
            for step, count in zip(self._step_px, self._steps, strict=True)
        )
        corners = self._total[np.ix_(rows, columns)]
        strips = corners[SPAN:] - corners[:-SPAN]
        blocks = strips[:, SPAN:] - strips[:, :-SPAN]
        blocks /= np.sqrt(energies(blocks) + (self._floor * self._step_px.prod() * SPAN**2) ** 2)
        blocks -= blocks @ np.full((BINS, 1), 1 / BINS, np.float32)
        template = np.ascontiguousarray(descriptor.reshape(BINS, BLOCKS, BLOCKS).transpose(1, 2, 0))
        squares = correlate(energies(blocks), np.ones((BLOCKS, BLOCKS, 1), np.float32))
        return np.asarray(correlate(blocks, template) / np.sqrt(squares + 1e-3))

    def shifts_at(self, cells: Array) -> Array:
        """The shifts, in the image's pixels, of these x, y places in `correlations`."""
        return np.asarray((cells - self._steps) * self._step_px / self._window.zoom)


def gradients(grey: Array) -> tuple[Array, Array]:
    """G(x, y) and θ(x, y). The bins repeat after π, which makes the gradient unsigned."""
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    return cv2.cartToPolar(across, down)


def noise_level(image: Image) -> float:
    """The noise in grey levels, from the median of the finest diagonal detail."""
    rows, columns = (np.linspace(0, side - 1, 32).astype(int) for side in image.shape[:2])
    corners = [image[np.ix_(rows - y, columns - x)] for y in (0, 1) for x in (0, 1)]
    a, b, c, d = (cv2.cvtColor(part, cv2.COLOR_BGR2GRAY).astype(int) for part in corners)
    return float(np.median(np.abs(a - b - c + d))) / (2 * 0.6745)


def describe(image: Image, box: Box) -> Array:
    """The descriptor of one box."""
    return np.asarray(IntegralHistogram(image, box, 0.05).describe(np.array([box]))[0])
