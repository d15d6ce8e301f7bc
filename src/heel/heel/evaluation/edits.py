"""A task whose footage is edited as it is read: cut, reordered, spliced or repainted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from heel.crops import crop
from heel.errors import InputError
from heel.evaluation.sequences import Task
from heel.geometry import Box, Size
from heel.sources import open_source
from heel.types import Frame, Image, size_of

REVERSE_CHUNK_FRAMES = 60
"""Video decodes forwards only, so this many frames are held to play it backwards."""

SHADOW_GAIN = 0.5
SHADOW_BLUR = 0.1
"""The width of the shadow's soft edge, as a share of the box's."""


class Shot(NamedTuple):
    """One frame of a video, and what is done to it, in the order of the fields."""

    source: Path
    number: int
    window: Box | None = None
    """The part that fills the image."""
    shadow: Box | None = None
    gains: tuple[float, float, float] | None = None
    """On blue, green and red."""
    mirrored: bool = False


@dataclass(frozen=True, eq=False)
class EditedTask(Task):
    """It has a shot for each row of labels."""

    shots: Sequence[Shot] = ()
    size: Size = (0, 0)
    rate_hz: float = 30.0

    def frames(self) -> Iterator[Frame]:
        index = 0
        for shots in _takes(self.shots[: len(self)]):
            images = read_frames(shots[0].source, [shot.number for shot in shots])
            for shot, image in zip(shots, images, strict=True):
                yield Frame(paint(image, shot, self.size), index / self.rate_hz, index)
                index += 1


def _takes(shots: Sequence[Shot]) -> Iterator[list[Shot]]:
    """Split where the video changes, or its direction."""
    take: list[Shot] = []
    for shot in shots:
        turns = take and (take[-1].number - take[0].number) * (shot.number - take[-1].number) < 0
        if take and (turns or shot.source != take[0].source):
            yield take
            take = []
        take.append(shot)
    if take:
        yield take


def read_frames(source: Path, numbers: Sequence[int]) -> Iterator[Image]:
    """These frames of a video. The numbers all rise, or all fall."""
    if numbers[0] > numbers[-1]:
        for first in range(0, len(numbers), REVERSE_CHUNK_FRAMES):
            chunk = numbers[first : first + REVERSE_CHUNK_FRAMES]
            yield from reversed(list(read_frames(source, chunk[::-1])))
        return
    given = 0
    with open_source(source, start=numbers[0], frames=numbers[-1] - numbers[0] + 1) as frames:
        for number, frame in enumerate(frames, numbers[0]):
            while given < len(numbers) and numbers[given] == number:
                given += 1
                yield frame.image
    if given < len(numbers):
        raise InputError(f"{source} ends before its labels do, at frame {numbers[given]}")


def paint(image: Image, shot: Shot, size: Size) -> Image:
    if shot.window:
        image = crop(image, shot.window, size)
    if shot.shadow:
        image = _shaded(image, shot.shadow)
    if shot.gains:
        image = cv2.transform(image, np.diag(shot.gains))
    return cv2.flip(image, 1) if shot.mirrored else image


def _shaded(image: Image, box: Box) -> Image:
    x, y, w, h = map(round, box.grown(1 + SHADOW_BLUR, 1 + SHADOW_BLUR).clipped(size_of(image)))
    image = image.copy()
    part = image[y : y + h, x : x + w]
    across, down = (
        np.clip((length / 2 - np.abs(start + np.arange(count) - middle)) / edge + 0.5, 0, 1)
        for start, count, middle, length, edge in (
            (x, part.shape[1], box.cx, box.w, SHADOW_BLUR * box.w),
            (y, part.shape[0], box.cy, box.h, SHADOW_BLUR * box.w),
        )
    )
    part[:] = part * (1 - (1 - SHADOW_GAIN) * np.outer(down, across).astype(np.float32))[..., None]
    return image
