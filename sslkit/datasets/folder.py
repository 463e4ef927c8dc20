"""Read a folder of images, whose sub-folders are the classes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from sslkit.arrays import Floats
from sslkit.datasets.dataset import Dataset, resize

IMAGE_SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")


def natural_order(name: object) -> list[str | int]:
    """A sort key that puts 2.png before 10.png."""
    parts = re.split(r"(\d+)", str(name))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def image_files(folder: Path) -> list[Path]:
    """Every image under ``folder`` in natural order, leaving out hidden files and folders."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    paths = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in IMAGE_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise ValueError(f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)}).")
    return sorted(paths, key=natural_order)


def read_images(files: Iterable[Path | IO[bytes]], side: int = 32) -> Floats:
    """One row of ``side * side`` grey levels in [0, 1] for each image."""
    return np.array([resize(_grey_levels(file), side).ravel() for file in files])


def load_image_folder(folder: str | Path, side: int = 32, name: str = "images") -> Dataset:
    """Read ``folder/<class>/<image>``, as grey images of ``side`` x ``side`` pixels."""
    root = Path(folder).expanduser()
    paths = image_files(root)
    for path in paths:
        if path.parent == root:
            raise ValueError(f"{path} has no class: put each image in a sub-folder for its class.")
    labels = [path.relative_to(root).parts[0] for path in paths]
    return Dataset.from_labels(name, read_images(paths, side), labels, image_shape=(side, side))


def _grey_levels(file: Path | IO[bytes]) -> Floats:
    try:
        with Image.open(file) as image:
            upright = ImageOps.exif_transpose(image)
            # Converting 16-bit grey to 8 bits would clip it, not scale it.
            if upright.mode.startswith("I"):
                return np.asarray(upright) / 65535
            return np.asarray(upright.convert("F")) / 255
    except OSError as error:
        raise ValueError(f"{file} cannot be read as an image: {error}") from error
