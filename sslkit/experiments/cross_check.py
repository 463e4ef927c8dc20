"""The inputs of a cross-check in a notebook: a small sample of rows, and a solver by its name."""

import importlib
import runpy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.utils import check_scalar

from sslkit import datasets
from sslkit.arrays import Floats, Ints, Mask
from sslkit.datasets import registry
from sslkit.estimators.parameters import require_choice

LABELLED_SHARE, WRONG_SHARE = 0.4, 0.1
MIN_ROWS = 20

DATASETS = ("sonar", "balance-scale", "tic-tac-toe", "digits", "orl", "yale", "coil-20", "usps")


class Problem(NamedTuple):
    """Rows with some labels, as ``y`` (-1 if unlabelled) and as one-hot ``Y`` (zeros if so)."""

    X: Floats
    y: Ints
    Y: Floats
    labelled: Mask


def sample_problem(dataset: str, n_rows: int, seed: int) -> Problem:
    """Draw rows of a data set, label 40% of each class, and make a tenth of the labels wrong."""
    require_choice("dataset", dataset, DATASETS)
    if dataset == "digits":
        data = datasets.Dataset.from_labels(dataset, *load_digits(return_X_y=True))
    else:
        data = registry.load(dataset)
    check_scalar(n_rows, "n_rows", int, min_val=MIN_ROWS, max_val=len(data.X))
    rng = np.random.default_rng(check_scalar(seed, "seed", int, min_val=0))
    rows = rng.permutation(len(data.X))[:n_rows]
    classes, truth = np.unique(data.y[rows], return_inverse=True)
    labelled = datasets.choose_per_class(truth, LABELLED_SHARE, rng)
    n_wrong = round(WRONG_SHARE * labelled.sum())
    y = datasets.mislabel(datasets.hide_labels(truth, labelled), n_wrong, rng)
    Y = (y[:, None] == np.arange(len(classes))).astype(float)
    # A class whose only label was changed has no column in an estimator's scores.
    return Problem(data.X[rows], y, Y[:, Y.any(axis=0)], labelled)


def sample_own_rows(y: Ints, n_rows: int, seed: int) -> tuple[Ints, Ints]:
    """At most ``n_rows`` positions in a user's data, in order, and their labels.

    Up to 40% of them keep their label, taken from each class in turn, so that a sample holds
    both kinds of row however many labels the data has.
    """
    n_rows = min(len(y), check_scalar(n_rows, "n_rows", int, min_val=MIN_ROWS))
    rng = np.random.default_rng(check_scalar(seed, "seed", int, min_val=0))
    shuffled = rng.permutation(len(y))
    given = shuffled[y[shuffled] >= 0]
    turn = pd.Series(given).groupby(y[given]).cumcount().to_numpy()
    kept = given[np.argsort(turn, kind="stable")][: max(2, round(LABELLED_SHARE * n_rows))]
    rows = np.sort(np.append(kept, shuffled[~np.isin(shuffled, kept)][: n_rows - len(kept)]))
    return rows, np.where(np.isin(rows, kept), y[rows], -1)


def load_candidate(name: str) -> Callable[..., Any]:
    """The function that ``module:function`` or ``path/to/file.py:function`` names."""
    source, _, function = str(name).rpartition(":")
    if not (source and function.isidentifier()):
        raise ValueError(f"candidate must be module:function or file.py:function, got {name!r}.")
    if source.endswith(".py"):
        names = runpy.run_path(source)
    else:
        names = vars(importlib.import_module(source))
    if not callable(names.get(function)):
        raise ValueError(f"{source} has no function {function!r}.")
    return names[function]
