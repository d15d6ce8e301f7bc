"""Decide from a tracker's score whether its target is in plain view, doubtful or lost."""

from dataclasses import dataclass

import numpy as np

USUAL_RATE = 0.05
"""The usual score follows about the last 20 frames in plain view."""

REACH_GROWTH, LOST_REACH = 0.1, 2.0
"""In mean sides: how much a search grows with each frame of a loss, and where it stops growing."""


@dataclass(frozen=True)
class Levels:
    usual: float
    """The score of a typical target, which is assumed until this one has shown its own."""
    lost: float
    """This and the next two are shares of the usual score. Below this, the target is lost."""
    clear: float
    """From here up it is in plain view, and safe to learn from."""
    found: float
    """What ends a loss. It is the highest, as a wide search meets more look-alikes."""
    faint: float = 0.2
    """A score, not a share. While the target is lost, its box still follows a match above this."""


class Presence:
    """A walker never scores as well as a rigid car, so each is held to its own usual score."""

    def __init__(self, levels: Levels) -> None:
        self._levels = levels
        self._usual = levels.usual
        self._score = levels.usual
        self._share = 1.0
        self.lost_frames = 0

    def judge(self, score: float) -> None:
        levels = self._levels
        self._score = score
        self._share = score / self._usual
        # One or two bad frames are a jolt or a blur, not yet a loss.
        needed = levels.found if self.lost_frames > 2 else levels.lost
        self.lost_frames = 0 if self._share >= needed else self.lost_frames + 1
        if self.clear:
            self._usual += USUAL_RATE * (score - self._usual)
            self._usual = max(self._usual, levels.found * levels.usual)

    def reach(self, in_view: float) -> float:
        """The mean sides to search, given those searched for a target that is in view."""
        return min(in_view + REACH_GROWTH * self.lost_frames, LOST_REACH)

    @property
    def worth_following(self) -> bool:
        """Whether the box should move to the last match, even one too weak to size it."""
        return self._score > self._levels.faint

    @property
    def clear(self) -> bool:
        return not self.lost_frames and self._share >= self._levels.clear

    @property
    def plausible(self) -> bool:
        """Above the level of a loss, if not enough to end one."""
        return self._share >= self._levels.lost

    @property
    def confidence(self) -> float:
        """On `Estimate`'s scale: under 0.25 while lost, and over 0.5 in plain view."""
        levels = self._levels
        if self.lost_frames:
            return float(np.interp(self._share, (0, levels.found), (0, 0.24)))
        halfway = (levels.lost + levels.clear) / 2
        return float(np.interp(self._share, (levels.lost, halfway, 1.1), (0.25, 0.5, 1)))
