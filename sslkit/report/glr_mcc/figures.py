"""Figures 1 to 3, and our own figures about Tables 2 to 4."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sslkit.datasets import first_per_class, load_orl
from sslkit.experiments.claims import cells, half_width, select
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
    """The weight that GLR-MCC leaves on sound and on damaged labels, for each face set."""
    datasets = trials["dataset"].unique()
    figure, all_axes = panels(1, len(datasets), sharey=True)
    kinds = (
        ("right labels", MISLABELLED, "sound_weight", GREY, "o"),
        ("labels of occluded faces", OCCLUDED, "damaged_weight", TEAL, "v"),
        ("wrong labels", MISLABELLED, "damaged_weight", WINE, "X"),
    )
    for axes, dataset in zip(all_axes, datasets, strict=True):
        for label, condition, measure, colour, marker in kinds:
            rows = select(trials, dataset=dataset, method="GLR-MCC", condition=condition)
            curves(axes, rows, y=measure, color=colour, marker=marker, label=label)
        axes.set(title=TITLES[dataset], xlabel="Labelled share", ylim=(0, 1.05))
        axes.set_xticks(rows["labelled"].unique())
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    all_axes[0].set_ylabel("Mean label weight")
    legend_below(figure)
    return figure


def agreement(trials: pd.DataFrame) -> Figure:
    """Our mean against the paper's for all 54 cells."""
    both = beside_published(trials)
    figure, all_axes = panels(1, len(TABLES), height=3.1, sharex=True, sharey=True)
    span = np.array([both[["ours", "mean"]].min(axis=None) - 2, 98])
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
    """GLR-MCC's mean gain over GLR under each reading, with its 95% interval."""
    keys = ["dataset", "features", "smoothing", "mislabelling"]
    gains = cells(trials, keys, method="GLR-MCC") - cells(trials, keys, method="GLR")
    return pd.DataFrame({"gain": gains.mean(), "half": half_width(gains)}).reset_index()


def gain_across_readings(trials: pd.DataFrame) -> Figure:
    """Every reading's gain in rising order, against the gain that Table 3 prints."""
    paper = pd.DataFrame(CELLS).pivot_table("mean", ["table", "labelled", "dataset"], "method")
    printed = (paper["GLR-MCC"] - paper["GLR"])[3, trials["labelled"].iloc[0]]
    table = gains_by_reading(trials)
    figure, all_axes = panels(1, table["dataset"].nunique(), sharey=True)
    for axes, (dataset, rows) in zip(all_axes, table.groupby("dataset"), strict=True):
        rows = rows.sort_values("gain", ignore_index=True)
        clean = rows["mislabelling"] == readings.CLEAN
        for label, part, colour, marker in (
            ("clean labels", rows[clean], ORANGE, "D"),
            ("wrong labels", rows[~clean], INDIGO, "o"),
        ):
            axes.vlines(
                part.index + 1,
                part["gain"] - part["half"],
                part["gain"] + part["half"],
                color=colour,
                alpha=0.35,
                linewidth=1,
            )
            axes.plot(part.index + 1, part["gain"], marker, color=colour, ms=3, label=label)
        axes.axhline(0, color=BLACK, linewidth=0.8)
        axes.axhline(printed[dataset], color=GREY, linestyle="--", label="paper's gain, Table 3")
        axes.set(title=TITLES[str(dataset)], xlabel="Reading, in order of gain")
    all_axes[0].set_ylabel("GLR-MCC minus GLR (points)")
    legend_below(figure)
    return figure
