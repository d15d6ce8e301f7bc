"""The layout of an `osnet` embedding: the network's features, and then the colours."""

import numpy as np

from heel.types import Array

FEATURES = 512

COLOUR_SHARE = 0.25
"""OSNet was trained to ignore a camera's tint. Within one camera, exact colour is evidence too."""


def joined(features: Array, colours: Array) -> Array:
    """A vector of length 1. The root keeps a few strong features from deciding a match."""
    parts = (np.sqrt(np.maximum(features, 0)), 1 - COLOUR_SHARE), (colours, COLOUR_SHARE)
    return np.concatenate(
        [part * (share**0.5 / max(float(np.linalg.norm(part)), 1e-9)) for part, share in parts]
    )
