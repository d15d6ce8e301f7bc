"""The default policy: follow whoever is probably the target, and stay lost when unsure."""

import logging
import math
from dataclasses import replace

from heel.arbiter.base import Arbiter
from heel.arbiter.belief import Belief, Look
from heel.arbiter.camera_motion import panned
from heel.arbiter.gallery import Gallery
from heel.arbiter.likelihood import Models, fitted_models
from heel.arbiter.machine import Event
from heel.arbiter.observation import (
    CLEAR,
    SAME_BODY,
    WEAK_SCORE,
    Observation,
    covered_share,
    observe,
    same_body,
)
from heel.arbiter.params import ArbiterParams
from heel.arbiter.scheduler import DetectionScheduler, first_look
from heel.arbiter.tracks import GATE, PersonTrack
from heel.detection.identity_params import IdentityParams
from heel.errors import InputError
from heel.geometry import Box
from heel.ranging import measure_range
from heel.types import (
    Appearance,
    Candidate,
    Detection,
    DetectionRequest,
    Detections,
    Estimate,
    State,
)

SURE_CONFIDENCE = 0.6
"""A tracker that is less sure gets no long gaps between checks, and depth does not vouch for it."""

FRESH_SEC = 0.5
"""For this long a look at a bystander is shown."""

KNOWN_SEC = 1.2
"""For this long a plain stranger is not embedded again."""

log = logging.getLogger(__name__)


class IdentityArbiter(Arbiter):
    def __init__(
        self,
        params: ArbiterParams,
        identity: IdentityParams,
        label: str = "person",
        models: Models | None = None,
    ) -> None:
        self._identity, self._label, self._models = identity, label, models or fitted_models()
        super().__init__(params)

    def appearance(self) -> Appearance | None:
        if self._belief is None:
            return self._choice.person if self.state is not State.IDLE else None
        return Appearance(self.descriptor, self._belief.gallery.target.rows.copy())

    def _begin(self) -> None:
        self._belief: Belief | None = None
        self._scheduler = DetectionScheduler()
        self._left_at = self._looked_at = self._answered_at = -math.inf
        self._haste = 1.0
        self._ever_detected = False
        self._unsure_at = math.inf
        """The first frame since the last sighting in which the tracker was unsure or astray."""
        self._refuted = False
        """A check has overruled the tracker, so only a sighting brings the target back."""

    def _on_break(self) -> None:
        self._lose()
        self._scheduler = DetectionScheduler()
        self._left_at = self._looked_at = self._answered_at = -math.inf
        if self._belief:
            self._belief.forget_places()

    def _leave_view(self) -> None:
        self._left_at = self._stamp
        self._lose()

    def _people(self) -> tuple[tuple[Box, ...], tuple[Candidate, ...]]:
        if self._belief is None:
            return (), ()
        target = self._belief.target if self.state is State.TRACKING else None
        held = (
            [Candidate(self._estimate.box.clipped(self._size), target.probability)]
            if target
            else []
        )
        others = []
        for track in self._in_view(self._belief):
            box = self._where(track).clipped(self._size)
            twice = not track.beside and any(same_body(box, one.box) for one in held)
            if box.area > 0 and not twice:  # A second box on the target is nobody else.
                others.append(Candidate(box, track.probability))
        return tuple(one.box for one in others), (*held, *others)

    def _in_view(self, belief: Belief) -> list[PersonTrack]:
        """A detection's own delay does not count toward its age, or late ones would never show."""
        since = self._looked_at + self._stamp - self._answered_at - FRESH_SEC
        return [one for one in belief.others if not one.missed and one.filter.stamp >= since]

    def _where(self, track: PersonTrack) -> Box:
        return track.predict(self._stamp, self._camera.pan).box

    def _on_estimate(self, estimate: Estimate) -> None:
        if estimate.confidence < self._params.min_confidence or self._carried_off(estimate.box):
            self._unsure_at = min(self._unsure_at, self._stamp)
            self._raise(Event.HIDDEN)
        elif self.state is State.OCCLUDED and self._has_recovered(estimate):
            self._raise(Event.FOUND)

    def _has_recovered(self, estimate: Estimate) -> bool:
        """Whether the tracker is sure again, and where the target's own course leads."""
        target = self._belief and self._belief.target
        if not target or self._refuted or estimate.confidence < SURE_CONFIDENCE:
            return False
        return target.predict(self._stamp, self._camera.pan).log_ratio(estimate.box) > 0

    def _carried_off(self, box: Box) -> bool:
        """Whether the tracker has left the target's course, and is on a bystander."""
        belief, now = self._belief, (self._stamp, self._camera.pan)
        if not (belief and belief.target):
            return False
        expected = (one.predict(*now) for one in belief.others if one.beside)
        theirs = [max(one.log_ratio(box), 0.0) for one in expected if one.box.iou(box)]
        # Likelihoods allow for a course that is less certain, as when detections are late.
        return bool(theirs) and belief.target.predict(*now).log_ratio(box) < max(theirs)

    def _plan(self) -> DetectionRequest | None:
        belief = self._belief
        if belief is None:
            return self._plan_first_look()
        focus, haste = self._estimate.box, self._haste
        if self.state is State.TRACKING:
            haste = max(haste, float(self._estimate.confidence < SURE_CONFIDENCE))
        else:
            if belief.unseen_sec(self._stamp) > self._params.occluded_sec:
                self._give_up()
            least = 1 - self._params.acquire
            suspects = [one for one in self._in_view(belief) if one.probability > least]
            lead = max(suspects, key=lambda one: one.probability, default=belief.target)
            focus = self._where(lead) if lead else Box(0.0, 0.0, *self._size)
            # Of several suspects none gets a closer look, or it would win by being looked at more.
            haste = 2.0 if len(suspects) == 1 else float(self.state is State.OCCLUDED)
        request = self._scheduler.plan(
            self._params, self._stamp, self._size, self.state, focus, haste=haste
        )
        if request is None:
            return request
        # In a crop, everyone is near enough to be confused with the target.
        screened = belief.target and belief.trust == 1 and request.region.w >= self._size[0]
        like = belief.gallery.target.mean if screened else None
        return replace(request, known=self._known(belief, focus), like=like)

    def _known(self, belief: Belief, focus: Box) -> tuple[Box, ...]:
        """Those for whom another embedding could not change the answer."""
        boxes = (
            self._where(track)
            for track in belief.others
            if self._stamp - track.viewed_at < KNOWN_SEC and track.odds.evidence < GATE
        )
        return tuple(box for box in boxes if box.iou(focus) < self._params.iou_threshold)

    def _plan_first_look(self) -> DetectionRequest | None:
        request = first_look(self._stamp, self._size, self._params.frame_side_px)
        if self.state is State.TRACKING:
            box = self._estimate.box.clipped(self._size)
            return replace(request, focus=box, embed_focus=True)
        # A target who was lost before the first look cannot be known again.
        self._lose()
        return request if self.state is State.CHOOSING else None

    def _give_up(self) -> None:
        if self.state is State.OCCLUDED and not self._ever_detected:
            log.warning(
                f"the detector finds no {self._label} in the chosen box; "
                "for other things, set detector.label or use the detector `none`"
            )
        self._lose()

    def _new_belief(self) -> Belief:
        self._belief = Belief(Gallery(self._identity), self._models[self.descriptor])
        return self._belief

    def _check_person(self, person: Appearance, detections: Detections | None = None) -> None:
        if self.descriptor and person.descriptor != self.descriptor:
            raise InputError(
                f"the person was saved with the descriptor '{person.descriptor}', but "
                f"'{self.descriptor}' is in use; set identity.descriptor={person.descriptor}"
            )
        for item in detections.items if detections else ():
            if item.embedding is not None and item.embedding.shape != person.embeddings.shape[1:]:
                raise InputError(f"the saved embeddings are not those of '{self.descriptor}'")

    def _seek(self, person: Appearance, detections: Detections) -> None:
        if self._belief is None:
            self._new_belief().recall(person.embeddings)
        self._judge(detections)

    def _adopt(self, chosen: Detection, detections: Detections) -> None:
        if chosen.embedding is None:
            return  # The next look embeds them.
        look = self._look(detections)
        # The detector's own box matches later views best. The user's may hold something it misses.
        views = [one for one in look.observations if one.embedding is not None]
        view = max(views, key=lambda one: one.box.iou(chosen.box), default=None)
        if view is None or view.box.iou(chosen.box) < SAME_BODY:
            # Something may be hiding the person, so this view is not a clear one.
            given = replace(chosen, score=WEAK_SCORE)
            view = observe(replace(detections, items=(given, *detections.items)), self._size)[0]
        self._new_belief().start(look, view, chosen.box)
        self._looked_at, self._answered_at = detections.stamp, self._stamp

    def _look(self, detections: Detections) -> Look:
        stamp = detections.stamp
        tracked = None if self.state is State.LOST else self._trackers.estimate_at(stamp)
        tracked = tracked or (self._estimate if self.state is State.TRACKING else None)
        observations = observe(detections, self._size, self._depths.at(stamp))
        searched = detections.region.clipped(self._size)
        return Look(stamp, self._camera.at(stamp), self._size, searched, observations, tracked)

    def _judge(self, detections: Detections) -> None:
        if self._belief is None:
            if detections.items and detections.items[-1].score == 0:
                *items, given = detections.items
                self._adopt(given, replace(detections, items=tuple(items)))
            return
        if detections.stamp < self._looked_at:
            return
        self._looked_at, self._answered_at = detections.stamp, self._stamp
        look = self._look(detections)
        held = self.state is not State.LOST and not self._refuted and look.stamp < self._unsure_at
        sighting = self._belief.update(self._params, look, held=held)
        if look.searched.w < self._size[0] and look.tracked:
            best_score = max((one.score for one in look.observations), default=0.0)
            self._scheduler.report(sighting[0].score if sighting else 0.0, best_score)
        self._haste = 2.0
        if sighting:
            self._confirm(look, *sighting)
        elif look.tracked and look.tracked.confidence >= self._params.min_confidence:
            self._miss(self._belief, look, look.tracked)

    def _confirm(self, look: Look, seen: Observation, body: Box) -> None:
        tracking, self._ever_detected = self.state is State.TRACKING, True
        now = panned(panned(body, look.pan, -1), self._camera.pan)
        if now.share_in_view(self._size) < self._params.min_in_view:
            self._lose()
            return
        if body.share_in_view(self._size) < self._params.min_in_view:
            if not tracking:
                self._unsure_at, self._refuted = math.inf, False
                self._found(self._stamp, now, seen.score)  # The camera has since turned to them.
            return
        if look.stamp < self._left_at:
            return  # Old news: it would put them back where they were before they left.
        self._unsure_at, self._refuted = math.inf, False
        self._iou = look.tracked.box.iou(body) if look.tracked else 0.0
        strayed = self._iou < self._params.iou_threshold
        lowest = self._trackers.grade(look.stamp, body)
        if strayed or not tracking:
            self._found(look.stamp, body, seen.score, fresh=strayed)
            self._estimate = Estimate(now, seen.score)
        elif lowest < (CLEAR if seen.clear else SAME_BODY):  # A covered body's box is less exact.
            self._order(look.stamp, body, fresh=False)
        self._haste = 1 / 2 if seen.clear and self._iou > SAME_BODY else 1.0

    def _miss(self, belief: Belief, look: Look, tracked: Estimate) -> None:
        """A check did not find the target in the tracker's box. It may be the detector's fault."""
        box, target = tracked.box, belief.target
        assert target is not None
        # Someone who was at the edge has most likely left, and the tracker is on the background.
        patience = 0.0 if target.view and target.view.at_edge else self._params.unconfirmed_sec
        depth = self._depths.at(look.stamp) if tracked.confidence > SURE_CONFIDENCE else None
        if depth is not None and target.range_m:
            range_m = measure_range(depth, box, self._size, target.range_m)
            if range_m:
                target.range_m, patience = range_m, self._params.unconfirmed_with_depth_sec
        self._iou = max((box.iou(one.box) for one in look.observations), default=0.0)
        on_another = self._iou >= self._params.iou_threshold
        course = target.predict(look.stamp, look.pan).box
        nearer = (one.box for one in look.observations if CLEAR * one.box.area > course.area)
        covered = sum(covered_share(course, other) for other in nearer) > 1 - CLEAR
        if self._params.crossing_sec and covered and course.iou(box) >= self._params.iou_threshold:
            on_another, patience = False, max(patience, self._params.crossing_sec)
        if on_another or belief.unseen_sec(self._stamp) > patience:
            self._refuted = True
            self._raise(Event.HIDDEN)
