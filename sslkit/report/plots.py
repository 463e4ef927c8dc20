"""Building blocks of figures: panels, curves with error bands, and rows of images."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sslkit.arrays import Floats
from sslkit.experiments.claims import half_width
from sslkit.report.style import method_style, use_style


def panels(
    rows: int = 1, columns: int = 1, height: float = 3.4, width: float = 7.0, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure in the book's style, and its axes row by row.

    The figure is detached from pyplot: a notebook shows it once, as a cell's last expression.
    """
    use_style()
    figure, axes = plt.subplots(rows, columns, figsize=(width, height), squeeze=False, **options)
    plt.close(figure)
    return figure, list(axes.flat)


def curves(
    axes: Axes, trials: pd.DataFrame, x: str = "labelled", y: str = "accuracy", **line: Any
) -> None:
    """Each method's mean of ``y`` against ``x``, in a band that is its 95% interval."""
    for method, rows in trials.groupby("method", sort=False):
        groups = rows.groupby(x)[y]
        mean, half = groups.mean(), half_width(groups)
        style = method_style(str(method)) | line
        axes.plot(mean.index, mean, **style)
        band = mean - half, mean + half
        if y in ("accuracy", "error"):
            band = band[0].clip(lower=0), band[1].clip(upper=100)
        axes.fill_between(mean.index, *band, color=style["color"], alpha=0.15, linewidth=0)


def legend_below(figure: Figure, columns: int = 6) -> None:
    """One legend under all the panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def image_rows(rows: Sequence[tuple[str, Floats]]) -> Figure:
    """Titled rows of grey images, each of shape (n, height, width) with levels in [0, 1]."""
    columns = max(len(images) for _, images in rows)
    figure, axes = panels(len(rows), columns, height=len(rows) * (6.4 / columns + 0.35))
    for panel in axes:
        panel.set_axis_off()
    for row, (title, images) in enumerate(rows):
        for panel, image in zip(axes[row * columns :], images, strict=False):
            panel.imshow(image, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
        axes[row * columns].set_title(title, loc="left")
    return figure
