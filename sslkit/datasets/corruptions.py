"""Damage labels and images as the papers do. Inputs are left untouched."""

import numpy as np

from sslkit.arrays import Floats, Ints


def mislabel(given: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Move ``count`` random labelled rows to a random other class. -1 marks unlabelled rows."""
    labelled = np.flatnonzero(given >= 0)
    classes, position = np.unique(given[labelled], return_inverse=True)
    if not 0 <= count <= len(labelled):
        raise ValueError(f"Cannot mislabel {count} of {len(labelled)} labelled rows.")
    chosen = rng.permutation(len(labelled))[:count]
    shifts = rng.integers(1, len(classes), size=count)
    wrong = given.copy()
    wrong[labelled[chosen]] = classes[(position[chosen] + shifts) % len(classes)]
    return wrong


def occlude(
    images: Floats,
    sides: int | tuple[int, int],
    rng: np.random.Generator,
    fill: float | None = 0.0,
) -> Floats:
    """Cover a randomly placed rectangle in each of the (n, height, width) images.

    ``sides`` is the side of a square, or the least and greatest side of a random rectangle.
    ``fill`` is a grey level, or None for random black and white pixels.
    """
    least, greatest = sides if isinstance(sides, tuple) else (sides, sides)
    if not 0 <= least <= greatest <= min(images.shape[1:]):
        raise ValueError(f"Sides of {sides} do not fit images of shape {images.shape[1:]}.")
    covered = images.copy()
    for image in covered:
        size = rng.integers(least, greatest + 1, size=2)
        top, left = rng.integers(0, np.array(image.shape) - size + 1)
        patch = rng.integers(0, 2, size=size) if fill is None else fill
        image[top : top + size[0], left : left + size[1]] = patch
    return covered


def add_noise(images: Floats, level: float, rng: np.random.Generator) -> Floats:
    """Add white Gaussian noise of ``level`` times each image's root mean square, unclipped.

    The signal-to-noise ratio, in power, is then ``1 / level**2``.
    """
    pixels = tuple(range(1, images.ndim))
    scale = level * np.sqrt(np.mean(images**2, axis=pixels, keepdims=True))
    return images + scale * rng.standard_normal(images.shape)
