"""How a camera is named as an input, and its pinhole model."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It brings NumPy, which `heel up` does without.
    from heel.geometry import Size

KINECT_V2_FOV_RAD = math.radians(84.1)
"""The horizontal field of view of the Kinect v2's colour camera."""


def is_camera(spec: str | Path) -> bool:
    """Whether `spec` names a live camera. `./0` and `Path("0")` name a folder that is called so."""
    if isinstance(spec, str) and re.fullmatch("kinect2|azure|[0-9]|[1-9][0-9]", spec):
        return True
    return str(spec).startswith(("/dev/video", "/dev/v4l/")) or Path(spec).is_char_device()


@dataclass(frozen=True)
class Intrinsics:
    size: Size
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, size: Size, fov_rad: float = KINECT_V2_FOV_RAD) -> Intrinsics:
        """Square pixels and a centred axis, for a camera that gives no calibration."""
        focal = size[0] / 2 / math.tan(fov_rad / 2)
        return cls(size, focal, focal, size[0] / 2, size[1] / 2)

    def resized(self, size: Size) -> Intrinsics:
        """The same view at another resolution."""
        sx, sy = size[0] / self.size[0], size[1] / self.size[1]
        return Intrinsics(size, self.fx * sx, self.fy * sy, self.cx * sx, self.cy * sy)
