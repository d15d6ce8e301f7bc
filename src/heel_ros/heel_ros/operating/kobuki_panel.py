"""A Kobuki's buttons, LEDs and sounds, for a person with no phone."""

import logging
import threading
import time
from collections.abc import Callable

from heel_msgs.srv import Choose
from kobuki_ros_interfaces.msg import ButtonEvent, Led, Sound

from heel.errors import HeelError
from heel_ros import topics
from heel_ros.operating.client import Outcome
from heel_ros.operating.operator import Operator
from heel_ros.operating.signals import Chime, Signal, explain, is_active

_log = logging.getLogger(__name__)

STEP_IN_FRONT_SEC = 3.0
"""The buttons are at the back, so whoever pressed one needs time to walk round."""

_BLINK_SEC = 0.25
_SILENT_SEC = 1.0

# The colours that the LED takes in turn, and the sound.
_SHOWN = {
    Signal.PAUSED: ((Led.BLACK,), Sound.CLEANINGEND),
    Signal.WAITING: ((Led.GREEN, Led.BLACK), None),
    Signal.FOLLOWING: ((Led.GREEN,), Sound.CLEANINGSTART),
    Signal.BEHIND: ((Led.GREEN, Led.ORANGE), Sound.BUTTON),
    Signal.LOST: ((Led.ORANGE, Led.BLACK), Sound.OFF),
    Signal.BLOCKED: ((Led.ORANGE,), Sound.RECHARGE),
    Signal.FAULT: ((Led.RED, Led.BLACK), Sound.ERROR),
    Signal.STOPPED: ((Led.RED,), Sound.ERROR),
}


class KobukiPanel:
    """B0 starts and pauses, B1 latches a stop, and B2 releases one."""

    def __init__(self, operator: Operator) -> None:
        node = operator.node
        self._operator, self._chime = operator, Chime()
        self._starting = threading.Lock()
        self._ticks = 0
        self._leds = node.create_publisher(Led, topics.KOBUKI_LED, 1)
        self._sounds = node.create_publisher(Sound, topics.KOBUKI_SOUND, 1)
        operator.prepare()
        node.create_subscription(ButtonEvent, topics.KOBUKI_BUTTON, self._on_button, 10)
        self._timer = node.create_timer(_BLINK_SEC, self._show)

    def close(self) -> None:
        """Switch the LED off, as the base keeps its last colour."""
        self._timer.cancel()
        self._leds.publish(Led(value=Led.BLACK))

    def _on_button(self, event: ButtonEvent) -> None:
        orders = {
            ButtonEvent.BUTTON0: self._start_or_pause,
            ButtonEvent.BUTTON1: self._operator.stop,
            ButtonEvent.BUTTON2: self._operator.release,
        }
        if event.state == ButtonEvent.PRESSED and event.button in orders:
            threading.Thread(target=self._give, args=(orders[event.button],), daemon=True).start()

    def _give(self, order: Callable[[], Outcome]) -> None:
        try:
            outcome = order()
        except HeelError as error:
            outcome = Outcome(False, str(error))
        if not outcome.done:
            _log.warning("the button's order is refused: %s", outcome.message)
            self._sounds.publish(Sound(value=Sound.ERROR))

    def _start_or_pause(self) -> Outcome:
        operator = self._operator
        before = operator.status()
        if is_active(before) or not self._starting.acquire(blocking=False):
            return operator.disable()
        try:
            self._sounds.publish(Sound(value=Sound.ON))
            deadline = time.monotonic() + STEP_IN_FRONT_SEC
            while time.monotonic() < deadline:
                if operator.status().stops != before.stops:
                    return Outcome(True)
            return operator.follow(Choose.Request(), before.stops)
        finally:
            self._starting.release()

    def _show(self) -> None:
        self._ticks += 1
        status = self._operator.latest(_SILENT_SEC)
        signal = Signal.WAITING if self._starting.locked() else explain(status)[0]
        colours, sound = _SHOWN[signal]
        self._leds.publish(Led(value=colours[self._ticks % len(colours)]))
        if self._chime.is_due(signal, time.monotonic()) and sound is not None:
            self._sounds.publish(Sound(value=sound))
