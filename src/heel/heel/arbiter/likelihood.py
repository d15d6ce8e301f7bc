"""What one view says about who someone is, as a log-likelihood ratio with fitted weights."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from heel.arbiter.gallery import Similarity
from heel.yaml_file import read_mapping

FITTED = Path(__file__).with_name("fitted.yaml")
"""Written by `python -m heel.evaluation.fitting`."""

LEAST_WEIGHT = 0.4
"""Of a view that shows next to nothing of the body, beside a whole one's 1."""


class AppearanceModel(NamedTuple):
    """A logistic regression on the similarity to the target and the number of their views."""

    slope: float
    even: float
    """The similarity to one view at which someone is as likely to be a stranger as the target."""
    growth: float
    """What each doubling of the views adds to that: a full gallery should have a closer match."""
    usual: float
    """The median similarity of the target's own views. Someone else who reaches it is a twin."""

    def log_ratio(self, similarity: Similarity, visible: float) -> float:
        """In favour of the target, against the likelier of a new stranger and the nearest known.

        Being unlike the known ones is no evidence: a new stranger is unlike them too.
        """
        even = self.even + self.growth * math.log2(similarity.views)
        ratio = self.slope * (similarity.target - max(similarity.rival, even))
        # A leg in the wrong trousers rules someone out. One in the right trousers proves nothing.
        return ratio * (visible if ratio > 0 else weight_of(visible))

    def same_person(self, cosine: float, visible: float) -> float:
        """The same, in favour of two single views being of one person.

        It stops rising at the usual similarity, so that noise does not choose between twins.
        """
        return self.log_ratio(Similarity(min(cosine, self.usual)), visible)


Models = Mapping[str, AppearanceModel]
"""By descriptor."""


def weight_of(visible: float) -> float:
    """Of a view in which this share of the body shows."""
    return LEAST_WEIGHT + (1 - LEAST_WEIGHT) * visible


@cache
def fitted_models(without: str = "") -> Models:
    """`without` names a scene to leave out of the fit, if it is among those that were used."""
    stored = read_mapping(FITTED)
    fits = stored["without"].get(without, stored["all"])
    return {descriptor: AppearanceModel(**weights) for descriptor, weights in fits.items()}
