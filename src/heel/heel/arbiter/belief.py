"""Who the target is: one probability for each person, from their place, looks and company."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from heel.arbiter.camera_motion import Pan
from heel.arbiter.gallery import VIEW_SEC, Gallery, Similarity
from heel.arbiter.likelihood import AppearanceModel, weight_of
from heel.arbiter.observation import CLEAR, WEAK_SCORE, Observation, same_body, sureness
from heel.arbiter.params import ArbiterParams
from heel.arbiter.tracks import GATE, Odds, PersonTrack, Tracks, assign
from heel.geometry import TOUCHING_IOU, Box, Size
from heel.types import Array, Estimate

ANYWHERE = -1.0
"""The log-odds that someone is the target before their place or looks are counted."""

JUMP = 2.0
"""They are this much lower just after the target was seen elsewhere, fading over a second, and
where the target has never been seen at all."""

ROOM = 3.0
"""In a view narrower than this many body heights, anyone is near the right place."""

RENEWAL = 0.5
"""The share of a track's evidence that a whole view replaces. Views of one person are much alike,
so a look-alike must not add up to the target by being looked at often."""

LEARN = 0.98
"""The probability needed to learn. A mistake would outlast the crossing that made it."""

BY_PLACE = 3.0
"""The most log-odds that a find keeps unless looks give more: enough to follow, not to learn."""

POOR = 1 / 2
"""A view that shows less of the body may be mostly of someone else."""

Matches = Mapping[Observation, PersonTrack]
Places = Mapping[tuple[PersonTrack, Observation], float]


@dataclass(frozen=True)
class Look:
    """One answer from the detector, with what else is known about its frame."""

    stamp: float
    pan: Pan
    size: Size
    searched: Box
    observations: list[Observation]
    tracked: Estimate | None

    def agrees_with(self, seen: Observation) -> bool:
        """Whether the tracker, if it has a box, is on this person."""
        box = self.tracked and self.tracked.box
        return not box or seen.body(box).iou(box) >= TOUCHING_IOU


class Belief:
    def __init__(self, gallery: Gallery, model: AppearanceModel) -> None:
        self.gallery = gallery
        self.target: PersonTrack | None = None
        self.others = Tracks()
        self._model = model
        self.trust = 1.0
        """The weight of appearance: less than 1 while the gallery has no clear view."""
        self._twin: PersonTrack | None = None
        """The latest track of a bystander who is dressed like the target."""
        self._learned_at = -VIEW_SEC
        self._ceiling = math.inf
        """The log-odds at which the target was last taken, or those of their best view since."""

    def start(self, look: Look, chosen: Observation, box: Box) -> None:
        """The user says that the target is in `box`, and `chosen` is the best view of it."""
        self._seed(chosen)
        self.target = PersonTrack.at(look.stamp, look.pan, box)
        self.target.range_m, self.target.probability = chosen.range_m, 1.0
        self.target.odds = Odds(math.inf)
        rest = [one for one in look.observations if one is not chosen]
        self._set_apart(box, self.others.update(look.stamp, look.pan, rest, {}))

    def recall(self, embeddings: Array) -> None:
        """The target is a saved person. A lone view may be a poor one, and is trusted as such."""
        for embedding in embeddings:
            self.gallery.target.add(embedding)
        self.trust = POOR if len(embeddings) == 1 else 1.0

    def forget_places(self) -> None:
        self.target, self.others = None, Tracks()

    def unseen_sec(self, stamp: float) -> float:
        return max(stamp - self.target.filter.stamp, 0.0) if self.target else math.inf

    def update(
        self, params: ArbiterParams, look: Look, *, held: bool
    ) -> tuple[Observation, Box] | None:
        """Take in a look. If the target is in it, returns their view and their whole body.

        While the target is `held`, someone in their place needs only the lower threshold, unless
        taking them would overrule the tracker.
        """
        odds, matches = self._weigh(params, look)
        elsewhere = [
            t.odds.total for t in self.others if not t.missed and t not in matches.values()
        ]
        chances = _compete(self._capped(odds), elsewhere)

        embedded = (one for one in odds if one.embedding is not None)
        best = max(embedded, key=lambda one: odds[one].total, default=None)
        in_place = held and best is not None and odds[best].prior > 0 and look.agrees_with(best)
        if best and chances[best] < (params.release if in_place else params.acquire):
            best = None
        rest = [one for one in odds if one is not best]
        people = self.others.update(look.stamp, look.pan, rest, matches)
        for one, track in people.items():
            track.odds, track.probability = odds[one], chances[one]
        if best is None:
            return None

        target = self.target = self._track_for(look, best, matches.get(best))
        target.odds = odds[best]
        if not in_place:
            self._ceiling = min(target.odds.total, BY_PLACE)
        self._ceiling = max(self._ceiling, _by_looks(target.odds))
        target.probability = min(chances[best], 1 / (1 + math.exp(-self._ceiling)))
        # Only the target's track shows that a box holds no more than their upper body.
        body = best.body(target.predict(look.stamp, look.pan).box)
        view = replace(best, visible=best.visible * best.box.h / body.h)
        # A poor first view cannot make anyone sure, so the first clear one replaces it sooner.
        if target.probability >= (params.acquire if view.clear and self.trust < POOR else LEARN):
            self._learn(look.stamp, view)
            self._set_apart(best.box, people)
        return best, target.update(look.stamp, look.pan, best)

    def _learn(self, stamp: float, view: Observation) -> None:
        assert view.embedding is not None
        if self.trust < view.visible:
            self._seed(view)
        elif view.clear and stamp // VIEW_SEC != self._learned_at // VIEW_SEC:
            self._learned_at = stamp
            self.gallery.target.add(view.embedding)

    def _capped(self, odds: Mapping[Observation, Odds]) -> dict[Observation, float]:
        """Staying in place shows that someone is whoever was taken, not that taking them was right.

        So a doubtful find is not learned, and gives way to a better one.
        """
        placed = [one for one, each in odds.items() if each.prior > 0]
        ceiling = max([self._ceiling, *(_by_looks(odds[one]) for one in placed)])
        excess = max([0.0, *(odds[one].total - ceiling for one in placed)])
        return {one: each.total - excess * (one in placed) for one, each in odds.items()}

    def _weigh(self, params: ArbiterParams, look: Look) -> tuple[dict[Observation, Odds], Matches]:
        """Each observation's odds, and its track if it matches anyone's but the target's."""
        places = self.others.predict(look.stamp, look.pan, look.searched, look.observations)
        priors = {seen: self._prior(look, seen) for seen in look.observations}
        alike = {s: self.gallery.similarity(s.embedding) for s in priors if s.embedding is not None}
        links = {(t, s): place + self._same_person(t.view, s) for (t, s), place in places.items()}
        if self.target:
            # Every link counts likeness to its own person only. Between twins, place then decides.
            own = {
                s: max(
                    self.trust * self._model.same_person(one.target, s.visible),
                    self._same_person(self.target.view, s),
                )
                for s, one in alike.items()
            }
            links |= {(self.target, s): p + own.get(s, 0.0) for s, p in priors.items()}
            for (t, s), place in places.items():
                if t is self._twin:  # Or a poor last view would cost them their track.
                    links[t, s] = max(links[t, s], place + own.get(s, 0.0))
        matches = {seen: track for seen, track in assign(links).items() if track is not self.target}

        odds = {}
        for seen, prior in priors.items():
            similarity = alike.get(seen)
            if similarity and params.remember_bystanders:
                similarity = self._with_twin(look, seen, similarity, places, matches)
            odds[seen] = Odds(prior, self._evidence(seen, similarity))
            if track := matches.get(seen):
                odds[seen] = _continued(track, seen, odds[seen], links[track, seen])
        for seen, each in odds.items():
            excuse = self._excuse(seen, places, matches, alike.get(seen))
            excuse *= params.remember_bystanders
            odds[seen] = each._replace(excuse=excuse - math.log(sureness(seen.score)))
        return odds, matches

    def _prior(self, look: Look, seen: Observation) -> float:
        """The log-odds of their being the target, by how well they continue the target's track."""
        target = self.target
        if target is None:
            return ANYWHERE - JUMP
        fresh = math.exp(-self.unseen_sec(look.stamp))
        expected = target.predict(look.stamp, look.pan)
        body = seen.body(expected.box)
        ratio = expected.log_ratio(body) + min(math.log(look.size[0] / (ROOM * body.h)), 1.0)
        ratio += target.range_ratio(look.stamp, seen)
        return float(np.logaddexp(ANYWHERE - JUMP * fresh, ratio))

    def _evidence(self, seen: Observation, similarity: Similarity | None) -> float:
        """What the view says for the target."""
        if similarity is None:
            return 2 * GATE * weight_of(seen.visible) * seen.unlike
        # With no good view of the target, looking like a bystander still counts against someone.
        theirs = Similarity(similarity.rival, views=max(len(self.gallery.others), 1))
        known = max(self._model.log_ratio(theirs, seen.visible), 0.0)
        ratio = self._model.log_ratio(similarity, seen.visible)
        return self.trust * ratio - (1 - self.trust) * known

    def _with_twin(
        self,
        look: Look,
        seen: Observation,
        similarity: Similarity,
        places: Places,
        matches: Matches,
    ) -> Similarity:
        """Anyone may be a known twin, from a new side, unless the twin's track is elsewhere."""
        if (twin := self._twin) is None:
            return similarity
        if found := next((one for one, track in matches.items() if track is twin), None):
            # Looks matched them to either, so only their place shows which of the two they are.
            doubt = max(self._prior(look, found), places.get((twin, seen), GATE))
            elsewhere = not same_body(found.box, seen.box) and places[twin, found] > doubt
        else:
            expected = twin.predict(look.stamp, look.pan).box
            elsewhere = twin in self.others and not twin.missed and not expected.iou(seen.box)
        if elsewhere and twin.apart > 0:
            return similarity._replace(rival=0.0)
        # Looking like the target is then no evidence either way.
        if self._model.log_ratio(similarity._replace(rival=0.0), seen.visible) > 0:
            return similarity._replace(rival=similarity.target)
        return similarity

    def _same_person(self, view: Observation | None, seen: Observation) -> float:
        if view is None or (cosine := view.cosine(seen)) is None:
            return 0.0
        # A poor earlier view explains a mismatch, and takes nothing from a match.
        poorer = min(view.visible, seen.visible)
        return max(self._model.same_person(cosine, share) for share in (poorer, seen.visible))

    def _excuse(
        self, seen: Observation, places: Places, matches: Matches, similarity: Similarity | None
    ) -> float:
        """The log-likelihood ratio of their being someone who was seen beside the target.

        A track can slide onto the target, so it falls as far as they are more like the target
        than like that person.
        """
        taken = {track for one, track in matches.items() if one is not seen}
        ratios = [0.0]
        for track in self.others:
            if track.beside and track not in taken and (track, seen) in places:
                unlike = min(self._same_person(track.beside, seen), 0.0)
                ratio = min(track.apart, places[track, seen] + unlike)
                if similarity:
                    theirs = max(similarity.rival, track.beside.cosine(seen) or 0.0)
                    lead = self._evidence(seen, similarity._replace(rival=theirs))
                    ratio -= max(lead, 0.0)
                ratios.append(ratio)
        return max(ratios)

    def _track_for(self, look: Look, seen: Observation, match: PersonTrack | None) -> PersonTrack:
        """The target's own track if `seen` continues it. `match` had them as someone else."""
        if match:
            self.others.remove(match)
        if self.target:
            expected = self.target.predict(look.stamp, look.pan)
            if expected.log_ratio(seen.body(expected.box)) > ANYWHERE:
                return self.target
        return match or PersonTrack.at(look.stamp, look.pan, seen.body())

    def _seed(self, view: Observation) -> None:
        """Until there is a clear view, each better one is learned, and a poor one gives way."""
        assert view.embedding is not None
        if self.trust < POOR:
            self.gallery.target.clear()
        self.gallery.target.add(view.embedding)
        self.trust = 1.0 if view.clear else view.visible

    def _set_apart(self, target: Box, people: Matches) -> None:
        """Whoever is seen together with the target is someone else."""
        for seen, track in people.items():
            alike = None if seen.embedding is None else self.gallery.similarity(seen.embedding)
            if same_body(seen.box, target):
                # It is a second box on the target, unless it is nearer and looks like someone else.
                nearer = seen.score >= WEAK_SCORE and seen.box.area > target.area
                if nearer and not (alike and alike.target > self._model.usual):
                    track.set_apart()
                continue
            track.set_apart()
            if alike and seen.embedding is not None:
                if seen.box.share_in(target) < 1 - CLEAR:  # Else it shows the target too.
                    self.gallery.others.add(seen.embedding)
                if self._is_twin(seen, alike, target):
                    self._twin = track

    def _is_twin(self, seen: Observation, similarity: Similarity, target: Box) -> bool:
        """It takes a good view to learn of a twin, and less to know them when their track ends."""
        if self._twin and (self._twin.missed or self._twin not in self.others):
            return ANYWHERE + self._evidence(seen, similarity._replace(rival=0.0)) > 0
        return (
            similarity.target > self._model.usual
            and seen.visible >= POOR
            and not seen.box.iou(target)
        )


def _by_looks(odds: Odds) -> float:
    """Someone's log-odds if their place is not counted."""
    return odds._replace(prior=ANYWHERE).total


def _continued(track: PersonTrack, seen: Observation, odds: Odds, link: float) -> Odds:
    """Add a track's past, which counts for no more than the match that links it to this view."""
    # Views of one person are much alike, so a new one replaces the old as far as it shows them.
    kept = track.odds.evidence * (
        1 - RENEWAL * seen.visible * (seen.embedding is not None or seen.unlike)
    )
    kept = min(kept, 0.0) if track.beside else kept  # A bystander's looks prove nothing.
    track.apart = min(track.apart, link - max(odds.prior, 0.0))
    # Someone first seen where the target could not be gains nothing by coming nearer.
    prior = min(odds.prior, max(track.odds.prior, ANYWHERE, odds.prior - link))
    return Odds(prior, odds.evidence + min(max(kept, -link), link))


def _compete(odds: Mapping[Observation, float], elsewhere: list[float]) -> dict[Observation, float]:
    """The target is in one place, so people compete, and all compete with their being absent.

    `elsewhere` are the log-odds of those outside this look. Two boxes on one body do not compete.
    """
    chances = {}
    for seen, own in odds.items():
        rivals = (value for one, value in odds.items() if not same_body(seen.box, one.box))
        chances[seen] = math.exp(own - np.logaddexp.reduce([0.0, own, *rivals, *elsewhere]))
    return chances
