"""Decode a bag's video topic, in which most pictures need the packets before them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import av
from av.video.reformatter import VideoReformatter

from heel.errors import InputError
from heel.sources.base import MAX_SIDE_PX, check_size
from heel.sources.pairing import Timed
from heel.sources.ros_messages import video_codec
from heel.types import Image

_MAX_REORDERED = 32  # A picture comes out within 16 packets of its own, in H.264 and H.265.


class VideoPicture(NamedTuple):
    """Stands in for the message that it was decoded from."""

    header: Any
    decoded: Any
    converter: VideoReformatter

    def image(self) -> Image:
        check_size((self.decoded.width, self.decoded.height), "the video")
        return self.converter.reformat(self.decoded, format="bgr24", threads=1).to_ndarray()


def with_pictures(items: Iterable[Timed]) -> Iterator[Timed]:
    """Replace each colour item's video packet by its `VideoPicture`, or by why it has none."""
    decoder = _Decoder()
    try:
        for item in items:
            readable = item.role == "colour" and not isinstance(item.value, InputError)
            codec = video_codec(item.value) if readable else None
            yield from decoder.decode(item, codec) if codec else [item]
    except InputError:
        yield from decoder.flush()
        raise
    yield from decoder.flush()


class _Decoder:
    def __init__(self) -> None:
        self._context: Any = None
        self._converter = VideoReformatter()
        self._pending: dict[int, Timed] = {}
        self._count = 0

    def decode(self, item: Timed, codec: str) -> Iterator[Timed]:
        if self._context is None:
            self._context = av.CodecContext.create(codec, "r")
            self._context.thread_count = 1
            self._context.options = {"max_pixels": str(MAX_SIDE_PX**2)}
        self._count += 1
        self._pending[self._count] = item
        if len(item.value.data):  # An empty packet would end the stream.
            packet = av.Packet(len(item.value.data))  # This pads it, as decoders need.
            packet.update(item.value.data.tobytes())
            packet.pts = self._count
            yield from self._pictures(packet)
        yield from self._give_up_before(self._count - _MAX_REORDERED)

    def flush(self) -> Iterator[Timed]:
        if self._context is not None:
            yield from self._pictures(None)
        yield from self._give_up_before(self._count + 1)

    def _pictures(self, packet: Any) -> Iterator[Timed]:
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError:
            return
        for picture in pictures:
            if item := self._pending.pop(picture.pts, None):
                if picture.key_frame or not self._context.has_b_frames:
                    yield from self._give_up_before(picture.pts)
                yield item._replace(value=VideoPicture(item.value.header, picture, self._converter))

    def _give_up_before(self, count: int) -> Iterator[Timed]:
        for number in [number for number in self._pending if number < count]:
            item = self._pending.pop(number)
            problem = f"the {item.value.format!r} packet is damaged, or has no key frame before it"
            yield item._replace(value=InputError(problem))
