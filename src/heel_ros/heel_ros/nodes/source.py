"""Publishes a camera's frames, or plays a recording."""

import logging
import math
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from heel.paths import user_path
from heel.sources import open_source
from heel.sources.files import bag_parts
from heel.threads import limit_threads
from heel.types import Frame
from heel_ros.nodes.base import OK, Diagnosis, HeelNode
from heel_ros.options import SourceOptions
from heel_ros.pacer import Pacer
from heel_ros.sensors import FramePublisher

if TYPE_CHECKING:
    from heel_ros.playback import Playback

_log = logging.getLogger(__name__)

_PATIENCE_SEC = 30.0
"""How long the graph may take over one frame in lockstep, before a node is taken to have died."""

_LONGEST_PAUSE_SEC = 10.0
"""A longer gap between a recording's stamps is a jump of its clock."""

_LATE_SEC = 0.2
_TICK_SEC = 0.05
_LAST_FRAME_SEC = 0.3


class SourceNode(HeelNode):
    options = SourceOptions()

    def __init__(self) -> None:
        super().__init__("source")
        options = self.options
        self._source = open_source(
            options.input,
            start=options.start,
            frames=options.frames or None,
            image_topic=options.image_topic or None,
            depth_topic=options.depth_topic or None,
            info_topic=options.info_topic or None,
            fps=options.fps or None,
        )
        if "cv2" in sys.modules:  # A video needs no OpenCV, and so saves its 20 MB.
            limit_threads(1)
        self._camera: FramePublisher | None = None
        self._playback: Playback | None = None
        self._published = 0
        self._depth_lag_sec = 0.0
        self._message = "running"

    def run(self) -> None:
        if self._source.live:
            for frame in self._source:
                self._publish(frame)
                self.loop.poll(0)
            return
        frames = self._advertise(iter(self._source))
        pacer = Pacer(self)
        if parts := bag_parts(user_path(self.options.input)):
            from heel_ros.playback import Playback  # Its bag readers are of no use to a camera.

            self._playback = Playback(self, parts, orders=self.options.orders)
        self._message = "waiting for the other nodes"
        if not self.loop.until(pacer.ready, _PATIENCE_SEC):
            _log.warning("still waiting for the other nodes; `heel doctor` says which")
            self.loop.until(pacer.ready, math.inf)
        if self._playback:
            self.loop.until(self._playback.ready, _PATIENCE_SEC)
        self._message = "playing"
        if not self.options.lockstep:
            pacer.stop_listening()
        play = self._play_in_lockstep if self.options.lockstep else self._play_in_real_time
        play(frames, pacer)
        while self.options.loop:
            play(self._source, pacer)
        self.loop.until(lambda: False, _LAST_FRAME_SEC)

    def interrupt(self) -> None:
        super().interrupt()
        if self._source.live:  # It may be waiting for a camera that is unplugged.
            threading.Thread(target=self._source.close).start()

    def close(self) -> None:
        self._source.close()

    def health(self) -> Diagnosis:
        values: dict[str, object] = {
            "rate_hz": self.rate_hz("frames", self._published),
            "depth_lag_sec": f"{self._depth_lag_sec:.3f}",
            "depth_pipeline": getattr(self._source, "depth_pipeline", ""),
        }
        return Diagnosis(OK, self._message, values)

    def _advertise(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """Offer the first frame's topics. Returns all of the frames, and holds on to none."""
        first = next(frames)
        self._camera = FramePublisher(self, first)
        return chain(iter([first]), frames)

    def _publish(self, frame: Frame) -> None:
        self._camera = self._camera or FramePublisher(self, frame)
        if self._playback:
            self._playback.before(frame.stamp)
        self._camera.publish(frame)
        self._published += 1
        self._depth_lag_sec = frame.depth_lag_sec

    def _play_in_lockstep(self, frames: Iterable[Frame], pacer: Pacer) -> None:
        for frame in frames:
            pacer.tick(frame.stamp)
            self._publish(frame)
            if not self.loop.until(partial(pacer.finished, frame.stamp), _PATIENCE_SEC):
                _log.warning("the graph did not finish frame %d", frame.index)

    def _play_in_real_time(self, frames: Iterable[Frame], pacer: Pacer) -> None:
        due, stamp, period_sec = time.monotonic(), math.inf, 1 / self._source.fps
        shown_at = -math.inf
        for frame in frames:
            pause_sec, stamp = frame.stamp - stamp, frame.stamp
            due += pause_sec if 0 <= pause_sec <= _LONGEST_PAUSE_SEC else period_sec
            # After a stall, skip ahead as a camera would, or every later frame would count as late.
            now = time.monotonic()
            if now - due > _LATE_SEC and now - shown_at < _LATE_SEC:
                continue
            while (left_sec := due - time.monotonic()) > 0:
                if left_sec > _TICK_SEC:
                    pacer.tick(max(stamp - left_sec, 0))
                self.loop.poll(min(left_sec, _TICK_SEC))
            shown_at = time.monotonic()
            pacer.tick(stamp)
            self._publish(frame)
            self.loop.poll(0)
