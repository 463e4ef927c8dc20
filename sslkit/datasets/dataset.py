"""The form in which every loader returns its data."""

from dataclasses import dataclass, replace
from hashlib import sha256
from math import isqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from sslkit.arrays import Floats, Ints, Mask

# Fewer features than fill a square of this side are a table, even if they are 4, 9 or 16.
SMALLEST_SIDE = 8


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
            raise ValueError(
                f"{self.name} is not a set of images: its X needs the shape (n, height, width)."
            )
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


def from_arrays(name: str, pair: Any) -> Dataset:
    """A reader's ``(X, y)``. X is images if it has three axes, or rows that fill a square."""
    try:
        X, y = pair
        X, y = check_X_y(X, y, allow_nd=True, dtype=np.float64)
        check_classification_targets(y)
        if X.ndim > 3:
            raise ValueError("X must hold rows or grey images. Average any colour channels.")
        if np.isin(-1, y) and set(y) != {-1, 1}:
            raise ValueError("y holds -1, but trials are scored on true classes. Drop those rows.")
    except (TypeError, ValueError) as error:
        raise ValueError(f"The data {name!r} must be a pair (X, y) of arrays. {error}") from error
    side = isqrt(X.shape[1])
    square = (side, side) if side**2 == X.shape[1] and side >= SMALLEST_SIDE else None
    shape = X.shape[1:] if X.ndim == 3 else square
    # Damage is drawn in grey levels from 0 to 1.
    white = max(X.max(), 1.0) if shape else 1.0
    return Dataset.from_labels(name, X.reshape(len(X), -1) / white, y, image_shape=shape)


def resize(image: Floats, side: int) -> Floats:
    """Resample one grey image, averaging over the pixels that merge."""
    picture = Image.fromarray(image.astype(np.float32))
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR), dtype=np.float64)
