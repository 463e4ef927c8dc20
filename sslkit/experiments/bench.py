"""Fit methods to one set of rows, many times over, building each graph once."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sslkit import GraphClassifier, LabelledKFold
from sslkit.arrays import Ints
from sslkit.experiments.methods import Method, fit_any, is_semi_supervised, predict_unlabelled
from sslkit.graphs.search import NeighbourSearch

N_FOLDS = 5
# On a complete graph, widths are measured by the distance to this neighbour.
WIDTH_NEIGHBOUR = 10


class Fit(NamedTuple):
    """A fitted model, and the classes that it gives to the unlabelled rows."""

    model: Any
    predicted: Ints


class Bench:
    """The rows ``X``, and all that fits to them can share. It never holds a test row's class.

    Call :meth:`prepare` on each method before threads share the bench.
    """

    def __init__(self, X: Any, seed: int = 0) -> None:
        self.X, self._seed = X, seed
        self._kept: dict[str, Any] = {}

    def kept(self, key: str, build: Callable[[], Any]) -> Any:
        """``build()``, computed once."""
        if key not in self._kept:
            self._kept[key] = build()
        return self._kept[key]

    def prepare(self, method: Method, given: Ints, n_jobs: int = 1) -> list[Any]:
        """The method's estimator at each of its widths, with its graph if it has one."""

        def at_each_width() -> list[Any]:
            estimator = method.build()
            if not isinstance(estimator, GraphClassifier):
                return [self._seeded(estimator), is_semi_supervised(estimator, self.X, given)]
            if not method.widths:
                return [self._with_graph(estimator, method.on, given, n_jobs)]
            reach = self._reach(min(estimator.n_neighbors, WIDTH_NEIGHBOUR), n_jobs)
            scaled = [method.build().set_params(width=width * reach) for width in method.widths]
            return [self._with_graph(each, method.on, given, n_jobs) for each in scaled]

        return self.kept(method.key, at_each_width)

    def fit(self, method: Method, given: Ints, second: Ints | None = None) -> Fit:
        """Fit to the labels ``given``. Where ``second`` differs, a row has that label too."""
        prepared = self.prepare(method, given)
        if not isinstance(prepared[0], GraphClassifier):
            return self._fit_foreign(*prepared, given=given, second=second)
        model = self._best_width(prepared, given)
        if second is None:
            model = model.with_labels(given)
            return Fit(model, model.transduction_[given < 0])
        targets = (given[:, None] == model.classes_) | (second[:, None] == model.classes_)
        best = model.propagate(targets.astype(float)).argmax(axis=1)
        return Fit(model, model.classes_[best][given < 0])

    def _fit_foreign(self, *prepared: Any, given: Ints, second: Ints | None) -> Fit:
        estimator, semi_supervised = prepared
        X: Any = self.X
        if second is not None:  # To scikit-learn, a row with two labels is two rows.
            twice = np.flatnonzero(second != given)
            X = X[np.concatenate([np.arange(len(given)), twice])]
            given = np.concatenate([given, second[twice]])
        model = fit_any(estimator, X, given, semi_supervised)
        return Fit(model, predict_unlabelled(model, X, given))

    def _seeded(self, estimator: Any) -> Any:
        unset = (name for name, value in estimator.get_params().items() if value is None)
        seeds = {name: self._seed for name in unset if name.endswith("random_state")}
        return estimator.set_params(**seeds)

    def _with_graph(self, estimator: Any, on: Method | None, given: Ints, n_jobs: int) -> Any:
        if on is not None:
            estimator.set_params(graph="precomputed")
        params = estimator.get_params(deep=False)
        fixed = {name: params.pop(name) for name in estimator.graph_parameters if name in params}
        # A reader's estimator may mark the unlabelled otherwise, and threads are the trials' own.
        ours = {
            name: value for name, value in (("unlabelled", -1), ("n_jobs", 1)) if name in params
        }
        key = json.dumps([id(type(estimator)), fixed, on and on.key], default=id)
        if key in self._kept:
            return self._kept[key].with_labels(given, **params | ours)
        rows = self.X if on is None else self.prepare(on, given, n_jobs)[0].graph_
        workers = {"n_jobs": n_jobs} if "n_jobs" in ours else {}
        self._kept[key] = estimator.set_params(**ours | workers).fit(rows, given).set_params(**ours)
        return estimator

    def _reach(self, k: int, n_jobs: int) -> float:
        def median_distance() -> float:
            farthest = NeighbourSearch(self.X, n_jobs=n_jobs).query(k).squared_distances[:, -1]
            return float(np.sqrt(np.median(farthest))) or 1.0

        return self.kept(f"reach {k}", median_distance)

    def _best_width(self, models: list[Any], given: Ints) -> Any:
        counts = np.bincount(given[given >= 0])
        n_folds = min(N_FOLDS, int(counts[counts > 1].sum()))
        if len(models) == 1 or n_folds == 0:
            return models[0]
        recovered = np.zeros(len(models))
        for _, held_out in LabelledKFold(n_folds).split(self.X, given):
            rest = given.copy()
            rest[held_out] = -1
            for position, model in enumerate(models):
                predicted = model.with_labels(rest).transduction_[held_out]
                recovered[position] += (predicted == given[held_out]).sum()
        return models[recovered.argmax()]
