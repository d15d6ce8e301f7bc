"""The HOG subspace (the paper's section 1.2): learned from crops, kept in a file."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from heel.crops import crop
from heel.errors import InputError
from heel.geometry import Box
from heel.trackers.shog.descriptor import describe
from heel.trackers.shog.kernels import BINS, BLOCKS, LENGTH
from heel.types import Array, Image

PEOPLE = Path(__file__).with_name("people.npz")

VERSION = 1
"""Goes up whenever the descriptor changes, as that makes every saved basis meaningless."""

DIMENSIONS = 25
"""The paper's d."""

FIRST_FRAME_VIEWS = 60

_FIELDS = ("vectors", "deviations")


@dataclass(frozen=True, eq=False)
class Basis:
    vectors: Array
    """W, with a column for each direction."""
    deviations: Array
    """The singular values, scaled to the standard deviation along each direction."""

    @classmethod
    def learn(cls, descriptors: Array, dimensions: int = DIMENSIONS) -> Basis:
        """U Σ Vᵀ = svd(A), by way of the smaller of A's two Gram matrices."""
        centred = descriptors - descriptors.mean(axis=0)
        wide = len(centred) < centred.shape[1]
        values, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
        singular = np.sqrt(np.maximum(values[::-1][:dimensions], 1e-6))
        vectors = vectors[:, ::-1][:, :dimensions]
        vectors = centred.T @ vectors / singular if wide else vectors
        return cls(np.ascontiguousarray(vectors), singular / len(centred) ** 0.5)

    @classmethod
    def from_first_frame(cls, image: Image, box: Box, rng: np.random.Generator) -> Basis:
        return cls.learn(np.array([describe(*view) for view in _views(image, box, rng)]))

    @classmethod
    def load(cls, path: Path) -> Basis:
        try:
            with np.load(path) as file:
                version = int(file["version"])
                arrays = [file[name].astype(np.float32) for name in _FIELDS]
        except OSError as error:
            raise InputError(f"cannot read the basis {path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path} is not a basis made by `heel train shog`") from error
        if version != VERSION:
            raise InputError(
                f"{path} is a version {version} basis, but this Heel reads version {VERSION}; "
                "make it again with `heel train shog`"
            )
        count = arrays[1].size
        fits = [array.shape for array in arrays] == [(LENGTH, count), (count,)]
        if not (
            fits and count and all(np.isfinite(a).all() for a in arrays) and min(arrays[1]) > 0
        ):
            raise InputError(f"the basis {path} is damaged; make it again with `heel train shog`")
        return cls(*arrays)

    def with_context(self, context: float) -> Basis:
        """The same directions, for a box `context` times as large as the crops were."""
        places = np.arange(BLOCKS) - (BLOCKS - 1) / 2
        resampling = np.maximum(1 - np.abs(context * places[:, None] - places), 0)
        grids = (self.vectors * self.deviations).T.reshape(-1, BINS, BLOCKS, BLOCKS)
        directions = (resampling @ grids @ resampling.T).reshape(-1, LENGTH)
        vectors, deviations, _ = np.linalg.svd(directions.T, full_matrices=False)
        return Basis(vectors.astype(np.float32), deviations.clip(1e-6).astype(np.float32))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {name: getattr(self, name).astype(np.float16) for name in _FIELDS}
        with TemporaryDirectory(dir=path.parent) as scratch:  # A failed write spares the old file.
            draft = Path(scratch) / "basis.npz"
            np.savez_compressed(draft, version=VERSION, **arrays)
            draft.replace(path)


def _views(image: Image, box: Box, rng: np.random.Generator) -> Iterator[tuple[Image, Box]]:
    """The target as it may come to look: turned, sheared, blurred or noisy, but not off centre."""
    zoom = min(1.0, 96 / max(box.w, box.h))
    size = max(round(1.5 * zoom * box.w), 8), max(round(1.5 * zoom * box.h), 8)
    patch = crop(image, box.grown(1.5, 1.5), size)
    centre = (np.array(size) - 1) / 2
    inner = Box(0, 0, *size).grown(1 / 1.5, 1 / 1.5)
    for _ in range(FIRST_FRAME_VIEWS):
        turn, shear = rng.normal(0, (0.12, 0.06))
        linear = np.array([[np.cos(turn), shear - np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        warp = np.column_stack([linear, centre - linear @ centre])
        view = cv2.warpAffine(patch, warp, size, borderMode=cv2.BORDER_REPLICATE)
        view = cv2.blur(view, (2 * int(rng.integers(3)) + 1, 2 * int(rng.integers(3)) + 1))
        noisy = view * rng.uniform(0.5, 1.2) + rng.normal(0, 3, view.shape)
        yield noisy.clip(0, 255).astype(np.uint8), inner
