"""The action `heel/follow`.

It runs in the controller's process, so that a goal cannot be lost while the robot drives on.
"""

import logging
import math
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from heel_msgs.action import Follow
from heel_msgs.msg import Status, Target
from heel_msgs.srv import Choose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from heel.controller_params import ControlParams
from heel.errors import HeelError, InputError
from heel_ros import topics
from heel_ros.loop import Loop
from heel_ros.operating.client import Outcome
from heel_ros.operating.goal_watch import Ending, GoalWatch, Result
from heel_ros.operating.operator import Operator
from heel_ros.orders import OVERRULED
from heel_ros.process import DeafError

_log = logging.getLogger(__name__)

_FEEDBACK_SEC = 0.1
_RETRY_SEC = 0.3
_DISTANCE = "control.distance_m"
_REPLACED = Ending(Result.REPLACED, "another goal came")
_MOST_GOALS = 8
"""That may be ending at once. Each has a thread."""


class FollowServer:
    """One goal drives at a time. A new one starts when the last has left the robot still."""

    def __init__(self, operator: Operator, controller_name: str) -> None:
        self._operator, self._controller = operator, controller_name
        self._goals: list[Any] = []
        self._newest: Any = None
        self._turn = threading.Lock()
        self._closing = False
        self._server = ActionServer(
            operator.node,
            Follow,
            topics.FOLLOW,
            self._execute,
            goal_callback=self._consider,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def close(self, loop: Loop) -> bool:
        """Run the controller's loop until any goal has ended. Returns whether there was one."""
        self._closing = True
        if not self._goals:
            return False
        loop.interrupted = False
        with suppress(DeafError):
            loop.until(lambda: not self._goals, 1.0)
        time.sleep(0.1)  # The result is sent after the goal's own task.
        return True

    def _consider(self, goal: Follow.Goal) -> GoalResponse:
        try:
            _check(goal)
            if len(self._goals) >= _MOST_GOALS:
                raise InputError(f"{_MOST_GOALS} earlier goals have yet to end")
        except HeelError as error:
            _log.warning("a goal is rejected: %s", error)
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Follow.Result:
        self._goals.append(handle)
        self._newest = handle
        ended: Any = Future(executor=self._operator.executor)
        threading.Thread(target=self._work, args=(handle, ended), daemon=True).start()
        code, message = await ended
        if code == Result.TIMED_OUT:
            handle.succeed()
        elif code == Result.CANCELLED:
            handle.canceled()
        else:
            handle.abort()
        self._goals.remove(handle)
        return Result(code=code, message=message)

    def _work(self, handle: Any, ended: Any) -> None:
        ending = Ending(Result.FAULT, "the action server has failed")
        try:
            with self._turn, ExitStack() as afterwards:
                # A newer goal may have taken the lock first.
                ending = self._pursue(handle, afterwards) if handle is self._newest else _REPLACED
        except HeelError as error:
            ending = Ending(Result.FAULT, str(error))
        finally:
            _log.info("the goal has ended: %s", ending.message)
            ended.set_result(ending)
            self._operator.executor.wake()

    def _pursue(self, handle: Any, afterwards: ExitStack) -> Ending:
        operator, goal = self._operator, handle.request
        restoring = afterwards.enter_context(ExitStack())
        afterwards.callback(operator.disable)
        stops = operator.status().stops
        operator.disable()  # Nobody else is followed while the choice is made.
        before = operator.status(lambda status: status.stops != stops)
        if before.mode == Status.LATCHED:
            return Ending(Result.STOPPED, f"a stop is latched ({before.reason})")
        if goal.distance_m:
            restoring.callback(operator.set, self._controller, {_DISTANCE: before.distance_m})
            operator.set(self._controller, {_DISTANCE: goal.distance_m})

        chosen = self._choose(handle, before)
        if ending := self._interruption(handle):
            return ending
        if operator.status().stops != before.stops:
            return Ending(Result.STOPPED, OVERRULED)
        if not chosen.done:
            return Ending(Result.FAULT if chosen.no_image else Result.NOBODY_THERE, chosen.message)
        if not goal.keep_target:  # Or the controller would set off after the last person.
            operator.status(lambda status: status.choice != before.choice)
        if not (enabled := operator.enable(before.stops)).done:
            return Ending(Result.STOPPED, enabled.message)
        first = operator.status(lambda s: s.mode != Status.DISABLED or s.stops != before.stops)
        if first.stops != before.stops:
            return Ending(Result.STOPPED, first.reason)
        return self._attend(handle, GoalWatch(goal, first))

    def _choose(self, handle: Any, before: Status) -> Outcome:
        goal = handle.request
        if goal.keep_target:
            return Outcome(before.target_state not in ("", Target.IDLE), "nobody is chosen")
        whom = Choose.Request(box=goal.box, point=goal.point, person=goal.person)
        # A place is tried only once: later, it would catch a passer-by.
        by_default = not (goal.box or goal.point or goal.person)
        deadline = time.monotonic() + (goal.find_sec if by_default else 0.0)
        while True:
            outcome = self._operator.choose(whom)
            if outcome.done or outcome.no_image or time.monotonic() >= deadline:
                return outcome
            time.sleep(_RETRY_SEC)
            if self._interruption(handle) or self._operator.status().stops != before.stops:
                return outcome

    def _attend(self, handle: Any, watch: GoalWatch) -> Ending:
        told_at, told_mode = -math.inf, ""
        while True:
            status, now = self._operator.status(), time.monotonic()
            if ending := self._interruption(handle) or watch.judge(status):
                return ending
            if status.mode != told_mode or now - told_at >= _FEEDBACK_SEC:
                told_at, told_mode = now, status.mode
                handle.publish_feedback(
                    Follow.Feedback(mode=status.mode, reason=status.reason, range=status.range)
                )

    def _interruption(self, handle: Any) -> Ending | None:
        if handle.is_cancel_requested:
            return Ending(Result.CANCELLED, "it was cancelled")
        if handle is not self._newest:
            return _REPLACED
        if self._closing:
            return Ending(Result.STOPPED, "the controller is ending")
        return None


def _check(goal: Follow.Goal) -> None:
    if sum(map(bool, (goal.box, goal.point, goal.person, goal.keep_target))) > 1:
        raise InputError("give only one of box, point, person and keep_target")
    for name in "duration_sec", "find_sec", "blocked_sec":
        if not getattr(goal, name) >= 0:
            raise InputError(f"{name} is {getattr(goal, name):g}, but must be 0 or more")
    if goal.distance_m:
        ControlParams().changed({"distance_m": goal.distance_m})
