"""A remembered person on disk: an `.npz` archive of embeddings, with no picture and no pickle."""

import os
import tempfile
import zipfile
import zlib
from pathlib import Path

import numpy as np

from heel.detection.embedding import FEATURES, joined
from heel.errors import InputError
from heel.paths import user_path
from heel.types import Appearance

VERSION = 2
"""It goes up whenever a descriptor changes. In version 1, OSNet's part had no root taken."""

MAX_BYTES = 16 << 20
"""Unpacked. The largest gallery takes under a third of this."""


def save_person(person: Appearance, path: str | Path) -> None:
    """The file is replaced in one step, and only its owner can read it."""
    path = user_path(path)
    check_destination(path)
    handle, scratch = tempfile.mkstemp(prefix=".heel-", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(
                file, version=VERSION, descriptor=person.descriptor, embeddings=person.embeddings
            )
        Path(scratch).replace(path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def check_destination(path: Path) -> None:
    """Refuse a place that cannot be written, or that holds anything but a saved person."""
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: {path.parent} is not a writable folder")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_person(path))):
        raise InputError(f"{path} exists and is not a saved person, so it is not replaced")


def load_person(path: str | Path) -> Appearance:
    path = user_path(path)
    if not path.is_file():
        raise InputError(f"there is no saved person at {path}")
    damaged = InputError(f"{path} is not a person that Heel saved, or is damaged")
    if not _is_person(path):
        raise damaged
    try:
        with np.load(path, allow_pickle=False) as archive:
            if not 1 <= (version := int(archive["version"])) <= VERSION:
                raise InputError(
                    f"{path} has format version {version}, and this Heel reads 1 to {VERSION}; "
                    "remember the person again"
                )
            descriptor, rows = str(archive["descriptor"]), archive["embeddings"].astype(np.float32)
    except (AttributeError, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise damaged from error
    except (NotImplementedError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise damaged from error
    if rows.ndim != 2 or not rows.size or not np.allclose(np.linalg.norm(rows, axis=1), 1, 0.01):
        raise damaged
    if version == 1 and descriptor == "osnet":
        rows = np.array([joined(row[:FEATURES], row[FEATURES:]) for row in rows])
    return Appearance(descriptor, rows)


def _is_person(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            return "embeddings.npy" in archive.namelist() and size <= MAX_BYTES
    except (NotImplementedError, ValueError, zipfile.BadZipFile):
        return False
