"""Read many small, turned and scaled patches out of one image."""

import numpy as np
from numba import njit

from heel.types import Array


@njit("(f4[:, :, ::1], f8[:, ::1], i8, i8)", cache=True, fastmath=True)
def warped_patches(image: Array, poses: Array, width: int, height: int) -> Array:
    """Bilinear samples of a float32 image of rows, columns and channels: a patch for each pose.

    A pose is the patch's centre (x, y), the logarithm of its step across and down, and its turn
    in radians. The image's edge is repeated beyond it.
    """
    depth = image.shape[2]
    out = np.empty((len(poses), height * width, depth), np.float32)
    stride, flat = np.uint32(image.shape[1]), image.reshape(-1, depth)
    right, bottom = np.float32(image.shape[1] - 1.01), np.float32(image.shape[0] - 1.01)
    zero, one = np.float32(0), np.uint32(1)
    us = np.empty(height * width, np.float32)
    vs = np.empty(height * width, np.float32)
    for i in range(height):
        for j in range(width):
            us[i * width + j], vs[i * width + j] = j - (width - 1) / 2, i - (height - 1) / 2
    index = np.empty(height * width, np.uint32)
    fx, fy = np.empty_like(us), np.empty_like(us)
    for n in range(len(poses)):
        cx, cy = np.float32(poses[n, 0] - 0.5), np.float32(poses[n, 1] - 0.5)
        across, down = np.exp(poses[n, 2]), np.exp(poses[n, 3])
        cos, sin = np.cos(poses[n, 4]), np.sin(poses[n, 4])
        a, b = np.float32(across * cos), np.float32(-down * sin)
        c, d = np.float32(across * sin), np.float32(down * cos)
        for i in range(height * width):
            x = min(max(cx + a * us[i] + b * vs[i], zero), right)
            y = min(max(cy + c * us[i] + d * vs[i], zero), bottom)
            left, top = np.floor(x), np.floor(y)
            fx[i], fy[i] = x - left, y - top
            index[i] = np.int32(top) * np.int32(stride) + np.int32(left)
        for i in range(height * width):
            at = index[i]
            below, u, v = at + stride, fx[i], fy[i]
            for k in range(depth):
                upper = flat[at, k] + u * (flat[at + one, k] - flat[at, k])
                lower = flat[below, k] + u * (flat[below + one, k] - flat[below, k])
                out[n, i, k] = upper + v * (lower - upper)
    return out.reshape(len(poses), height, width, depth)
