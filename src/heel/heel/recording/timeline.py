"""What happened in a run, in bounded memory. Frames count from 0 at the first one added."""

from __future__ import annotations

import math
from collections import Counter, deque
from typing import NamedTuple

from heel.command import Command, Mode
from heel.types import State, Target

MAX_SAMPLES = 4096
"""A few for each pixel of a plot. A longer run is thinned."""

MAX_CHANGES = 500


class PlotPoint(NamedTuple):
    frame: int
    state: State
    x: float
    y: float
    """The box's centre, as shares of the image's width and height."""
    iou: float
    confidence: float
    range_m: float
    linear: float
    angular: float
    mode: Mode


class Change(NamedTuple):
    """The first frame with a new mode or reason."""

    frame: int
    command: Command


class Timeline:
    def __init__(self) -> None:
        self.frames = 0
        self.states: Counter[State] = Counter()
        self.interruptions = 0
        """How often tracking stopped."""
        self.samples: list[PlotPoint] = []
        self.stride = 1
        """How many frames each sample stands for."""
        self.changes: deque[Change] = deque(maxlen=MAX_CHANGES)
        """The latest. A reason in which only a number has changed is not new."""
        self.state = State.IDLE
        self.tracked_until = 0
        """The number of frames up to the last one in which it was tracking."""

    def add(self, target: Target, command: Command) -> None:
        box, (width, height) = target.box, target.size
        x, y = (box.cx / width, box.cy / height) if box else (math.nan, math.nan)
        iou = target.iou if box else math.nan
        range_m = math.nan if command.range_m is None else command.range_m
        done = command.linear, command.angular, command.mode
        sample = PlotPoint(self.frames, target.state, x, y, iou, target.confidence, range_m, *done)
        if self.frames == MAX_SAMPLES * self.stride:
            self.samples = list(map(_worse, self.samples[::2], self.samples[1::2]))
            self.stride *= 2
        if self.frames % self.stride:
            self.samples[-1] = _worse(self.samples[-1], sample)
        else:
            self.samples.append(sample)
        self.frames += 1
        self.states[target.state] += 1
        self.interruptions += self.state is State.TRACKING and target.state is not State.TRACKING
        self.state = target.state
        if target.state is State.TRACKING:
            self.tracked_until = self.frames
        if not self.changes or command.cause != self.changes[-1].command.cause:
            self.changes.append(Change(self.frames - 1, command))

    def summary(self) -> str:
        tracked = self.states[State.TRACKING]
        frames = f"{self.frames} frame{'s' * (self.frames != 1)}"
        if not tracked:
            return f"nobody was found to follow in {frames}"
        times = {0: "never lost sight", 1: "lost sight once"}
        gaps = times.get(self.interruptions, f"lost sight {self.interruptions} times")
        return f"followed in {tracked} of {frames}, and {gaps}"


def _worse(first: PlotPoint, second: PlotPoint) -> PlotPoint:
    """The one with a loss or a stop, so that thinning hides neither."""

    def trouble(sample: PlotPoint) -> tuple[bool, bool]:
        return sample.state is not State.TRACKING, sample.mode is not Mode.FOLLOWING

    return max(first, second, key=trouble)
