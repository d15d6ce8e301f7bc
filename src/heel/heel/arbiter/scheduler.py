"""Spend the detector by uncertainty: seldom and on a crop while all is well, everywhere if lost."""

import math

from heel.arbiter.observation import WEAK_SCORE
from heel.arbiter.params import ArbiterParams
from heel.geometry import Box, Size
from heel.types import DetectionRequest, State

PERSON_PX = 64
"""The detector finds a person of this height in its input about as well as a larger one."""

MIN_FRAME_SIDE_PX = 256
"""At this size it finds someone who fills the frame, whom it may miss at a larger one."""

OTHER_SIZE_EVERY = 6
"""One search in this many is for a near target if they were far, or a far one if they were near."""

ZOOM = 2**0.5
"""A crop's input is this much larger after the target is missed or scores low, and as much again
if nobody is found even then. A second step cannot help if someone else is in the way."""

CROP_HEIGHTS = 1.25
"""A crop's height, in the person's."""

CROP_EMBEDS, FRAME_EMBEDS = 2, 5
"""At most so many detections are embedded, the nearest to the target first."""

GRID = 4
"""Crops lie on a grid of this many steps a height and an octave, so that requests can be cached."""


class DetectionScheduler:
    def __init__(self) -> None:
        self._asked_at = self._frame_at = -math.inf
        self._searches = self._zoom = 0

    def plan(
        self,
        params: ArbiterParams,
        stamp: float,
        size: Size,
        state: State,
        focus: Box,
        *,
        haste: float,
    ) -> DetectionRequest | None:
        """`focus` is where the target may be. `haste` multiplies the rate of the checks on it."""
        frame_period = {
            State.TRACKING: params.survey_period_sec,
            State.OCCLUDED: 2 * params.search_period_sec,
        }.get(state, params.search_period_sec)
        if _due(self._frame_at, stamp, frame_period):
            self._frame_at = self._asked_at = stamp
            return self._whole_frame(params, stamp, size, state, focus)
        if not haste or not _due(self._asked_at, stamp, params.check_period_sec / haste):
            return None
        self._asked_at = stamp
        return self._crop(params, stamp, size, focus)

    def report(self, score: float, best_score: float) -> None:
        """The detector's scores in a crop, or 0: the target's, and anyone's."""
        if score < WEAK_SCORE:
            self._zoom = 2 if self._zoom and best_score < WEAK_SCORE else max(self._zoom, 1)

    def _crop(
        self, params: ArbiterParams, stamp: float, size: Size, focus: Box
    ) -> DetectionRequest | None:
        unit = 2 ** (round(GRID * math.log2(max(focus.h, focus.w))) / GRID)
        x, y = (round(2 * GRID * at / unit) * unit / GRID / 2 for at in (focus.cx, focus.cy))
        region = Box.around(
            x, y, unit * (1 if 2 * focus.w < unit else CROP_HEIGHTS), unit * CROP_HEIGHTS
        )
        seen = region.clipped(size)
        if min(seen.w, seen.h) < 2:
            return None
        side = _in_strides(ZOOM**self._zoom * params.crop_side_px)
        return DetectionRequest(
            stamp, region._replace(x=seen.x, w=seen.w), side, CROP_EMBEDS, focus
        )

    def _whole_frame(
        self, params: ArbiterParams, stamp: float, size: Size, state: State, focus: Box
    ) -> DetectionRequest:
        self._searches += 1
        self._zoom = max(self._zoom - 1, 0)
        enough = _in_strides(max(size) * PERSON_PX / focus.h)
        side = min(max(enough, MIN_FRAME_SIDE_PX), params.frame_side_px, max(size))
        if state not in (State.TRACKING, State.OCCLUDED) and not self._searches % OTHER_SIZE_EVERY:
            least, most = MIN_FRAME_SIDE_PX, params.frame_side_px
            side = least if side > (least + most) / 2 else most
        whole = Box(0.0, 0.0, *size)
        return DetectionRequest(stamp, whole, side, FRAME_EMBEDS, focus)


def first_look(stamp: float, size: Size, side: int) -> DetectionRequest:
    """For a choice, which must pass nobody over. So it looks at two sizes, and embeds more."""
    whole = Box(0.0, 0.0, *size)
    return DetectionRequest(stamp, whole, side, 2 * FRAME_EMBEDS, coarse_side=MIN_FRAME_SIDE_PX)


def _in_strides(side_px: float) -> int:
    """The detector pads its input to a multiple of 32 px, and the padding costs as much."""
    return 32 * round(side_px / 32)


def _due(last: float, stamp: float, period: float) -> bool:
    """Once in each period of the clock, so that the mean rate does not depend on the camera's."""
    return not period or last == -math.inf or stamp // period != last // period
