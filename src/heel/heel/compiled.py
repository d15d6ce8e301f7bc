"""Numba's decorators for the loops that run on every frame."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

_F = TypeVar("_F", bound=Callable[..., Any])

_CHECKED_NUMBA = (0, 68)
"""The release whose private names `_load_without_compiler` uses. Others load in their own way."""


def njit(signature: str | None = None, **options: Any) -> Callable[[_F], _F]:
    """As `numba.njit`, but a process that finds all of its code in the cache is 20 MB smaller."""

    def compiled(function: _F) -> _F:
        dispatcher: Any = numba.njit(**options)(function)
        if dispatcher is function:  # NUMBA_DISABLE_JIT is set.
            return function
        if options.get("cache") and numba.version_info.short == _CHECKED_NUMBA:
            _load_without_compiler(dispatcher._cache)
        if signature:
            dispatcher.compile(signature)
            dispatcher.disable_compile()
        return cast(_F, dispatcher)

    return compiled


def _load_without_compiler(cache: Any) -> None:
    """Before it reads its cache, Numba imports all that it can compile, and SciPy with it.

    Cached code needs only the runtime. After a miss, the compiler imports the rest itself.
    """
    from numba.core.runtime import rtsys

    def load(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load


inner = njit(cache=True, error_model="numpy", nogil=True)
"""For a function that only kernels call."""

kernel = partial(njit, cache=True, error_model="numpy", nogil=True)
"""Give it a signature: it then compiles on import, and never while the robot drives."""
