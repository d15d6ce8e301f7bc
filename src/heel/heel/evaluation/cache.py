"""A detection stage that never repeats its work, for fitting and for ablations."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from hashlib import blake2b
from typing import Any

from heel.detection.identity_params import IdentityParams
from heel.detection.params import DetectorParams
from heel.detection.stage import DetectionStage
from heel.geometry import Box
from heel.types import Array, Detection, DetectionRequest, Detections, Frame, Image

_KEY_ROWS = 32


class CachedDetectionStage(DetectionStage):
    """It answers as the plain stage does. An image is known by a digest of about 32 rows."""

    def __init__(
        self, detector: DetectorParams, identity: IdentityParams, *, entries: int = 50_000
    ) -> None:
        super().__init__(detector, identity)
        self.results: OrderedDict[Hashable, Any] = OrderedDict()
        self._entries = entries
        self._image = b""

    def answer(self, frame: Frame, request: DetectionRequest) -> Detections:
        rows = frame.image[:: max(len(frame.image) // _KEY_ROWS, 1)]
        self._image = blake2b(rows.tobytes(), digest_size=12).digest()
        return super().answer(frame, request)

    def _detect(self, image: Image, region: Box, side: int) -> list[Detection]:
        detect = super()._detect
        return list(self._cached((region, side), lambda: detect(image, region, side)))

    def _embed(self, image: Image, box: Box, gains: Array) -> Array:
        embed = super()._embed
        embedding: Array = self._cached(box, lambda: embed(image, box, gains))
        return embedding

    def _cached(self, what: Hashable, compute: Callable[[], Any]) -> Any:
        key = self._image, what
        if key not in self.results:
            if len(self.results) >= self._entries:
                self.results.popitem(last=False)
            self.results[key] = compute()
        return self.results[key]
