"""GLR-MCC on two moons with wrong labels, as ζ and σ change."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sslkit import GLRMCC
from sslkit.arrays import Floats, Ints
from sslkit.report.explorers.explorer import Control, Explorer, State, columns
from sslkit.report.plots import panels
from sslkit.report.style import BLUE, VERMILION

ZETAS = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)
SIGMAS = (0.1, 0.3, 0.5, 0.7, 1.0, 2.0, 10.0)
STEPS = 15


def explore_moons(X: Floats, truth: Ints, given: Ints, graph: Any) -> Explorer:
    """Fit on ``graph`` for each ζ and σ. ``given`` has two classes, and -1 for no label."""
    (x, y), known = X.T, given >= 0
    misled = known & (given != truth)
    wrong = misled[known]
    model = GLRMCC(graph="precomputed", decision="argmax", max_iter=STEPS, tol=0)

    def state(zeta: int, sigma: int) -> State:
        model.set_params(zeta=ZETAS[zeta], sigma=SIGMAS[sigma]).fit(graph, given)
        weights, predicted = model.label_weights_[known], model.transduction_
        text = (
            f"{(predicted == truth)[~known].mean():.0%} of the unlabelled points are right. "
            f"The mean weight of a wrong label is {weights[wrong].mean():.2f}, "
            f"and of a right one {weights[~wrong].mean():.2f}."
        )
        layers = {"points": columns(predicted=predicted), "labels": columns(size=5 + 8 * weights)}
        return State(text, layers)

    def draw(shown: State) -> Figure:
        figure, (axes,) = panels(height=3.0, width=4.6)
        colours = np.array([BLUE, VERMILION])
        axes.scatter(x, y, c=colours[shown.layers["points"]["predicted"]], s=12, alpha=0.6)
        areas = 0.6 * np.square(shown.layers["labels"]["size"])
        axes.scatter(
            x[known], y[known], c=colours[given[known]], s=areas, marker="s", edgecolor="white"
        )
        axes.scatter(x[misled], y[misled], s=330, facecolor="none", edgecolor="black")
        axes.set(aspect="equal", title=f"ζ = {ZETAS[zeta.start]:g}, σ = {SIGMAS[sigma.start]:g}")
        axes.set_axis_off()
        return figure

    zeta = Control("Smoothness ζ", [f"{z:g}" for z in ZETAS], ZETAS.index(10.0), slider=True)
    sigma = Control("Kernel width σ", [f"{s:g}" for s in SIGMAS], SIGMAS.index(0.7), slider=True)
    fixed = {
        "points": columns(x=x, y=y),
        "labels": columns(x=x[known], y=y[known], given=given[known]),
        "wrong": columns(x=x[misled], y=y[misled]),
    }
    return Explorer("moons", [zeta, sigma], state, draw, fixed)
