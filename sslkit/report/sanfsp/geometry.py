"""Figures 1 and 2: projections, and labels spreading over two moons."""

from itertools import combinations, islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sslkit.arrays import Floats, Ints
from sslkit.experiments.bench import Bench
from sslkit.experiments.study import Study
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.report.plots import legend_below, panels
from sslkit.report.style import BLACK, BLUE, GREEN, GREY, VERMILION
from sslkit.solvers.fixed_point import iterates

STEPS = (1, 5, 25, 100)
_CLASS_STYLES = (("upper moon", BLUE, "^"), ("lower moon", VERMILION, "o"))
# Draws three dimensions on the page: width, depth at a slant, and height.
_OBLIQUE = np.array([[1.0, 0.0], [0.45, 0.4], [0.0, 1.0]])


def _weights(x: Floats, ends: Floats) -> Floats:
    """The affine weights of x's projection on the flat through all of ``ends``."""
    codes = feature_line_codes(ends, order=len(ends), queries=x[None], n_jobs=1)
    return codes.weights.toarray()[0]


def _note(panel: Axes, text: str, at: Floats, right: float, up: float) -> None:
    panel.annotate(text, (at[0], at[1]), (right, up), textcoords="offset points", ha="center")


def projection_diagram() -> Figure:
    """Figure 1: a point's projection on a line and on a plane, with the computed weights."""
    figure, axes = panels(1, 2, height=2.9)
    x = np.array([2.6, 1.4, 1.7])
    line = {"a": [0.4, 1.4, 0.0], "b": [3.6, 1.4, 0.0]}
    plane = {"r": [0.4, 0.5, 0.0], "a": [4.0, 0.5, 0.0], "b": [2.9, 3.3, 0.0]}
    sheet = np.array([[-0.3, -1, 0], [4.8, -1, 0], [4.8, 3.9, 0], [-0.3, 3.9, 0]]) @ _OBLIQUE
    axes[1].fill(*sheet.T, color=BLUE, alpha=0.1, linewidth=0)
    for panel, title, named in zip(axes, ("(a) A line", "(b) A plane"), (line, plane), strict=True):
        ends = np.array(list(named.values()))
        weights, corners = _weights(x, ends), ends @ _OBLIQUE
        star, foot = x @ _OBLIQUE, weights @ corners
        if len(ends) == 2:
            panel.axline(*corners, color=BLUE, linewidth=1)
        panel.fill(*corners.T, fill=False, edgecolor=BLUE)
        panel.plot(*np.transpose([star, foot]), color=VERMILION, linestyle=":")
        panel.scatter(*corners.T, color=BLACK, zorder=3)
        panel.scatter(star[0], star[1], color=VERMILION, marker="*", s=160, zorder=3)
        panel.scatter(foot[0], foot[1], color=VERMILION, marker="s", zorder=3)
        for name, weight, corner in zip(named, weights, corners, strict=True):
            text = f"$x_{name}$, $\\lambda_{name}$ = {weight:.2f}"
            _note(panel, text, corner, 0, 9 if corner[1] > foot[1] + 0.1 else -17)
        _note(panel, "$x_i$", star, 14, 0)
        _note(panel, f"$f^{{({len(ends)})}}(x_i)$", foot, -22, 5 if len(ends) == 2 else -8)
        panel.set(title=f"{title}, P = {len(ends)}", xlim=(-0.8, 6.5), ylim=(-0.6, 2.6))
        panel.set_axis_off()
    return figure


def _scatter(panel: Axes, X: Floats, classes: Ints, title: str, size: float) -> None:
    panel.scatter(
        X[classes < 0, 0],
        X[classes < 0, 1],
        s=size / 3,
        color=GREY,
        linewidth=0,
        label="no label yet",
    )
    for code, (name, colour, marker) in enumerate(_CLASS_STYLES):
        points = X[classes == code]
        panel.scatter(
            points[:, 0], points[:, 1], s=size, color=colour, marker=marker, linewidth=0, label=name
        )
    panel.set(xlim=(-1.3, 2.3), ylim=(-0.9, 1.4), xticks=[], yticks=[], aspect="equal")
    panel.set_title(title, fontsize=9, loc="left")
    panel.spines[:].set_visible(False)


def moons(study: Study) -> Figure:
    """Figure 2 on the first trial's moons, with a row of steps for each reading."""
    data, n_rows = study.load(), len(study.readings)
    case = next(study.readings[0].protocol.cases(data, study.draw(0)))
    X, given = data.X if case.X is None else case.X, case.given
    figure, _ = panels(height=3.0 + 1.5 * n_rows)
    figure.clear()
    grid = figure.add_gridspec(
        1 + n_rows, len(STEPS), height_ratios=(1.9, *[1] * n_rows), hspace=0.08
    )

    first, chosen = figure.add_subplot(grid[0, :2]), 20
    _scatter(first, X, data.y, "(a) One point's projections on the lines of its moon", 22)
    mates = np.delete(X, chosen, axis=0)[np.delete(data.y, chosen) == data.y[chosen]]
    feet = np.array(
        [_weights(X[chosen], ends) @ ends for ends in map(np.array, combinations(mates, 2))]
    )
    first.scatter(feet[:, 0], feet[:, 1], s=2, color=BLACK, linewidth=0, label="projections")
    first.scatter(
        X[chosen, 0],
        X[chosen, 1],
        s=170,
        color=GREEN,
        marker="*",
        edgecolor="white",
        label="the point",
    )
    _scatter(figure.add_subplot(grid[0, 2:]), X, given, "(b) The two labels", 50)

    bench, Y = Bench(X), np.eye(3)[given][:, :2]
    for row, reading in enumerate(study.readings, 1):
        model = bench.fit(reading.methods[-1], given).model
        # The printed iteration diverges, so each step is drawn as it stands and none is a result.
        with np.errstate(over="ignore", invalid="ignore"):
            history = list(
                islice(iterates(model.propagation_matrix_, Y, model.alpha), max(STEPS) + 1)
            )
        for column, (letter, step) in enumerate(zip(("cdef", "ghij")[row - 1], STEPS, strict=True)):
            F = history[step]
            classes = np.where(F.any(axis=1), F.argmax(axis=1), -1)
            right, size = case.accuracy(classes[given < 0]), np.abs(F).max()
            panel = figure.add_subplot(grid[row, column])
            _scatter(panel, X, classes, f"({letter}) t = {step}: {right:.0f}% right", 11)
            panel.set_xlabel(f"largest score {size:.2g}", fontsize=8)
            panel.set_ylabel(reading.name if column == 0 else "", fontweight="bold")
    legend_below(figure)
    return figure
