"""Describe each pixel by its shade, colour and edges, in a way that the light hardly changes."""

import cv2
import numpy as np

from heel.types import Array, Image

CHANNELS = 8
"""Shade, two of colour, the edges' strength, and four of their direction θ."""

SHADE_WEIGHT, COLOUR_WEIGHT = 0.8, 1.2
STRENGTH_WEIGHT, DIRECTION_WEIGHTS = 1.0, (1.5, 1.0)
"""Each channel's say in a correlation. The direction's are those of 2θ and of 4θ."""

GAMMA_CURVE = (255 * np.linspace(0, 1, 256) ** 0.5).astype(np.float32)
"""A square root, which gives the detail in a shadow more of the range."""

SHADE_PX, COLOUR_PX, EDGE_PX = 13, 41, 7
"""Each is measured against its surroundings, in a square of this side."""

SHADE_FLOOR, COLOUR_FLOOR, EDGE_FLOOR = 6.0, 6.0, 4.0
"""Levels of 255. Fainter detail than this is noise, and is not amplified."""

SMOOTHING_PX = 0.6
POOLING_PX = 1.0
"""Colour and edges are spread this far, so that they still match after a small change of pose."""


def channels(image: Image) -> Array:
    """An array of rows, columns and `CHANNELS`. All are 0 where the image is blank."""
    luma, red, blue = cv2.split(cv2.cvtColor(cv2.LUT(image, GAMMA_CURVE), cv2.COLOR_BGR2YCrCb))
    luma = cv2.GaussianBlur(luma, (3, 3), SMOOTHING_PX)
    return cv2.merge([_shade(luma), *_colour(red, blue), *_edges(luma)])


def _shade(luma: Array) -> Array:
    detail = luma - _mean(luma, SHADE_PX)
    return np.asarray(SHADE_WEIGHT * detail / np.sqrt(_mean(detail**2, SHADE_PX) + SHADE_FLOOR**2))


def _colour(red: Array, blue: Array) -> list[Array]:
    """The hue in which a pixel differs from its surroundings, so a colour cast drops out."""
    red, blue = (_pooled(plane) - _mean(plane, COLOUR_PX) for plane in (red, blue))
    gain = COLOUR_WEIGHT / np.sqrt(red**2 + blue**2 + COLOUR_FLOOR**2)
    return [gain * red, gain * blue]


def _edges(luma: Array) -> list[Array]:
    """The Fourier series of a histogram of unsigned gradients, up to its second harmonic."""
    across = cv2.Sobel(luma, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(luma, cv2.CV_32F, 0, 1, ksize=1)
    square = across**2 + down**2 + 1e-6
    strength = np.sqrt(square / (_mean(square, EDGE_PX) + EDGE_FLOOR**2))
    cos, sin = (across**2 - down**2) / square, 2 * across * down / square  # Of 2θ.
    first, second = (weight * strength for weight in DIRECTION_WEIGHTS)
    planes = [
        STRENGTH_WEIGHT * (strength - _mean(strength, SHADE_PX)),
        first * cos,
        first * sin,
        second * (cos**2 - sin**2),
        second * 2 * cos * sin,
    ]
    return [_pooled(plane) for plane in planes]


def _mean(plane: Array, side_px: int) -> Array:
    return cv2.blur(plane, (side_px, side_px))


def _pooled(plane: Array) -> Array:
    return cv2.GaussianBlur(plane, (5, 5), POOLING_PX)
