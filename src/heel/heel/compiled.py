"""Numba's decorators for the loops that run on every frame."""

import sys
from functools import partial
from importlib import import_module

from numba import njit

_BLAS = "scipy.linalg.cython_blas"


def _load_without_scipy() -> None:
    """Numba loads SciPy's linear algebra (10 MB) only to choose how `np.convolve` is compiled."""
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]


_load_without_scipy()

inner = njit(cache=True, error_model="numpy", nogil=True)
"""For a function that only kernels call."""

kernel = partial(njit, cache=True, error_model="numpy", nogil=True)
"""Give it a signature: it then compiles on import, and never while the robot drives."""
