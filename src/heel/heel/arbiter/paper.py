"""YOLO-RTM's loss discrimination (Mou et al.): an IoU check every few frames, and re-detection."""

import math

from heel.arbiter.base import Arbiter
from heel.arbiter.observation import WEAK_SCORE
from heel.geometry import Box
from heel.types import DetectionRequest, Detections, Estimate, State


class PaperArbiter(Arbiter):
    def _begin(self) -> None:
        self._frames_to_go = 0

    def _on_estimate(self, estimate: Estimate) -> None:
        """The paper makes no use of the tracker's confidence."""

    def _plan(self) -> DetectionRequest | None:
        self._frames_to_go -= 1
        if self._frames_to_go > 0:
            return None
        self._frames_to_go = self._params.paper_period_frames
        return DetectionRequest(self._stamp, Box(0.0, 0.0, *self._size), self._params.frame_side_px)

    def _judge(self, detections: Detections) -> None:
        tracked = (
            self._trackers.estimate_at(detections.stamp) if self.state is State.TRACKING else None
        )
        box = (tracked or self._estimate).box
        self._iou = max((box.iou(item.box) for item in detections.items if tracked), default=0.0)
        if tracked and self._iou >= self._params.iou_threshold:
            return
        # The paper's scenes hold one person. Of several, take the nearest to the box.
        nearest = min(
            (item for item in detections.items if item.score >= WEAK_SCORE),
            key=lambda item: math.dist((*item.box[:2], item.box.h), (*box[:2], box.h)),
            default=None,
        )
        if nearest:
            self._found(detections.stamp, nearest.box, nearest.score, fresh=False)
        else:
            self._lose()
