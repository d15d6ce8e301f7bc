"""Scripted people for the arbiter, with a tracker and a detector that see them perfectly."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from heel.arbiter import create_arbiter
from heel.geometry import Box
from heel.profile import load_profile
from heel.types import Detection, Detections, Estimate, Track

SIZE = (640, 360)
FPS = 30


def new_arbiter(changes=None):
    profile = load_profile("default", changes)
    return create_arbiter(profile.arbiter, profile.identity, profile.detector)


def unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def appearance(who, rng):
    """A new view: about 0.9 like another of the same person, and 0.45 like anyone else's."""
    human, own = (np.random.default_rng(seed).normal(size=256) for seed in (0, who))
    return unit(human + own + 0.45 * rng.normal(size=256))


@dataclass
class Actor:
    who: int
    x: float
    height: float = 200
    range_m: float = 2.0

    @property
    def box(self):
        return Box.around(self.x, 170, 0.35 * self.height, self.height)


class ScriptedScene:
    """The tracker sticks to whoever is nearest the camera in its box, and is sure by default."""

    def __init__(self, *, delay=0, depth=False, **changes):
        changes = {name.replace("__", "."): value for name, value in changes.items()}
        self.arbiter = new_arbiter(changes)
        self.delay, self.depth, self.frame = delay, depth, 0
        self.detector_works = self.detector_sees = True
        self.confidence, self.descriptor = 1.0, "osnet"
        self.requests = []
        self.pan = 0.0
        """What the tracker reports of the camera's turning. The actors' x includes it."""
        self._rng, self._late = np.random.default_rng(1), deque()
        self._box, self._generation = None, 0

    def play(self, seconds, script):
        """`script` is a list of actors, or gives one for each moment from 0 to 1."""
        count = round(seconds * FPS)
        return [self.step(script(n / count) if callable(script) else script) for n in range(count)]

    def step(self, actors):
        self.frame += 1
        stamp = self.frame / FPS
        seen = [one for one in actors if _visible(one, actors)]
        track = Track("fake", stamp, SIZE, self._track(seen), self._generation, 0, (self.pan, 0.0))
        self.arbiter.observe(track, _depth(actors) if self.depth else None)
        if request := self.arbiter.take_request():
            self.requests.append(request)
            if self.detector_works:
                self._late.append((self.frame + self.delay, self._detect(request, seen)))
        while self._late and self._late[0][0] <= self.frame:
            self.arbiter.judge(self._late.popleft()[1])
        if reset := self.arbiter.take_reset():
            self._box, self._generation = reset.box, reset.generation
        return self.arbiter.target

    def _track(self, seen):
        if self._box is None:
            return None
        inside = [one for one in seen if one.box.iou(self._box) > 0.3]
        if inside:
            self._box = min(inside, key=lambda one: one.range_m).box
        return Estimate(self._box, self.confidence)

    def _detect(self, request, seen):
        items = [
            Detection(one.box.clipped(SIZE), 0.9, appearance(one.who, self._rng))
            for one in seen
            if self.detector_sees and one.box.share_in(request.region) > 0.2
        ]
        if request.embed_focus:
            inside = [one.who for one in seen if one.box.iou(request.focus) > 0.5] or [99]
            items.append(Detection(request.focus, 0.0, appearance(inside[0], self._rng)))
        return Detections(request.stamp, request.region, tuple(items), self.descriptor)


def _visible(actor, actors):
    in_front = (one for one in actors if one.range_m < actor.range_m)
    covered = any(actor.box.share_in(one.box) > 0.6 for one in in_front)
    return actor.box.share_in_view(SIZE) > 0.2 and not covered


def _depth(actors):
    depth = np.full(SIZE[::-1], 6.0, np.float32)
    for actor in sorted(actors, key=lambda one: -one.range_m):
        x, y, w, h = map(int, actor.box.clipped(SIZE))
        depth[y : y + h, x : x + w] = actor.range_m
    return depth


def on(target, actor):
    return target.box is not None and target.box.iou(actor.box) > 0.5
