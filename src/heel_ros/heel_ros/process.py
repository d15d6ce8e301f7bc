"""Runs a node as a process: its signals, its failures and its exit status."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from heel.errors import HeelError
from heel.threads import start_with_one_thread
from heel_ros.environment import check_environment
from heel_ros.unused_imports import skip_unused_imports

FINISHED = 0

REFUSED = 2
"""The exit status of a node that has reported bad input. A restart would not help."""

DEAF = 3
"""That of a node which no longer receives anything, and so must be started again."""

SUPERVISOR = "HEEL_SUPERVISOR_PID"

_ending = threading.Event()


class DeafError(Exception):
    """Ends a node with the status `DEAF`."""


def main() -> int:
    """Run the node that the executable is named for."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nothing is started yet, so nothing to tidy.
    if SUPERVISOR in os.environ:
        watched = int(os.environ[SUPERVISOR])
        threading.Thread(target=_end_with, args=(watched,), daemon=True).start()
    start_with_one_thread()
    skip_unused_imports()
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    try:
        check_environment()
    except HeelError as error:
        return _refuse(error)
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    name = Path(sys.argv[0]).name
    kind = getattr(import_module(f"heel_ros.nodes.{name}"), f"{name.title()}Node")
    # rclpy's own handlers shut the context down, after which no final zero could be sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        # Loading may export a model, which takes long, so a signal interrupts it at once.
        sys.unraisablehook = _unless_interrupt
        _on_ending(_raise_interrupt)
        node = kind()
        _on_ending(node.interrupt)
        if _ending.is_set():  # The interrupt fell in a callback that could not raise it.
            node.interrupt()
        try:
            gc.freeze()  # A full collection over Numba's objects would take several frames' time.
            node.run()
        finally:
            node.close()
            node.heartbeat.close()
            node.destroy_node()
    except KeyboardInterrupt:
        pass
    except DeafError as error:
        print(f"heel: {name}: {error}", file=sys.stderr)
        return DEAF
    except (HeelError, OSError) as error:
        return _refuse(error)
    except Exception:
        if not _ending.is_set():  # Else it is the interrupt, as an extension module passed it on.
            raise
    finally:
        _on_ending(lambda: None)
        rclpy.shutdown()
    return FINISHED


def _refuse(error: Exception) -> int:
    print(f"heel: error: {error}", file=sys.stderr)
    return REFUSED


def _on_ending(action: Callable[[], None]) -> None:
    """Act on the first signal only: Ctrl-C comes from both the terminal and the supervisor."""

    def handle(*_: object) -> None:
        if not _ending.is_set():
            _ending.set()
            action()

    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, handle)


def _raise_interrupt() -> None:
    raise KeyboardInterrupt


def _unless_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)


def _end_with(supervisor: int) -> None:
    while os.getppid() == supervisor:
        time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(5)  # A node that is stuck inside a driver never sees the signal.
    os._exit(1)
