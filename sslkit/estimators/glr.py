"""Gaussian-Laplacian regularisation: Eq. 5 of Yang et al. (2012)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sslkit.arrays import Floats, Mask
from sslkit.estimators.affinity_base import AffinityClassifier, default_zeta
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.networks import read_network, require_undirected
from sslkit.estimators.parameters import require_positive
from sslkit.solvers.linear import solve_laplacian


@with_shared_parameters
class GLR(AffinityClassifier):
    """Solve (J + ζL)F = JY: fit the labels by least squares, and vary little along edges.

    Memory grows with rows x (features + neighbours + classes), and time a little faster than
    that. The limit is 10 million rows, and a billion values in X.

    Parameters
    ----------
    zeta : float, optional
        The weight of smoothness, with each edge counted once. By default it is
        min(2, 10 x the labelled share of the rows) / the mean degree.

    Examples
    --------
    >>> from sslkit import GLR
    >>> GLR(n_neighbors=2).fit_predict([[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1])
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        zeta: float | None = None,
        *,
        graph: Any = "knn",
        weights: str = "auto",
        n_neighbors: int = 10,
        radius: float | None = None,
        width: float | None = None,
        metric: str = "euclidean",
        decision: str = "auto",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.zeta = zeta
        self.graph = graph
        self.weights = weights
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.width = width
        self.metric = metric
        self.decision = decision
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive("zeta", self.zeta, optional=True)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        label_weights = labelled / (self.zeta or default_zeta(self._graph, labelled))
        return solve_laplacian(
            self._graph, label_weights, targets, verbose=self.verbose, n_jobs=self.n_jobs
        ).values


def solve_glr(graph: Any, targets: ArrayLike, label_weights: ArrayLike, zeta: float) -> Floats:
    """Minimise Σ g_i ‖F_i - Y_i‖² + ζ Σ w_ij ‖F_i - F_j‖², with each edge counted once.

    That is (G + ζL)F = GY: GLR with a weight for each label, which is one step of iteratively
    reweighted least squares. Returns F, with zeros in the rows that no label reaches.

    Parameters
    ----------
    graph : array or sparse matrix of shape (n_rows, n_rows)
        The w_ij: symmetric and non-negative, with a zero diagonal.
    targets : array of shape (n_rows, n_classes)
    label_weights : array of shape (n_rows,)
        The g_i: 0 for an unlabelled row, and infinity to hold a row at its target.
    zeta : float

    Examples
    --------
    >>> from sslkit import solve_glr
    >>> solve_glr([[0, 1], [1, 0]], [[1, 0], [0, 1]], [1, 1], zeta=2.0).round(2)
    array([[0.6, 0.4],
           [0.4, 0.6]])
    """
    require_positive("zeta", zeta)
    weights, Y, trust = read_network(graph), np.asarray(targets, float), np.asarray(label_weights)
    require_undirected(weights, "solve_glr")
    if Y.ndim != 2 or not weights.shape[:1] == Y.shape[:1] == trust.shape:
        raise ValueError(
            f"graph, targets and label_weights need the shapes (n, n), (n, c) and (n,), got "
            f"{weights.shape}, {Y.shape} and {trust.shape}."
        )
    if not ((trust >= 0).all() and np.isfinite(Y).all()):
        raise ValueError("label_weights must be zero or more, and targets must be finite.")
    return solve_laplacian(weights, trust / zeta, Y).values
