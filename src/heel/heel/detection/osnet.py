"""Describe a person with OSNet, a small re-identification network, and by their colours."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from heel.crops import quick_crop
from heel.detection.colour import ColourStripes
from heel.detection.embedding import joined
from heel.geometry import Box
from heel.models import store
from heel.models.runtime import Network
from heel.types import Array, Image

NAME = "osnet_x0_25_msmt17"
WEIGHTS = (
    f"{NAME}_combineall_256x128_amsgrad_ep150_stp60_lr0.0015_b64_fb10_"
    "softmax_labelsmooth_flip_jitter.pth"
)
_URL = f"https://huggingface.co/kaiyangzhou/osnet/resolve/main/{WEIGHTS}"

UNLIKE = 0.57
"""One in 500 of the views that OSNet would match has a lower cosine to its owner's mean colours."""

_SIZE = (128, 256)
_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)
_LEVELS = np.arange(256, dtype=np.float32)[:, None]


def fetch_osnet() -> Path:
    def make(path: Path) -> None:
        weights = store.cached(WEIGHTS, partial(store.download, _URL))
        store.export("heel.detection.osnet_export:osnet", weights, path)

    return store.cached(f"{NAME}.onnx", make)


class Osnet:
    name = "osnet"

    def __init__(self, path: Path, *, threads: int = 1) -> None:
        self._network = Network(path, threads=threads)
        self._colour = ColourStripes(relative=True)

    def screen(self, image: Image, box: Box, gains: Array, like: Array) -> float:
        """By colour alone, at a tenth of an embedding's cost."""
        theirs = self._colour.embed(image, box, gains)
        wanted = like[-len(theirs) :]
        return float(theirs @ wanted / np.linalg.norm(wanted)) - UNLIKE

    def embed(self, image: Image, box: Box, gains: Array) -> Array:
        """A vector of length 1."""
        # One table does the gains and the scaling, in a single pass over the pixels.
        table = (np.minimum(_LEVELS * gains, 255) - _MEAN[::-1]) / _DEVIATION[::-1]
        batch = np.empty((1, 3, *_SIZE[::-1]), np.float32)
        for channel, plane in enumerate(cv2.split(quick_crop(image, box, _SIZE))):
            cv2.LUT(plane, table[:, channel], dst=batch[0, 2 - channel])
        features = self._network(batch)[0][0]
        return joined(features, self._colour.embed(image, box, gains))
