"""Linear neighbourhood propagation (Wang and Zhang 2008)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array

from sslkit.arrays import Floats, Mask, Sparse
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.parameters import require_choice, require_positive
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.linear_neighbourhoods import reconstruction_weights
from sslkit.graphs.search import Neighbours
from sslkit.solvers.linear import LinearSystem


@with_shared_parameters
class LNP(GraphClassifier):
    """Reconstruct each row from its neighbours, and its scores from theirs alike.

    Solves F = αWF + (1 - α)Y. W's rows sum to 1, and it is not symmetrised: a label informs the
    rows that use it. Memory grows with rows x (features + neighbours + classes), and time a little
    faster than that. The limit is 10 million rows.

    Parameters
    ----------
    n_neighbors : int
        The number of neighbours that reconstruct each row, and each new row in ``predict``.
    alpha : float
        The share of a row's scores that comes from its neighbours, between 0 and 1.
    nonnegative : bool
        Keep the weights non-negative, as Wang and Zhang do. Yang et al. print no such constraint.
    ridge : float
        Evens out the weights where the neighbours do not determine them, as when they outnumber
        the features. It is relative to the mean squared distance of the neighbours.
    graph : {"knn", "precomputed"} or callable
        Reconstruct each row from its nearest rows, or take X as the weights, or call ``graph(X)``
        for them. Of given weights, a pair gets the larger of its two, self-loops are dropped, and
        each row is scaled to sum to 1.

    Examples
    --------
    >>> from sslkit import LNP
    >>> LNP(n_neighbors=2).fit_predict([[0], [1], [2], [7], [8], [9]], [-1, 0, -1, -1, 2, -1])
    array([0, 0, 0, 2, 2, 2])
    """

    graph_parameters = ("graph", "n_neighbors", "nonnegative", "ridge", "metric")

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        alpha: float = 0.8,
        nonnegative: bool = True,
        ridge: float = 0.1,
        graph: Any = "knn",
        metric: str = "euclidean",
        decision: str = "auto",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.nonnegative = nonnegative
        self.ridge = ridge
        self.graph = graph
        self.metric = metric
        self.decision = decision
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive("alpha", self.alpha, below=1)
        require_choice("nonnegative", self.nonnegative, (False, True))
        require_positive("ridge", self.ridge)

    def _join_neighbours(self) -> Sparse:
        neighbours = self._search.query(self.n_neighbors)
        weights = self._neighbour_weights(self._search.points, neighbours)
        graph = neighbours.matrix(weights, len(weights))
        graph.eliminate_zeros()
        return graph

    def _with_copies(self, graph: Sparse, groups: Duplicates) -> Sparse:
        """Equal rows share their weights, which point to the representatives of other groups."""
        shared = graph[groups.repeated(np.arange(graph.shape[0]))]
        columns = groups.representatives[shared.indices]
        return csr_array((shared.data, columns, shared.indptr), shape=(shared.shape[0],) * 2)

    def _neighbour_weights(self, X: Floats, neighbours: Neighbours) -> Floats:
        return reconstruction_weights(
            self._search.points,
            neighbours.indices,
            queries=X,
            nonnegative=self.nonnegative,
            ridge=self.ridge,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        if self._merged is not None:  # No row points to a copy, so its label is shared out.
            targets = self._merged.equalised(targets, labelled)
        system = self._cached(("system", self.alpha), self._system)
        return system.solve((1 - self.alpha) * targets).values

    def _system(self) -> LinearSystem:
        averages = self._graph.copy()
        averages.data /= np.repeat(averages.sum(axis=1), np.diff(averages.indptr))
        matrix = csr_array(eye_array(averages.shape[0]) - self.alpha * averages)
        return LinearSystem(matrix, n_jobs=self.n_jobs, verbose=self.verbose)

    def _reached(self, labelled: Mask) -> Mask:
        if self._merged is not None:
            labelled = self._merged.equalised(labelled[:, None] * 1.0, labelled)[:, 0] > 0
        return self._informed(labelled)
