"""Write H.264 that browsers play."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from heel.errors import InputError
from heel.sources.video import open_container
from heel.types import Image, size_of


class VideoWriter:
    """The first image sets the size, and later ones are scaled to it. No image, no file."""

    def __init__(self, path: str | Path, fps: float) -> None:
        self._path = Path(path)
        self._rate = Fraction(fps).limit_denominator(1001)
        self._container: Any = None
        self._stream: Any = None

    def write(self, image: Image) -> None:
        with self._reporting():
            if self._container is None:
                self._begin(image)
            width, height = self._stream.width, self._stream.height
            if size_of(image) != (width, height):
                image = cv2.resize(image, (width, height))
            planes: Any = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
            self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))

    def _begin(self, image: Image) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes(b"")  # FFmpeg would find out only some frames later that it cannot.
        # With the index at the front, a browser can play the file before it has all of it.
        self._container = open_container(self._path, "w", options={"movflags": "+faststart"})
        options = {"preset": "superfast", "crf": "25", "colorspace": "smpte170m"}
        self._stream = self._container.add_stream("libx264", self._rate, options)
        # Browsers play only 4:2:0, which needs even sides.
        self._stream.width, self._stream.height = (side + side % 2 for side in size_of(image))
        self._stream.pix_fmt = "yuv420p"
        self._stream.codec_context.thread_count = 1

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from error

    def close(self) -> None:
        container, self._container = self._container, None
        if container is not None:
            with self._reporting(), container:
                container.mux(self._stream.encode(None))

    def __enter__(self) -> VideoWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
