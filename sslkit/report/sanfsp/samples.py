"""Figures 3, 5, 8(a) and 9(a): the images themselves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sslkit.arrays import Floats
from sslkit.datasets import Dataset, first_per_class, registry
from sslkit.experiments.sanfsp.damage import NOISE_PERCENTS, SQUARE_SIDES, damaged
from sslkit.experiments.sanfsp.images import SELECTIONS
from sslkit.report.plots import panels


def _load(source: str) -> Dataset:
    return registry.load(SELECTIONS.get(source, source))


def _first_of_each_class(dataset: str) -> Floats:
    data = _load(dataset)
    return data.images[first_per_class(data.y, 1)]


def faces() -> Figure:
    """Figure 3: ten images of the first person in each set, evenly spaced through their images."""
    rows = []
    for letter, dataset in zip("abcd", ("yale-b", "pie-pose", "orl", "yale"), strict=True):
        data = _load(dataset)
        images = data.images[data.y == 0]
        spaced = np.linspace(0, len(images) - 1, 10).round().astype(int)
        rows.append((f"({letter}) {registry.title(dataset)}", images[spaced]))
    return _strips(rows)


def damaged_faces() -> Figure:
    """Figure 5: two Yale faces, clean and at each level of damage."""
    people, rng = _first_of_each_class("yale")[:2], np.random.default_rng(0)

    def row(damage: str, levels: tuple[int, ...]) -> Floats:
        versions = [people, *(damaged(people, damage, level, rng) for level in levels)]
        return np.concatenate(np.swapaxes(versions, 0, 1))

    noise, sides = (", ".join(map(str, v)) for v in (NOISE_PERCENTS, SQUARE_SIDES["yale"]))
    return _strips(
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
    data = _load("usps")
    by_digit = [data.images[data.y == digit][:6] for digit in np.unique(data.y)]
    return _tile(np.concatenate(by_digit), columns=6)


def _tile(images: Floats, columns: int) -> Floats:
    """Images in a grid, with a white pixel around each."""
    framed = np.pad(images, ((0, 0), (1, 1), (1, 1)), constant_values=1.0)
    return np.vstack([np.hstack(list(row)) for row in np.split(framed, len(framed) // columns)])


def _strips(rows: list[tuple[str, Floats]]) -> Figure:
    figure, axes = panels(len(rows), height=sum(6.9 / len(images) + 0.35 for _, images in rows))
    for panel, (title, images) in zip(axes, rows, strict=True):
        show(panel, title, _tile(images, len(images)))
    return figure


def show(panel: Axes, title: str, picture: Floats) -> None:
    """Fill a panel with a grey picture."""
    panel.imshow(picture, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    panel.set_title(title)
    panel.set_axis_off()
