"""Figures of RobustPropagation's trials, and of the labels that it doubts."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sslkit.arrays import Floats, Ints
from sslkit.experiments.robust import summaries
from sslkit.experiments.robust.studies import CASES, OURS
from sslkit.report.plots import legend_below, panels
from sslkit.report.style import BLACK, BLUE, GREY, MARKERS, PALETTE, VERMILION, method_styles


def comparison(trials: pd.DataFrame) -> Figure:
    """Every method's mean error on every set, in a panel for each case."""
    errors = summaries.by_trial(trials)
    sets = errors.index.to_frame()[["group", "dataset"]].drop_duplicates()
    # A blank line parts the groups.
    lines = np.arange(len(sets)) + 0.8 * pd.factorize(sets["group"])[0]
    styles = method_styles(str(method).split(" (")[0] for method in errors)
    figure, axes = panels(1, len(CASES), height=1.3 + 0.27 * len(sets), sharey=True)
    for panel, case in zip(axes, CASES, strict=True):
        means = errors.query("labelled == @case").groupby("dataset", sort=False).mean()
        for method, own in summaries.peer_columns(means).items():
            style = styles[str(method).split(" (")[0]]
            panel.plot(own, lines, linestyle="", alpha=0.6, markersize=4, **style)
        panel.plot(means[OURS], lines, linestyle="", markersize=8, **styles[OURS])
        panel.set(title=case, xlabel="Error (%)", xlim=(-3, None))
    axes[0].set_yticks(lines, sets["dataset"])
    axes[0].invert_yaxis()
    legend_below(figure)
    return figure


def wide_comparison(errors: pd.DataFrame, part: str) -> Figure:
    """Each method's error less the best baseline's, on each set, over the random draws."""
    cells = errors.loc[[part]].drop(summaries.WIDE_EQUAL, level="labelled")
    best = summaries.against_the_best(cells)["best"]
    excess = cells.sub(best, axis=0).groupby("set").mean().sort_values(OURS)
    figure, (panel,) = panels(height=1.4 + 0.23 * len(excess), width=5.5)
    for method, style in method_styles([*summaries.WIDE_PEERS, OURS]).items():
        size, alpha = (9, 1.0) if method == OURS else (4.5, 0.7)
        panel.plot(excess[method], excess.index, ls="", markersize=size, alpha=alpha, **style)
    panel.axvline(0, color=GREY, linewidth=0.8)
    panel.set(xlabel="Error above the best baseline (points)", ylim=(len(excess), -1))
    legend_below(figure)
    return figure


def confidence(bins: pd.DataFrame) -> Figure:
    """The reliability diagram, and accuracy against the share of rows kept, the surest first."""
    figure, (reliability, kept) = panels(1, 2, height=3.4, width=6.0)
    reliability.plot([0, 100], [0, 100], color=GREY, linewidth=0.8)
    for case, colour, marker in zip(summaries.WIDE_CLEAN, PALETTE, MARKERS, strict=False):
        own = bins[bins["labelled"] == case]
        sums = own.groupby("bin")[["share", "confidence", "right"]].sum()
        look: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "markersize": 4,
            "label": case.replace("at random", "labels a class"),
        }
        full = sums[sums["share"] > 0.002 * sums["share"].sum()]
        means = 100 * full.div(full["share"], axis=0)
        reliability.plot(means["confidence"], means["right"], **look)
        above = sums[::-1].cumsum()
        shares = 100 * above["share"] / above["share"].max()
        kept.plot(shares, 100 * above["right"] / above["share"], **look)
    reliability.set(xlabel="Confidence (%)", ylabel="Accuracy (%)")
    kept.set(xlabel="Rows kept (%)", ylabel="Accuracy of those kept (%)", xlim=(0, 102))
    legend_below(figure)
    return figure


def learning_curves(trials: pd.DataFrame) -> Figure:
    """Mean error against the labels a class, for each way to choose them."""
    figure, axes = panels(1, 2, height=3.6, width=6.0)
    looks = dict(
        zip(
            trials["method"].unique(),
            zip((BLACK, *PALETTE), ("*", *MARKERS), strict=True),
            strict=False,
        )
    )
    for panel, is_table in zip(axes, (True, False), strict=True):
        own = trials[(trials["kind"] == "table") == is_table]
        means = own.pivot_table("error", "labelled", "method")
        for method, (colour, marker) in looks.items():
            panel.plot(means[method].dropna(), color=colour, marker=marker, label=method)
        panel.set(title="Tables" if is_table else "Texts and images", xscale="log")
        panel.set_xticks([2, 5, 10, 20], ["2", "5", "10", "20"])
        panel.set(xlabel="Labels a class", ylabel="Error (%)")
        panel.minorticks_off()
    legend_below(figure)
    return figure


def ablation(trials: pd.DataFrame) -> Figure:
    """The error that each variant adds, with its 95% interval, in a panel for each group."""
    groups = summaries.ablation_changes(trials).groupby("group", sort=False)
    figure, axes = panels(1, len(groups), height=3.0, width=6.0, sharey=True)
    for panel, (group, changes) in zip(axes, groups, strict=True):
        means, halves = np.transpose([summaries.mean_and_interval(changes[v]) for v in changes])
        names = [str(name).removeprefix(f"{OURS} (").removesuffix(")") for name in changes]
        panel.barh(names, means, xerr=halves, color=GREY, height=0.6)
        panel.axvline(0, color=BLACK, linewidth=0.8)
        panel.set(title=str(group).capitalize(), xlabel="Added error (points)")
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
