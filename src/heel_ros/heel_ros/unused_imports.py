"""Keeps libraries from loading optional parts that no node or command uses."""

import sys

_UNUSED = (
    "rosidl_generator_py.generate_py_impl",  # The message compiler, loaded with the first message.
    "coverage",  # Numba loads it wherever it is installed.
)
"""Each is imported under `except ImportError`."""


def skip_unused_imports() -> None:
    """Call this before rclpy loads. It saves each process about 5 MB, and time at its start."""
    for name in _UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
