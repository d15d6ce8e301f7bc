"""Footage of one walker at any image size, target size and length, and a timer for work on it."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

from benchmarks.bench import Bench
from heel.crops import crop
from heel.evaluation.sequences import find_tasks
from heel.geometry import Box, Size
from heel.recording.bag_writer import BagWriter
from heel.recording.video_writer import VideoWriter
from heel.trackers import create_tracker
from heel.types import Frame

FPS = 30
DISTINCT_FRAMES = 8
"""They play forward and back. At 3840x2160 they take 200 MB."""

_T = TypeVar("_T")


class Scene:
    """The mall's first walker, `height` px tall in the middle of an image of `size`."""

    def __init__(self, bench: Bench, size: Size, height: int) -> None:
        task = find_tasks(bench.data / "people" / "mall")[0].shortened(DISTINCT_FRAMES)
        first, scale = task.first_box, height / task.first_box.h
        window = Box.around(first.cx, first.cy, size[0] / scale, size[1] / scale)
        self.size = size
        self.name = f"{size[0]}×{size[1]}"
        self._images = [crop(frame.image, window, size) for frame in task.frames()]
        corners = task.labels[:, :4] - (window.x, window.y, 0, 0)
        self.boxes = [Box(*row) for row in (corners * scale).tolist()]

    def _order(self, count: int) -> Iterator[int]:
        return islice(cycle([*range(DISTINCT_FRAMES), *range(DISTINCT_FRAMES - 2, 0, -1)]), count)

    def frames(self, count: int) -> Iterator[Frame]:
        for index, shown in enumerate(self._order(count)):
            yield Frame(self._images[shown], index / FPS, index)

    def write_bag(self, folder: Path, count: int) -> Path:
        with BagWriter(folder) as bag:
            for frame in self.frames(count):
                bag.write_frame(frame)
        return folder

    def write_sequence(self, folder: Path, count: int) -> Path:
        """A video and its labels, which count from 1."""
        with VideoWriter(folder / "video.mp4", FPS) as video:
            for frame in self.frames(count):
                video.write(frame.image)
        boxes = (self.boxes[shown] for shown in self._order(count))
        rows = (f"{x + 1},{y + 1},{w},{h}\n" for x, y, w, h in boxes)
        (folder / "groundtruth_rect.txt").write_text("".join(rows))
        return folder


def cost_ms(work: Callable[[_T], object], items: Iterable[_T], warm_up: int = 2) -> float:
    """The mean processor time to take an item and work on it, after the first few."""
    remaining = iter(items)
    for item in islice(remaining, warm_up):
        work(item)
    began, count = time.process_time(), 0
    for item in remaining:
        work(item)
        count += 1
    return 1000 * (time.process_time() - began) / count


def tracker_cost_ms(name: str, scene: Scene, count: int) -> float:
    tracker, frames = create_tracker(name), scene.frames(count)
    tracker.init(next(frames).image, scene.boxes[0])
    return cost_ms(lambda frame: tracker.update(frame.image), frames)
