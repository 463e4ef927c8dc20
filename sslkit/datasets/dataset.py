"""The form in which every loader returns its data."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sslkit.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows ``X`` with classes ``y``, numbered from 0, and a ``checksum`` of their source.

    In an image set each row holds grey levels in [0, 1], row by row, of size ``image_shape``.
    """

    name: str
    X: Floats
    y: Ints
    class_names: tuple[str, ...]
    checksum: str
    image_shape: tuple[int, int] | None = None

    @classmethod
    def from_labels(
        cls,
        name: str,
        X: ArrayLike,
        labels: ArrayLike,
        *,
        checksum: str | None = None,
        image_shape: tuple[int, int] | None = None,
    ) -> Self:
        """Number the labels in sorted order. The checksum defaults to one of the values."""
        rows = np.ascontiguousarray(X, dtype=np.float64)
        names, y = np.unique(np.ravel(labels), return_inverse=True)
        checksum = checksum or sha256(rows.tobytes() + y.astype(np.int64).tobytes()).hexdigest()
        return cls(name, rows, y, tuple(map(str, names)), checksum, image_shape)

    @property
    def images(self) -> Floats:
        """The rows as an array of shape (n, height, width)."""
        if self.image_shape is None:
            raise ValueError(f"{self.name} is not a set of images.")
        return self.X.reshape(-1, *self.image_shape)

    def subset(self, rows: Ints | Mask | slice) -> Self:
        """The chosen rows, with their class numbers unchanged."""
        return replace(self, X=self.X[rows], y=self.y[rows])

    def resized(self, side: int) -> Self:
        """The same images at ``side`` x ``side`` pixels."""
        if self.image_shape == (side, side):
            return self
        X = np.array([resize(image, side).ravel() for image in self.images])
        return replace(self, X=X, image_shape=(side, side))


def resize(image: Floats, side: int) -> Floats:
    """Resample one grey image, averaging over the pixels that merge."""
    picture = Image.fromarray(image.astype(np.float32))
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR), dtype=np.float64)
