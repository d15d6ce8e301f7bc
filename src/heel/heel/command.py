"""What the controller answers."""

import re
from dataclasses import dataclass
from enum import Enum

_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Mode(str, Enum):
    DISABLED = "disabled"
    LATCHED = "latched"
    """Stopped by a bumper, cliff, wheel drop or emergency stop, until released."""
    FAULT = "fault"
    WAITING = "waiting"
    """Enabled, but with nobody to follow yet, or with the dead-man button up."""
    FOLLOWING = "following"
    HOLDING = "holding"
    """Just lost: steering at the predicted place."""
    PURSUING = "pursuing"
    """Driving to where the target was last seen."""
    SEARCHING = "searching"
    """Driving and turning to see where they can be."""
    BLOCKED = "blocked"
    """It sees the target, or a way to search, but cannot get through."""
    GAVE_UP = "gave_up"
    """Standing still until the target is seen again."""


@dataclass(frozen=True)
class Command:
    linear: float
    """Forward, in m/s."""
    angular: float
    """To the left, in rad/s."""
    mode: Mode
    reason: str = ""
    """What stops or slows the robot, in words for the user. Empty when nothing does."""
    range_m: float | None = None
    """From the camera to the target, over the floor."""
    position: tuple[float, float] | None = None
    """The target in the base's frame: metres ahead and to the left."""
    falling_behind: bool = False
    slow_input: bool = False
    """Frames come so slowly or so late that speed is reduced."""

    @property
    def summary(self) -> str:
        """The mode, and the reason if there is one."""
        return f"{self.mode.value}: {self.reason}".removesuffix(": ")

    @property
    def cause(self) -> str:
        """The summary without its numbers, so that it changes only when something new happens."""
        return _NUMBER.sub("", self.summary)
