"""One track for each person in view: predict, match, update, spawn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from heel.arbiter.camera_motion import Pan, panned
from heel.arbiter.kalman import BoxFilter, Prediction
from heel.arbiter.observation import Observation, same_body
from heel.geometry import Box

FORGET_SEC = 3.0
MAX_TRACKS = 40

GATE = -3.0
"""No appearance makes up for a place whose log-likelihood ratio is below this."""

RANGE_NOISE_M, RANGE_SPEED_M_S = 0.3, 1.0
"""The deviation of a measured range, and how fast it grows while someone is unseen."""


class Odds(NamedTuple):
    """The terms of someone's log-odds of being the target."""

    prior: float = -math.inf
    """From their place."""
    evidence: float = 0.0
    """From their recent views."""
    excuse: float = 0.0
    """For the detection being of a known bystander, or of nobody."""

    @property
    def total(self) -> float:
        return self.prior + self.evidence - self.excuse


@dataclass(eq=False)
class PersonTrack:
    filter: BoxFilter
    """In the panorama: see `CameraMotion`."""
    range_m: float | None = None
    view: Observation | None = None
    """The latest that has an embedding."""
    viewed_at: float = -math.inf
    beside: Observation | None = None
    """Their view when they were last seen together with the target, if they ever were."""
    apart: float = 0.0
    """The log-odds that the track is still on that person: its weakest match since then."""
    missed: bool = False
    """The last look at their place did not find them."""
    odds: Odds = field(default_factory=Odds)
    probability: float = 0.0

    @classmethod
    def at(cls, stamp: float, pan: Pan, box: Box) -> "PersonTrack":
        return cls(BoxFilter(stamp, panned(box, pan, -1)))

    def predict(self, stamp: float, pan: Pan) -> Prediction:
        prediction = self.filter.predict(stamp)
        return prediction._replace(box=panned(prediction.box, pan))

    def range_ratio(self, stamp: float, seen: Observation) -> float:
        """The log-likelihood ratio of their being at the range of `seen`."""
        if self.range_m is None or seen.range_m is None:
            return 0.0
        deviation = RANGE_NOISE_M + RANGE_SPEED_M_S * max(stamp - self.filter.stamp, 0.0)
        # The range in a covered box may be that of whoever covers it.
        return -seen.visible * math.log1p(((seen.range_m - self.range_m) / deviation) ** 4)

    def set_apart(self) -> None:
        """They have been seen together with the target."""
        self.beside, self.apart = self.view, math.inf
        self.odds, self.probability = self.odds._replace(prior=-math.inf), 0.0

    def update(self, stamp: float, pan: Pan, seen: Observation) -> Box:
        """Returns their whole body in the image."""
        body = seen.body(self.predict(stamp, pan).box)
        self.filter.update(stamp, panned(body, pan, -1), seen.visible)
        self.missed = False
        if seen.clear or self.range_m is None:
            self.range_m = seen.range_m
        if seen.embedding is not None:
            self.view = seen
        if seen.embedding is not None or seen.unlike:
            self.viewed_at = stamp
        return body if seen.clear else self.predict(stamp, pan).box


class Tracks:
    """Everyone but the target."""

    def __init__(self) -> None:
        self._tracks: list[PersonTrack] = []

    def __iter__(self) -> Iterator[PersonTrack]:
        return iter(self._tracks)

    def predict(
        self, stamp: float, pan: Pan, searched: Box, seen: Sequence[Observation]
    ) -> dict[tuple[PersonTrack, Observation], float]:
        """The log-likelihood ratio of each person being at each place within their gate.

        Those whose place was searched count as missed, until `update` finds them.
        """
        self._tracks = [one for one in self._tracks if stamp - one.filter.stamp < FORGET_SEC]
        places = {}
        for track in self._tracks:
            expected = track.predict(stamp, pan)
            track.missed |= same_body(expected.box, searched)
            for one in seen:
                if (ratio := expected.log_ratio(one.body(expected.box))) > GATE:
                    places[track, one] = ratio + track.range_ratio(stamp, one)
        return places

    def update(
        self,
        stamp: float,
        pan: Pan,
        seen: Sequence[Observation],
        matches: Mapping[Observation, PersonTrack],
    ) -> dict[Observation, PersonTrack]:
        """Someone who has no match gets a new track."""
        people = {one: matches.get(one) or PersonTrack.at(stamp, pan, one.body()) for one in seen}
        for one, track in people.items():
            track.update(stamp, pan, one)
        rest = [track for track in self._tracks if track not in people.values()]
        self._tracks = [*people.values(), *rest][:MAX_TRACKS]
        return people

    def remove(self, track: PersonTrack) -> None:
        self._tracks = [one for one in self._tracks if one is not track]


def assign(
    affinities: Mapping[tuple[PersonTrack, Observation], float],
) -> dict[Observation, PersonTrack]:
    """Whom each observation is of, best pairs first. A pair must be likelier than a newcomer."""
    matched: dict[Observation, PersonTrack] = {}
    for (track, seen), ratio in sorted(affinities.items(), key=lambda pair: -pair[1]):
        if ratio > 0 and seen not in matched and track not in matched.values():
            matched[seen] = track
    return matched
