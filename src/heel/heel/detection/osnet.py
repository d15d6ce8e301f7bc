"""Describe a person with OSNet, a small re-identification network, and by their colours."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from heel.crops import crop
from heel.detection.colour import ColourStripes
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

COLOUR_SHARE = 0.25
"""OSNet was trained to ignore a camera's tint. Within one camera, exact colour is evidence too."""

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

    def embed(self, image: Image, box: Box, gains: Array) -> Array:
        """A vector of length 1."""
        # One table does the gains and the scaling, in a single pass over the pixels.
        table = (np.minimum(_LEVELS * gains, 255) - _MEAN[::-1]) / _DEVIATION[::-1]
        planes = cv2.LUT(crop(image, box, _SIZE), table[None]).transpose(2, 0, 1)[::-1]
        features = self._network(np.ascontiguousarray(planes)[None])[0][0]
        features *= (1 - COLOUR_SHARE) ** 0.5 / max(float(np.linalg.norm(features)), 1e-9)
        return np.concatenate([features, COLOUR_SHARE**0.5 * self._colour.embed(image, box, gains)])
