"""Fit and test methods on a user's data, and say what they make of each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Any

import numpy as np
import pandas as pd

import sslkit
from sslkit.arrays import Ints
from sslkit.experiments.comparison import (
    LARGEST_CLASS,
    Comparison,
    compare_methods,
    default_baselines,
    default_estimators,
)
from sslkit.labelling.data import OwnData

JUDGE = "RobustPropagation"
ON_NETWORKS = (JUDGE, "GLR", "GLR-MCC", "GFHF")
# Past this many held-out labels, the interval is within two or three points.
ENOUGH_TESTS = 1_000


@dataclass(frozen=True)
class Labelling:
    """The outcome of :func:`label_data`.

    Attributes
    ----------
    table : DataFrame
        A row for each of the file's, with the columns of the labels file.
    comparison : Comparison
        The fitted methods and their held-out predictions.
    method : str
        The method whose labels are in ``table``.
    data : OwnData
        The rows that were fitted, which are all but the blank ones.
    rows : ndarray
        Their positions in ``table``.
    """

    table: pd.DataFrame
    comparison: Comparison
    method: str
    data: OwnData
    rows: Ints

    def doubtful(self, count: int = 8) -> pd.DataFrame:
        """The ``count`` given labels with the least weight, most doubtful first."""
        labelled = self.table.dropna(subset="given_label_weight").drop(columns="reached")
        return labelled.sort_values("given_label_weight", kind="stable").head(count)

    def verdict(self) -> str:
        """The accuracy to expect, and whatever should temper it."""
        lines = [f"Skipped {name}. {why}" for name, why in self.comparison.skipped.items()]
        scores = self.comparison.accuracies().set_index("method")
        if scores.empty:
            lines.append("No class has a second label to hold out, so the accuracy is unknown.")
        else:
            own, best = scores.to_dict("index")[self.method], scores.iloc[0]
            lines.append(
                f"Expect about {own['accuracy']:.0f}% of new labels to be right (95% interval "
                f"{floor(own['low'])} to {ceil(own['high'])}%, from {own['labels tested']:,.0f} "
                "held-out labels), if the labelled rows are typical."
            )
            if own["accuracy"] <= scores["accuracy"][LARGEST_CLASS]:
                lines.append("That is no better than always guessing the largest class.")
            if best["accuracy"] > own["high"] and best.name != LARGEST_CLASS:
                lines.append(f"Clearly better is {best.name}: set method={best.name!r} to use it.")
        if self.data.edges is not None and self.data.X.shape[1] and self.method != JUDGE:
            lines.append(f"{self.method} uses the features alone. {JUDGE} also uses the edges.")
        given, labels = self.table["given_label"], self.table["label"]
        overruled = ((given != "") & (given != labels)).sum()
        lines.append(f"{self.method} overrules {overruled:,} of the given labels.")
        if unreached := (self.table["reached"] == "no").sum():
            lines.append(f"No label reaches {unreached:,} rows: label some of those.")
        return "\n".join(lines)


def label_data(
    data: OwnData,
    method: str = JUDGE,
    compare: Sequence[str] = (),
    *,
    n_splits: int = 5,
    seed: int = 0,
    n_jobs: int = -1,
    progress: Callable[[str], object] | None = None,
) -> Labelling:
    """Label every row with ``method``, and test it beside ``compare`` and the baselines.

    RobustPropagation always runs, since it weighs the given labels. Folds are tested until 1,000
    labels have been held out.
    """
    rows, kept = _with_data(data)
    if len(np.unique(kept.y[kept.y >= 0])) < 2:
        raise ValueError("Fewer than two classes have a labelled row with any data.")
    X, edges, baselines = kept.X, kept.edges, default_baselines(kept.X, seed)
    name = {name.casefold(): name for name in baselines}.get(method.casefold())
    estimators: dict[str, Any] = {name: baselines[name]} if name else {}
    estimators |= default_estimators([*([] if name else [method]), JUDGE, *compare], n_jobs)
    method, unfit = next(iter(estimators)), {}
    if X.shape[1] == 0:
        X, edges, baselines = edges, None, {LARGEST_CLASS: baselines[LARGEST_CLASS]}
        unfit = {n: "It needs features." for n, e in estimators.items() if n not in ON_NETWORKS}
        estimators = {
            n: e.set_params(graph="precomputed") for n, e in estimators.items() if n not in unfit
        }
    options: dict[str, Any] = {"edges": edges, "baselines": baselines, "enough": ENOUGH_TESTS}
    comparison = compare_methods(
        X, kept.y, estimators, n_splits, seed, progress=progress, **options
    )
    comparison.skipped.update(unfit)
    for name in method, JUDGE:
        if name in comparison.skipped:
            raise ValueError(f"The method {name} cannot run. {comparison.skipped[name]}")
    table = _row_results(data, rows, X, comparison.models[method], comparison.models[JUDGE])
    return Labelling(table, comparison, method, kept, rows)


def rows_to_label(data: OwnData, n: int) -> pd.DataFrame:
    """The keys of the ``n`` unlabelled rows to label next, by :func:`sslkit.suggest_rows`."""
    rows, kept = _with_data(data)
    if not (spare := int((kept.y < 0).sum())):
        raise ValueError("Every row with data has a label already.")
    X = kept.X if kept.X.shape[1] else None
    y = kept.y if (kept.y >= 0).any() else None
    return data.keys.iloc[rows[sslkit.suggest_rows(X, min(n, spare), y, edges=kept.edges)]]


def _with_data(data: OwnData) -> tuple[Ints, OwnData]:
    if data.blank is None or not data.blank.any():
        return np.arange(len(data.y)), data
    rows = np.flatnonzero(~data.blank)
    edges = None if data.edges is None else data.edges[rows][:, rows]
    keys = data.keys.iloc[rows]
    return rows, replace(data, X=data.X[rows], y=data.y[rows], keys=keys, edges=edges, blank=None)


def _row_results(data: OwnData, rows: Ints, X: Any, model: Any, judge: Any) -> pd.DataFrame:
    graph = isinstance(model, sslkit.GraphClassifier)
    probabilities = model.label_distributions_ if graph else model.predict_proba(X)
    names = np.array([*data.class_names, ""], dtype=object)  # so that -1 picks the blank
    y, label = data.y, data.y.copy()
    label[rows] = model.classes_[probabilities.argmax(axis=1)]
    confidence, weight = np.full((2, len(y)), np.nan)
    confidence[rows] = probabilities.max(axis=1)
    weight[rows] = np.where(y[rows] >= 0, judge.label_weights_, np.nan)
    reached = np.full(len(y), "no data", dtype=object)
    reached[rows] = np.where(model.unreached_, "no", "yes") if graph else "yes"
    columns = {
        "given_label": names[y],
        "label": names[label],
        "confidence": confidence,
        "given_label_weight": weight,
        "reached": reached,
    }
    return data.keys.rename(columns={name: f"input {name}" for name in columns}).assign(**columns)
