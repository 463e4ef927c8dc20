"""Figures of RobustPropagation's trials, and of the labels that it doubts."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sslkit.arrays import Floats, Ints
from sslkit.experiments.robust import summaries
from sslkit.experiments.robust.protocols import OURS
from sslkit.experiments.robust.splits import CASES, UNIT
from sslkit.report.plots import legend_below, panels
from sslkit.report.style import BLACK, BLUE, GREY, VERMILION, method_style


def comparison(trials: pd.DataFrame, scaling: str = UNIT) -> Figure:
    """Every method's mean error on every set, in a panel for each case."""
    errors = summaries.by_trial(trials[trials["scaling"] == scaling])
    sets = errors.index.to_frame()[["group", "dataset"]].drop_duplicates()
    # A blank line parts the groups.
    lines = np.arange(len(sets)) + 0.8 * pd.factorize(sets["group"])[0]
    figure, axes = panels(1, len(CASES), height=1.3 + 0.27 * len(sets), sharey=True)
    for panel, case in zip(axes, CASES, strict=True):
        cells = errors.query("labelled == @case").groupby("dataset", sort=False)
        for method, means in summaries.peer_columns(cells.mean()).items():
            style = method_style(str(method).split(" (")[0])
            panel.plot(means, lines, linestyle="", alpha=0.6, markersize=4, **style)
        means, halves = np.transpose([summaries.mean_and_interval(c[OURS]) for _, c in cells])
        panel.errorbar(means, lines, xerr=halves, linestyle="", markersize=8, **method_style(OURS))
        panel.set(title=case, xlabel="Error (%)", xlim=(-3, None))
    axes[0].set_yticks(lines, sets["dataset"])
    axes[0].invert_yaxis()
    middles = pd.Series(lines, sets["group"].to_numpy()).groupby(level=0).mean()
    side = axes[-1].secondary_yaxis("right")
    side.set_yticks(middles, middles.index, rotation=270, va="center")
    side.tick_params(length=0)
    legend_below(figure)
    return figure


def ablation(trials: pd.DataFrame) -> Figure:
    """The error that each variant adds, with its 95% interval, in a panel for each group."""
    groups = summaries.ablation_changes(trials).groupby("group", sort=False)
    figure, axes = panels(1, len(groups), height=3.0, sharey=True)
    for panel, (group, changes) in zip(axes, groups, strict=True):
        means, halves = np.transpose([summaries.mean_and_interval(changes[v]) for v in changes])
        panel.barh(changes.columns, means, xerr=halves, color=GREY, height=0.6)
        panel.axvline(0, color=BLACK, linewidth=0.8)
        panel.set(title=str(group), xlabel="Added error (points)")
    axes[0].invert_yaxis()
    return figure


def doubted_labels(images: Floats, given: Ints, truth: Ints, weights: Floats) -> Figure:
    """The 30 labelled images with the least weight, each with its label and the true class."""
    labelled = np.flatnonzero(given >= 0)
    doubted = labelled[np.argsort(weights[labelled], kind="stable")]
    figure, axes = panels(3, 10, height=3.4)
    for panel, row in zip(axes, doubted, strict=False):
        wrong = given[row] != truth[row]
        panel.imshow(images[row], cmap="gray_r")
        title = f"{given[row]}, is {truth[row]}" if wrong else f"{given[row]}, right"
        panel.set_title(f"{title}\n{weights[row]:.2f}", size=9, color=VERMILION if wrong else BLUE)
    for panel in axes:
        panel.set_axis_off()
    return figure
