"""Footage of real people that needs no download: a window moving over Ultralytics' sample photo."""

import math
from collections.abc import Iterator
from importlib.metadata import distribution

import cv2

from heel.crops import crop
from heel.geometry import Box
from heel.types import Image

SIZE = (640, 360)
_WINDOW = (1440, 810)
_MAN_IN_LIGHT_COAT = Box(50, 398, 195, 505)  # Model-labelled, in the photo's pixels.


def street(frames: int = 60, sweep: float = 300) -> Iterator[tuple[Image, Box]]:
    """Yield images, each with the box of one man, who sways `sweep` photo pixels to either side."""
    photo = cv2.imread(str(distribution("ultralytics").locate_file("ultralytics/assets/bus.jpg")))
    assert photo is not None, "Ultralytics' sample photo is missing"
    man, scale = _MAN_IN_LIGHT_COAT, SIZE[0] / _WINDOW[0]
    for index in range(frames):
        window = Box.around(man.cx + sweep * math.sin(index / 20), man.cy, *_WINDOW)
        box = Box(man.x - window.x, man.y - window.y, man.w, man.h)
        yield crop(photo, window, SIZE), Box(*(value * scale for value in box))
