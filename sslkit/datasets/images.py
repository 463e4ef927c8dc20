"""The image sets of both papers. data/README.md gives their sources and terms."""

import tarfile
from io import BytesIO
from math import isqrt
from pathlib import Path, PurePosixPath
from typing import Literal

import h5py
import numpy as np
import pooch
from scipy.io import loadmat

from sslkit.datasets.dataset import Dataset
from sslkit.datasets.folder import load_image_folder, natural_order, read_images
from sslkit.datasets.sources import SOURCES, DatasetUnavailable, fetch, supplied


def load_orl(side: int = 32) -> Dataset:
    """400 faces of 40 people. Sides other than 32 are resampled from the 64 x 64 file."""
    return _pinned_mat("orl", source="orl" if side == 32 else "orl-64").resized(side)


def load_yale() -> Dataset:
    """165 faces of 15 people, 32 x 32."""
    return _pinned_mat("yale")


def load_yale_b() -> Dataset:
    """Extended Yale B: 2,414 faces of 38 people under changing light, 32 x 32."""
    return _pinned_mat("yale-b")


def load_pie_pose() -> Dataset:
    """PIE's frontal pose: 2,856 faces of 68 people, 32 x 32."""
    return _pinned_mat("pie-pose")


def load_coil20(side: int = 32) -> Dataset:
    """1,440 views of 20 objects."""
    return _pinned_mat("coil-20").resized(side)


def load_usps(part: Literal["train", "test"] = "train") -> Dataset:
    """7,291 training or 2,007 test digits, 16 x 16, in their original order; ``y`` is the digit."""
    source = SOURCES["usps"]
    with h5py.File(fetch(source)) as file:
        X, digits = file[part]["data"][:], file[part]["target"][:]
    return Dataset.from_labels("usps", X, digits, checksum=source.sha256, image_shape=(16, 16))


def load_pie() -> Dataset:
    """PIE's five near-frontal poses: 11,554 faces of 68 people, 32 x 32. Never downloaded."""
    if path := supplied("PIE_32x32.mat"):
        return _read_mat("pie", path, pooch.file_hash(path))
    if path := supplied("PIE_jpg.tar"):
        return _read_tar("pie", path)
    if path := supplied("PIE"):
        return load_image_folder(path, name="pie")
    raise DatasetUnavailable(
        "All of PIE has no pinned download, and the folder that SSLKIT_DATA names holds none of "
        "PIE_32x32.mat, PIE_jpg.tar and PIE/."
    )


def _pinned_mat(name: str, source: str | None = None) -> Dataset:
    pinned = SOURCES[source or name]
    return _read_mat(name, fetch(pinned), pinned.sha256)


def _read_mat(name: str, path: Path, checksum: str) -> Dataset:
    content = loadmat(path, spmatrix=False)
    X, labels = (content[key] for key in (("fea", "gnd") if "fea" in content else ("X", "Y")))
    side = isqrt(X.shape[1])
    # MATLAB stores an image column by column.
    rows = X.reshape(-1, side, side).transpose(0, 2, 1).reshape(len(X), -1)
    white = 255 if rows.max() > 1 else 1
    return Dataset.from_labels(
        name, rows / white, labels, checksum=checksum, image_shape=(side, side)
    )


def _read_tar(name: str, path: Path) -> Dataset:
    with tarfile.open(path) as archive:
        content = {
            member.name: file.read() for member in archive if (file := archive.extractfile(member))
        }
    names = sorted((name for name in content if name.endswith(".jpg")), key=natural_order)
    X = read_images(BytesIO(content[name]) for name in names)
    labels = np.array([PurePosixPath(name).parent.name for name in names])
    return Dataset.from_labels(
        name, X, labels, checksum=pooch.file_hash(path), image_shape=(32, 32)
    )
