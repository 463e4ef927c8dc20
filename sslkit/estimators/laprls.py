"""Laplacian regularised least squares (Belkin, Niyogi and Sindhwani 2006)."""

from typing import Any

from sslkit.arrays import Floats, Sparse
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.kernel_base import KernelClassifier
from sslkit.estimators.networks import require_undirected
from sslkit.estimators.parameters import require_count, require_positive
from sslkit.graphs import affinity


@with_shared_parameters
class LapRLS(KernelClassifier):
    """Fit a kernel function to the labels, and keep it smooth along a neighbour graph.

    With l labels among n rows, the scores are F = Ka, where (JK + γ_A·l·I + γ_I·(l/n²)·LK)a = Y.
    New rows are scored by the same function. Time grows with the cube of the rows and memory with
    their square, to about 4 GB at the limit of 12,000; past it, use :class:`GLR`. ``with_labels``
    reuses the factorisation.

    Parameters
    ----------
    smoothing : float
        The graph's weight beside the kernel's, γ_I / (n²γ_A).
    graph : "knn" or callable
        Join each row to its nearest rows, or call ``graph(X)`` for the weights. A pair gets the
        larger of its two.
    n_neighbors : int
        The number of neighbours of each row in the graph.
    width : float, optional
        The graph's weights are exp(-d² / width²). By default each row has its own width.

    Attributes
    ----------
    kernel_width_ : float
        The width that the kernel was given.

    Examples
    --------
    >>> from sslkit import LapRLS
    >>> model = LapRLS(n_neighbors=2).fit([[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 2])
    >>> model.scores_.shape, model.predict([[3], [6]])
    ((6, 2), array([0, 2]))
    """

    graph_parameters = ("graph", "kernel_width", "n_neighbors", "width", "metric")

    def __init__(
        self,
        smoothing: float = 100.0,
        *,
        gamma_ambient: float = 1e-5,
        kernel_width: float | None = None,
        graph: Any = "knn",
        n_neighbors: int = 10,
        width: float | None = None,
        metric: str = "euclidean",
        decision: str = "auto",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.smoothing = smoothing
        self.gamma_ambient = gamma_ambient
        self.kernel_width = kernel_width
        self.graph = graph
        self.n_neighbors = n_neighbors
        self.width = width
        self.metric = metric
        self.decision = decision
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_count("n_neighbors", self.n_neighbors)
        require_positive("width", self.width, optional=True)

    def _check_graph(self, graph: Sparse) -> None:
        require_undirected(graph, type(self).__name__)

    def _join_neighbours(self) -> Sparse:
        neighbours = self._search.query(self.n_neighbors)
        weights = affinity.gaussian_neighbours(neighbours, self.width)
        return affinity.symmetrise(neighbours.matrix(weights, len(weights)))

    def _roughen(self, values: Floats) -> Floats:
        return self._graph.sum(axis=1)[:, None] * values - self._graph @ values
