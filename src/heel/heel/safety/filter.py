"""The last step of every command: from any wanted velocity to one from which the robot can stop."""

import math

from heel.mapping.local_map import NOTHING, Surroundings
from heel.mapping.stopping import (
    SHOWS_LITTLE,
    Hindrance,
    Margins,
    fastest_speed,
    least_margins,
    sighted_speed,
    why,
)
from heel.pose import clamp
from heel.safety.params import SafetyParams

# Firm braking is this many times the limit, and must begin within this time.
_FIRM_BRAKING, _LAST_SEC = 1.3, 0.15
# It may always roll this far to a stop.
_ROLL_M = 0.02
# Neither wheel may pass the top speed by more than this, or the base would leave the checked arc.
_WHEEL_SLACK_MPS, _HALF_TRACK_PER_RADIUS = 0.05, 0.65


class SafetyFilter:
    def __init__(self) -> None:
        self.linear = self.angular = 0.0
        """The velocity that it last allowed."""
        self._when = math.inf

    def stop(self, now: float) -> None:
        """Zero at once, with no ramp."""
        self.linear, self.angular, self._when = 0.0, 0.0, now

    def apply(
        self,
        linear: float,
        angular: float,
        around: Surroundings,
        now: float,
        params: SafetyParams,
        *,
        has_depth: bool,
        pace: float,
    ) -> str:
        """Ramp toward the wanted velocity, and say what holds it back.

        A bound holds at once, even where that breaks the ramp. The base is round, so it may turn.
        """
        if not math.isfinite(linear + angular):
            self.stop(now)
            return "the wanted velocity is not a number"
        dt, self._when = min(max(now - self._when, 0.0), params.stale_sec), now
        angular = clamp(angular * pace, params.max_angular_radps)
        self.angular += clamp(angular - self.angular, params.angular_acceleration * dt)

        swing = abs(self.angular) * _HALF_TRACK_PER_RADIUS * params.robot_radius_m
        top = max(params.max_linear_mps - max(swing - _WHEEL_SLACK_MPS, 0.0), 0.0)
        eased, reason = min(
            (top, ""),
            (math.inf if pace == 1 else pace * top, "input is slow: speed is reduced"),
            (sighted_speed(around), SHOWS_LITTLE),
        )
        if linear <= (eased if pace == 1 else 0):
            reason = ""
        linear = max(min(linear, eased), -params.max_reverse_mps)
        linear = self.linear + clamp(linear - self.linear, params.linear_acceleration * dt)

        margins = least_margins(params)
        if linear < 0:
            linear, hindrance = _fastest_reverse(linear, self.angular, around, margins)
            reason = why(hindrance, around)
        elif not (has_depth or params.drive_without_depth):
            linear, reason = 0.0, "no depth: turning only (see control.drive_without_depth)"
        elif around.covered:
            linear, reason = 0.0, "something is too near for the depth sensor"
        elif around.someone_beside:
            linear, reason = 0.0, "someone is passing"
        elif linear > 0:
            linear, hindrance = fastest_speed(linear, self.angular, around, margins)
            reason = why(hindrance, around) or reason
            if hindrance >= Hindrance.PERSON:
                linear = max(linear, self._braked(linear, around, margins, dt, params))
        # Adding 0.0 turns -0.0 into 0.0.
        self.linear = float(min(linear, params.max_linear_mps)) + 0.0
        return reason

    def _braked(
        self, safe: float, around: Surroundings, margins: Margins, dt: float, params: SafetyParams
    ) -> float:
        """When someone steps in, it stops dead only if firm braking would not do."""
        firm = _FIRM_BRAKING * params.linear_acceleration
        braked = self.linear - firm * dt
        if braked <= safe or braked**2 / (2 * firm) < _ROLL_M:
            return braked
        last = margins._replace(braking_mps2=firm, reaction_sec=_LAST_SEC, foresight_sec=0.0)
        return fastest_speed(braked, self.angular, around, last)[0]


def _fastest_reverse(
    linear: float, angular: float, around: Surroundings, margins: Margins
) -> tuple[float, int]:
    """Backward is forward in a world turned round. It may leave someone who is too near."""
    behind = around.people.real < 0
    turned = Surroundings(
        -around.obstacles,
        NOTHING,
        -around.people,
        -around.velocities * behind,
        around.unseen_sec + 60.0 * ~behind,
    )
    speed, hindrance = fastest_speed(-linear, angular, turned, margins)
    return -speed, hindrance
