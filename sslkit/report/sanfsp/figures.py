"""Figures 4 and 6 to 9, and the ablation, from their trials."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sslkit.arrays import Floats
from sslkit.datasets import DatasetUnavailable
from sslkit.experiments.claims import half_width, select
from sslkit.experiments.sanfsp.ablation import CHANGES
from sslkit.experiments.sanfsp.digits import INDUCTION, SWEEP, TRANSDUCTION
from sslkit.experiments.sanfsp.images import IMAGES_PER_DIGIT
from sslkit.experiments.sanfsp.methods import COMPARED_ON_SMALL_SETS, HELD, REPAIRED, SANFSP
from sslkit.report.plots import curves, legend_below, panels
from sslkit.report.sanfsp import samples
from sslkit.report.sanfsp.samples import TITLES
from sslkit.report.style import GREY, INDIGO, OLIVE, TEAL, WINE

ACCURACY = "accuracy on unlabelled images (%)"
_LINES: dict[str, dict[str, Any]] = {
    SANFSP.name: {"linewidth": 2.4, "label": "SANFSP (as printed)"},
    REPAIRED.name: {"linestyle": "--", "markerfacecolor": "white"},
    HELD.name: {"linestyle": ":", "markerfacecolor": "white", "markersize": 3.5},
}


def _method_curves(panel: Axes, trials: pd.DataFrame, x: str, y: str = "accuracy") -> None:
    for method in COMPARED_ON_SMALL_SETS:
        curves(panel, select(trials, method=method.name), x, y, **_LINES.get(method.name, {}))
    _tick_each(panel, trials[x], logarithmic=x == "labelled")


def _tick_each(panel: Axes, values: pd.Series, logarithmic: bool) -> None:
    if logarithmic:
        panel.set_xscale("log")
    ticks = sorted(values.unique())
    panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    panel.minorticks_off()


def _errors(panel: Axes, trials: pd.DataFrame, title: str, subject: str) -> None:
    _method_curves(panel, trials.assign(error=100 - trials["accuracy"]), "labelled", "error")
    panel.set(title=title, xlabel=f"labelled images of each {subject}", ylabel="error (%)")


def _picture(panel: Axes, title: str, picture: Callable[[], Floats]) -> None:
    """Show sample images, or say that a record cannot."""
    try:
        samples.show(panel, title, picture())
    except DatasetUnavailable:
        samples.show(panel, title, np.ones((2, 2)))
        panel.text(0.5, 0.5, "The images are\nnot available.", ha="center", va="center")


def face_errors(trials: pd.DataFrame) -> Figure:
    """Figure 4: error against labels on four sets of faces."""
    figure, axes = panels(2, 2, height=6.5, gridspec_kw={"hspace": 0.06})
    # On all of PIE, 1-NN runs once with each group of methods.
    trials = trials.drop_duplicates()
    for letter, panel, (name, rows) in zip(
        "abcd", axes, trials.groupby("dataset", sort=False), strict=True
    ):
        _errors(panel, rows, f"({letter}) {TITLES[str(name)]}", "person")
    legend_below(figure, columns=4)
    return figure


def damage_curves(trials: pd.DataFrame) -> Figure:
    """Figure 6 or 7: accuracy against the level of noise, or the side of the square."""
    figure, axes = panels(1, 2, height=4.0, sharey=True)
    noise = (trials["damage"] == "noise").all()
    for letter, panel, (name, rows) in zip(
        "ab", axes, trials.groupby("dataset", sort=False), strict=True
    ):
        _method_curves(panel, rows, "level")
        xlabel = "noise (% of the image's amplitude)" if noise else "side of the square (pixels)"
        panel.set(title=f"({letter}) {TITLES[str(name)]}", xlabel=xlabel, ylim=(0, 102))
    axes[0].set_ylabel(ACCURACY)
    legend_below(figure, columns=4)
    return figure


def object_errors(trials: pd.DataFrame) -> Figure:
    """Figure 8: the objects, and error against labels."""
    figure, (left, right) = panels(1, 2, height=3.9, width_ratios=(2, 3))
    _picture(left, "(a) The 20 objects", samples.objects)
    _errors(right, trials, "(b) Error on COIL-20", "object")
    legend_below(figure, columns=4)
    return figure


def digit_panels(trials: pd.DataFrame) -> Figure:
    """Figure 9: the digits, every method, new digits, and the sweep of μ."""
    figure, (picture, methods, induction, sweep) = panels(
        2, 2, height=6.7, gridspec_kw={"hspace": 0.06}
    )
    _picture(picture, "(a) USPS digits 1 to 4", samples.digits)
    _method_curves(methods, select(trials, task=TRANSDUCTION), "labelled")
    legend_below(figure, columns=4)

    tasks = {TRANSDUCTION: ("in the graph", INDIGO, "D"), INDUCTION: ("new", TEAL, "o")}
    shades = ((WINE, "v"), (OLIVE, "s"), (INDIGO, "D"))
    for method in (SANFSP, REPAIRED):
        own = select(trials, method=method.name)
        for task, (label, colour, marker) in tasks.items():
            line = _variant_line(method.name, label, colour, marker)
            curves(induction, select(own, task=task), **line)
        by_count = select(own, task=SWEEP).groupby("labelled")
        for (_, rows), (colour, marker) in zip(by_count, shades, strict=False):
            label = f"{rows['labelled'].iloc[0] / IMAGES_PER_DIGIT:.0%} labelled"
            line = _variant_line(method.name, label, colour, marker)
            curves(sweep, rows.assign(mu=10.0 ** rows["log_mu"]), "mu", **line)
    _tick_each(induction, trials["labelled"], logarithmic=True)
    sweep.axvline(2 / 0.9 - 2, color=GREY, linewidth=1, label="α = 0.9")
    sweep.set(title="(d) The weight of the labels", xlabel="μ of Eq. 14", xscale="log")
    methods.set(title="(b) Every method", xlabel="labelled images of each digit")
    induction.set(title="(c) New digits", xlabel="labelled images of each digit")
    for panel in (methods, induction, sweep):
        panel.set_ylabel("accuracy (%)")
    induction.legend(loc="lower right")
    sweep.legend(loc="lower left")
    return figure


def _variant_line(method: str, label: str, colour: str, marker: str) -> dict[str, Any]:
    """Only the printed method's lines are named: the repaired one's are dashed, as elsewhere."""
    line = {"color": colour, "marker": marker, "markersize": 4}
    return line | ({"label": label} if method == SANFSP.name else _LINES[method] | {"label": ""})


def changes(trials: pd.DataFrame) -> Figure:
    """The ablation: accuracy after each change to the printed method, with one label a class."""
    by_set = select(trials, labelled=1).groupby("dataset", sort=False)
    figure, axes = panels(1, len(by_set), height=2.9, sharey=True, sharex=True)
    names = [method.name for method in CHANGES]
    labels = ["as printed", *(name.removeprefix("SANFSP (")[:-1] for name in names[1:])]
    for panel, (dataset, rows) in zip(axes, by_set, strict=True):
        groups = rows.groupby("method")["accuracy"]
        mean, half = groups.mean()[names], half_width(groups)[names]
        panel.axvline(mean[SANFSP.name], color=GREY, linewidth=1)
        panel.errorbar(mean, np.arange(len(names)), xerr=half, fmt="D", color=INDIGO, markersize=4)
        panel.set(title=TITLES[str(dataset)], xlim=(15, 103), xticks=(30, 60, 90))
    axes[0].set_yticks(np.arange(len(names)), labels)
    axes[0].invert_yaxis()
    figure.supxlabel(f"{ACCURACY}, with one label a class", fontsize=10)
    return figure
