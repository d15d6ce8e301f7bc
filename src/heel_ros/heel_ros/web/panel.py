"""What the page shows and what it may order, as JSON. Nothing here knows of HTTP."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Point
from heel_msgs.msg import Box, Target
from heel_msgs.srv import Choose

from heel.errors import InputError, quoted
from heel_ros.operating.client import Outcome
from heel_ros.operating.operator import Operator
from heel_ros.operating.signals import Chime, explain, is_active

HALTS = ("stop", "pause")
"""These are obeyed however late they come, and wait for no other order."""

LATE_SEC = 2.0
"""Any other order is refused if the page that gave it was this far out of date."""

_SILENT_SEC = 1.0
_FIELDS = {"order", "seen", "stops", "x", "y", "name"}


class Panel:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        self._target: tuple[Target, float] | None = None
        self._began = time.monotonic()

    def on_target(self, target: Target) -> None:
        self._target = target, time.monotonic()

    def state(self, chime: Chime) -> dict[str, Any]:
        """Boxes are shares of the picture, since the arbiter's pixels may be a shrunk image's."""
        status, now = self._operator.latest(_SILENT_SEC), time.monotonic()
        signal, headline, reason = explain(status)
        target = self._fresh_target()
        return {
            "seen": now - self._began,
            "signal": signal.value,
            "headline": headline,
            "reason": reason,
            "sound": chime.is_due(signal, now),
            "active": bool(status and is_active(status)),
            "stops": status.stops if status else 0,
            "range_m": status.range[0] if status and status.range else None,
            "target": [_shares(box, target) for box in target.box] if target else [],
            "others": [_shares(box, target) for box in target.bystanders] if target else [],
        }

    def people(self) -> list[str]:
        return self._operator.people()

    def parse(self, body: object) -> tuple[str, Callable[[], Outcome]]:
        """The order's name, and what carries it out. It raises `InputError` for a malformed one."""
        if not isinstance(body, dict) or not body.keys() <= _FIELDS:
            raise InputError(f"an order is an object with some of {', '.join(sorted(_FIELDS))}")
        operator, order = self._operator, _field(body, "order", str)
        if order in HALTS:
            return order, operator.stop if order == "stop" else operator.disable
        seen, stops = _field(body, "seen", int, float), _field(body, "stops", int)
        act: Callable[[], Outcome]
        if order == "follow":
            act = partial(operator.follow, None, stops)
        elif order == "release":
            act = partial(operator.release, stops)
        elif order == "forget":
            act = operator.forget
        elif order == "tap":
            act = partial(self._tap, _share(body, "x"), _share(body, "y"))
        elif order == "pick":
            act = partial(operator.choose, Choose.Request(person=_name(body)))
        elif order in ("save", "delete"):
            act = partial(self._save if order == "save" else operator.discard, _name(body))
        else:
            raise InputError(f"{quoted(order)} is not an order")
        now = time.monotonic() - self._began
        if not now - LATE_SEC <= seen <= now:
            return order, lambda: Outcome(False, "the link is slow, and the order came too late")
        return order, act

    def _tap(self, x: float, y: float) -> Outcome:
        if self._target is None:
            return Outcome(False, "no image has been tracked yet")
        target = self._target[0]
        point = Point(x=float(x * target.width), y=float(y * target.height))
        outcome = self._operator.choose(Choose.Request(point=[point]))
        return Outcome(True, "chosen") if outcome.done else outcome

    def _save(self, name: str) -> Outcome:
        outcome = self._operator.remember(name)
        return Outcome(True, f"remembered {name}") if outcome.done else outcome

    def _fresh_target(self) -> Target | None:
        target, heard_at = self._target or (None, 0.0)
        return target if time.monotonic() - heard_at < _SILENT_SEC else None


def _shares(box: Box, target: Target) -> list[float]:
    sides = (target.width, target.height) * 2
    values = box.x, box.y, box.w, box.h
    return [round(value / max(side, 1), 4) for value, side in zip(values, sides, strict=True)]


def _field(body: dict[str, Any], name: str, *kinds: type) -> Any:
    if type(body.get(name)) not in kinds:
        raise InputError(f"the order's {name} must be {'text' if str in kinds else 'a number'}")
    return body[name]


def _share(body: dict[str, Any], name: str) -> float:
    if not 0 <= _field(body, name, int, float) <= 1:
        raise InputError(f"the order's {name} must be from 0 to 1")
    return float(body[name])


def _name(body: dict[str, Any]) -> str:
    from heel.arbiter.person_store import check_name

    check_name(_field(body, "name", str))
    return str(body["name"])
