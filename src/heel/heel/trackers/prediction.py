"""Predict a box from its recent motion."""

import numpy as np

from heel.geometry import Box

VELOCITY_RATE = 0.5
"""The last step's share in the velocity."""

VELOCITY_TRUST = 0.5
"""The share of the velocity that is expected to go on. The rest may be the camera's shake."""


class MovingBox:
    def __init__(self, box: Box) -> None:
        self.box = box
        self._velocity = np.zeros(2)

    @property
    def predicted(self) -> Box:
        x, y = (self.box[:2] + VELOCITY_TRUST * self._velocity).tolist()
        return Box(x, y, self.box.w, self.box.h)

    def move_to(self, box: Box) -> None:
        step = np.array([box.cx - self.box.cx, box.cy - self.box.cy])
        self._velocity += VELOCITY_RATE * (step - self._velocity)
        self.box = box
