"""Run scikit-learn, GraphLearning and cleanlab on RobustPropagation's splits, and record them."""

import warnings
from collections.abc import Iterator, Sequence
from importlib.metadata import version

import graphlearning
import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from scipy.sparse import csc_array, eye_array
from scipy.sparse.linalg import splu
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.semi_supervised import LabelSpreading

from sslkit.arrays import Floats, Ints
from sslkit.experiments.records import DECIMALS, Origin, current_versions, write_record
from sslkit.experiments.robust.peers import DETECTOR, PEER_RECORDS, record_name
from sslkit.experiments.robust.studies import NOISY, SETS, auroc, comparison_study
from sslkit.experiments.study import Row

NEIGHBOURS = (5, 10, 20)
ALPHAS = (0.2, 0.9, 0.99)
FOLDS, N_TRIALS = 5, 10


class ConvergedSpreading:
    """The limit of LabelSpreading's iteration, (I - αS)⁻¹Y, on the very S that it iterates with.

    Its own rule stops after 30 steps, far from there. One factorisation serves every trial.
    """

    def __init__(self, neighbours: object, alpha: float) -> None:
        self.model = LabelSpreading(lambda *_: neighbours.copy(), alpha=alpha)
        self.model.X_ = np.zeros((neighbours.shape[0], 1))
        step = csc_array(self.model._build_graph())
        self.factors = splu(eye_array(step.shape[0], format="csc") - alpha * step)

    def __call__(self, given: Ints) -> Floats:
        """The label distributions, with a column for each class that has a label."""
        targets = given[:, None] == np.unique(given[given >= 0])
        return normalize(np.maximum(self.factors.solve(targets.astype(float)), 0.0), "l1")


class Peers:
    """Fifteen settings on one set of rows."""

    def __init__(self, X: Floats) -> None:
        # Both libraries get exact neighbours, which GraphLearning would only approximate.
        search = NearestNeighbors().fit(X)
        distances, indices = search.kneighbors(X, max(NEIGHBOURS) + 1)
        knn = graphlearning.weightmatrix.knn
        self.X = X
        self.gaussian = {k: knn(None, k, knn_data=(indices, distances)) for k in NEIGHBOURS}
        binary = {k: search.kneighbors_graph(X, k) for k in NEIGHBOURS}
        self.spreading = {(k, a): ConvergedSpreading(binary[k], a) for k in binary for a in ALPHAS}

    def of_graphlearning(self, given: Ints) -> Iterator[tuple[str, Ints]]:
        rows = np.flatnonzero(given >= 0)
        for k, graph in self.gaussian.items():
            yield (
                f"Laplace (k = {k})",
                graphlearning.ssl.laplace(graph).fit_predict(rows, given[rows]),
            )
            # Poisson's default solver fails on a disconnected graph.
            poisson = graphlearning.ssl.poisson(graph, solver="gradient_descent")
            yield f"Poisson (k = {k})", poisson.fit_predict(rows, given[rows])

    def predictions(self, given: Ints) -> Iterator[tuple[str, Ints]]:
        """The classes that each setting predicts."""
        yield from self.of_graphlearning(given)
        for (k, alpha), spreading in self.spreading.items():
            predicted = np.unique(given[given >= 0])[spreading(given).argmax(axis=1)]
            yield f"LabelSpreading (k = {k}, α = {alpha})", predicted

    def label_qualities(self, given: Ints) -> Iterator[tuple[str, Floats]]:
        """cleanlab's scores, from the held-out probabilities of a linear and a graph model."""
        rows = np.flatnonzero(given >= 0)
        classes, labels = np.unique(given[rows], return_inverse=True)
        linear, spread = np.zeros((2, len(rows), len(classes)))
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, labels):
            seen = np.ix_(test, np.unique(labels[train]))
            model = make_pipeline(StandardScaler(), LogisticRegression())
            model.fit(self.X[rows[train]], labels[train])
            linear[seen] = model.predict_proba(self.X[rows[test]])
            hidden = given.copy()
            hidden[rows[test]] = -1
            spread[seen] = self.spreading[10, 0.9](hidden)[rows[test]]
        for name, beliefs in {"logistic regression": linear, "LabelSpreading": spread}.items():
            quality = np.zeros(len(given))
            quality[rows] = get_label_quality_scores(labels, beliefs)
            yield f"{DETECTOR} ({name})", quality


def trials_on(source: str) -> tuple[Origin, pd.DataFrame]:
    """Every peer on every case of RobustPropagation's study, and cleanlab on the noisy one."""
    study = comparison_study(source)
    data, protocol = study.load(), study.readings[0].protocol
    peers, rows = Peers(protocol.rows(data)), list[Row]()
    for trial in range(N_TRIALS):
        for case in protocol.cases(data, study.draw(trial)):
            cell = {"dataset": data.name, "trial": trial} | case.cell
            for method, predicted in peers.predictions(case.given):
                accuracy = case.accuracy(predicted[case.given < 0])
                rows.append(cell | {"method": method, "accuracy": accuracy})
            if case.cell["labelled"] == NOISY:
                for method, quality in peers.label_qualities(case.given):
                    ranking = auroc(quality, case.truth, case.given)
                    rows.append(cell | {"method": method, "auroc": ranking})
    settings = {"n_trials": N_TRIALS, "seed": study.seed, "features": protocol.features}
    versions = current_versions() | {name: version(name) for name in ("graphlearning", "cleanlab")}
    origin = Origin(record_name(data.name), data.name, data.checksum, settings, versions)
    return origin, pd.DataFrame(rows).round(DECIMALS)


def main(sources: Sequence[str] = SETS) -> None:
    """Rewrite the peers' record of each of ``sources``."""
    for source in sources:
        # The peers warn of empty rows and of small classes.
        with warnings.catch_warnings(action="ignore"):
            write_record(PEER_RECORDS, *trials_on(source))
