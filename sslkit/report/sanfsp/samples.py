"""Figures 3, 5, 8(a) and 9(a): the images themselves."""

import numpy as np
from matplotlib.figure import Figure

from sslkit.arrays import Floats
from sslkit.datasets import first_per_class
from sslkit.experiments.sanfsp.damage import NOISE_PERCENTS, SQUARE_SIDES, damaged
from sslkit.experiments.sanfsp.images import LOADERS
from sslkit.report.plots import image_rows

TITLES = {
    "yale-b": "Yale B",
    "pie-pose": "PIE, frontal pose",
    "pie": "PIE, all five poses",
    "orl": "ORL",
    "yale": "Yale",
    "coil-20": "COIL-20",
    "usps": "USPS 1–4",
}


def _first_of_each_class(dataset: str, count: int = 1) -> Floats:
    data = LOADERS[dataset]()
    return data.images[first_per_class(data.y, count)]


def faces() -> Figure:
    """Figure 3: ten images of the first person in each set, evenly spaced through their images."""
    rows = []
    for letter, dataset in zip("abcd", ("yale-b", "pie-pose", "orl", "yale"), strict=True):
        data = LOADERS[dataset]()
        images = data.images[data.y == 0]
        spaced = np.linspace(0, len(images) - 1, 10).round().astype(int)
        rows.append((f"({letter}) {TITLES[dataset]}", images[spaced]))
    return image_rows(rows)


def damaged_faces() -> Figure:
    """Figure 5: two Yale faces, clean and at each level of damage."""
    people, rng = _first_of_each_class("yale")[:2], np.random.default_rng(0)

    def row(damage: str, levels: tuple[int, ...]) -> Floats:
        versions = [people, *(damaged(people, damage, level, rng) for level in levels)]
        return np.concatenate(np.swapaxes(versions, 0, 1))

    noise, sides = (", ".join(map(str, v)) for v in (NOISE_PERCENTS, SQUARE_SIDES["yale"]))
    return image_rows(
        [
            (f"(a) Noise at 0, {noise}% of the image's amplitude", row("noise", NOISE_PERCENTS)),
            (f"(b) Squares of 0, {sides} pixels a side", row("square", SQUARE_SIDES["yale"])),
        ]
    )


def objects() -> Floats:
    """Figure 8(a) as one picture: a view of each object."""
    return _tile(_first_of_each_class("coil-20"), columns=4)


def digits() -> Floats:
    """Figure 9(a) as one picture: a row for each digit."""
    data = LOADERS["usps"]()
    by_digit = [data.images[data.y == digit][:6] for digit in np.unique(data.y)]
    return _tile(np.concatenate(by_digit), columns=6)


def _tile(images: Floats, columns: int) -> Floats:
    return np.vstack(
        [np.hstack(list(row)) for row in images.reshape(-1, columns, *images.shape[1:])]
    )
