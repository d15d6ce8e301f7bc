"""Cut patches out of an image, at a cost that depends on the patch and not on the image."""

import cv2
import numpy as np

from heel.geometry import Box, Size
from heel.types import Array, size_of


def crop(image: Array, box: Box, size: Size) -> Array:
    """`box` resampled to `size`, with the image's edge pixels repeated beyond it."""
    width, height = size
    over = _oversampling(box, size)
    sx, sy = box.w / (width * over), box.h / (height * over)
    to_image = np.array([[sx, 0, box.x + (sx - 1) / 2], [0, sy, box.y + (sy - 1) / 2]])
    patch = cv2.warpAffine(
        image,
        to_image,
        (width * over, height * over),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(patch, size, interpolation=cv2.INTER_AREA) if over > 1 else patch


def quick_crop(image: Array, box: Box, size: Size) -> Array:
    """`crop` in less time, for the whole pixels of `box` that are in the image."""
    box = box.whole_pixels(size_of(image))
    over = _oversampling(box, size)
    pixels = image[int(box.y) : int(box.bottom), int(box.x) : int(box.right)]
    patch = cv2.resize(pixels, (size[0] * over, size[1] * over))
    return cv2.resize(patch, size, interpolation=cv2.INTER_AREA) if over > 1 else patch


def _oversampling(box: Box, size: Size) -> int:
    """Two samples a pixel each way, averaged, take the worst of the aliasing out of a large box."""
    return 2 if box.area > 4 * size[0] * size[1] else 1
