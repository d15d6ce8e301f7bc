"""Where frames come from. Each reader is imported on use, so that nodes start quickly."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from heel.camera import is_camera
from heel.errors import InputError
from heel.paths import user_path
from heel.sources.base import MAX_FPS, MIN_FPS, Source
from heel.sources.files import bag_parts

__all__ = ["Source", "open_source"]


def open_source(
    spec: str | Path,
    *,
    start: int = 0,
    frames: int | None = None,
    image_topic: str | None = None,
    depth_topic: str | None = None,
    info_topic: str | None = None,
    fps: float | None = None,
) -> Source:
    """Open a video, an image folder, a bag, `0` or `/dev/video0`, `kinect2` or `azure`.

    It gives at most `frames` frames, from the one numbered `start`. `fps` is the rate of an image
    folder, or the one to ask of a webcam; other inputs carry their own times.
    """
    if start < 0:
        raise InputError(f"start is {start}, but must be 0 or more")
    if frames is not None and frames < 1:
        raise InputError(f"frames is {frames}, but must be 1 or more")
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"fps is {fps:g}, but must be from {MIN_FPS:g} to {MAX_FPS:g}")
    try:
        source = _open(spec, (image_topic, depth_topic, info_topic), fps)
    except OSError as error:
        raise InputError(f"cannot read {error.filename or spec}: {error.strerror}") from error
    source.select(start, frames)
    return source


def _open(spec: str | Path, topics: tuple[str | None, ...], fps: float | None) -> Source:
    if not str(spec):
        raise InputError("no input was named")
    if re.match(r"\w+://", str(spec)):
        raise InputError(f"{spec} is a network address; give a file, a folder or a camera")
    if is_camera(spec):
        return _open_camera(str(spec), fps)
    path = user_path(spec)
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device; save it to a file first")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path} is empty")
    if parts := bag_parts(path):
        from heel.sources.bag import BagSource

        return BagSource(path, parts, *topics)
    if any(topics):
        raise InputError(f"{path} is not a bag, so it has no topics to choose from")
    if path.is_dir():
        from heel.sources.folder import FolderSource

        return FolderSource(path, fps)
    from heel.sources.video import VideoSource

    video = VideoSource(path)
    if any(tag.startswith("K4A_") for tag in video.tags):
        from heel.sources.azure_recording import AzureRecording

        return AzureRecording(path, video)
    return video


def _open_camera(spec: str, fps: float | None) -> Source:
    from heel.sources.azure import AzureKinect
    from heel.sources.kinect2 import Kinect2
    from heel.sources.live import Camera, LiveSource
    from heel.sources.webcam import Webcam

    kinects: dict[str, Callable[[], Camera]] = {"kinect2": Kinect2, "azure": AzureKinect}
    device = Path(f"/dev/video{spec}" if spec.isdigit() else spec)
    return LiveSource(f"camera {spec}", kinects.get(spec, lambda: Webcam(device, fps)))
