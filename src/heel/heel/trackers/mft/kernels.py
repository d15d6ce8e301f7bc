"""The compiled loops of the fern detector, of MIL boosting and of nearest-neighbour matching.

Their signatures make them compile on import, and not in the middle of a run.
"""

import numpy as np
from numba import njit

from heel.types import Array

SIDE = 15
"""A fragment is always seen at this many pixels across and down."""

STRIDE = 2
"""A template samples its fragment at every second pixel, as the channels are smooth."""

POSITIVE_WEIGHT = 2.0
"""Positives are the fewer, so each counts double."""

LEAF_MEMORY = 30.0
"""A leaf that holds this many samples fades the older ones."""


@njit("(u1[:, ::1], i8[:, :, ::1], f4[:, ::1], i8[::1])", cache=True, fastmath=True)
def scan(grey: Array, pairs: Array, log_odds: Array, chosen: Array) -> Array:
    """The sum of the chosen ferns' log odds, for the window at every corner."""
    height, width = grey.shape
    # The rows are scanned as one line, which vectorises; windows that wrap round are cut off last.
    count = (height - SIDE) * width + width - SIDE + 1
    flat = grey.ravel()
    total = np.zeros((height - SIDE + 1) * width, np.float32)
    leaves = np.empty(count, np.uint16)
    for fern in chosen:
        leaves[:] = 0
        for x0, y0, x1, y1 in pairs[fern]:
            first, second = flat[y0 * width + x0 :], flat[y1 * width + x1 :]
            for i in range(count):
                leaves[i] = leaves[i] + leaves[i] + np.uint16(first[i] > second[i])
        table = log_odds[fern]
        for i in range(count):
            total[i] += table[leaves[i]]
    return total.reshape(-1, width)[:, : width - SIDE + 1]


@njit("(u1[:, ::1], i8[:, :], i8[:, :, ::1])", cache=True)
def leaves_at(grey: Array, corners: Array, pairs: Array) -> Array:
    """The leaf that each fern (a row) gives each window (a column), by its top left x, y."""
    pixels = np.empty((SIDE, SIDE, len(corners)), np.uint8)
    for n in range(len(corners)):
        for y in range(SIDE):
            row = grey[corners[n, 1] + y, corners[n, 0] :]
            for x in range(SIDE):
                pixels[y, x, n] = row[x]
    leaves = np.zeros((len(pairs), len(corners)), np.uint16)
    for fern in range(len(pairs)):
        out = leaves[fern]
        for x0, y0, x1, y1 in pairs[fern]:
            first, second = pixels[y0, x0], pixels[y1, x1]
            for n in range(len(corners)):
                out[n] = out[n] + out[n] + np.uint16(first[n] > second[n])
    return leaves


@njit("(f4[:, :, ::1], f4[:, ::1], u2[:, ::1], i8)", cache=True, fastmath=True)
def count_leaves(counts: Array, log_odds: Array, leaves: Array, positives: int) -> Array:
    """Add the samples, positives first, to their leaves. Gives h_m(x_j), as it then stands."""
    votes = np.empty(leaves.shape, np.float32)
    for fern in range(len(leaves)):
        for n, leaf in enumerate(leaves[fern]):
            against, favour = counts[fern, leaf, 0], counts[fern, leaf, 1]
            if n < positives:
                favour += POSITIVE_WEIGHT
            else:
                against += 1.0
            kept = min(LEAF_MEMORY / (against + favour), 1.0)
            counts[fern, leaf, 0], counts[fern, leaf, 1] = kept * against, kept * favour
            log_odds[fern, leaf] = np.log(np.float32((kept * favour + 1) / (kept * against + 1)))
        for n, leaf in enumerate(leaves[fern]):
            votes[fern, n] = log_odds[fern, leaf]
    return votes


@njit("(f4[:, ::1], i8, i8)", cache=True, fastmath=True, error_model="numpy")
def choose_ferns(votes: Array, positives: int, count: int) -> Array:
    """Algorithm 1 on `votes`, h_m(x_j). The positives are one bag; each negative is its own."""
    ferns, samples = votes.shape
    odds = np.exp(votes).astype(np.float64)
    strong = np.ones(samples)  # exp(H), so that 1 − σ(H + h) is 1 / (1 + exp(H)·exp(h)).
    chosen = np.empty(count, np.int64)
    free = np.ones(ferns, np.bool_)
    for k in range(count):
        best = -1e300
        for m in range(ferns):
            if not free[m]:
                continue
            none = 1.0
            for j in range(positives):
                none /= 1 + strong[j] * odds[m, j]
            likelihood = np.log(max(1 - none, 1e-300))  # (2)
            for j in range(positives, samples, 8):  # One logarithm serves several bags.
                product = 1.0
                for i in range(j, min(j + 8, samples)):
                    product *= 1 + strong[i] * odds[m, i]
                likelihood -= np.log(product)
            if likelihood > best:  # (4)
                best, chosen[k] = likelihood, m
        free[chosen[k]] = False
        strong *= odds[chosen[k]]
    return chosen


@njit("(f4[:, :, ::1], i8[:, :], i8[:, ::1], f4[:, :, ::1], f8)", cache=True, fastmath=True)
def patches_at(planes: Array, corners: Array, offsets: Array, masks: Array, floor: float) -> Array:
    """Feature vectors: the channels at every `STRIDE` pixels, at a length of one or less.

    There is one for each fragment (its offset and mask of weights) in each box (its corner).
    A patch whose values are well under `floor` stays short, and so matches nothing.
    """
    samples, depth = masks.shape[1], planes.shape[2]
    out = np.empty((len(offsets), len(corners), samples * samples * depth), np.float32)
    for k in range(len(offsets)):
        least = np.float32(floor * floor * (masks[k] ** 2).sum())
        for n in range(len(corners)):
            left, top = corners[n, 0] + offsets[k, 0] + 1, corners[n, 1] + offsets[k, 1] + 1
            patch = out[k, n]
            for y in range(samples):
                for x in range(samples):
                    pixel, weight = planes[top + STRIDE * y, left + STRIDE * x], masks[k, y, x]
                    to = patch[(y * samples + x) * depth :]
                    for channel in range(depth):
                        to[channel] = weight * pixel[channel]
            energy = least
            for i in range(len(patch)):
                energy += patch[i] * patch[i]
            scale = np.float32(1) / np.sqrt(energy)
            for i in range(len(patch)):
                patch[i] *= scale
    return out
