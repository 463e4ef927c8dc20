"""Figures 4 and 6 to 9, and the ablation, from their trials."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sslkit.arrays import Floats
from sslkit.datasets import DatasetUnavailable
from sslkit.datasets.registry import title
from sslkit.experiments.claims import half_width, select
from sslkit.experiments.sanfsp.ablation import CHANGES, MATRICES
from sslkit.experiments.sanfsp.claims import OURS, RIVALS
from sslkit.experiments.sanfsp.digits import INDUCTION, SWEEP, TRANSDUCTION
from sslkit.report.plots import (
    ACCURACY,
    by_reading,
    curves,
    legend_below,
    panel_grid,
    panels,
    tick_each,
)
from sslkit.report.sanfsp import samples
from sslkit.report.style import BLACK, GREY, INDIGO, as_text, method_styles

_PICTURES = {"coil-20": ("The 20 objects", samples.objects), "usps": ("Digits", samples.digits)}


def _letter(axes: list[Axes]) -> None:
    for letter, panel in zip(ascii_lowercase, axes, strict=False):
        panel.set_title(f"({letter}) {as_text(panel.get_title())}")


def _picture(panel: Axes, heading: str, picture: Callable[[], Floats]) -> None:
    """Show sample images, or say that a record cannot."""
    try:
        samples.show(panel, heading, picture())
    except DatasetUnavailable:
        samples.show(panel, heading, np.ones((2, 2)))
        panel.text(0.5, 0.5, "The images are\nnot available.", ha="center", va="center")


def _lines(panel: Axes, trials: pd.DataFrame, x: str, y: str = "accuracy") -> None:
    curves(panel, trials, x, y)
    for line in panel.lines:
        if (label := str(line.get_label())).startswith(OURS):
            line.set(linewidth=2.6, zorder=3, linestyle=":" if "strict" in label else "-")
    tick_each(panel, trials[x])
    panel.set_ylabel(ACCURACY if y == "accuracy" else "Error (%)")


def errors(trials: pd.DataFrame) -> Figure:
    """Figure 4 or 8: error against labels on each set. COIL-20 comes with its objects."""
    sets = by_reading(trials).assign(error=lambda t: 100 - t["accuracy"]).groupby("dataset")
    names = list(trials["dataset"].unique())
    pictures = [_PICTURES[name] for name in names if name in _PICTURES]
    figure, axes = panel_grid(len(pictures) + len(names))
    for panel, picture in zip(axes, pictures, strict=False):
        _picture(panel, *picture)
    for panel, name in zip(axes[len(pictures) :], names, strict=True):
        _lines(panel, sets.get_group(name), "labelled", "error")
        panel.set_title(title(name))
    _letter(axes)
    legend_below(figure, columns=4)
    return figure


def damage_curves(trials: pd.DataFrame) -> Figure:
    """Figure 6 or 7: accuracy against the level of noise, or the side of the square."""
    groups = by_reading(trials).groupby(["damage", "scope", "dataset"], sort=False)
    figure, axes = panel_grid(len(groups))
    for panel, ((damage, scope, name), rows) in zip(axes, groups, strict=True):
        _lines(panel, rows, "level")
        noise = damage == "noise"
        xlabel = "Noise (% of the image's amplitude)" if noise else "Side of the square (pixels)"
        panel.set(title=f"{title(name)}, {scope} damaged", xlabel=xlabel, ylim=(0, 102))
    _letter(axes)
    legend_below(figure, columns=4)
    return figure


def digit_panels(trials: pd.DataFrame) -> Figure:
    """Figure 9: the digits, every method, new digits, and the sweep of μ, for each set."""
    sets = by_reading(trials).groupby("dataset", sort=False)
    pictures = [_PICTURES[name] for name in trials["dataset"].unique() if name in _PICTURES]
    figure, axes = panel_grid(len(pictures) + 3 * len(sets), height=3.1)
    free = iter(axes)
    for picture in pictures:
        _picture(next(free), *picture)
    for name, own in sets:
        styles, (every, new, sweep) = method_styles(own["method"]), (next(free) for _ in range(3))
        _lines(every, select(own, task=TRANSDUCTION), "labelled")
        for method, rows in own[~own["method"].isin(RIVALS)].groupby("method", sort=False):
            style = styles[str(method)] | {"label": ""}
            curves(new, select(rows, task=TRANSDUCTION), **style)
            curves(new, select(rows, task=INDUCTION), **style, ls="--", markerfacecolor="white")
            by_count = select(rows, task=SWEEP).groupby("labelled")
            for (_, swept), dashes in zip(by_count, (":", "--", "-"), strict=False):
                swept = swept.assign(mu=10.0 ** swept["log_mu"])
                curves(sweep, swept, "mu", **style | {"marker": ""}, linestyle=dashes)
        tick_each(new, own["labelled"])
        sweep.axvline(2 / 0.9 - 2, color=GREY, linewidth=1)
        counts = select(own, task=SWEEP)["labelled"].unique()
        _key(new, {"in the graph": "-", "new": "--"})
        _key(sweep, dict(zip([f"{n} a class" for n in counts], (":", "--", "-"), strict=False)))
        every.set_title(f"Every method on {title(name)}")
        new.set(title="New rows", ylabel=ACCURACY)
        sweep.set(title="The weight of the labels", xlabel="μ of Eq. 14", xscale="log")
        sweep.set_ylabel(ACCURACY)
    _letter(axes)
    legend_below(figure, columns=4)
    return figure


def _key(panel: Axes, dashes: dict[str, str]) -> None:
    """A legend of line styles that is the panel's own, and stays out of the figure's."""
    lines = [panel.plot([], [], color=BLACK, linestyle=style)[0] for style in dashes.values()]
    panel.legend(lines, dashes, loc="best")


def changes(trials: pd.DataFrame) -> Figure:
    """The ablation: accuracy under each way to spread labels, with one label a class."""
    names = [method.name for method in (*MATRICES, *CHANGES)]
    by_set = select(trials, labelled=1, method=names).groupby("dataset", sort=False)
    figure, axes = panels(1, len(by_set), height=3.1, sharey=True, sharex=True)
    labels = ["as printed", *(name.partition("(")[2][:-1] for name in names[1:])]
    labels[len(MATRICES) :] = [f"ours: {label}" for label in labels[len(MATRICES) :]]
    for panel, (dataset, rows) in zip(axes, by_set, strict=True):
        groups = rows.groupby("method")["accuracy"]
        mean, half = groups.mean()[names], half_width(groups)[names]
        panel.axvline(mean[OURS], color=GREY, linewidth=1)
        panel.axhline(len(MATRICES) - 0.5, color=BLACK, linewidth=0.8)
        panel.errorbar(mean, np.arange(len(names)), xerr=half, fmt="D", color=INDIGO, markersize=4)
        panel.set(title=title(dataset), xlim=(15, 103), xticks=(30, 60, 90))
    axes[0].set_yticks(np.arange(len(names)), labels)
    axes[0].invert_yaxis()
    figure.supxlabel(f"{ACCURACY}, with one label a class", fontsize=10)
    return figure
