"""Run scikit-learn, GraphLearning and cleanlab on RobustPropagation's splits, and record them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, NamedTuple

import graphlearning
import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset
from sslkit.experiments.protocol import Row, accuracy
from sslkit.experiments.records import write_record
from sslkit.experiments.robust.peers import DETECTOR, PEER_RECORDS, record_name
from sslkit.experiments.robust.splits import LOADERS, NOISY, FewLabels, auroc, scalings_of
from sslkit.experiments.runner import compute

NEIGHBOURS = (5, 10, 20)
ALPHAS = (0.2, 0.9, 0.99)
FOLDS = 5


class Graphs(NamedTuple):
    """Rows, and for each number of neighbours the graph that each library builds on them."""

    X: Floats
    gaussian: dict[int, Any]
    binary: dict[int, Any]

    @classmethod
    def of(cls, X: Floats) -> "Graphs":
        # Both get exact neighbours, which GraphLearning would only approximate.
        search = NearestNeighbors().fit(X)
        distances, indices = search.kneighbors(X, max(NEIGHBOURS) + 1)
        knn = graphlearning.weightmatrix.knn
        return cls(
            X,
            {k: knn(None, k, knn_data=(indices, distances)) for k in NEIGHBOURS},
            {k: search.kneighbors_graph(X, k) for k in NEIGHBOURS},
        )

    def spreading(self, given: Ints, k: int, alpha: float) -> LabelSpreading:
        """LabelSpreading(kernel="knn", n_neighbors=k), without searching again."""
        model = LabelSpreading(kernel=lambda *_: self.binary[k].copy(), alpha=alpha)
        return model.fit(self.X, given)


def predictions(graphs: Graphs, given: Ints) -> Iterator[tuple[str, Ints]]:
    """The classes that each of the fifteen settings predicts."""
    rows = np.flatnonzero(given >= 0)
    for k in NEIGHBOURS:
        laplace = graphlearning.ssl.laplace(graphs.gaussian[k])
        # Poisson's default solver fails on a disconnected graph.
        poisson = graphlearning.ssl.poisson(graphs.gaussian[k], solver="gradient_descent")
        yield f"Laplace (k = {k})", laplace.fit_predict(rows, given[rows])
        yield f"Poisson (k = {k})", poisson.fit_predict(rows, given[rows])
        for alpha in ALPHAS:
            predicted = graphs.spreading(given, k, alpha).transduction_
            yield f"LabelSpreading (k = {k}, α = {alpha})", predicted


def label_qualities(graphs: Graphs, given: Ints) -> Iterator[tuple[str, Floats]]:
    """cleanlab's scores, from the cross-validated probabilities of a linear and a graph model."""
    rows = np.flatnonzero(given >= 0)
    classes, labels = np.unique(given[rows], return_inverse=True)
    linear, spread = np.zeros((2, len(rows), len(classes)))
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    for train, test in folds.split(rows, labels):
        seen = np.ix_(test, np.unique(labels[train]))
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(graphs.X[rows[train]], labels[train])
        linear[seen] = model.predict_proba(graphs.X[rows[test]])
        hidden = given.copy()
        hidden[rows[test]] = -1
        spread[seen] = graphs.spreading(hidden, 10, 0.9).label_distributions_[rows[test]]
    for name, probabilities in {"logistic regression": linear, "LabelSpreading": spread}.items():
        quality = np.zeros(len(given))
        quality[rows] = get_label_quality_scores(labels, probabilities)
        yield f"{DETECTOR} ({name})", quality


@dataclass(frozen=True, kw_only=True)
class Peers(FewLabels):
    """Every peer on every case, and cleanlab on the noisy one."""

    def prepare(self, data: Dataset, n_jobs: int) -> Any:
        return data.y, {scaling: Graphs.of(X) for scaling, X in self.versions(data).items()}

    def trial(self, shared: Any, number: int) -> Iterator[Row]:
        y, versions = shared
        for case, given in self.label_sets(y, number):
            for scaling, graphs in versions.items():
                cell = {"labelled": case, "scaling": scaling}
                for method, predicted in predictions(graphs, given):
                    yield {"method": method} | cell | {"accuracy": accuracy(predicted, y, given)}
                if case == NOISY:
                    for method, quality in label_qualities(graphs, given):
                        yield {"method": method} | cell | {"auroc": auroc(quality, y, given)}


def main(sources: Sequence[str] = tuple(LOADERS), n_jobs: int = -1) -> None:
    """Rewrite the peers' record of each of ``sources``."""
    versions = {name: version(name) for name in ("graphlearning", "cleanlab")}
    for source in sources:
        protocol = Peers(name=record_name(source), source=source, scalings=scalings_of(source))
        # The peers warn of unconverged iterations, of empty rows and of small classes.
        with warnings.catch_warnings(action="ignore"):
            origin, trials = compute(protocol, n_jobs, verbose=1)
        write_record(PEER_RECORDS, replace(origin, versions=origin.versions | versions), trials)
