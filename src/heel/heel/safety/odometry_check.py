"""Commands check odometry: the base must report about the motion that it was asked for."""

import math
from collections import deque

from heel.pose import Pose

# A base may take this long to do as it is told.
_LAG_SEC = 0.4
_MEMORY_SEC = 2.0
# For driving, and for turning: the least and most share of the command that a sound base gives,
# the speed that it may be out by besides, and the unexplained motion that makes a fault.
_DRIVING = 0.8, 1.12, 0.02, 0.07
_TURNING = 0.65, 1.2, 0.02, 0.1
# A reading that does not change at all is stuck once this many limits' worth has been commanded.
_STUCK_LIMITS = 2.5
# A base that stands may not turn at all below this.
_STICTION_RADPS = 0.1


class _Axis:
    def __init__(self, least: float, most: float, slack: float, limit: float) -> None:
        self._least, self._most, self._slack, self._limit = least, most, slack, limit
        self._unanswered = self.excess = self.missed = 0.0
        """Fading sums: of motion that no command explains, and of commands less motion."""

    def add(self, step: float, seconds: float, commands: list[float], slack: float = 0.0) -> bool:
        """Returns whether the unexplained motion is now too much."""
        slack += self._slack
        low, high = min(commands), max(commands)
        low = min(low * self._least, low * self._most) - slack
        high = max(high * self._least, high * self._most) + slack
        fade = math.exp(-seconds / _MEMORY_SEC)
        self.excess = fade * self.excess + step - min(max(step, low * seconds), high * seconds)
        self.missed = fade * self.missed + commands[-1] * seconds - step
        commanded = max(abs(commands[-1]) - slack, 0.0) * seconds
        self._unanswered = self._unanswered + commanded if abs(step) < 1e-9 else 0.0
        return max(abs(self.excess), self._unanswered / _STUCK_LIMITS) > self._limit


class OdometryCheck:
    def __init__(self) -> None:
        self.complaint = ""
        """It stays until `reset`: a robot that stands cannot show that its odometry is mended."""
        self._commands: deque[tuple[float, float, float]] = deque(maxlen=1000)
        self._last: tuple[float, Pose, float] | None = None
        self.reset()

    def reset(self) -> None:
        self.complaint = ""
        self._driving, self._turning = _Axis(*_DRIVING), _Axis(*_TURNING)

    @property
    def missed(self) -> tuple[float, float]:
        """The metres and radians that were lately commanded but not reported."""
        return self._driving.missed, self._turning.missed

    def on_command(self, linear: float, angular: float, now: float) -> None:
        self._commands.append((now, linear, angular))

    def on_pose(self, when: float, pose: Pose, veered_rad: float) -> bool:
        """Returns whether this pose, with `veered_rad` put back, has brought a complaint."""
        heading = pose.yaw + veered_rad
        then, before, old_heading = self._last or (when, pose, heading)
        if 0 < when - then < 0.04:  # Over less, the stamps' jitter would count as motion.
            return False
        self._last = when, pose, heading
        commands = self._commands
        while len(commands) > 1 and commands[1][0] < then - _LAG_SEC:
            commands.popleft()
        sent = [command for command in commands if command[0] < when]
        linear, angular = [each[1] for each in sent], [each[2] for each in sent]
        # While it is told to stand, anyone may push or steer it.
        if self.complaint or not 0 < when - then < 1 or not (any(linear) or any(angular)):
            return False
        slack = _STICTION_RADPS * (max(linear) < 0.1)
        wrong = {
            "distance": self._driving.add(before.to_local(pose.place).real, when - then, linear),
            "heading": self._turning.add(heading - old_heading, when - then, angular, slack),
        }
        if names := " and ".join(name for name, is_wrong in wrong.items() if is_wrong):
            self.complaint = f"odometry disagrees with the commands in {names}"
        return bool(self.complaint)
