"""The fragments' votes for the whole box (the paper's section 1.2)."""

import math

import numpy as np

from heel.geometry import Box
from heel.types import Array

SLACK_PX = 2
"""How far a fragment may settle from its place in the box."""

SLIDE_COST = 0.01
"""For each square pixel of a shift, so that a fragment on a straight edge does not slide."""

SETTLING_SHARPNESS = 40.0
"""A shift that fits worse by one over this counts e times less."""

SHORT_ARM_PX2 = 20.0
"""Fragments that lie close together say little of the size. This shrinks their say."""


def square(radius: int) -> Array:
    """Every whole x, y shift within `radius`. The middle row is no shift."""
    return np.array(list(np.ndindex(2 * radius + 1, 2 * radius + 1))) - radius


SLACK = square(SLACK_PX)


def settle(fit: Array, similarity: Array) -> tuple[Array, Array]:
    """Each fragment's shift within `SLACK`, to a fraction of a pixel, and its similarity there."""
    fit = fit - SLIDE_COST * (SLACK**2).sum(axis=1)
    weights = np.exp(SETTLING_SHARPNESS * (fit - fit.max(axis=1, keepdims=True)))
    peaks = similarity[np.arange(len(fit)), fit.argmax(axis=1)]
    return weights @ SLACK / weights.sum(axis=1, keepdims=True), peaks


def vote_weights(votes: Array, last: Box, trust: Array) -> Array:
    """(8), with distances in mean sides, and each vote also weighed by its fragment's match."""
    offsets = votes[:, :2] + votes[:, 2:] / 2 - (last.cx, last.cy)
    weights = trust * np.exp(-np.hypot(*offsets.T) / math.sqrt(last.area))
    return np.asarray(weights / weights.sum())


def spreading(places: Array, shifts: Array, trust: Array) -> float:
    """The relative growth that best explains how the fragments moved apart, by least squares."""
    weights = trust / trust.sum()
    arms = places - weights @ places
    reach = weights @ (arms**2).sum(axis=1) + SHORT_ARM_PX2
    return float(weights @ (arms * shifts).sum(axis=1) / reach)
