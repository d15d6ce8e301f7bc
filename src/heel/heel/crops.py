"""Cut patches out of an image, at a cost that depends on the patch and not on the image."""

import cv2
import numpy as np

from heel.geometry import Box, Size
from heel.types import Array


def crop(image: Array, box: Box, size: Size) -> Array:
    """`box` resampled to `size`, with the image's edge pixels repeated beyond it."""
    width, height = size
    # Two samples a pixel each way, averaged, take the worst of the aliasing out of a large box.
    over = 2 if box.w * box.h > 4 * width * height else 1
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
