"""Figures 1 to 3, and our own figures about Tables 2 to 4."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sslkit.datasets import first_per_class, load_orl
from sslkit.datasets.registry import title
from sslkit.experiments.claims import select
from sslkit.experiments.glr_mcc import calibration
from sslkit.experiments.glr_mcc.faces import CLEAN, MISLABELLED, OCCLUDED, cover
from sslkit.report.glr_mcc.tables import MATCH, beside_published
from sslkit.report.plots import ACCURACY, curves, image_rows, legend_below, panels, tick_each
from sslkit.report.style import BLACK, GREY, INDIGO, TEAL, WINE, as_text, method_style


def sample_faces() -> Figure:
    """Figure 1: ORL faces, and the same faces occluded."""
    orl = load_orl()
    faces = orl.images[first_per_class(orl.y, 1)][:8]
    return image_rows([("Cropped", faces), ("Occluded", cover(faces, np.random.default_rng(0)))])


def face_curves(trials: pd.DataFrame) -> Figure:
    """Figure 2 or 3: accuracy against the labelled share, in a row for each set and reading."""
    groups = trials.groupby(["dataset", "reading"], sort=False)
    figure, axes = panels(len(groups), 2, height=0.7 + 2.9 * len(groups), sharey="row")
    for left, right, ((dataset, reading), own) in zip(axes[::2], axes[1::2], groups, strict=True):
        curves(left, select(own, condition=OCCLUDED), linestyle="--", markerfacecolor="white")
        curves(left, select(own, condition=CLEAN))
        curves(right, select(own, condition=MISLABELLED))
        where = f"{as_text(title(dataset))}, {reading}\n"
        left.set(title=f"{where}(a) Clean, and occluded (dashed)", ylabel=ACCURACY)
        right.set(title=f"{where}(b) 10% of labels wrong")
        for panel in (left, right):
            tick_each(panel, own["labelled"])
    legend_below(figure)
    return figure


def label_weights(trials: pd.DataFrame) -> Figure:
    """The weight that GLR-MCC leaves on damaged labels, and its accuracy, as ζ grows."""
    groups = trials.groupby("reading", sort=False)
    figure, axes = panels(len(groups), 2, height=0.7 + 2.7 * len(groups), sharex=True)
    for left, right, (reading, own) in zip(axes[::2], axes[1::2], groups, strict=True):
        for label, condition, measure, colour, marker in (
            ("right labels", MISLABELLED, "sound_weight", GREY, "d"),
            ("labels of occluded faces", OCCLUDED, "damaged_weight", TEAL, "v"),
            ("wrong labels", MISLABELLED, "damaged_weight", WINE, "X"),
        ):
            rows = select(own, method="GLR-MCC", condition=condition)
            curves(left, rows, "smoothing", measure, color=colour, marker=marker, label=label)
        curves(right, select(own, condition=MISLABELLED), "smoothing")
        left.set(title=f"Label weights, {reading}", xlabel="ζ", ylabel="Mean weight", xscale="log")
        right.set(title=f"10% of labels wrong, {reading}", xlabel="ζ", ylabel=ACCURACY)
    legend_below(figure, columns=3)
    return figure


def agreement(trials: pd.DataFrame) -> Figure:
    """Our mean against the paper's for all 54 cells, in a panel for each reading."""
    both = beside_published(trials)
    groups = both.groupby("reading", sort=False)
    figure, all_axes = panels(1, len(groups), height=4.0, sharex=True, sharey=True)
    span = np.array([both[["ours", "mean"]].to_numpy().min() - 2, 98])
    band = {"color": GREY, "alpha": 0.2, "linewidth": 0, "label": f"within {MATCH:g} points"}
    for axes, (reading, own) in zip(all_axes, groups, strict=True):
        axes.fill_between(span, span - MATCH, span + MATCH, **band)  # type: ignore[arg-type]
        for method, rows in own.groupby("method"):
            style = method_style(str(method))
            axes.errorbar(rows["mean"], rows["ours"], rows["half"], ls="", ms=4, lw=1, **style)
        axes.set(
            title=f"The {reading} reading", xlabel="Paper's accuracy (%)", xlim=span, ylim=span
        )
    all_axes[0].set_ylabel("Our accuracy (%)")
    legend_below(figure)
    return figure


def gains_by_setting(trials: pd.DataFrame) -> pd.DataFrame:
    """GLR-MCC's gain under each favourable setting, and the paper's, averaged over the shares."""
    keys = ["table", "dataset", "features", "mislabelling", "zeta", "alpha", "sigma"]
    gains = select(calibration.gains(trials), table=[3, 4])
    return gains.groupby(keys)[["gain", "published_gain"]].mean().reset_index()


def gain_across_settings(trials: pd.DataFrame) -> Figure:
    """Every setting's gain in rising order, against the gain that Table 3 or 4 prints."""
    groups = gains_by_setting(trials).groupby(["table", "dataset"])
    figure, all_axes = panels(2, len(groups) // 2, height=5.4, sharey="row")
    for axes, ((table, dataset), own) in zip(all_axes, groups, strict=True):
        axes.axhline(0, color=BLACK, linewidth=0.8)
        axes.plot(np.sort(own["gain"]), "o", color=INDIGO, markersize=3, label="one setting")
        axes.axhline(own["published_gain"].iloc[0], color=WINE, ls="--", label="the paper's gain")
        axes.set(title=f"Table {table}, {title(dataset)}", xticks=[])
    for axes, baseline in zip(all_axes[:: len(groups) // 2], ("GLR", "LNP"), strict=True):
        axes.set_ylabel(f"Gain over {baseline} (points)")
    legend_below(figure)
    return figure
