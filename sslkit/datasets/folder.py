"""Read a folder of images, whose sub-folders are the classes."""

import re
from collections.abc import Iterable, Iterator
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


def visible_files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file under ``folder`` that is not hidden. Links are followed, but not round a loop."""
    if (real := folder.resolve()) not in above:
        for path in folder.iterdir():
            if not path.name.startswith((".", "__MACOSX")):
                yield from visible_files(path, above | {real}) if path.is_dir() else [path]


def image_files(folder: Path) -> list[Path]:
    """Every image under ``folder`` in natural order, leaving out hidden files and folders."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    paths = [path for path in visible_files(folder) if path.suffix.lower() in IMAGE_SUFFIXES]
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


def open_picture(file: Path | IO[bytes]) -> Image.Image:
    """The upright image in 8-bit RGB."""
    image = _decoded(file)
    if image.mode == "F":
        image = Image.fromarray(np.round(np.asarray(image) * 255).astype(np.uint8))
    return image.convert("RGB")


def _grey_levels(file: Path | IO[bytes]) -> Floats:
    image = _decoded(file)
    return np.asarray(image) if image.mode == "F" else np.asarray(image.convert("F")) / 255


def _decoded(file: Path | IO[bytes]) -> Image.Image:
    """An upright, opaque image. One of more than 8 bits comes as floats in [0, 1]."""
    try:
        with Image.open(file) as stored:
            image = ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError as error:
        raise ValueError(f"{file} has too many pixels. Shrink it first. {error}") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise ValueError(f"{file} cannot be read as an image: {error}") from error
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        # Floats have no fixed white. It is 1 by convention, and otherwise the brightest pixel.
        low, white = levels.min(initial=0), levels.max(initial=1 if image.mode == "F" else 65535)
        return Image.fromarray((levels - low) / (white - low))
    if not image.has_transparency_data:
        return image
    image = image.convert("RGBA")
    # A drawing goes on white paper, unless it is itself white.
    darkest = image.convert("L").histogram(mask=image.getchannel("A"))[:250]
    paper = Image.new("RGBA", image.size, "white" if any(darkest) else "black")
    return Image.alpha_composite(paper, image)
