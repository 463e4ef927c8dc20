"""Compare methods on partly labelled data, by cross-validation on the labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from warnings import catch_warnings

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

import sslkit
from sslkit.arrays import Floats, Ints
from sslkit.estimators.base import GraphClassifier
from sslkit.limits import SizeLimitError

ESTIMATORS = {
    "RobustPropagation": "RobustPropagation",
    "GLR": "GLR",
    "GLR-MCC": "GLRMCC",
    "GFHF": "GFHF",
    "LNP": "LNP",
    "SANFSP": "SANFSP",
    "LapRLS": "LapRLS",
    "S-RLSC": "SRLSC",
}
BASELINE = "1-NN"


@dataclass(frozen=True)
class Comparison:
    """The outcome of :func:`compare_methods`.

    Attributes
    ----------
    held_out : DataFrame
        For each ``method`` and tested ``row``, whether it was predicted ``correct`` while its
        label was hidden, and with what ``confidence``.
    models : dict
        Each method, fitted to all the labels.
    skipped : dict
        The reason why each other method did not run.
    """

    held_out: pd.DataFrame
    models: dict[str, GraphClassifier]
    skipped: dict[str, str]

    def accuracies(self) -> pd.DataFrame:
        """Each method's accuracy and 95% Wilson interval in percent, best first."""
        rows = []
        for method, correct in self.held_out.groupby("method", sort=False)["correct"]:
            low, high = binomtest(int(correct.sum()), len(correct)).proportion_ci(method="wilson")
            rows.append((method, 100 * correct.mean(), 100 * low, 100 * high, len(correct)))
        table = pd.DataFrame(rows, columns=["method", "accuracy", "low", "high", "labels tested"])
        return table.sort_values("accuracy", ascending=False, kind="stable", ignore_index=True)


def default_estimators(names: list[str], n_jobs: int = -1) -> dict[str, GraphClassifier]:
    """The named methods with their defaults. A method goes by its name in the book or its class."""
    known = {
        spelling.casefold(): name for name in ESTIMATORS for spelling in (name, ESTIMATORS[name])
    }
    if unknown := [name for name in names if name.casefold() not in known]:
        raise ValueError(f"There is no method {unknown[0]!r}. Choose from {', '.join(ESTIMATORS)}.")
    chosen = [known[name.casefold()] for name in names]
    return {name: getattr(sslkit, ESTIMATORS[name])(n_jobs=n_jobs) for name in chosen}


def compare_methods(
    X: Floats, y: Ints, estimators: Mapping[str, GraphClassifier], n_splits: int = 5, seed: int = 0
) -> Comparison:
    """Hide each fold's labels in turn, and see which estimators recover them.

    ``y`` holds class numbers from 0, and -1 for no label. Every row stays in the graph, and every
    method meets the same folds, as does a nearest-neighbour baseline that ignores unlabelled
    rows. The only label of a class is never hidden, since no method could recover it.
    """
    folds = [(rows, _without(y, rows)) for rows in _test_rows(X, y, n_splits, seed)]
    records: list[tuple[str, int, bool, float]] = []
    models, skipped = {}, {}
    # Each model's unreached_ says the same as its warning, which every fold would repeat.
    with catch_warnings(action="ignore", category=sslkit.UnreachedRowsWarning):
        for name, estimator in estimators.items():
            try:
                models[name] = clone(estimator).fit(X, y)
            except SizeLimitError as error:
                skipped[name] = str(error)
                continue
            for rows, given in folds:
                model = models[name].with_labels(given)
                correct = model.transduction_[rows] == y[rows]
                confidence = model.label_distributions_[rows].max(axis=1)
                records += zip([name] * len(rows), rows, correct, confidence, strict=True)
    for rows, given in folds:
        nearest = KNeighborsClassifier(1).fit(X[given >= 0], given[given >= 0]).predict(X[rows])
        records += [
            (BASELINE, row, y[row] == at, 1.0) for row, at in zip(rows, nearest, strict=True)
        ]
    held_out = pd.DataFrame(records, columns=["method", "row", "correct", "confidence"])
    return Comparison(held_out, models, skipped)


def _test_rows(X: Floats, y: Ints, n_splits: int, seed: int) -> list[Ints]:
    sizes = np.bincount(y[y >= 0])
    if sizes.max() < 2:
        return []
    splitter = sslkit.LabelledKFold(min(n_splits, int(sizes[sizes > 1].sum())), random_state=seed)
    return [test for _, test in splitter.split(X, y)]


def _without(y: Ints, rows: Ints) -> Ints:
    given = y.copy()
    given[rows] = -1
    return given
