"""GLR under the maximum correntropy criterion (Yang et al. 2012)."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from sslkit.arrays import Floats, Mask
from sslkit.estimators.affinity_base import AffinityClassifier, default_zeta
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.parameters import require_choice, require_count, require_positive
from sslkit.solvers.half_quadratic import maximise


@with_shared_parameters
class GLRMCC(AffinityClassifier):
    """:class:`GLR` with a loss that saturates, so that labels and edges that disagree count less.

    The loss is Welsch's, and each half-quadratic step solves one reweighted GLR problem, starting
    from the last. Memory grows with rows x (features + neighbours + classes). The limit is 10
    million rows.

    Parameters
    ----------
    zeta : float, optional
        The weight of smoothness, with each edge counted once. By default it is
        min(2, 10 x the labelled share of the rows) / the mean degree, as in GLR.
    sigma : float
        The width of the correntropy kernel exp(-‖v‖² / σ²), in units of one-hot labels. As it
        grows, the method becomes GLR.
    discrete : bool
        Follow the paper's Algorithm 1, which rounds F to hard labels after each step. A row
        changes its label only if that raises the objective.
    max_iter : int
        The most steps to take. Every step raises the objective, so stopping early is safe.
    tol : float
        Stop once a step moves no score by more than this. If ``max_iter`` comes first, a
        ConvergenceWarning says so; 0 asks for no such check.

    Attributes
    ----------
    label_weights_ : ndarray of shape (n_rows,)
        The trust in each label, in [0, 1]; 0 for an unlabelled row.
    objective_history_ : ndarray of shape (n_steps + 1,)
        The objective at GLR's solution, and after each step.
    n_iter_ : int
        The number of steps taken.
    converged_ : bool
        Whether ``tol`` was met within ``max_iter`` steps.

    Examples
    --------
    >>> from sslkit import GLRMCC
    >>> X = [[0], [1], [2], [3], [4], [20], [21], [22], [23], [24]]
    >>> model = GLRMCC(n_neighbors=4).fit(X, [0, 0, 1, 0, 0, 1, 1, 1, 1, 1])
    >>> int(model.label_weights_.argmin())
    2
    """

    def __init__(
        self,
        zeta: float | None = None,
        *,
        sigma: float = 1.0,
        discrete: bool = False,
        max_iter: int = 50,
        tol: float = 1e-3,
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
        self.sigma = sigma
        self.discrete = discrete
        self.max_iter = max_iter
        self.tol = tol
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
        require_positive("sigma", self.sigma)
        require_choice("discrete", self.discrete, (False, True))
        require_count("max_iter", self.max_iter)
        if self.tol != 0:
            require_positive("tol", self.tol)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        ascent = maximise(
            self._graph,
            targets,
            labelled,
            zeta=self.zeta or default_zeta(self._graph, labelled),
            sigma=self.sigma,
            discrete=self.discrete,
            max_iter=self.max_iter,
            tol=self.tol,
            verbose=self.verbose,
            n_jobs=self.n_jobs,
        )
        self.label_weights_ = self._in_user_order(ascent.label_weights)
        self.objective_history_ = ascent.objectives
        self.n_iter_ = len(ascent.objectives) - 1
        self.converged_ = ascent.converged
        if not ascent.converged and self.tol > 0:
            warnings.warn(
                f"GLRMCC took max_iter={self.max_iter} steps, and its scores still move by more "
                f"than tol={self.tol:g}. Raise max_iter, or pass tol=0 to stop there on purpose.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return ascent.values
