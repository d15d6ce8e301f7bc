"""Run `heel` in this process, on a labelled video."""

import signal
from typing import NamedTuple

from harness.footage import street

from heel.cli.main import main
from heel.recording.video_writer import VideoWriter


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    def refused(self, cause):
        return self.status == 2 and cause in self.err and self.err.count("\n") == 1


def run_heel(capsys, *arguments):
    handler = signal.getsignal(signal.SIGTERM)
    try:
        status = main([str(argument) for argument in arguments])
    except SystemExit as stop:
        status = stop.code
    finally:
        signal.signal(signal.SIGTERM, handler)
    return Finished(status, *capsys.readouterr())


def write_street(folder, frames):
    """Write video.mp4 and its labels, and return the boxes."""
    boxes = []
    with VideoWriter(folder / "video.mp4", 30) as video:
        for image, box in street(frames):
            video.write(image)
            boxes.append(box)
    rows = (f"{x + 1},{y + 1},{w},{h}\n" for x, y, w, h in boxes)
    (folder / "groundtruth_rect.txt").write_text("".join(rows))
    return boxes
