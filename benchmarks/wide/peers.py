"""Logistic regression, extra trees, LabelSpreading, Poisson learning and cleanlab."""

from collections.abc import Iterator

import graphlearning
import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading

from benchmarks.wide.sets import TABLE, TEXT, WideSet
from sslkit.arrays import Floats, Ints

N_NEIGHBOURS, ALPHA, FOLDS = 10, 0.9, 5
# Far more steps than either solver takes to converge.
MAX_ITER = 10_000
# TF-IDF rows have unit length, on which the default penalty leaves little but the intercept.
TEXT_PENALTY = 0.01


class Peers:
    """The peers on one set. The graph methods share one exact search for neighbours."""

    def __init__(self, data: WideSet) -> None:
        self.data = data
        self.standardised = data.X if data.kind in (TABLE, TEXT) else scale(data.X)
        search = NearestNeighbors().fit(data.X)
        self.binary = search.kneighbors_graph(data.X, N_NEIGHBOURS)
        distances, indices = search.kneighbors(n_neighbors=N_NEIGHBOURS)
        # GraphLearning wants each row first among its neighbours, and a width above zero.
        indices = np.column_stack([np.arange(len(indices)), indices])
        distances = np.column_stack([np.zeros(len(indices)), distances + 1e-9])
        self.gaussian = graphlearning.weightmatrix.knn(
            None, N_NEIGHBOURS, knn_data=(indices, distances)
        )

    def regression(self, given: Ints) -> Floats:
        penalty = TEXT_PENALTY if self.data.kind == TEXT else 1.0
        model = LogisticRegression(alpha=penalty, max_iter=MAX_ITER)
        model.fit(self.standardised[given >= 0], given[given >= 0])
        return self._by_class(model.predict_proba(self.standardised), given)

    def trees(self, given: Ints) -> Floats:
        model = ExtraTreesClassifier(random_state=0).fit(self.data.X[given >= 0], given[given >= 0])
        return self._by_class(model.predict_proba(self.data.X), given)

    def spreading(self, given: Ints) -> Floats:
        model = LabelSpreading(lambda *_: self.binary.copy(), alpha=ALPHA, max_iter=MAX_ITER)
        model.fit(np.zeros((len(given), 1)), given)
        if model.n_iter_ >= MAX_ITER:
            raise RuntimeError("LabelSpreading did not converge.")
        return self._by_class(model.label_distributions_, given)

    def poisson(self, given: Ints) -> Ints:
        rows = np.flatnonzero(given >= 0)
        classes, codes = np.unique(given[rows], return_inverse=True)
        # The default solver fails on a disconnected graph.
        model = graphlearning.ssl.poisson(self.gaussian, solver="gradient_descent")
        return classes[model.fit_predict(rows, codes)]

    def label_qualities(self, given: Ints) -> Iterator[tuple[str, Floats]]:
        """cleanlab's score of each label, from a linear and a graph model's held-out answers."""
        rows = np.flatnonzero(given >= 0)
        models = {"logistic regression": self.regression, "LabelSpreading": self.spreading}
        for name, model in models.items():
            held_out = np.empty((len(rows), self.data.y.max() + 1))
            for _, fold in KFold(FOLDS, shuffle=True, random_state=0).split(rows):
                hidden = given.copy()
                hidden[rows[fold]] = -1
                held_out[fold] = model(hidden)[rows[fold]]
            yield f"cleanlab ({name})", get_label_quality_scores(given[rows], held_out)

    def _by_class(self, probabilities: Floats, given: Ints) -> Floats:
        """A column for every class of the set, whether or not it has a label."""
        full = np.zeros((len(given), self.data.y.max() + 1))
        full[:, np.unique(given[given >= 0])] = probabilities
        return full
