"""The tracker of the paper's section 2, whose equations are not numbered."""

import math
from dataclasses import dataclass

import numpy as np

from heel.geometry import Box, ious
from heel.params import Params, param
from heel.paths import user_path
from heel.trackers.base import Tracker, bounded
from heel.trackers.presence import Levels, Presence
from heel.trackers.shog.basis import PEOPLE, Basis
from heel.trackers.shog.descriptor import IntegralHistogram, describe
from heel.trackers.shog.particles import Particles
from heel.trackers.shog.target import TargetModel
from heel.trackers.window import local_maxima
from heel.types import Array, Estimate, Image, size_of

CONTEXT = 1.2
"""A particle's box is this much larger than the target, so that it holds the outline."""

PERSON_ASPECT = 1.8
"""A first box at least this many times taller than wide is taken for a person."""

OUT_SHARPNESS = 40.0
"""One over the variance of the Gaussian in d_out, for descriptors of length one."""

IN_SHARPNESS = 60.0
"""The same in d_in, along the subspace's weakest direction."""

REACH = 1.2
"""Mean sides searched around the prediction, until the target is lost."""

JUMP_COST = 0.29
"""The motion prior: the correlation that a box forfeits at the edge of the search."""

PEAKS, PROPOSALS = 12, 3
PROPOSAL_MARGIN = 0.08
"""Of the correlation's peaks, the best few get particles if they come this near to the best."""

LOOK_ALIKES, LOOK_ALIKE_IOU = 3, 0.45
"""The best few peaks that overlap the target by less than this are learned as background."""

LEVELS = Levels(usual=0.38, lost=0.52, clear=0.66, found=0.72)


@dataclass(frozen=True)
class ShogParams(Params):
    basis: str = param(
        "auto",
        "The subspace: people, first-frame, a file made by `heel train shog`, or auto, which is "
        "people for a tall box and first-frame for any other",
    )
    particles: int = param(100, "More place the box more finely, but take time", low=10, high=2000)
    learning_rate: float = param(0.07, "How fast the target's descriptor follows its looks")


class Shog(Tracker):
    params: ShogParams = ShogParams()

    def __init__(self, params: ShogParams, *, seed: int = 0, threads: int = 1) -> None:
        super().__init__(params, seed=seed, threads=threads)
        built_in = params.basis in ("auto", "people", "first-frame")
        self._stored = Basis.load(PEOPLE if built_in else user_path(params.basis))

    def _init(self, image: Image, box: Box) -> None:
        choice, outer = self.params.basis, box.grown(CONTEXT, CONTEXT)
        if choice == "first-frame" or (choice == "auto" and box.h < PERSON_ASPECT * box.w):
            self.basis = Basis.from_first_frame(image, outer, self.rng)
        else:
            self.basis = self._stored.with_context(CONTEXT)
        self._target = TargetModel(describe(image, outer), self.params.learning_rate)
        self._start_at(box)

    def _correct(self, image: Image, box: Box) -> None:
        self._target.correct(describe(image, box.grown(CONTEXT, CONTEXT)))
        self._start_at(box)

    def _start_at(self, box: Box) -> None:
        self._box = box
        self._particles = Particles(box.grown(CONTEXT, CONTEXT), self.params.particles, self.rng)
        self._presence = Presence(LEVELS)

    def _update(self, image: Image) -> Estimate:
        self._particles.predict()
        predicted = self._particles.mean
        reach = self._presence.reach(REACH)
        gradients = IntegralHistogram(image, predicted, reach)
        shifts, correlations = self._peaks(gradients)
        found = self._filter(gradients, shifts, correlations, reach * math.sqrt(predicted.area))
        seen = gradients.describe(np.array([found]))[0]
        self._judge(found, self._target.score(seen), image)
        if self._presence.clear:
            peaks = np.array(predicted) + np.pad(shifts, ((0, 0), (0, 2)))
            beside = peaks[ious(peaks, found) < LOOK_ALIKE_IOU][:LOOK_ALIKES]
            self._target.learn(seen, gradients.describe(beside))
        return Estimate(self._box, self._presence.confidence)

    def _peaks(self, gradients: IntegralHistogram) -> tuple[Array, Array]:
        """The shifts from the prediction that look most like the target, and their correlations."""
        correlations = gradients.correlations(self._target.recent)
        cells = local_maxima(correlations, radius=2, count=PEAKS, above=-np.inf)
        return gradients.shifts_at(cells), correlations[cells[:, 1], cells[:, 0]]

    def _filter(
        self, gradients: IntegralHistogram, shifts: Array, correlations: Array, reach_px: float
    ) -> Box:
        """p(X|Z) ∝ p(Z|X) p(X|X_t-1), sampled around the best of the peaks."""
        predicted, centre = self._particles.mean, self._target.centre

        def jump_cost(jumps: Array) -> Array:
            return np.asarray(JUMP_COST * np.hypot(*jumps.T) / reach_px)

        def log_posterior(boxes: Array) -> Array:
            jumps = boxes[:, :2] + boxes[:, 2:] / 2 - (predicted.cx, predicted.cy)
            prior = -2 * OUT_SHARPNESS * jump_cost(jumps)  # d_out is about 2 − 2·correlation.
            return np.asarray(log_likelihood(gradients.describe(boxes), self.basis, centre) + prior)

        merits = correlations - jump_cost(shifts)
        best = np.argsort(-merits, kind="stable")[:PROPOSALS]
        best = best[merits[best] > merits.max() - PROPOSAL_MARGIN]
        return self._particles.filter(log_posterior, shifts[best])

    def _judge(self, found: Box, score: float, image: Image) -> None:
        """Take a good match whole, and of a faint one only its place."""
        self._presence.judge(score)
        if not self._presence.lost_frames:
            self._box = found.grown(1 / CONTEXT, 1 / CONTEXT)
        else:
            self._particles.velocities[:] = 0
            if self._presence.worth_following:
                self._box = Box.around(found.cx, found.cy, self._box.w, self._box.h)
        self._box = bounded(self._box, size_of(image))
        self._particles.move_to(self._box.grown(CONTEXT, CONTEXT))


def log_likelihood(descriptors: Array, basis: Basis, target: Array) -> Array:
    """log p(Z|X) = log p_dout + log p_din, with the subspace laid through the target."""
    offsets = descriptors - target
    within = (offsets @ basis.vectors) ** 2  # S = Wᵀ(H − mean), less the target's own S.
    d_out = np.einsum("ij,ij->i", offsets, offsets) - within.sum(axis=1)
    d_in = within @ (basis.deviations[-1] / basis.deviations) ** 2
    return np.asarray(-OUT_SHARPNESS * d_out - IN_SHARPNESS * d_in)
