"""Pictures of a user's data, its graph, and how the methods compare on it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.experiments.comparison import BASELINES
from sslkit.labelling.data import OwnData
from sslkit.labelling.results import JUDGE, Labelling
from sslkit.report.plots import panels
from sslkit.report.style import BLACK, GREY, MARKERS, PALETTE

MOST_POINTS = 5_000
MOST_CLASSES_IN_LEGEND = 12
EDGES_PER_POINT = 3
LARGEST_MARKER = 26


def plot_labels(data: OwnData) -> Figure:
    """The rows in two dimensions, with the labels that were given."""
    figure, ax, points, shown = _plane(data)
    _scatter_classes(ax, points[shown], data.y[shown], data.class_names)
    _legend(figure, len(data.class_names))
    return figure


def plot_graph(result: Labelling, n_doubtful: int = 8) -> Figure:
    """The strongest edges and every row's label, with rings where doubtful ones were overruled."""
    data, models = result.data, result.comparison.models
    model = models[result.method] if hasattr(models[result.method], "graph_") else models[JUDGE]
    labels = pd.Index(data.class_names).get_indexer(pd.Index(result.table["label"]))[result.rows]
    doubtful = np.searchsorted(result.rows, result.doubtful(n_doubtful).index)
    overruled = doubtful[labels[doubtful] != data.y[doubtful]]
    figure, ax, points, shown = _plane(data)
    shown = np.union1d(shown, overruled)
    edges = abs(model.graph_[shown][:, shown]).tocoo()
    strongest = np.argsort(-edges.data, kind="stable")[: 2 * EDGES_PER_POINT * len(shown)]
    ends = shown[np.column_stack([edges.row, edges.col])[strongest]]
    width = float(np.clip(500 / max(len(ends), 1), 0.1, 0.5))  # Many edges would hide the rows.
    ax.add_collection(
        LineCollection(list(points[ends]), colors="#BBBBBB", linewidths=width, zorder=1)
    )
    _scatter_classes(ax, points[shown], labels[shown], data.class_names)
    if len(overruled):
        x, y = points[overruled].T
        ax.scatter(x, y, s=150, facecolors="none", edgecolors=BLACK, label="label overruled")
    _legend(figure, len(data.class_names))
    return figure


def plot_accuracies(accuracies: pd.DataFrame) -> Figure:
    """Each method's cross-validated accuracy, with its interval. Baselines are grey."""
    figure, (ax,) = panels(height=1.0 + 0.28 * len(accuracies))
    for place, row in enumerate(accuracies.to_dict("records")):
        colour = GREY if row["method"] in BASELINES else PALETTE[0]
        ax.plot([row["low"], row["high"]], [place, place], color=colour)
        ax.plot(row["accuracy"], place, "o", markersize=7, color=colour)
    if accuracies.empty:
        ax.text(0.5, 0.5, "No class has a second label to test", ha="center")
    ax.set_yticks(range(len(accuracies)), accuracies["method"])
    ax.invert_yaxis()
    ax.set_xlabel("Hidden labels recovered (%), with 95% interval")
    return figure


def _plane(data: OwnData) -> tuple[Figure, Axes, Floats, Ints]:
    """Empty axes, every row's place on them, and the rows to draw."""
    X = data.X if data.edges is None else _smoothed(data.X, data.edges)
    n_rows, n_features = X.shape
    X = X.toarray() if hasattr(X, "toarray") and n_features < 3 else X
    shuffled = np.random.default_rng(0).permutation(n_rows)
    shown = np.sort(shuffled[np.argsort(data.y[shuffled] < 0, kind="stable")][:MOST_POINTS])
    if n_features == 1:
        points = np.column_stack([X, np.arange(1, n_rows + 1)])
        names = [*data.feature_names, "Place in the file"]
    elif n_features == 2:
        points, names = X, data.feature_names
    else:
        pca = PCA(2, random_state=0).fit(X[shown])
        points = pca.transform(X)
        names = [
            f"Principal component {number} ({share:.0%} of variance)"
            for number, share in enumerate(pca.explained_variance_ratio_, start=1)
        ]
    figure, (ax,) = panels(height=4.2)
    ax.grid(False)
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1], parse_math=False)
    if len(shown) < n_rows:
        ax.set_title(f"{len(shown):,} of the {n_rows:,} rows, taking labelled ones first")
    return figure, ax, points, shown


def _smoothed(X: Any, edges: Sparse) -> Floats:
    """Features averaged along the edges, so that linked rows lie close. Noise if there are none."""
    n_rows, n_features = X.shape
    if 0 < n_features < 3:
        return X
    if n_features:
        points = PCA(min(20, min(X.shape) - 1), random_state=0).fit_transform(X)
    else:
        points = np.random.default_rng(0).normal(size=(n_rows, 20))
    walk = normalize(edges + sparse.eye_array(n_rows), norm="l1")
    for _ in range(4 if n_features else 12):
        points = walk @ points
    return normalize(points - points.mean(axis=0))


def _scatter_classes(ax: Axes, points: Floats, classes: Ints, names: list[str]) -> None:
    # A few labels among many rows must still stand out.
    dot, size = np.clip(8_000 / np.array([len(points), (classes >= 0).sum()]), 4, LARGEST_MARKER)
    if (classes < 0).any():
        x, y = points[classes < 0].T
        ax.scatter(x, y, s=dot / 3, color=GREY, linewidths=0, label="no label")
    for index, name in enumerate(names):
        x, y = points[classes == index].T
        lap, colour = divmod(index, len(PALETTE))
        # The leading space keeps a name such as "_other" from being taken as hidden.
        label = f" {name}" if len(name) <= 30 else f" {name[:29]}…"
        ax.scatter(
            x,
            y,
            s=size,
            color=PALETTE[colour],
            marker=MARKERS[(colour + lap) % len(MARKERS)],
            linewidths=0,
            label=label if index < MOST_CLASSES_IN_LEGEND else None,
        )


def _legend(figure: Figure, n_classes: int) -> None:
    cut = n_classes > MOST_CLASSES_IN_LEGEND
    title = f"First {MOST_CLASSES_IN_LEGEND} of {n_classes} classes" if cut else None
    legend = figure.legend(loc="outside right upper", title=title)
    for text in legend.get_texts():
        text.set(parse_math=False, text=text.get_text().strip())
    for marker in legend.findobj(PathCollection):
        marker.set_sizes(np.maximum(marker.get_sizes(), LARGEST_MARKER))
