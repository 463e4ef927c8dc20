"""Gaussian fields and harmonic functions (Zhu, Ghahramani and Lafferty 2003)."""

from typing import Any

import numpy as np

from sslkit.arrays import Floats, Mask
from sslkit.estimators.affinity_base import AffinityClassifier
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.solvers.linear import solve_laplacian


@with_shared_parameters
class GFHF(AffinityClassifier):
    """Hold the labelled rows at their labels, and make every other row its neighbours' average.

    This is :class:`GLR` as ζ tends to 0. Memory grows with rows x (features + neighbours +
    classes), and time a little faster than that. The limit is 10 million rows.

    Parameters
    ----------
    n_neighbors : int
        The number of neighbours that each row, and each new row in ``predict``, averages over.

    Examples
    --------
    >>> from sslkit import GFHF
    >>> path = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    >>> GFHF(graph="precomputed").fit(path, [0, -1, -1, 1]).scores_[:, 1].round(2)
    array([0.  , 0.33, 0.67, 1.  ])
    """

    def __init__(
        self,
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

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        held = np.where(labelled, np.inf, 0.0)
        return solve_laplacian(
            self._graph, held, targets, verbose=self.verbose, n_jobs=self.n_jobs
        ).values
