"""Footage of real people that needs no download: a window moving over Ultralytics' sample photo."""

import math
from importlib.util import find_spec
from pathlib import Path

import cv2

from heel.crops import crop
from heel.geometry import Box

SIZE = (640, 360)
_WINDOW = (1440, 810)
_MAN_IN_LIGHT_COAT = Box(50, 398, 195, 505)  # Model-labelled, in the photo's pixels.


def street(frames=60, sweep=300):
    """Yield images, each with the box of one man, who sways `sweep` photo pixels to either side."""
    photo = cv2.imread(str(Path(find_spec("ultralytics").origin).parent / "assets" / "bus.jpg"))
    man, scale = _MAN_IN_LIGHT_COAT, SIZE[0] / _WINDOW[0]
    for index in range(frames):
        window = Box.around(man.cx + sweep * math.sin(index / 20), man.cy, *_WINDOW)
        box = Box(man.x - window.x, man.y - window.y, man.w, man.h)
        yield crop(photo, window, SIZE), Box(*(value * scale for value in box))
