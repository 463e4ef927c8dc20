"""Gaussian-Laplacian regularisation: Eq. 5 of Yang et al. (2012)."""

from typing import Any

from sslkit.arrays import Floats, Mask
from sslkit.estimators.affinity_base import AffinityClassifier, default_zeta
from sslkit.estimators.parameters import require_positive
from sslkit.solvers.linear import solve_laplacian


class GLR(AffinityClassifier):
    """Solve (J + ζL)F = JY: fit the labels by least squares, and vary little along edges.

    Memory grows with rows x (features + neighbours + classes), and time a little faster than
    that. The limit is 10 million rows, and a billion values in X.

    Parameters
    ----------
    zeta : float, optional
        The weight of smoothness, with each edge counted once. By default,
        min(2, 10 x the labelled share of the rows) / mean degree.
    graph : {"knn", "radius", "precomputed"}
        Join each row to its nearest rows, or to all within a radius, or take X as the weights.
        Self-loops are dropped, and a precomputed pair gets the larger of its two weights.
    weights : {"auto", "gaussian", "inverse", "linear"}
        The last three are exp(-d² / width²), 1 / d, and the non-negative weights that best rebuild
        the row; a pair gets the larger of its two. "auto" is "gaussian", but on a "knn" graph with
        no ``width`` a pair gets the sum of its two, scaled so that every row's degree is near 1.
    n_neighbors : int
        Neighbours of each row, and of each new row in ``predict``.
    radius : float, optional
        By default, the distance within which 90% of the rows have ``n_neighbors`` neighbours.
    width : float, optional
        By default each row has its own: half the distance to its farthest neighbour, or half the
        radius.
    class_prior : array-like, dict or Series, optional
        The classes' shares of the rows. Probabilities are rescaled until predictions match them.
    unlabelled : object
        The value of y that marks an unlabelled row. Missing values always do.
    n_jobs : int, optional
        Workers that build the graph; -1 uses every core.
    verbose : int
        Show progress if positive.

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
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive("zeta", self.zeta, optional=True)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        label_weights = labelled / (self.zeta or default_zeta(self._graph, labelled))
        return solve_laplacian(self._graph, label_weights, targets, verbose=self.verbose).values
