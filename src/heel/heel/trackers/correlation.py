"""Slide a template of many channels over a field of them."""

import numpy as np
from numba import njit

from heel.types import Array


@njit("(f4[:, :, ::1], f4[:, :, ::1])", cache=True, fastmath=True)
def correlate(field: Array, template: Array) -> Array:
    """The template's product with the part of the field at each top left corner that holds it."""
    height, width, depth = template.shape
    out = np.zeros((field.shape[0] - height + 1, field.shape[1] - width + 1), np.float32)
    lines, weights = field.reshape(len(field), -1), template.reshape(height, -1)
    for y in range(out.shape[0]):
        for row in range(height):
            weight = weights[row]
            for x in range(out.shape[1]):
                line, total = lines[y + row, x * depth :], np.float32(0)
                for i in range(width * depth):
                    total += line[i] * weight[i]
                out[y, x] += total
    return out


def energies(field: Array) -> Array:
    """The sum of the squares of each pixel's channels, as a field of one channel."""
    return np.asarray(np.einsum("ijk,ijk->ij", field, field)[..., None])
