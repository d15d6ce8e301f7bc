"""The compiled loops of the HOG descriptor."""

import numpy as np
from numba import njit

from heel.types import Array

BINS = 9
BLOCKS = 16
"""Blocks across and down a box, the paper's m and n."""

SPAN = 2
"""A block is this many steps of the grid wide, so neighbours overlap, as in Dalal's HOG."""

STEPS = BLOCKS + SPAN - 1
LENGTH = BLOCKS * BLOCKS * BINS


@njit("(f4[:, ::1], f4[:, ::1])", cache=True, fastmath=True)
def integrate(magnitude: Array, angle_rad: Array) -> Array:
    """H(x, y, k): the gradient in orientation bin k, summed over all pixels above and left."""
    height, width = magnitude.shape
    total = np.zeros((height + 1, width + 1, BINS), np.float32)
    rows = total.reshape(height + 1, -1)
    for y in range(height):
        row, above = rows[y + 1], rows[y]
        for x in range(width):
            position = angle_rad[y, x] * np.float32(BINS / np.pi)
            lower = np.uint32(position)
            share = (position - np.float32(lower)) * magnitude[y, x]
            total[y + 1, x + 1, lower % BINS] = magnitude[y, x] - share
            total[y + 1, x + 1, (lower + 1) % BINS] = share
        for k in range(BINS):
            running = np.float32(0)
            for x in range(width + 1):
                running += total[y + 1, x, k]
                total[y + 1, x, k] = running
        for i in range(len(row)):
            row[i] += above[i]
    return total


@njit("(f4[:, :, ::1], f8[:, :], f8)", cache=True, fastmath=True, error_model="numpy")
def block_histograms(total: Array, boxes: Array, floor: float) -> Array:
    """Each box's blocks, from four corners each, scaled to a length of one or less.

    A block whose mean gradient is well under `floor` stays short, so that noise counts little.
    """
    out = np.empty((len(boxes), BINS, BLOCKS * BLOCKS), np.float32)
    corners = np.empty((BINS, STEPS + 1, STEPS + 1), np.float32)
    columns = np.empty(STEPS + 1, np.uint32)
    scale = np.empty(BLOCKS * BLOCKS, np.float32)
    for n in range(len(boxes)):
        x, y, w, h = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        for j in range(STEPS + 1):
            columns[j] = min(max(int(x + w * j / STEPS + 0.5), 0), total.shape[1] - 1)
        for i in range(STEPS + 1):
            row = np.uint32(min(max(int(y + h * i / STEPS + 0.5), 0), total.shape[0] - 1))
            for j in range(STEPS + 1):
                for k in range(BINS):
                    corners[k, i, j] = total[row, columns[j], k]
        scale[:] = (floor * w * h * (SPAN / STEPS) ** 2) ** 2 + 1e-6
        for k in range(BINS):
            for i in range(BLOCKS):
                for j in range(BLOCKS):
                    out[n, k, i * BLOCKS + j] = (
                        corners[k, i + SPAN, j + SPAN] - corners[k, i + SPAN, j]
                    ) - (corners[k, i, j + SPAN] - corners[k, i, j])
            for b in range(BLOCKS * BLOCKS):
                scale[b] += out[n, k, b] * out[n, k, b]
        for b in range(BLOCKS * BLOCKS):
            scale[b] = np.float32(1) / np.sqrt(scale[b])
        for k in range(BINS):
            for b in range(BLOCKS * BLOCKS):
                out[n, k, b] *= scale[b]
    return out


@njit("(f4[:, :, ::1],)", cache=True, fastmath=True, error_model="numpy")
def standardise(blocks: Array) -> None:
    """Take each block's mean from its bins, and give each descriptor a length of one."""
    mean = np.empty(BLOCKS * BLOCKS, np.float32)
    for n in range(len(blocks)):
        mean[:] = 0
        for k in range(BINS):
            for b in range(BLOCKS * BLOCKS):
                mean[b] += blocks[n, k, b] * np.float32(1 / BINS)
        energy = np.float32(1e-3)
        for k in range(BINS):
            for b in range(BLOCKS * BLOCKS):
                blocks[n, k, b] -= mean[b]
                energy += blocks[n, k, b] * blocks[n, k, b]
        scale = np.float32(1) / np.sqrt(energy)
        for k in range(BINS):
            for b in range(BLOCKS * BLOCKS):
                blocks[n, k, b] *= scale
