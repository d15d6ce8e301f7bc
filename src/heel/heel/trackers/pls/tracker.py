"""The paper's table 1. Numbers in brackets are its equations, rebuilt from the text around them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from heel.geometry import Box
from heel.params import Params, param
from heel.trackers.base import Tracker, bounded
from heel.trackers.pls.coding import CodeClassifier, Coder, Codes, shades
from heel.trackers.pls.subspaces import SubspaceModel
from heel.trackers.pls.view import SIDE_PX, Neighbourhood, taper_for
from heel.trackers.prediction import MovingBox
from heel.trackers.presence import Levels, Presence
from heel.trackers.window import local_maxima
from heel.types import Array, Estimate, Image, size_of

REACH = 1.3
"""Mean sides searched around the prediction, until the target is lost."""

STARTS, START_MARGIN = 3, 0.15
"""The search starts from the best few shifts, if their fit comes this near to the best."""

ALTERNATIONS = 3
SETTLED = 0.004
"""The search ends when J falls by less than this."""

PROBES = np.array(
    [
        [0.7, 0, 0, 0, 0],
        [0, 0.7, 0, 0, 0],
        [0, 0, 0.03, 0.03, 0],
        [0, 0, 0.03, -0.03, 0],
        [0, 0, 0, 0, 0.08],
    ]
)
"""The largest step of each round: across, down, in size, in aspect and in turn."""

STEADY_SHARE = 0.25
CODING_WEIGHT = 0.1
"""The say of the steady view, and of the codes' residual, in the representation error."""

BETA_1, BETA_2 = 0.02, 0.002
"""The weights in J of the classification loss and of the codes' elastic-net penalty."""

SHIFT_COST, SIZE_COST, ASPECT_COST, TURN_COST = 0.25, 6.0, 30.0, 2.0
"""What J charges for a shift to the edge of the search, and for the square of each other change."""

TURN_KEPT = 0.6
"""A target is expected to come back toward upright."""

SIZE_GAIN = 0.85
"""The share of a measured change of size that is taken."""

POSITIVES, NEGATIVES = 8, 28
JITTER = (0.4, 0.4, 0.01, 0.01, 0.02)
NEGATIVE_RING = (0.12, 0.9)
"""How far a negative lies from the target, in patch sides. The near ones sharpen the position."""

LOOK_ALIKES, LOOK_ALIKE_PX = 12, SIDE_PX / 4
"""The best-fitting places at least this far from the target are negatives too."""

LEARN_EVERY = 2
LEVELS = Levels(usual=0.6, lost=0.55, clear=0.68, found=0.75, faint=0.22)


@dataclass(frozen=True)
class PlsParams(Params):
    components: int = param(8, "PLS weight vectors in each subspace", low=1, high=32)
    subspaces: int = param(5, "K: how many different looks are remembered", low=1, high=20)


class Candidates(NamedTuple):
    """Each field has a row for each start of the search."""

    motions: Array
    patches: Array
    codes: Codes
    objective: Array


class Pls(Tracker):
    params: PlsParams = PlsParams()

    def _init(self, image: Image, box: Box) -> None:
        self._taper = taper_for(box)
        view = Neighbourhood(image, box, self._taper, REACH)
        positives, negatives = self._samples(view, np.zeros(5), rounds=2)
        count, components = self.params.subspaces, self.params.components
        self.appearance = SubspaceModel(positives, negatives, count, components)
        self._coder = Coder(positives, view.shape, self.rng)
        features = self._coder.code(np.concatenate([positives, negatives[:32]])).features
        self._classifier = CodeClassifier(features.shape[1])
        self._classifier.train(features, len(positives), epochs=10, rng=self.rng)
        self._start_at(box)

    def _correct(self, image: Image, box: Box) -> None:
        self._start_at(box)
        self._learn(Neighbourhood(image, box, self._taper, REACH), np.zeros(5))

    def _start_at(self, box: Box) -> None:
        self._track, self._turn = MovingBox(box), 0.0
        self._presence, self._frames = Presence(LEVELS), 0

    def _update(self, image: Image) -> Estimate:
        self._frames += 1
        presence = self._presence
        reach = presence.reach(REACH)
        view = Neighbourhood(image, self._track.predicted, self._taper, reach)
        motion, patch = self._search(view)
        presence.judge(float(self._fit(patch)))
        box = self._track.box
        if not presence.lost_frames:
            motion[2:4] *= SIZE_GAIN
            box, self._turn = view.box_at(motion), motion[4]
            fits = self.appearance.prefer(patch)
            if presence.clear and (not fits or self._frames % LEARN_EVERY == 0):
                self._learn(view, motion)
        elif presence.worth_following:
            box = view.box_at(motion * (1, 1, 0, 0, 0))
        self._track.move_to(bounded(box, size_of(image)))
        return Estimate(self._track.box, presence.confidence)

    def saliency(self) -> Array:
        """How much each place in the patch tells target from background (the paper's figure 2)."""
        weights = self.appearance.subspaces[0].weights[0]
        return np.asarray(np.linalg.norm(weights.reshape(*self._taper.shape, -1), axis=2))

    def _search(self, view: Neighbourhood) -> tuple[Array, Array]:
        """Minimise J from a few starts, alternating between p and the codes until it settles."""
        found = self._solve_codes(view, self._starts(view))
        for _ in range(ALTERNATIONS):
            moved = self._solve_codes(view, self._solve_motion(view, found))
            gain = found.objective.min() - moved.objective.min()
            found = moved if gain > 0 else found
            if gain < SETTLED:
                break
        best = found.objective.argmin()
        return found.motions[best], found.patches[best]

    def _starts(self, view: Neighbourhood) -> Array:
        """The best shifts at the last size and turn, under the two subspaces last used."""
        fit = view.responses(self.appearance.vectors[:2], self._turn)
        steps = np.linspace(-1, 1, len(fit), dtype=np.float32)
        fit -= SHIFT_COST * np.hypot(steps[:, None], steps)
        cells = local_maxima(fit, radius=3, count=STARTS, above=fit.max() - START_MARGIN)
        return view.motions_at(cells, self._turn)

    def _solve_codes(self, view: Neighbourhood, motions: Array) -> Candidates:
        """(6): the codes for fixed p, and with them the objective J of (4)."""
        patches = view.patches(motions)
        codes = self._coder.code(patches)
        objective = (
            self._representation_error(patches, codes.rebuilt)
            + BETA_1 * self._classifier.loss(codes.features)
            + BETA_2 * codes.penalty
            + self._motion_cost(view, motions)
        )
        return Candidates(motions, patches, codes, objective)

    def _solve_motion(self, view: Neighbourhood, found: Candidates) -> Array:
        """(5): p for fixed codes, by a parabola through three values of J along each probe."""
        motions = found.motions[:, None] + np.concatenate([np.zeros((1, 5)), PROBES, -PROBES])
        patches = view.patches(motions.reshape(-1, 5)).reshape(*motions.shape[:2], -1)
        cost = self._representation_error(patches, found.codes.rebuilt[:, None])
        cost = cost + self._motion_cost(view, motions)
        here, ahead, behind = cost[:, :1], cost[:, 1:6], cost[:, 6:]
        steps = (behind - ahead) / (2 * np.maximum(ahead + behind - 2 * here, 1e-4))
        return np.asarray(found.motions + steps.clip(-1, 1) @ PROBES)

    def _fit(self, patches: Array) -> Array:
        """To the nearest subspace and to the steady view, so no new subspace vouches for itself."""
        fit = (1 - STEADY_SHARE) * self.appearance.fit(patches)
        return np.asarray(fit + STEADY_SHARE * (patches @ self.appearance.steady))

    def _representation_error(self, patches: Array, rebuilt: Array) -> Array:
        residual = ((shades(patches) - rebuilt) ** 2).sum(axis=-1)
        return np.asarray(1 - self._fit(patches) + CODING_WEIGHT * residual)

    def _motion_cost(self, view: Neighbourhood, motions: Array) -> Array:
        across, down, width, height, turn = np.moveaxis(motions, -1, 0)
        return np.asarray(
            SHIFT_COST * np.hypot(across, down) / view.reach_px
            + SIZE_COST * ((width + height) / 2) ** 2
            + ASPECT_COST * ((width - height) / 2) ** 2
            + TURN_COST * (turn - TURN_KEPT * self._turn) ** 2
        )

    def _learn(self, view: Neighbourhood, motion: Array) -> None:
        """Update the subspaces and the classifier, from this frame's samples alone."""
        positives, negatives = self._samples(view, motion)
        negatives = np.concatenate([negatives, self._look_alikes(view, motion)])
        self.appearance.learn(view.patches(motion[None])[0], positives, negatives)
        features = self._coder.code(np.concatenate([positives[:4], negatives[:8]])).features
        self._classifier.train(features, positives=4, epochs=2, rng=self.rng)

    def _look_alikes(self, view: Neighbourhood, motion: Array) -> Array:
        """The patches beside the target that fit its subspace best."""
        fit = view.responses(self.appearance.vectors[:1], motion[4])
        peaks = view.motions_at(local_maxima(fit, 2, LOOK_ALIKES + 1, above=0), motion[4])
        return view.patches(peaks[np.hypot(*(peaks - motion)[:, :2].T) > LOOK_ALIKE_PX])

    def _samples(self, view: Neighbourhood, motion: Array, rounds: int = 1) -> tuple[Array, Array]:
        """Patches on the target and on a ring around it (the paper's figure 1)."""
        jitter = self.rng.standard_normal((POSITIVES * rounds, 5)) * JITTER
        angles = self.rng.uniform(0, 2 * np.pi, NEGATIVES * rounds)
        radii = self.rng.uniform(*NEGATIVE_RING, NEGATIVES * rounds)
        ring = np.zeros((len(angles), 5))
        ring[:, 0], ring[:, 1] = radii * np.cos(angles), radii * np.sin(angles)
        ring[:, :2] *= (view.extent + SIDE_PX) / 2
        return view.patches(motion + jitter - jitter.mean(axis=0)), view.patches(motion + ring)
