"""What every policy shares: the choice, the area check, and the traffic with the other stages."""

import logging
import math
from abc import ABC, abstractmethod
from dataclasses import replace

from heel.arbiter import choosing
from heel.arbiter.camera_motion import CameraMotion
from heel.arbiter.machine import Event, advance
from heel.arbiter.params import ArbiterParams
from heel.arbiter.selector import TrackerSelector
from heel.camera import Intrinsics
from heel.depth_history import DepthHistory
from heel.errors import InputError
from heel.geometry import Box, Size, check_box
from heel.types import (
    Appearance,
    Candidate,
    Choice,
    Depth,
    Detection,
    DetectionRequest,
    Detections,
    Estimate,
    Odometry,
    Reset,
    State,
    Target,
    Track,
)

REPEAT_SEC = 1.0
"""An unanswered request or reset is sent again after this long, as its node may have restarted."""

ASKED_FRAMES = 3
"""So many requests may be unanswered at once, while a detection takes 2 s."""

CLICK_SEC = 0.5
"""How long a click waits for someone under it. Any longer, and it would catch a passer-by.
The default choice waits as long for a weak detection to firm up."""

log = logging.getLogger(__name__)


class Arbiter(ABC):
    """Give it each tracker's report and each answer from the detector, in any order.

    After each, pass on whatever `take_request` and `take_reset` return, and read `target`.
    """

    def __init__(self, params: ArbiterParams) -> None:
        self._params = params
        self.descriptor = ""
        """What makes the detector's embeddings, once that is known."""
        self.state = State.IDLE
        self._trackers = TrackerSelector()
        self._camera = CameraMotion()
        self._latest_depth = DepthHistory(1)
        self._depths = DepthHistory(ASKED_FRAMES)
        """Of the frames that the detector was asked about."""
        self._fingerprint = 0
        self._stamp = -math.inf
        self._size: Size = (0, 0)
        self._estimate = Estimate(Box(0, 0, 0, 0), 0.0)
        self._iou = 0.0
        self._choice = Choice()
        self._default = choosing.DefaultChoice()
        self._choices = 0
        self._chosen_at: float | None = None
        self._request: DetectionRequest | None = None
        self._asked_at: float | None = None
        self._waiting_since: float | None = None
        self._reset: Reset | None = None
        self._ordered = Reset(0, -math.inf, None)
        self._begin()

    def configure(self, params: ArbiterParams) -> None:
        self._params = params

    def choose(self, choice: Choice) -> None:
        """Drop the present target, and take the chosen one from the next frame."""
        choice = replace(choice, box=choice.box and Box(*map(float, choice.box)))
        self.check(choice)
        self.forget()
        self._choice = choice
        self._raise(Event.CHOOSE)

    def check(self, choice: Choice) -> None:
        """Raise `InputError` for a choice that `choose` would refuse."""
        if choice.person:
            self._check_person(choice.person)
        if self._size != (0, 0):
            _check_choice(choice, self._size)

    def take(self, chosen: Detection, detections: Detections) -> None:
        """Drop the present target for someone who has been found in this answer."""
        self.choose(Choice())
        self.descriptor = detections.descriptor or self.descriptor
        self._chosen_at = detections.stamp
        self._found(detections.stamp, chosen.box, chosen.score)
        self._adopt(chosen, detections)

    def forget(self) -> None:
        self._choices += 1
        self._default = choosing.DefaultChoice()
        self._chosen_at = self._asked_at = self._waiting_since = self._request = None
        self._iou = 0.0
        self._order(self._stamp, None)
        self._raise(Event.FORGET)
        self._begin()

    def appearance(self) -> Appearance | None:
        """What is remembered of the target, for a later `Choice(person=...)`."""
        return None

    def require_appearance(self) -> Appearance:
        if person := self.appearance():
            return person
        raise InputError(
            "there is nobody to remember: follow someone first, "
            "with a detector and arbiter.policy=identity"
        )

    def observe(
        self,
        track: Track,
        depth: Depth | None = None,
        odometry: Odometry | None = None,
        intrinsics: Intrinsics | None = None,
    ) -> bool:
        """Take in a tracker's report. Returns whether `target` has moved on to its frame."""
        if self._trackers.breaks_stream(track):
            self._restart_stream(track)
        self._trackers.add(track)
        if track.tracker != self._trackers.leader or track.stamp < self._stamp:
            return False
        self._stamp, self._size, self._fingerprint = track.stamp, track.size, track.fingerprint
        if depth is not None:
            self._latest_depth.add(track.stamp, depth)
        self._camera.add(track, odometry, intrinsics)
        if self.state is State.CHOOSING and self._chosen_at is None:
            self._apply_choice()
        elif self.state not in (State.IDLE, State.CHOOSING):
            self._follow(track)
        if self.state is not State.IDLE:
            self._ask()
        return True

    def judge(self, detections: Detections) -> None:
        """Take in the detector's answer, which may be about a frame that has passed."""
        before, self.descriptor = self.descriptor, detections.descriptor or self.descriptor
        if before not in ("", self.descriptor) and self.appearance():
            log.warning(f"the detector came back with '{self.descriptor}' embeddings; choose again")
            self.forget()
        if self._chosen_at is None or not self._chosen_at <= detections.stamp <= self._stamp + 1:
            return
        self._asked_at = self._waiting_since = None
        if self.state is not State.CHOOSING:
            self._judge(detections)
        elif person := self._choice.person:
            try:
                self._check_person(person, detections)
            except InputError:
                self.forget()
                raise
            self._seek(person, detections)
        elif chosen := self._pick(detections):
            self._found(detections.stamp, chosen.box, chosen.score)
            self._adopt(chosen, detections)
        elif self._choice.point and detections.stamp - self._chosen_at >= CLICK_SEC:
            log.warning("nobody is at {:g},{:g}; choose again".format(*self._choice.point))
            self.forget()

    def take_request(self) -> DetectionRequest | None:
        request, self._request = self._request, None
        return request

    def take_reset(self) -> Reset | None:
        reset, self._reset = self._reset, None
        return reset

    @property
    def target(self) -> Target:
        tracking = self.state is State.TRACKING
        waited = 0.0 if self._waiting_since is None else self._stamp - self._waiting_since
        bystanders, candidates = self._people()
        return Target(
            stamp=self._stamp,
            size=self._size,
            state=self.state,
            box=self._estimate.box.clipped(self._size) if tracking else None,
            confidence=self._estimate.confidence if tracking else 0.0,
            choice=self._choices,
            detector_wait_sec=waited,
            iou=self._iou,
            bystanders=bystanders,
            fingerprint=self._fingerprint,
            candidates=candidates,
        )

    # A policy writes these.

    @abstractmethod
    def _begin(self) -> None:
        """Forget all that was learned about a target."""

    @abstractmethod
    def _on_estimate(self, estimate: Estimate) -> None:
        """The leading tracker's report on the present frame, which has passed the area check."""

    @abstractmethod
    def _plan(self) -> DetectionRequest | None:
        """What to ask of the detector, which is free, about the present frame."""

    @abstractmethod
    def _judge(self, detections: Detections) -> None: ...

    def _adopt(self, chosen: Detection, detections: Detections) -> None:  # noqa: B027
        """Learn the person who has just been chosen."""

    def _check_person(self, person: Appearance, detections: Detections | None = None) -> None:
        """Refuse a saved person whom this arbiter could not find."""
        raise InputError("a saved person needs a detector, and arbiter.policy=identity")

    def _seek(self, person: Appearance, detections: Detections) -> None:  # noqa: B027
        """Look for a saved person, who has not been found yet."""

    def _on_break(self) -> None:
        """Earlier stamps and places mean nothing now."""
        self._lose()

    def _people(self) -> tuple[tuple[Box, ...], tuple[Candidate, ...]]:
        """The bystanders and the candidates in the present frame."""
        return (), ()

    # And calls these.

    def _raise(self, event: Event) -> None:
        self.state = advance(self.state, event)

    def _found(self, stamp: float, box: Box, confidence: float, *, fresh: bool = True) -> None:
        """Overrule the trackers. `box` stands until they report from it."""
        self._order(stamp, box, fresh=fresh)
        self._trackers.valid_from = self._ordered.generation
        self._estimate = Estimate(box, confidence)
        self._raise(Event.FOUND)

    def _lose(self) -> None:
        if self.state in (State.TRACKING, State.OCCLUDED):
            self._order(self._stamp, None)
        self._raise(Event.GONE)

    def _leave_view(self) -> None:
        """The area check has failed."""
        self._lose()

    def _order(self, stamp: float, box: Box | None, *, fresh: bool = True) -> None:
        # An order that replaces one not yet taken must keep its demand for a new model.
        fresh = fresh or bool(self._reset and self._reset.fresh)
        self._reset = self._ordered = Reset(self._ordered.generation + 1, stamp, box, fresh)
        self._ordered_at = self._stamp

    # The rest is the arbiter's own.

    def _apply_choice(self) -> None:
        try:
            _check_choice(self._choice, self._size)
        except InputError:
            self.forget()
            raise
        self._chosen_at = self._stamp
        if self._choice.box:
            self._found(self._stamp, self._choice.box.clipped(self._size), 1.0)

    def _pick(self, detections: Detections) -> Detection | None:
        if self._choice.point:
            return choosing.under_point(detections.items, self._choice.point)
        patient = detections.stamp - (self._chosen_at or 0.0) < CLICK_SEC
        return self._default.pick(detections.items, self._size, patient=patient)

    def _follow(self, track: Track) -> None:
        estimate = self._trackers.valid(track)
        if estimate is None:
            if self.state is State.TRACKING and self._stamp - self._ordered_at > REPEAT_SEC:
                self._raise(Event.HIDDEN)  # The tracker missed its order, or has restarted.
            return
        share = estimate.box.share_in_view(self._size)
        if share < self._params.min_in_view or share == 0:
            self._leave_view()
        else:
            self._estimate = estimate
            self._on_estimate(estimate)

    def _ask(self) -> None:
        if self._asked_at is not None and self._stamp - self._asked_at < REPEAT_SEC:
            return
        if request := self._plan():
            self._request, self._asked_at = request, self._stamp
            if (depth := self._latest_depth.at(self._stamp)) is not None:
                self._depths.add(self._stamp, depth)
            if self._waiting_since is None:
                self._waiting_since = self._stamp

    def _restart_stream(self, track: Track) -> None:
        self._trackers.clear()
        self._camera = CameraMotion()
        self._latest_depth.clear()
        self._depths.clear()
        self._stamp = self._ordered_at = track.stamp
        self._asked_at = self._waiting_since = self._request = None
        if self._chosen_at is not None:
            self._chosen_at = track.stamp
        self._reset = self._reset and replace(self._reset, stamp=track.stamp)
        self._on_break()


def _check_choice(choice: Choice, size: Size) -> None:
    if choice.box:
        check_box(choice.box, size)
    elif choice.point and not all(
        0 <= at <= end for at, end in zip(choice.point, size, strict=True)
    ):
        x, y = choice.point
        raise InputError(f"point {x:g},{y:g} lies outside the {size[0]}x{size[1]} image")
