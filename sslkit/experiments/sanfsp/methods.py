"""Paper 2's methods, with the settings that it states and those that we calibrated."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

import sslkit
from sslkit.arrays import Floats, Ints
from sslkit.datasets import first_per_class, hide_labels
from sslkit.experiments.protocol import share_graph
from sslkit.graphs.search import NeighbourSearch

N_FOLDS = 5
# The paper's RBF kernel has σ = 0.5, which we read as exp(-d² / 2σ²).
KERNEL_WIDTH = 0.5 * 2**0.5


@dataclass(frozen=True)
class Method:
    """An estimator under a name, with the arguments of its ``graph`` and of its ``spreading``.

    ``widths`` are multiples of the median distance to a row's farthest graph neighbour. Cross-
    validation picks one; the first wins ties, and serves when each class has a single label.
    """

    name: str
    estimator: str | None
    graph: dict[str, Any] = field(default_factory=dict)
    spreading: dict[str, Any] = field(default_factory=dict)
    widths: tuple[float, ...] = ()

    def variant(self, label: str, graph: dict[str, Any] | None = None, **spreading: Any) -> Self:
        """This method with some arguments changed, named like ``"SANFSP (label)"``."""
        return replace(
            self,
            name=f"{self.name.split(' (')[0]} ({label})",
            graph=self.graph | (graph or {}),
            spreading=self.spreading | spreading,
        )


NEAREST = Method("1-NN", None)
LNP = Method("LNP", "LNP", {"n_neighbors": 7, "ridge": 1e-3}, {"alpha": 0.9})
SANFSP = Method(
    "SANFSP",
    "SANFSP",
    {"n_candidates": None, "order": 2},
    {"alpha": 0.9, "matrix": "reconstruction", "anchor": "all", "balance": False},
)
# The paper leaves the rest open. A test holds these to the best of the recorded calibration.
GFHF = Method("GFHF", "GFHF", {"n_neighbors": 3}, widths=(1.0, 0.5, 2.0))
LAPRLS = Method(
    "LapRLS",
    "LapRLS",
    {"n_neighbors": 2, "kernel_width": KERNEL_WIDTH},
    {"smoothing": 1e2, "gamma_ambient": 1e-5},
    widths=(2.0, 1.0, 0.5),
)
SRLSC = Method(
    "S-RLSC",
    "SRLSC",
    {"coding": "linear", "penalty": 0.05, "kernel_width": KERNEL_WIDTH},
    {"smoothing": 1e3, "gamma_ambient": 1e-5},
)
REPAIRED = SANFSP.variant("repaired", matrix="affinity", alpha=0.999, balance=True)
HELD = SANFSP.variant("labels held", anchor="labelled", balance=True)

BASELINES = (NEAREST, GFHF, LAPRLS, SRLSC, LNP)
COMPARED = (*BASELINES, SANFSP, REPAIRED)
# Holding the labels needs a factorisation for each split, so it runs on the small sets alone.
COMPARED_ON_SMALL_SETS = (*COMPARED, HELD)
# 1-NN is in every turn, so that each turn's record has a part that is cheap to recompute.
TURNS = {
    "graphs": (NEAREST, GFHF, LNP, SANFSP, REPAIRED),
    "laprls": (NEAREST, LAPRLS),
    "s-rlsc": (NEAREST, SRLSC),
}


def same_class_share(model: Any, y: Ints) -> float:
    """The percentage of a graph's absolute weight that joins rows of one class."""
    edges = abs(model.graph_).tocoo()
    return float(100 * edges.data[y[edges.row] == y[edges.col]].sum() / edges.data.sum())


class Contest:
    """Methods made ready on the rows ``X``. Those with the same graph share it."""

    def __init__(self, methods: Sequence[Method], X: Floats, y: Ints, n_jobs: int = 1) -> None:
        self.X, self.y = X, y
        self._graphs: dict[str, Any] = {}
        self._reaches: dict[int, float] = {}
        self.models = {method.name: self._models(method, n_jobs) for method in methods}

    def predict(self, name: str, given: Ints) -> Ints:
        """The class of every row, from the labels in ``given`` and no others."""
        if not self.models[name]:
            labelled = given >= 0
            return given[labelled][pairwise_distances_argmin(self.X, self.X[labelled])]
        return self.fit(name, given).transduction_

    def fit(self, name: str, given: Ints) -> Any:
        """The method fitted to ``given``, at the width that cross-validates best on them."""
        models = self.models[name]
        counts = np.bincount(given[given >= 0])
        n_folds = min(N_FOLDS, int(counts[counts > 1].sum()))
        if len(models) == 1 or n_folds == 0:
            return models[0].with_labels(given)
        recovered = np.zeros(len(models))
        for _, held_out in sslkit.LabelledKFold(n_folds).split(self.X, given):
            rest = given.copy()
            rest[held_out] = -1
            for position, model in enumerate(models):
                predicted = model.with_labels(rest).transduction_[held_out]
                recovered[position] += (predicted == given[held_out]).sum()
        return models[recovered.argmax()].with_labels(given)

    def _models(self, method: Method, n_jobs: int) -> list[Any]:
        if method.estimator is None:
            return []
        graphs = [method.graph]
        if method.widths:
            reach = self._reach(method.graph["n_neighbors"], n_jobs)
            graphs = [method.graph | {"width": width * reach} for width in method.widths]
        models = []
        for graph in graphs:
            key = f"{method.estimator} {sorted(graph.items())}"
            if key in self._graphs:
                given = hide_labels(self.y, first_per_class(self.y, 1))
                models.append(self._graphs[key].with_labels(given, **method.spreading))
            else:
                model = getattr(sslkit, method.estimator)(**graph, **method.spreading)
                self._graphs[key] = share_graph(model, self.X, self.y, n_jobs)
                models.append(model)
        return models

    def _reach(self, k: int, n_jobs: int) -> float:
        if k not in self._reaches:
            farthest = NeighbourSearch(self.X, n_jobs=n_jobs).query(k).squared_distances[:, -1]
            self._reaches[k] = float(np.sqrt(np.median(farthest)))
        return self._reaches[k]
