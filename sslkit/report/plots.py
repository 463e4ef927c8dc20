"""Building blocks of figures: panels, curves with error bands, and rows of images."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sslkit.arrays import Floats
from sslkit.experiments.claims import half_width
from sslkit.experiments.harness import Results
from sslkit.report.style import GREY, as_text, method_styles, use_style
from sslkit.report.tables import in_words

MOST_CURVES = 12
ACCURACY = "Accuracy (%)"


class PaperFigure(Figure):
    """Embeds TrueType fonts whenever it is saved: publishers refuse matplotlib's Type 3."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def panels(
    rows: int = 1, columns: int = 1, height: float = 3.4, width: float = 7.0, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure in the book's style, and its axes row by row.

    The figure is detached from pyplot: a notebook shows it once, as a cell's last expression.
    """
    use_style()
    options |= {"figsize": (width, height), "squeeze": False, "FigureClass": PaperFigure}
    figure, axes = plt.subplots(rows, columns, **options)
    plt.close(figure)
    return figure, list(axes.flat)


def panel_grid(count: int, columns: int = 2, height: float = 2.9) -> tuple[Figure, list[Axes]]:
    """``count`` panels in rows of ``columns``, with room for a legend below."""
    rows = ceil(count / columns)
    figure, axes = panels(rows, min(count, columns), height=rows * height + 0.7)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def curves(
    axes: Axes, trials: pd.DataFrame, x: str = "labelled", y: str = "accuracy", **line: Any
) -> None:
    """Each method's mean of ``y`` against ``x``, in a band that is its 95% interval."""
    styles = method_styles(trials["method"].unique())
    for method, rows in trials.groupby("method", sort=False):
        groups = rows.groupby(x)[y]
        mean, half = groups.mean(), half_width(groups)
        style = styles[str(method)] | line
        axes.plot(mean.index, mean, **style)
        band = mean - half, mean + half
        if y in ("accuracy", "error"):
            band = band[0].clip(lower=0), band[1].clip(upper=100)
        axes.fill_between(mean.index, *band, color=style["color"], alpha=0.15, linewidth=0)


def tick_each(axes: Axes, values: pd.Series) -> None:
    """Mark each value along x: shares in percent, and counts of labels on a logarithmic axis."""
    ticks, labels = sorted(values.unique()), values.name == "labelled"
    if labels and ticks[0] >= 1:
        axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    if labels and ticks[0] < 1:
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.minorticks_off()
    axes.set_xlabel(
        ("Labels a class" if ticks[0] >= 1 else "Labelled share") if labels else str(values.name)
    )


def by_reading(trials: pd.DataFrame) -> pd.DataFrame:
    """Name a method by its reading, as in "SANFSP (strict)", unless all readings agree on it."""
    if trials["reading"].nunique() == 1:
        return trials
    parts = []
    for method, own in trials.groupby("method", sort=False):
        versions = [rows for _, rows in own.groupby("reading", sort=False)]
        if len({rows["accuracy"].to_numpy().tobytes() for rows in versions}) == 1:
            parts.append(versions[0])
        else:
            parts.append(own.assign(method=f"{method} (" + own["reading"] + ")"))
    return pd.concat(parts)


def overview(results: Results) -> Figure:
    """Accuracy for whatever the trials hold: curves if they are few, and otherwise dots."""
    trials, x = results.trials.dropna(subset="accuracy"), results.cell[-1]
    varied = [name for name in results.conditions if name != x and trials[name].nunique() > 1]
    names = trials["method"]
    for setting in (name for name in varied if name not in ("reading", *results.cell)):
        names = (names + ", " + [in_words(setting, v) for v in trials[setting]]).str.strip(", ")
    split = ["dataset", *(name for name in varied if name in ("reading", *results.cell))]
    groups = trials.assign(method=names).groupby(split, sort=False, dropna=False)
    count = groups["method"].nunique().max()
    dots = (
        count > MOST_CURVES
        or trials[x].nunique() == 1
        or not pd.api.types.is_numeric_dtype(trials[x])
    )
    shape: Any = (1, 0.7 + 0.2 * count) if dots else (3 if len(groups) % 3 == 0 else 2, 2.7)
    figure, all_axes = panel_grid(len(groups), *shape)
    for axes, (key, rows) in zip(all_axes, groups, strict=True):
        axes.set_title(as_text(", ".join(filter(None, map(in_words, split, key, strict=True)))))
        if dots:
            by_method = rows.pivot_table("accuracy", "trial", "method", sort=False)
            labels = [as_text(str(name)) for name in by_method]
            axes.errorbar(by_method.mean(), labels, xerr=half_width(by_method), fmt="o", c=GREY)
            axes.set(xlabel=ACCURACY, ylim=(len(labels) - 0.5, -0.5))
        else:
            curves(axes, rows, x)
            tick_each(axes, rows[x])
    if not dots:
        figure.supylabel(ACCURACY, fontsize=10)
        legend_below(figure, columns=4)
    return figure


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
