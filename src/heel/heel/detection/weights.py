"""From a detector's name to its ONNX file."""

import hashlib
import logging
import re
from functools import partial
from pathlib import Path

from heel.errors import ModelError
from heel.models import store
from heel.paths import user_path

YOLO = "yolo11n"
DETR = "facebook/detr-resnet-50"
_RELEASE = "https://github.com/ultralytics/assets/releases/download/v8.4.0"
_FORMAT = "-v2"
"""In the names of YOLO exports that Heel 0.1.0 cannot run, so that it never picks one."""

log = logging.getLogger(__name__)


def locate(model: str) -> Path:
    """Fetch and export the model if need be. Only `auto` ever falls back to another."""
    if model == "auto":
        return store.fetch_optional(YOLO, partial(locate, YOLO)) or _fall_back()
    path = user_path(model)
    if path.is_dir():
        stamps = sorted((file.name, file.stat().st_mtime_ns) for file in path.iterdir())
        return _exported("hugging_face", path, f"folder-{_digest(repr(stamps).encode())}")
    if file := path if path.is_file() else store.find(model) if path.name == model else None:
        if file.suffix == ".onnx":
            return file
        digest = _digest(file.read_bytes())
        return _exported_yolo(file, f"file{_FORMAT}-{digest}", f"file-{digest}")
    if re.fullmatch(r"yolo[\w-]+(\.pt)?", model):
        return _yolo_by_name(model.removesuffix(".pt"))
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", model) and path.suffix not in (".pt", ".onnx"):
        return _exported("hugging_face", model, model.replace("/", "--"))
    raise ModelError(
        f"detector '{model}' is not a file, a YOLO name such as {YOLO}, "
        f"a Hugging Face name such as {DETR}, or none"
    )


def _fall_back() -> Path:
    log.warning(f"{YOLO} is not available, so using the much slower {DETR}; `heel models` says why")
    return locate(DETR)


def _yolo_by_name(name: str) -> Path:
    # Ultralytics publishes YOLOv3 and v5 only with its newer head, under names that end in `u`.
    name = f"{name}u" if re.fullmatch(r"yolov[35].*(?<!u)", name) else name
    if own := store.find(f"{name}.onnx"):
        return own
    weights = store.find(f"{name}.pt")
    if weights is None:
        export = _newest(f"{name}{_FORMAT}.*.onnx")
        if not export and not store.cache_path(f"{name}.pt").exists():
            export = _newest(f"{name}.*.onnx")
        if export:
            return export
        weights = store.cached(f"{name}.pt", partial(store.download, f"{_RELEASE}/{name}.pt"))
    digest = _digest(weights.read_bytes())
    return _exported_yolo(weights, f"{name}{_FORMAT}.{digest}", f"{name}.{digest}")


def _newest(pattern: str) -> Path | None:
    exports = store.cache_path("").glob(pattern)
    return max(exports, key=lambda export: export.stat().st_mtime, default=None)


def _exported_yolo(weights: Path, stem: str, earlier_stem: str) -> Path:
    """An earlier release's export gives the same boxes, and serves where no other can be made."""
    try:
        return _exported("yolo", weights, stem)
    except (ModelError, OSError) as error:
        name = f"{earlier_stem}.onnx"
        if not (earlier := store.find(name) or _newest(name)):
            raise
        log.info(f"using the slower {earlier.name}: {error}")
        return earlier


def _exported(kind: str, source: str | Path, stem: str) -> Path:
    def make(path: Path) -> None:
        log.info(f"exporting {source} to ONNX, once")
        try:
            store.export(f"heel.detection.export:{kind}", source, path)
        except ModelError as error:
            raise type(error)(f"cannot export the detector {source}: {error}") from error

    return store.cached(f"{stem}.onnx", make)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
