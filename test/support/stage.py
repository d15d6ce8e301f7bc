"""A patterned target on a patterned wall, where a test decides its box on every frame."""

import cv2
import numpy as np

from heel.crops import crop
from heel.geometry import Box

SIZE = (320, 240)
START = Box(140, 80, 40, 80)


def pattern(seed, size, colour, grain_px=8):
    """Blotches of light and shade around one BGR colour."""
    rng = np.random.default_rng(seed)
    shape = (size[1] // grain_px + 2, size[0] // grain_px + 2)
    coarse = colour + rng.normal(0, 40, (*shape, 1)) + rng.normal(0, 8, (*shape, 3))
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)


WALL = pattern(1, SIZE, (130, 140, 120), grain_px=14)
TARGET = pattern(2, (80, 160), (60, 70, 190), grain_px=16)
SCREEN = pattern(3, (120, 160), (170, 110, 70), grain_px=20)


def paste(image, picture, box):
    """A copy of the image with the picture stretched over the box, which may reach outside."""
    height, width = image.shape[:2]
    sx, sy = picture.shape[1] / box.w, picture.shape[0] / box.h
    left, top, right, bottom = (max(round(v), 0) for v in (box.x, box.y, box.right, box.bottom))
    right, bottom = min(right, width), min(bottom, height)
    image = image.copy()
    if right > left and bottom > top:
        size = (right - left, bottom - top)
        part = Box((left - box.x) * sx, (top - box.y) * sy, size[0] * sx, size[1] * sy)
        image[top:bottom, left:right] = crop(picture, part, size)
    return image


def scene(box=START, *, covered=False):
    image = paste(WALL, TARGET, box)
    return paste(image, SCREEN, box.grown(1.8, 1.4)) if covered else image


def moved(box, dx, dy=0):
    return box._replace(x=box.x + dx, y=box.y + dy)
