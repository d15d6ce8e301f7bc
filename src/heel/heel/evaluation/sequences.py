"""Find the tasks in a folder laid out as OTB, UAV123, LaSOT or MOTChallenge, or by Heel."""

import configparser
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from heel.errors import InputError
from heel.evaluation.labels import read_flags, read_labels, read_mot, read_track_labels
from heel.geometry import Box
from heel.paths import user_path
from heel.recording.report_page import VIDEO_NAME
from heel.sources import open_source
from heel.sources.files import ROS1_SUFFIXES, ROS2_SUFFIXES
from heel.types import Array, Frame

MAX_DEPTH = 3
"""How many folders down a sequence may lie. LaSOT's are two down, under their class."""

_VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm")
_UAV_GAPS = {"bird1_2": 774, "bird1_3": 1572, "uav1_3": 2472}
"""First frames, at 30 fps, of the only UAV123 parts that do not begin where the last one ended."""
_MOT_CLEAR_VIEW = 0.9
"""A MOT task begins once this much of the person shows, as nobody would choose a hidden one."""
_MOT_RUN_ON_FRAMES = 90
"""It goes on after they have gone, so that taking someone else for them counts."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Task:
    """One target in one sequence, from its first labelled frame."""

    name: str
    source: Path
    start: int
    labels: Array
    """A row a frame: x, y, w, h in pixels from 0, and the visible share. NaN: out of view."""
    fps: float | None = None
    """For a folder of images, which has no rate of its own."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def first_box(self) -> Box:
        return Box(*self.labels[0, :4].tolist())

    def shortened(self, frames: int) -> "Task":
        return replace(self, labels=self.labels[:frames])

    def frames(self) -> Iterator[Frame]:
        """One frame for each row of labels, decoded as they are asked for."""
        count = 0
        with open_source(self.source, start=self.start, frames=len(self), fps=self.fps) as source:
            for frame in source:
                if frame.index != self.start + count:
                    raise InputError(f"{self.source}: frame {self.start + count} cannot be read")
                count += 1
                yield frame
        if count < len(self):
            raise InputError(
                f"{self.source} has {self.start + count} frames, "
                f"but its labels run to frame {self.start + len(self)}"
            )


def find_tasks(folder: str | Path) -> list[Task]:
    """Every task in a suite, in one sequence's folder, or in one corrected track.csv."""
    folder = user_path(folder)
    if folder.suffix.lower() == ".csv" and folder.is_file():
        tasks = list(_track_task(folder, folder.resolve().parent.name))
    elif folder.is_dir():
        tasks = list(_search(folder.resolve(), MAX_DEPTH, ""))
    else:
        raise InputError(f"suite {folder} is not a folder")
    if not tasks:
        raise InputError(
            f"no labelled sequence in {folder}: expected a groundtruth_rect.txt or groundtruth.txt "
            "with a box in it, a track.csv beside one video or bag, MOT's gt/gt.txt, "
            "or UAV123's anno/ beside data_seq/"
        )
    return tasks


def _search(folder: Path, depth: int, name: str) -> Iterator[Task]:
    """A task is named by its path below the suite."""
    if (folder / "gt" / "gt.txt").is_file():
        yield from _mot_tasks(folder, name or folder.name)
    elif files := sorted(folder.glob("groundtruth*.txt")):
        for path in files:
            yield from _otb_task(path, name or folder.name)
    elif (folder / "anno").is_dir() and (folder / "data_seq").is_dir():
        for images in sorted((folder / "data_seq").iterdir()):
            yield from _uav_tasks(folder / "anno" / images.name, images)
    elif folder.name == "UAV20L" and folder.parent.name == "anno":
        yield from _uav_tasks(folder, folder.parents[1] / "data_seq" / "UAV123")
    else:
        if (folder / "track.csv").is_file() and len(_recordings(folder)) == 1:
            yield from _track_task(folder / "track.csv", name or folder.name)
        for child in sorted(folder.iterdir()) if depth else ():
            if child.is_dir() and not child.name.startswith((".", "__MACOSX")):
                yield from _search(child, depth - 1, f"{name}/{child.name}".lstrip("/"))


def _task(
    name: str, source: Path, start: int, labels: Array, fps: float | None, least_visible: float = 0
) -> Iterator[Task]:
    """Nothing if there is no box to start from, as in the empty file of OTB's Human4."""
    usable = np.flatnonzero(labels[:, 4] >= least_visible)
    if len(usable):
        yield Task(name, source, start + int(usable[0]), labels[usable[0] :], fps)


def _footage(folder: Path) -> Path:
    if (folder / "img").is_dir():
        return folder / "img"
    videos = [
        path
        for path in folder.glob("[!.]*")
        if path.suffix.lower() in _VIDEO_SUFFIXES and path.name != VIDEO_NAME
    ]
    if folder / "video.mp4" in videos:
        return folder / "video.mp4"
    if len(videos) != 1:
        raise InputError(f"{folder} needs an img folder or one video, and has {len(videos)} videos")
    return videos[0]


def _recordings(folder: Path) -> list[Path]:
    """The videos, bags and `img` folder that a track.csv in this folder may be about.

    The report's own video is not one, as it has boxes drawn in.
    """
    suffixes = _VIDEO_SUFFIXES + ROS1_SUFFIXES + ROS2_SUFFIXES
    return [
        path
        for path in sorted(folder.glob("[!.]*"))
        if (path.name.lower().endswith(suffixes) and path.name != VIDEO_NAME)
        or path.name == "img"
        or (path / "metadata.yaml").is_file()
    ]


def _track_task(path: Path, name: str) -> Iterator[Task]:
    start, labels, fps = read_track_labels(path)
    sources = _recordings(path.parent)
    if len(sources) != 1:
        raise InputError(
            f"{path} needs the one video, bag or img folder that it is about beside it, "
            f"and has {len(sources)}; a link will do"
        )
    if np.isnan(labels).all():
        log.warning(f"{path} has no box, so it is left out")
    return _task(name, sources[0], start, labels, fps if sources[0].name == "img" else None)


def _otb_task(path: Path, name: str) -> Iterator[Task]:
    """LaSOT's layout is OTB's, with two files of flags."""
    folder, labels, start = path.parent, read_labels(path), 0
    source = _footage(folder)
    if np.isnan(labels).all():
        log.warning(f"{path} has no box, so it is left out")
    for flags in (folder / "full_occlusion.txt", folder / "out_of_view.txt"):
        if flags.is_file():
            labels[read_flags(flags, len(labels))] = np.nan
    # OTB's toolkit starts these two late. Its other exceptions only have images left over.
    known = folder.name.lower(), len(labels)
    if known == ("david", 471) and (source / "0770.jpg").exists():
        start = 299 if (source / "0001.jpg").exists() else 0
    elif known == ("tiger1", 354):
        labels[:5] = np.nan
    suffix = path.stem.removeprefix("groundtruth").removeprefix("_rect")
    return _task(name + suffix, source, start, labels, None)


def _uav_tasks(annotations: Path, images: Path) -> Iterator[Task]:
    """A long flight is labelled in parts, `car1_1`, `car1_2`, that share one folder of images."""
    stride = 3 if images.name.endswith("10fps") else 1
    last_frames: dict[str, int] = {}
    for path in sorted(annotations.glob("[!.]*.txt")):
        labels, flight, start = read_labels(path), path.stem, 0
        part = re.fullmatch(r"(.+)_(\d)", path.stem)
        if part and not (images / flight).is_dir():
            flight, before = part[1], f"{part[1]}_{int(part[2]) - 1}"
            if path.stem in _UAV_GAPS:
                start = _UAV_GAPS[path.stem] // stride
            elif before in last_frames:
                start = last_frames[before]
            elif part[2] != "1":
                raise InputError(f"{path} starts where {before}.txt ends, and that is missing")
        last_frames[path.stem] = start + len(labels) - 1
        yield from _task(path.stem, images / flight, start, labels, 30 / stride)


def _mot_tasks(folder: Path, name: str) -> Iterator[Task]:
    path = folder / "seqinfo.ini"
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"))
        info = parser["Sequence"]
        size, frames = (int(info["imWidth"]), int(info["imHeight"])), int(info["seqLength"])
        source, fps = folder / info["imDir"], float(info["frameRate"])
    except (OSError, KeyError, ValueError, configparser.Error) as error:
        raise InputError(
            f"{path} must give imDir, frameRate, seqLength, imWidth and imHeight under [Sequence]"
        ) from error
    for person, (start, labels) in read_mot(folder / "gt" / "gt.txt", size, frames).items():
        gone = np.full((min(_MOT_RUN_ON_FRAMES, frames - start - len(labels)), 5), np.nan)
        labels = np.vstack([labels, gone])
        yield from _task(f"{name}.{person}", source, start, labels, fps, _MOT_CLEAR_VIEW)
