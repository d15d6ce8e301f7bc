"""Patches for the trackers that work on brightness alone."""

import cv2

from heel.crops import crop
from heel.geometry import Box, Size
from heel.types import Array


def grey_crop(image: Array, box: Box, size: Size) -> Array:
    return cv2.cvtColor(crop(image, box, size), cv2.COLOR_BGR2GRAY)
