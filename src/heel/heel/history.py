"""The recent past, looked up by stamp."""

from collections import deque
from typing import Generic, TypeVar

_T = TypeVar("_T")


class History(Generic[_T]):
    """At most `length` entries, oldest first. A jump back in time drops the older ones."""

    def __init__(self, length: int) -> None:
        self._entries: deque[tuple[float, _T]] = deque(maxlen=length)

    def add(self, stamp: float, item: _T) -> None:
        if self._entries and stamp < self._entries[-1][0]:
            self._entries.clear()
        self._entries.append((stamp, item))

    def nearest(self, stamp: float) -> _T | None:
        """The entry closest in time, and of equals the newest."""
        if not self._entries:
            return None
        return min(reversed(self._entries), key=lambda entry: abs(entry[0] - stamp))[1]

    def clear(self) -> None:
        self._entries.clear()
