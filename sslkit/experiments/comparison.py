"""Compare methods on partly labelled data, by cross-validation on the labelled rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from warnings import catch_warnings, filterwarnings

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

import sslkit
from sslkit.arrays import Ints
from sslkit.estimators.base import GraphClassifier
from sslkit.experiments.methods import ESTIMATORS, fit_any, predict_unlabelled
from sslkit.limits import SizeLimitError

METHODS = {name: kind for name, kind in ESTIMATORS.items() if kind.__name__ in sslkit.__all__}
BASELINES = ("1-NN", "logistic regression", "random forest", "largest class")
LARGEST_CLASS = BASELINES[-1]
FEW_ROWS = 20_000


@dataclass(frozen=True)
class Comparison:
    """The outcome of :func:`compare_methods`.

    Attributes
    ----------
    held_out : DataFrame
        For each ``method`` and tested ``row``, whether it was predicted ``correct`` while its
        label was hidden, and with what ``confidence``, if the method gives one.
    models : dict
        Each of the estimators, fitted to all the labels.
    skipped : dict
        The reason why each other method did not run.
    """

    held_out: pd.DataFrame
    models: dict[str, Any]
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
    """The named methods with their defaults, by their names in the book or their classes' names.

    The name "all" stands for all of them.
    """
    known = {s.casefold(): [name] for name, kind in METHODS.items() for s in (name, kind.__name__)}
    known["all"] = list(METHODS)
    if unknown := [name for name in names if name.casefold() not in known]:
        raise ValueError(f"There is no method {unknown[0]!r}. Choose from {', '.join(METHODS)}.")
    return {name: METHODS[name](n_jobs=n_jobs) for word in names for name in known[word.casefold()]}


def default_baselines(X: Any, seed: int = 0) -> dict[str, Any]:
    """Classifiers that learn from the labelled rows alone."""
    squares = X.multiply(X) if hasattr(X, "toarray") else np.square(X)
    variance = float(np.sum(squares.mean(axis=0) - np.square(X.mean(axis=0))))
    # The usual penalty suits standardised columns, and would flatten a fit to rows of unit length.
    regression = LogisticRegression(alpha=1 / max(1.0, 10 / (variance or 1.0)), max_iter=1_000)
    forest = RandomForestClassifier(random_state=seed)
    classifiers = KNeighborsClassifier(1), regression, forest, DummyClassifier()
    return dict(zip(BASELINES, classifiers, strict=True))


def compare_methods(
    X: Any,
    y: Ints,
    estimators: Mapping[str, Any],
    n_splits: int = 5,
    seed: int = 0,
    *,
    edges: Any = None,
    baselines: Mapping[str, Any] | None = None,
    enough: int | None = None,
    progress: Callable[[str], object] | None = None,
) -> Comparison:
    """Hide each fold's labels in turn, and see which estimators recover them.

    Every method meets the same folds. The only label of a class is never hidden, since no method
    could recover it.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
    y : ndarray of shape (n_rows,)
        Class numbers from 0, and -1 for no label.
    estimators : dict
        Any scikit-learn classifiers, by name. A semi-supervised one sees every row, with -1 for
        the hidden labels; any other sees the labelled rows alone.
    edges : networkx graph or sparse matrix, optional
        Given to each estimator whose ``fit`` takes it.
    baselines : dict, optional
        Classifiers that are tested but not kept. By default they are 1-NN, logistic regression,
        a random forest and the guess of the largest class.
    enough : int, optional
        Test no further fold once this many labels have been hidden.
    progress : callable, optional
        Called with a few words before each step.
    """
    X, y = X.tocsr() if hasattr(X, "toarray") else np.asarray(X), np.asarray(y)
    tests = _test_rows(X, y, n_splits, seed)
    if enough:
        tests = tests[: np.searchsorted(np.cumsum([*map(len, tests)]), enough) + 1]
    baselines = default_baselines(X, seed) if baselines is None else baselines
    records: list[tuple[str, int, bool, float]] = []
    models, skipped, report = {}, {}, progress or (lambda step: None)
    # Each model's unreached_ says the same as its warning, which every fold would repeat.
    with catch_warnings(action="ignore", category=sslkit.UnreachedRowsWarning):
        # Few labels a class are the point here, and no sign of a regression problem.
        filterwarnings("ignore", "The number of unique classes is greater")
        for name, estimator in {**estimators, **baselines, **estimators}.items():
            report(f"{'fitting and testing' if name in estimators else 'testing'} {name}")
            with threadpool_limits(_blas_threads(estimator, len(y)), "blas"):
                try:
                    if name in estimators:
                        models[name] = _fit(estimator, X, y, edges)
                except SizeLimitError as error:
                    skipped[name] = str(error)
                    continue
                for rows in tests:
                    labels, confidence = _recover(models.get(name, estimator), X, y, rows, edges)
                    right = labels == y[rows]
                    records += zip([name] * len(rows), rows, right, confidence, strict=True)
    held_out = pd.DataFrame(records, columns=["method", "row", "correct", "confidence"])
    return Comparison(held_out, models, skipped)


def _blas_threads(estimator: Any, n_rows: int) -> int | None:
    """One for a method that alternates between NumPy's and SciPy's BLAS on small matrices.

    Each has its own threads, which spin while idle and so take the cores from the other's.
    """
    small = isinstance(estimator, sslkit.RobustPropagation) and n_rows <= FEW_ROWS
    return 1 if small or isinstance(estimator, LogisticRegression) else None


def _fit(estimator: Any, X: Any, given: Ints, edges: Any) -> Any:
    if edges is not None and has_fit_parameter(estimator, "edges"):
        return clone(estimator).fit(X, given, edges=edges)
    return fit_any(estimator, X, given)


def _recover(model: Any, X: Any, y: Ints, rows: Ints, edges: Any) -> tuple[Ints, Any]:
    """The classes that ``rows`` get while their labels are hidden, and with what confidence."""
    given = y.copy()
    given[rows] = -1
    if isinstance(model, GraphClassifier) and hasattr(model, "transduction_"):
        model = model.with_labels(given)
    else:
        model = _fit(model, X, given, edges)
    if len(getattr(model, "label_distributions_", ())) == len(y):
        return model.transduction_[rows], model.label_distributions_[rows].max(axis=1)
    if hasattr(model, "predict_proba") and not hasattr(model, "transduction_"):
        probabilities = model.predict_proba(X[rows])
        return model.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)
    labels = predict_unlabelled(model, X, given)[np.isin(np.flatnonzero(given < 0), rows)]
    return labels, np.full(len(rows), np.nan)


def _test_rows(X: Any, y: Ints, n_splits: int, seed: int) -> list[Ints]:
    sizes = np.bincount(y[y >= 0])
    if sizes.max() < 2:
        return []
    splitter = sslkit.LabelledKFold(min(n_splits, int(sizes[sizes > 1].sum())), random_state=seed)
    return [test for _, test in splitter.split(X, y)]
