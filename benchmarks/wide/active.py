"""Learning curves: RobustPropagation's error on labels that are chosen in several ways."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from skactiveml.pool import CoreSet, TypiClust
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from benchmarks.wide.sets import SETS
from sslkit import RobustPropagation, suggest_rows
from sslkit.arrays import Ints

# The labels a class after each batch. Random picks also go on to twice as many.
BUDGETS = (2, 5, 10)
RANDOM_TRIALS = 5


def curves(name: str) -> pd.DataFrame:
    """The error on the rows left unlabelled, after each batch of each strategy."""
    kind, X, y = SETS[name]()
    n_classes, rows = y.max() + 1, []
    base = RobustPropagation().fit(X, np.where(np.arange(len(y)) < 100, y, -1))
    # scikit-activeml takes dense rows alone.
    Z = normalize(TruncatedSVD(100, random_state=0).fit_transform(X)) if sparse.issparse(X) else X

    def beliefs(given: Ints) -> tuple[Ints, np.ndarray]:
        if len(np.unique(given[given >= 0])) == 1:
            return np.full(len(y), given.max()), np.random.default_rng(0).random(len(y))
        model = base.with_labels(given)
        return model.transduction_, model.label_distributions_.max(axis=1)

    def follow(method: str, trial: int, budgets: list[int], pick: Callable[..., Ints]) -> None:
        given, confidence = np.full(len(y), -1), np.random.default_rng(trial).random(len(y))
        for budget in budgets:
            chosen = pick(given, budget * n_classes - np.sum(given >= 0), confidence)
            given[chosen] = y[chosen]
            predicted, confidence = beliefs(given)
            error = 100 * np.mean((predicted != y)[given < 0])
            cell = {"kind": kind, "set": name, "method": method, "labelled": budget}
            rows.append(cell | {"trial": trial, "error": error})

    def lowest(values: np.ndarray, given: Ints, count: int) -> Ints:
        return np.argsort(np.where(given < 0, values, np.inf), kind="stable")[:count]

    follow("suggest_rows", 0, list(BUDGETS), lambda given, n, _: suggest_rows(X, n, given))
    for trial in range(RANDOM_TRIALS):
        order = np.random.default_rng(trial).random(len(y))
        budgets = sorted({*BUDGETS, *(2 * budget for budget in BUDGETS)})
        follow("random", trial, budgets, lambda given, n, _, order=order: lowest(order, given, n))
    follow("least sure", 0, list(BUDGETS), lambda given, n, sure: lowest(sure, given, n))
    for strategy in TypiClust, CoreSet:
        query = strategy(missing_label=-1, random_state=0).query
        follow(
            strategy.__name__, 0, list(BUDGETS), lambda g, n, _, q=query: q(Z, g, batch_size=int(n))
        )
    return pd.DataFrame(rows)
