"""Fashion-MNIST (Xiao, Rasul and Vollgraf 2017), as Debian's dataset-fashion-mnist installs it."""

import gzip
from hashlib import sha256
from pathlib import Path

import numpy as np

from sslkit.arrays import Ints
from sslkit.datasets.dataset import Dataset
from sslkit.datasets.sources import DatasetUnavailable, supplied

FOLDER = "fashion-mnist"
DEBIAN_FOLDER = Path("/usr/share/datasets") / FOLDER
CLASS_NAMES = (
    *("T-shirt", "trouser", "pullover", "dress", "coat"),
    *("sandal", "shirt", "sneaker", "bag", "ankle boot"),
)
_SIDE = 28
_IMAGE_HEADER, _LABEL_HEADER = 16, 8


def load_fashion_mnist(parts: tuple[str, ...] = ("train", "t10k")) -> Dataset:
    """The 60,000 training and 10,000 test images of 28 x 28 pixels, or one of those ``parts``."""
    pixels = np.concatenate([_read(f"{part}-images-idx3", _IMAGE_HEADER) for part in parts])
    labels = np.concatenate([_read(f"{part}-labels-idx1", _LABEL_HEADER) for part in parts])
    checksum = sha256(pixels.tobytes() + labels.tobytes()).hexdigest()
    X = pixels.reshape(len(labels), _SIDE**2) / 255
    return Dataset("fashion-mnist", X, labels.astype(int), CLASS_NAMES, checksum, (_SIDE, _SIDE))


def _read(stem: str, header: int) -> Ints:
    path = (supplied(FOLDER) or DEBIAN_FOLDER) / f"{stem}-ubyte.gz"
    if not path.exists():
        raise DatasetUnavailable(
            f"{FOLDER}/{path.name} is not in the folder that SSLKIT_DATA names, and Debian's "
            "package dataset-fashion-mnist is not installed."
        )
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)
