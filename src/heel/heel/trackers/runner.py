"""Drive one tracker for the arbiter, whose orders may be about a frame that has passed."""

import math
from collections import deque

from heel.trackers.base import Tracker
from heel.trackers.pan import PanMeter
from heel.types import Estimate, Frame, Reset, Track, fingerprint

RECENT_FRAMES = 10
OLDER_FRAMES, OLDER_SEC = 8, 0.25
"""Before the recent frames, one is kept for each such time, so that they span a 2 s detection."""

ASKED_FRAMES = 3
"""The last frames that the detector was asked about are kept too, however old. No order can be
about a frame before them, so those are dropped."""

CATCH_UP_STEPS, CATCH_UP_STEP_SEC = 3, 0.2
"""A tracker is brought to the present in this many updates, so that a slow one can get there,
or in one for each such time if that is more."""


class TrackerRunner:
    def __init__(self, name: str, tracker: Tracker) -> None:
        self._name = name
        self._tracker = tracker
        self._recent: deque[Frame] = deque(maxlen=RECENT_FRAMES)
        self._older: deque[Frame] = deque(maxlen=OLDER_FRAMES)
        self._asked: deque[Frame] = deque(maxlen=ASKED_FRAMES)
        self._awaited = math.inf
        self._older_stamp = -math.inf
        self._pan = PanMeter()
        self._generation = 0
        self._active = False
        self._early: Reset | None = None

    def step(self, frame: Frame) -> Track:
        """Track in a new frame. Its image is kept, so the caller must not write to it again."""
        pan = self._pan.follow(frame.image, frame.stamp)
        self._store(frame)
        if self._early:
            self.reset(self._early)
        estimate: Estimate | None = self._tracker.update(frame.image) if self._active else None
        mark = fingerprint(frame.image)
        return Track(self._name, frame.stamp, frame.size, estimate, self._generation, mark, pan)

    def keep(self, stamp: float) -> None:
        """The detector has been asked about this frame, so an order may come for it much later."""
        self._awaited = stamp
        if self._recent and stamp <= self._recent[-1].stamp:
            self._asked.append(min(self._recent, key=lambda frame: abs(frame.stamp - stamp)))
            self._awaited = math.inf
            self._drop_unneeded()

    def reset(self, order: Reset) -> None:
        """Carry out the order on its own frame, then run through the frames that came after."""
        frames = [*self._asked, *self._older, *self._recent]
        frame = min(frames[::-1], key=lambda one: abs(one.stamp - order.stamp), default=None)
        # A quicker tracker's report can bring an order before this one has seen its first frame.
        self._early = order if frame is None else None
        self._generation = order.generation
        if order.box is None or frame is None or order.box.clipped(frame.size).area < 1:
            self._active = False
            return
        if order.fresh or not self._active:
            self._tracker.init(frame.image, order.box)
        else:
            self._tracker.correct(frame.image, order.box)
        self._active = True
        self._catch_up(frame.stamp)

    def _catch_up(self, start: float) -> None:
        later = [frame for frame in (*self._older, *self._recent) if frame.stamp > start]
        span = later[-1].stamp - start if later else 0.0
        steps = min(max(CATCH_UP_STEPS, round(span / CATCH_UP_STEP_SEC)), len(later))
        times = (start + span * (step + 1) / steps for step in range(steps))
        picks = {min(range(len(later)), key=lambda n: abs(later[n].stamp - at)) for at in times}
        for index in sorted(picks):
            self._tracker.update(later[index].image)

    def _drop_unneeded(self) -> None:
        if len(self._asked) == ASKED_FRAMES:
            while self._older and self._older[0].stamp < self._asked[0].stamp:
                self._older.popleft()

    def _store(self, frame: Frame) -> None:
        if self._recent and frame.stamp < self._recent[-1].stamp:
            for frames in (self._recent, self._older, self._asked):
                frames.clear()
            self._older_stamp = -math.inf
        if len(self._recent) == RECENT_FRAMES:
            oldest = self._recent[0]
            if oldest.stamp - self._older_stamp >= OLDER_SEC:
                self._older.append(oldest)
                self._older_stamp = oldest.stamp
        self._recent.append(frame)
        if self._awaited <= frame.stamp:
            self.keep(self._awaited)
