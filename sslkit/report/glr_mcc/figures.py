"""Figures 1 to 3, and our own figures about Tables 2 to 4."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sslkit.datasets import first_per_class, load_orl
from sslkit.experiments.claims import half_width, select
from sslkit.experiments.glr_mcc import readings
from sslkit.experiments.glr_mcc.faces import CLEAN, MISLABELLED, OCCLUDED, cover
from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.experiments.glr_mcc.tables import TABLES
from sslkit.report.glr_mcc.tables import MATCH, TITLES, beside_published
from sslkit.report.plots import curves, image_rows, legend_below, panels
from sslkit.report.style import BLACK, GREY, INDIGO, ORANGE, TEAL, WINE, method_style


def sample_faces() -> Figure:
    """Figure 1: ORL faces, and the same faces occluded."""
    orl = load_orl()
    faces = orl.images[first_per_class(orl.y, 1)][:8]
    return image_rows([("Cropped", faces), ("Occluded", cover(faces, np.random.default_rng(0)))])


def face_curves(trials: pd.DataFrame) -> Figure:
    """Figure 2 or 3: accuracy against the labelled share."""
    figure, (left, right) = panels(1, 2, height=3.8, sharey=True)
    curves(left, select(trials, condition=CLEAN))
    curves(left, select(trials, condition=OCCLUDED), linestyle="--", markerfacecolor="white")
    curves(right, select(trials, condition=MISLABELLED))
    left.set(title="(a) Clean, and 10% occluded (dashed)", ylabel="Accuracy (%)")
    right.set(title="(b) 10% of labels wrong")
    for axes in (left, right):
        axes.set(xticks=trials["labelled"].unique())
        axes.set_xlabel(f"Labelled share of {TITLES[trials['dataset'].iloc[0]]}")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure)
    return figure


def label_weights(trials: pd.DataFrame) -> Figure:
    """The weight that GLR-MCC leaves on damaged labels, and its accuracy, as ζ grows."""
    figure, (left, right) = panels(1, 2, height=3.8, sharex=True)
    for label, condition, measure, colour, marker in (
        ("right labels", MISLABELLED, "sound_weight", GREY, "d"),
        ("labels of occluded faces", OCCLUDED, "damaged_weight", TEAL, "v"),
        ("wrong labels", MISLABELLED, "damaged_weight", WINE, "X"),
    ):
        rows = select(trials, method="GLR-MCC", condition=condition)
        curves(left, rows, "smoothing", measure, color=colour, marker=marker, label=label)
    curves(right, select(trials, condition=MISLABELLED), "smoothing")
    left.set(title="GLR-MCC's label weights", xlabel="ζ", ylabel="Mean weight", xscale="log")
    right.set(title="10% of labels wrong", xlabel="ζ", ylabel="Accuracy (%)")
    legend_below(figure, columns=5)
    return figure


def agreement(trials: pd.DataFrame) -> Figure:
    """Our mean against the paper's for all 54 cells."""
    both = beside_published(trials)
    figure, all_axes = panels(1, len(TABLES), height=3.1, sharex=True, sharey=True)
    span = np.array([both[["ours", "mean"]].to_numpy().min() - 2, 98])
    for axes, table in zip(all_axes, TABLES, strict=True):
        axes.fill_between(
            span,
            span - MATCH,
            span + MATCH,
            color=GREY,
            alpha=0.2,
            linewidth=0,
            label=f"within {MATCH:g} points",
        )
        for method, rows in select(both, table=table).groupby("method"):
            style = method_style(str(method))
            axes.errorbar(rows["mean"], rows["ours"], rows["half"], ls="", ms=4, lw=1, **style)
        axes.set(title=f"Table {table}", xlabel="Paper's accuracy (%)", xlim=span, ylim=span)
    all_axes[0].set_ylabel("Our accuracy (%)")
    legend_below(figure)
    return figure


def gains_by_reading(trials: pd.DataFrame) -> pd.DataFrame:
    """GLR-MCC's mean gain over GLR at the same ζ, or over LNP, with its 95% interval."""
    keys = ["weights", "dataset", "features", "mislabelling"]
    ours, baselines = select(trials, method="GLR-MCC"), select(trials, method=["GLR", "LNP"])
    pairs = ours.merge(baselines, on=[*keys, "trial"], suffixes=("", "_baseline"))
    pairs = pairs.query("method_baseline == 'LNP' or smoothing == smoothing_baseline")
    pairs = pairs.assign(gain=pairs["accuracy"] - pairs["accuracy_baseline"])
    gains = pairs.groupby([*keys, "smoothing"])["gain"]
    return pd.DataFrame({"gain": gains.mean(), "half": half_width(gains)}).reset_index()


def gain_across_readings(trials: pd.DataFrame) -> Figure:
    """Every reading's gain in rising order, against the gain that Table 3 or 4 prints."""
    share = trials["labelled"].iloc[0]
    paper = {(c.table, c.dataset, c.method): c.mean for c in CELLS if c.labelled == share}
    gains = gains_by_reading(trials)
    figure, all_axes = panels(2, len(readings.LOADERS), height=5.6, sharey="row")
    graphs = (("gaussian", 3, "GLR"), ("linear", 4, "LNP"))
    for axes, ((weights, table, baseline), dataset) in zip(
        all_axes, product(graphs, readings.LOADERS), strict=True
    ):
        _ranked_gains(axes, select(gains, weights=weights, dataset=dataset))
        printed = paper[table, dataset, "GLR-MCC"] - paper[table, dataset, baseline]
        axes.axhline(printed, color=WINE, linestyle="--", label="paper's gain with wrong labels")
        axes.set(title=TITLES[dataset], xlabel="Reading, in order of gain")
        axes.set_ylabel(f"Gain over {baseline} (points)", visible=axes in all_axes[::3])
    legend_below(figure)
    return figure


def _ranked_gains(axes: Axes, gains: pd.DataFrame) -> None:
    ranked = gains.sort_values("gain").assign(rank=range(1, len(gains) + 1))
    clean = ranked["mislabelling"] == readings.CLEAN
    axes.axhline(0, color=BLACK, linewidth=0.8)
    for label, rows, colour, marker in (
        ("wrong labels", ranked[~clean], INDIGO, "o"),
        ("clean labels", ranked[clean], ORANGE, "D"),
    ):
        low, high = rows["gain"] - rows["half"], rows["gain"] + rows["half"]
        axes.vlines(rows["rank"], low, high, color=colour, alpha=0.25, linewidth=1)
        axes.plot(rows["rank"], rows["gain"], marker, color=colour, markersize=3, label=label)
