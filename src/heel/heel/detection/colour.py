"""Describe anything by the colours of its horizontal stripes. It needs no weights."""

import numpy as np

from heel.crops import quick_crop
from heel.geometry import Box
from heel.types import Array, Image

_WIDTH, _HEIGHT = 16, 48
_STRIPES = 10
_LIGHTNESS_BINS = 7
_HUE_BINS = 5

# Clothes indoors are mostly dull, so the hue bins span only this much chromaticity.
_CHROMA_SPAN = 0.25
# Added to each pixel's sum, so that the noise of dark pixels does not read as hue.
_DARK = 60
_RELATIVE_LEVEL = 90


def _soft_bins(values: Array, count: int) -> Array:
    """Share each value from 0 to 1 between its two nearest bins, which are the first axis."""
    position = np.clip(values, 0, 1) * (count - 1)
    return np.maximum(
        1 - np.abs(np.subtract.outer(np.arange(count, dtype=np.float32), position)), 0
    )


_ROWS = _soft_bins(np.linspace(0, 1, _HEIGHT, dtype=np.float32), _STRIPES)
# The sides of a box are mostly background.
_COLUMNS = np.exp(-0.5 * np.linspace(-2.1, 2.1, _WIDTH, dtype=np.float32) ** 2)


class ColourStripes:
    name = "colour"

    def __init__(self, *, relative: bool = False) -> None:
        """`relative` measures lightness against the box's own, which a shadow does not change."""
        self._relative = relative

    def screen(self, image: Image, box: Box, gains: Array, like: Array) -> float:
        """Everyone passes, as no test is cheaper than the embedding."""
        return 0.0

    def embed(self, image: Image, box: Box, gains: Array) -> Array:
        """A vector of length 1. The product of two is their mean Bhattacharyya coefficient."""
        patch = quick_crop(image, box, (_WIDTH, _HEIGHT))
        pixels = np.ascontiguousarray(patch.transpose(2, 0, 1)) * gains[:, None, None]
        if self._relative:
            level = float((pixels * _COLUMNS).mean() / _COLUMNS.mean())
            pixels *= _RELATIVE_LEVEL / max(level, _DARK / 2)
        blue, green, red = np.minimum(pixels, 255)
        total = blue + green + red
        span = (total + _DARK) * _CHROMA_SPAN
        redness = _soft_bins((red - green) / span + 0.5, _HUE_BINS)
        yellowness = _soft_bins(((red + green) / 2 - blue) / span + 0.5, _HUE_BINS)
        hue = (redness[:, None] * yellowness).reshape(-1, _HEIGHT, _WIDTH)
        lightness = _soft_bins((total / 765) ** 0.6, _LIGHTNESS_BINS) * _COLUMNS
        rows = lightness.transpose(1, 0, 2) @ hue.transpose(1, 2, 0)
        stripes = _ROWS @ rows.reshape(_HEIGHT, -1)
        return np.sqrt(stripes / (stripes.sum(axis=1, keepdims=True) * _STRIPES)).ravel()
