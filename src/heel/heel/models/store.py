"""Where weights are found and kept."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from heel.errors import DownloadError, MissingLibraryError, ModelError
from heel.models.checksums import verify
from heel.paths import user_path

RETRY_AFTER_SEC = 24 * 3600


def cache_dir() -> Path:
    """`$HEEL_CACHE`, or `heel` in the user's cache folder. `./run` follows the same rule."""
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HEEL_CACHE") or base / "heel")


def _users_folder() -> Path | None:
    folder = os.environ.get("HEEL_MODELS")
    if folder and not user_path(folder).is_dir():
        raise ModelError(f"HEEL_MODELS is '{folder}', which is not a folder")
    return user_path(folder) if folder else None


def find(filename: str) -> Path | None:
    """The user's own copy in `$HEEL_MODELS`, which comes before any download."""
    folder = _users_folder()
    return folder / filename if folder and (folder / filename).is_file() else None


def cache_path(filename: str) -> Path:
    return cache_dir() / "models" / filename


def cached(filename: str, make: Callable[[Path], object]) -> Path:
    """The file from `$HEEL_MODELS` or the cache. If it is in neither, `make(path)` writes it.

    Nodes that start together make it once, and an interrupted attempt leaves nothing behind.
    """
    path = find(filename) or cache_path(filename)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            if not path.exists():
                make(Path(scratch) / path.name)
                (Path(scratch) / path.name).replace(path)
    return path


def fetch_optional(name: str, fetch: Callable[[], Path]) -> Path | None:
    """For a default that has a stand-in. A failed download is not tried again for a day, unless
    the weights turn up, so that a robot with no network does not wait for it at every start.
    Without torch, only a model that is already exported will do.
    """
    failure = cache_path(f"{name}.unreachable")
    folders = [folder for folder in (failure.parent, _users_folder()) if folder]
    files = [file for folder in folders for file in folder.glob(f"{name}*")]
    suffixes = {file.suffix for file in files}
    if ".onnx" not in suffixes and not find_spec("torch"):
        return None
    present = suffixes & {".onnx", ".pt", ".pth"}
    if not present and failure.exists() and time.time() - failure.stat().st_mtime < RETRY_AFTER_SEC:
        return None
    try:
        return fetch()
    except DownloadError:
        failure.touch()
        return None
    except MissingLibraryError:
        return None


def download(url: str, path: Path) -> None:
    """Fetch a file, and check it if its checksum is pinned."""
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=10) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:
                raise OSError("the connection closed early")
    except (OSError, HTTPException) as error:
        raise DownloadError(
            f"cannot download {url} ({getattr(error, 'reason', error)}); "
            f"check the name, or put {path.name} in $HEEL_MODELS"
        ) from error
    verify(url.rpartition("/")[2], path)


def quiet_environment(settings: Path) -> dict[str, str]:
    """Variables that stop analytics and self-installing, and spare the user's own settings.

    Releases of Ultralytics that can read weights without running their pickles are told to.
    """
    return {
        "YOLO_AUTOINSTALL": "false",
        "ULTRALYTICS_SAFE_LOAD": "true",
        "YOLO_OFFLINE": "true",
        "YOLO_CONFIG_DIR": str(settings),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "DO_NOT_TRACK": "1",
    }


def export(function: str, *arguments: str | Path) -> None:
    """Call `module:function` with text arguments in a child, so that torch never stays loaded."""
    call = "import pkgutil, sys; pkgutil.resolve_name(sys.argv[1])(*sys.argv[2:])"
    with tempfile.TemporaryDirectory() as settings:
        child = subprocess.run(
            [sys.executable, "-c", call, function, *map(str, arguments)],
            env={**os.environ, **quiet_environment(Path(settings))},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    if child.returncode:
        lines = child.stderr.strip().splitlines() or [f"exit status {child.returncode}"]
        cause = next((line for line in lines[::-1] if "Error: " in line), lines[-1])
        if cause.startswith("ModuleNotFoundError: "):
            raise MissingLibraryError(
                f"{cause.partition(': ')[2]}; install it, or run `heel models` on a machine "
                f"that has it and copy its cache to {cache_path('')}"
            )
        raise ModelError(cause.removeprefix(f"{ModelError.__module__}.ModelError: "))
