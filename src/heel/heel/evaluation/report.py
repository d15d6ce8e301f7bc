"""Judge a run, and record it as an annotated video and a page that opens with the verdict."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from heel.command import Command, Mode
from heel.drawing import annotate
from heel.recording.report_page import PAGE_NAME, VIDEO_NAME, report_page
from heel.recording.timeline import Timeline
from heel.recording.video_writer import VideoWriter
from heel.types import Frame, Image, State, Target

_VIDEO_SIDE_PX = 320, 1280
"""Of the longer side: enough for the text, and no more than the page shows."""

_STOPPED = (Mode.FAULT, Mode.LATCHED, Mode.DISABLED, Mode.BLOCKED, Mode.GAVE_UP)


class Report:
    """Add each frame as it comes. Closing finishes both files, after an interruption too."""

    def __init__(self, folder: Path, fps: float, title: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.video, self.page = folder / VIDEO_NAME, folder / PAGE_NAME
        self.facts: dict[str, str] = {}
        """Rows for the page's table, by heading. They may be added to until it is closed."""
        self.verdict: tuple[bool, str] | None = None
        """Whether the run succeeded, and why, from a caller who knows the truth."""
        self._title, self._fps = title, fps
        self._timeline = Timeline()
        self._writer = VideoWriter(self.video, fps)

    def add(
        self, frame: Frame, target: Target, command: Command, picture: Image | None = None
    ) -> None:
        """The video shows the annotated frame, or `picture` in its place."""
        if picture is None:
            picture = annotate(_fitted(frame.image), target, command)
        self._writer.write(picture)
        self._timeline.add(target, command)

    def close(self) -> None:
        self._writer.close()
        if self._timeline.frames:
            verdict = self.verdict or judge(self._timeline, self._fps)
            page = report_page(self._title, self._timeline, self._fps, verdict, self.facts)
            self.page.write_text(page, encoding="utf-8", errors="replace")

    def __enter__(self) -> Report:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def judge(timeline: Timeline, fps: float) -> tuple[bool, str]:
    """Whether the run ended well, and how. With no labels, it cannot know whom it followed."""
    last = timeline.changes[-1].command
    if not timeline.states[State.TRACKING]:
        return False, "nobody was found to follow"
    if timeline.state is State.LOST:
        when = f"{timeline.tracked_until / fps:.1f} s"
        return False, f"it lost the target at {when}, and did not find them again ({last.summary})"
    if last.mode in _STOPPED:
        return False, f"it had stopped by the end ({last.summary})"
    return True, "it had a target until the end"


def _fitted(image: Image) -> Image:
    height, width = image.shape[:2]
    scale = float(np.clip(max(width, height), *_VIDEO_SIDE_PX)) / max(width, height)
    size = max(2, round(width * scale)), max(2, round(height * scale))
    return image if scale == 1 else cv2.resize(image, size)
