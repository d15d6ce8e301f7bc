"""Keep the numeric libraries to the threads that the user asked for."""

import os
from functools import lru_cache

POOL_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def start_with_one_thread() -> None:
    """Call this before NumPy loads, or each pool spins on every core between small products."""
    for name in POOL_VARIABLES:
        os.environ.setdefault(name, "1")


@lru_cache(maxsize=1)
def limit_threads(count: int) -> None:
    """Set OpenCV's and BLAS's pools, which belong to the whole process."""
    # Importing this module must not start the pools.
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(count)
    threadpool_limits(count)
