"""Active learning: choose rows that stand for many others, where the model is least decided.

The choice is greedy weighted k-medoids. It minimises Σ_i u_i min_j ‖z_i - z_j‖ over the chosen and
labelled rows j, where z are coordinates smoothed over the graph and u_i is row i's uncertainty.

References
----------
Minoux (1978). Accelerated greedy algorithms for maximizing submodular set functions.
Zhdanov (2019). Diverse mini-batch active learning. arXiv:1901.05954.
Bachem, Lucic and Krause (2018). Scalable k-means clustering via lightweight coresets. KDD.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy.sparse import diags_array, eye_array
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats, Ints, Mask
from sslkit.estimators.base import UnreachedRowsWarning
from sslkit.estimators.labels import given_labels, require_same_length
from sslkit.estimators.networks import read_network
from sslkit.estimators.parameters import require_count
from sslkit.estimators.robust.estimator import RobustPropagation
from sslkit.graphs.affinity import symmetrise
from sslkit.graphs.search import NeighbourSearch

# Chosen on the development sets of benchmarks/wide.
N_COORDINATES, SMOOTHING_STEPS = 16, 10
LEAST_UNCERTAINTY = 1e-4
# More rows than this are stood for by a weighted sample, from which a batch of rows is chosen.
CORESET_ROWS, BATCH_ROWS, LANDMARKS = 3_000, 500, 100
_LAZY_ROWS = 32


def suggest_rows(
    X: Any,
    n: int,
    y: Any = None,
    *,
    edges: Any = None,
    unlabelled: Any = -1,
    n_jobs: int | None = -1,
) -> Ints:
    """Return the positions of the ``n`` rows to label next, the most useful first.

    With no labels, they are typical rows of every part of the data, small clusters included. Once
    two classes have labels, they lean towards where :class:`RobustPropagation` is undecided. It
    takes about as long as a fit, and the same input always gives the same rows.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_rows, n_features)
        None if there are only ``edges``.
    n : int
        At most the number of unlabelled rows.
    y : array-like of shape (n_rows,), optional
        The labels so far, as for ``fit``. Those rows are never suggested.
    edges : networkx graph, edge list or sparse matrix, optional
        A network among the rows, as for :meth:`RobustPropagation.fit`.
    unlabelled : object
        The entry of y that marks a row with no label.
    n_jobs : int, optional

    Examples
    --------
    >>> from sslkit import suggest_rows
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2], [9.0], [9.1], [9.2]]
    >>> sorted(int(row) // 3 for row in suggest_rows(X, 3))
    [0, 1, 2]
    """
    require_count("n", n)
    if X is None and edges is not None:  # A node's features are then its neighbours.
        edges = symmetrise(read_network(edges, None if y is None else len(y)))
        X = normalize(edges.sign() + eye_array(edges.shape[0]))
    with warnings.catch_warnings(action="ignore", category=UnreachedRowsWarning):
        survey = _Survey(n, unlabelled=unlabelled, n_jobs=n_jobs).fit(X, y, edges=edges)
    return survey.suggested()


class _Survey(RobustPropagation):
    """The model's graph, and its probabilities too if there are two classes to tell apart."""

    def __init__(self, count: int, *, unlabelled: Any, n_jobs: int | None) -> None:
        super().__init__(unlabelled=unlabelled, n_jobs=n_jobs)
        self.count = count

    def _encode(self, y: Any, n_rows: int) -> Ints:
        given, self._labelled = np.empty(0), np.zeros(n_rows, bool)
        if y is not None:
            given, self._labelled = given_labels(y, self.unlabelled, allow_none=True)
            require_same_length(n_rows, len(self._labelled))
        if self.count > (left := n_rows - len(given)):
            raise ValueError(f"n is {self.count}, but only {left} rows are unlabelled.")
        self._informed_by_labels = len(np.unique(given)) > 1
        return super()._encode(y, n_rows) if self._informed_by_labels else self._labelled - 1

    def _spread_labels(self, codes: Ints) -> Self:
        self.unreached_ = np.zeros(0, bool)
        return super()._spread_labels(codes) if self._informed_by_labels else self

    def suggested(self) -> Ints:
        points = self._X if self._smoothed is None else self._smoothed
        Z = points[:, :N_COORDINATES]
        walk = diags_array(1 / np.maximum(self._graph.sum(axis=1), 1e-300)) @ self._graph
        for _ in range(SMOOTHING_STEPS):
            Z = (Z + walk @ Z) / 2
        if self._edges is None:  # A duplicate hangs on one edge, and would lag behind its equals.
            Z = self._copies.repeated(self._copies.distinct_rows(Z))
        uncertainty = np.ones(len(Z))
        if self._informed_by_labels:
            second, best = np.sort(self.label_distributions_[self._order], axis=1)[:, -2:].T
            uncertainty = LEAST_UNCERTAINTY + (1 - (best - second)) ** 2
        return self._order[medoids(Z, uncertainty, self._labelled[self._order], self.count)]


def medoids(Z: Floats, weights: Floats, taken: Mask, count: int) -> Ints:
    """``count`` more medoids of the weighted rows Z, beside those already ``taken``."""
    rng, taken, chosen = np.random.default_rng(0), taken.copy(), np.empty(0, np.intp)
    while len(chosen) < count:
        free = np.flatnonzero(~taken)
        rows, masses = _coreset(Z, free, weights[free], rng)
        served = _distances_to(Z[taken], Z[rows]) if taken.any() else None
        batch = rows[_greedy(Z[rows], masses, served, min(count - len(chosen), BATCH_ROWS))]
        taken[batch], chosen = True, np.concatenate([chosen, batch])
    return chosen


def _distances_to(points: Floats, queries: Floats) -> Floats:
    return np.sqrt(NeighbourSearch(points).query(1, queries).squared_distances[:, 0])


def _coreset(Z: Floats, rows: Ints, weights: Floats, rng: Any) -> tuple[Ints, Floats]:
    """A sample that favours remote rows, so that a small cluster is in it, and its weights."""
    if len(rows) <= CORESET_ROWS:
        return rows, weights
    remoteness = _distances_to(Z[rng.choice(rows, LANDMARKS, replace=False)], Z[rows]) ** 2
    importance = weights * (1 + remoteness / (remoteness.mean() or 1.0))
    chances = np.minimum(CORESET_ROWS * importance / importance.sum(), 1.0)
    kept = np.sort(np.argsort(rng.random(len(rows)) / chances)[:CORESET_ROWS])
    return rows[kept], weights[kept] / chances[kept]


def _greedy(Z: Floats, weights: Floats, served: Floats | None, count: int) -> Ints:
    """Add the row that shortens the weighted distances most, ``count`` times."""
    distances = euclidean_distances(Z - Z.mean(axis=0)).astype(np.float32)
    if served is None:
        served = np.full(len(Z), distances.max())
    # A row's gain can only fall, so an old one is a bound, and few need computing again.
    bounds, chosen = np.full(len(Z), np.inf), []
    for _ in range(count):
        stale = bounds >= 0
        while stale[best := bounds.argmax()]:
            top = np.argsort(np.where(stale, -bounds, np.inf), kind="stable")[:_LAZY_ROWS]
            top = top[stale[top]]
            bounds[top], stale[top] = np.maximum(served - distances[top], 0.0) @ weights, False
        chosen.append(best)
        served, bounds[best] = np.minimum(served, distances[best]), -1.0
    return np.array(chosen)
