"""Sparse approximated nearest feature space embedding label propagation (Tao et al. 2014)."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.utils.validation import check_is_fitted

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.parameters import require_choice, require_count, require_positive
from sslkit.graphs import regularisers
from sslkit.graphs.concentration import concentration_index
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.feature_lines import FeatureLineCodes, feature_line_codes, refuse_all_lines
from sslkit.graphs.rows import squared_norms
from sslkit.graphs.search import NeighbourSearch
from sslkit.solvers import fixed_point
from sslkit.solvers.linear import LinearSystem

MATRICES = ("affinity", "reconstruction", "subspace", "codes", "normalised")


@with_shared_parameters
class SANFSP(GraphClassifier):
    """Reconstruct each row from its projections on lines through others, and its scores alike.

    Eq. 5 gives the codes, which fold into weights A between rows (``graph_``). The scores are
    the fixed point of F = αMF + (1 - α)Y, solved directly, and new rows are scored by Eq. 22. The
    paper's setting is ``SANFSP(None, alpha=0.9, matrix="reconstruction", anchor="all")``, which
    fails on data with few features. On images, try all lines with the other defaults.

    Among candidates, memory grows with rows x (features + candidates + classes), time a little
    faster, and the limit is 10 million rows. Over all lines, time grows with the cube of
    the rows and memory with their square, and more than 15,000 rows are refused.

    Parameters
    ----------
    n_candidates : int or None
        Lines run through this many nearest rows. None takes all lines, as the paper does. Either
        way, equal rows count as one: they share a code and their scores.
    alpha : float
        Between 0 and 1: the larger, the further a label spreads. Eq. 14's μ is 2(1 - α)/α.
    matrix : {"affinity", "reconstruction", "subspace", "codes", "normalised"}
        The M. "reconstruction" is A + A' - A'A, and minimises Eq. 12. "subspace" minimises Eq. 13.
        "codes" is A itself. All three can have negative edges. "affinity" is not in the paper, and
        has none: it holds the clipped and squared codes, normalised by degree. "normalised" has
        none either: it is the first with its diagonal and negative edges dropped, normalised so.
    anchor : {"labelled", "all"}
        "all" is Eq. 14, which draws every row towards its row of Y. "labelled" is not in the
        paper: it holds the labelled rows at their labels, so a large class cannot outvote them.
    balance : bool
        Not in the paper: scale each class's scores to a total that matches its count of labels.
    order : int
        The paper's P: 1 codes by points, 2 by lines, 3 by planes.
    local_share : float
        From 0 to 1: the weight of Eq. 17's local regressions, which is 1 - λ in Eq. 20.
    local_ridge : float
        Their ridge γ, relative to the mean squared distance from a row to the rest of its patch.
    local_threshold : float
        Eq. 16's ε: a row's patch holds the rows with at least this weight in its code by points.
    reject_below : float, optional
        Eq. 24's τ. Unlabelled rows with a lower :meth:`concentration` are left out of the graph,
        and scored as new rows are. The other rows are then coded again for each set of labels.

    Attributes
    ----------
    rejected_ : ndarray of shape (n_rows,)
        Marks the rows that ``reject_below`` left out.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sslkit import SANFSP
    >>> X, species = load_iris(return_X_y=True)
    >>> y = [label if row % 10 == 0 else -1 for row, label in enumerate(species)]
    >>> model = SANFSP().fit(X, y)
    >>> model.scores_.shape, bool((model.transduction_ == species).mean() > 0.9)
    ((150, 3), True)
    """

    graph_parameters = ("n_candidates", "order", "metric")

    def __init__(
        self,
        n_candidates: int | None = 10,
        *,
        alpha: float = 0.99,
        matrix: str = "affinity",
        anchor: str = "labelled",
        balance: bool = False,
        order: int = 2,
        local_share: float = 0.0,
        local_ridge: float = 1.0,
        local_threshold: float = 0.01,
        reject_below: float | None = None,
        metric: str = "euclidean",
        decision: str = "auto",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_candidates = n_candidates
        self.alpha = alpha
        self.matrix = matrix
        self.anchor = anchor
        self.balance = balance
        self.order = order
        self.local_share = local_share
        self.local_ridge = local_ridge
        self.local_threshold = local_threshold
        self.reject_below = reject_below
        self.metric = metric
        self.decision = decision
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def iterate(self, n_steps: int, damping: float = 1.0) -> Floats:
        """Y and the steps of Eq. 7, of shape (n_steps + 1, n_rows, n_classes).

        A ``damping`` below 1 takes that share of each step, and keeps the limit, which is
        ``scores_`` before ``balance``. If there is no limit, this raises
        :class:`sslkit.solvers.fixed_point.DivergenceError`.
        """
        M = self.propagation_matrix_
        targets = self._in_user_order(self._given)[:, None] == np.arange(len(self.classes_))
        return fixed_point.iterate(M, targets.astype(float), self.alpha, n_steps, damping)

    def concentration(self, X: ArrayLike) -> Floats:
        """Eq. 24 for each row of X, coded by the labelled rows alone with P = 1. Shape (n_new,).

        It is 1 if one class reconstructs the row, and 0 if all classes share in it equally.
        """
        check_is_fitted(self)
        return self._concentration(self._validated(X, reset=False))

    @property
    def propagation_matrix_(self) -> Sparse:
        """Eq. 7's M, of shape (n_rows, n_rows). A row held at its label draws only on itself."""
        check_is_fitted(self)
        if self.rejected_.any():
            raise ValueError("M belongs to the whole graph: fit with reject_below=None.")
        moving = (self._given < 0) | (self.anchor == "all")
        penalty = diags_array(moving.astype(float)) @ self._penalty(self._X, self._graph_codes)
        return self._between_user_rows(regularisers.propagation_matrix(csr_array(penalty)))

    @property
    def codes_(self) -> FeatureLineCodes:
        """The solution of Eq. 5, as :class:`~sslkit.graphs.feature_lines.FeatureLineCodes`.

        It holds the lines in use, their coefficients, and a certificate for each row.
        """
        check_is_fitted(self)
        codes, point = self._codes, self._order[self._codes.point]
        by_point = np.argsort(point, kind="stable")
        return replace(
            codes,
            weights=self._between_user_rows(codes.weights),
            objective=self._in_user_order(codes.objective),
            gap=self._in_user_order(codes.gap),
            point=point[by_point],
            endpoints=self._order[codes.endpoints[by_point]],
            coefficients=codes.coefficients[by_point],
            shares=codes.shares[by_point],
        )

    @property
    def patches_(self) -> list[Ints]:
        """The rows of each of Eq. 17's patches, with the row that it belongs to first."""
        check_is_fitted(self)
        rows, (patches, _) = self._order[self._kept], self._patches(self._X[self._kept])
        return [rows[patches[position]] for position in np.argsort(rows)]

    @property
    def local_ridge_(self) -> float:
        """Eq. 17's γ, in the squared units of X."""
        check_is_fitted(self)
        return self._patches(self._X[self._kept])[1]

    def _check_parameters(self) -> None:
        require_count("n_candidates", self.n_candidates, optional=True)
        require_positive("alpha", self.alpha, below=1)
        require_choice("matrix", self.matrix, MATRICES)
        require_choice("anchor", self.anchor, ("labelled", "all"))
        require_choice("balance", self.balance, (False, True))
        require_count("order", self.order)
        if self.n_candidates is not None and self.n_candidates < self.order:
            raise ValueError(f"n_candidates must be at least order, which is {self.order}.")
        if not (isinstance(self.local_share, Real) and 0 <= self.local_share <= 1):
            raise ValueError(f"local_share must be from 0 to 1, got {self.local_share!r}.")
        require_positive("local_ridge", self.local_ridge, least=1e-10)
        require_positive("local_threshold", self.local_threshold, below=1)
        require_positive("reject_below", self.reject_below, optional=True, below=1)

    def _check_size(self, n_rows: int, n_values: int) -> None:
        if n_rows == 1:
            raise ValueError("SANFSP codes each row by the others, and X has only 1 sample.")
        if self.n_candidates is None:
            refuse_all_lines(n_rows)
        super()._check_size(n_rows, n_values)

    def _prepare(self) -> None:
        self._codes = self._code(self._X, self.order)

    def _build_graph(self) -> Sparse:
        return self._codes.weights

    def _code(self, X: Floats, order: int, queries: Floats | None = None) -> FeatureLineCodes:
        copies = self._copies(X)
        distinct = copies.distinct_rows(X)
        candidates, others = None, distinct.shape[0] - (queries is None)
        if self.n_candidates is not None:
            build = partial(NeighbourSearch, distinct, n_jobs=self.n_jobs, verbose=self.verbose)
            search = self._cached("distinct", build) if X is self._X else build()
            candidates = search.query(self.n_candidates, queries).indices
            others = candidates.shape[1]
        codes = feature_line_codes(
            distinct,
            order=min(order, others),
            queries=queries,
            candidates=candidates,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        if not copies.exist:
            return codes
        return copies.renumbered(codes if queries is not None else copies.shared(codes))

    def _copies(self, X: Floats) -> Duplicates:
        copies = (
            self._cached("copies", lambda: Duplicates.of(X)) if X is self._X else Duplicates.of(X)
        )
        if len(copies.representatives) == 1:  # Then a row's copies are all that can code it.
            return Duplicates(np.arange(X.shape[0]), np.ones(X.shape[0], dtype=int))
        return copies

    def _solved(self, targets: Floats, labelled: Mask) -> Floats:
        self._given = np.where(labelled, targets.argmax(axis=1), -1)
        self._kept = np.ones(len(labelled), dtype=bool)
        self.rejected_ = ~self._kept
        return super()._solved(targets, labelled)

    @property
    def _graph_codes(self) -> FeatureLineCodes:
        """The codes, with the weights of a subclass that changed them."""
        return replace(self._codes, weights=self._graph)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        kept = self._kept
        if self.reject_below is not None and not labelled.all():
            kept[~labelled] = self._concentration(self._X[~labelled]) >= self.reject_below
        self.rejected_ = self._in_user_order(~kept)
        if kept.all():
            local = (self.local_share, self.local_ridge, self.local_threshold)
            system = self._cached(
                ("system", self.alpha, self.matrix, *local),
                lambda: self._system(self._X, self._graph_codes),
            )
            return self._copies(self._X).equalised(self._solve(system, targets), labelled)
        X, scores = self._X[kept], np.empty_like(targets)
        solved = self._solve(self._system(X, self._code(X, self.order)), targets[kept])
        scores[kept] = self._copies(X).equalised(solved, labelled[kept])
        scores[~kept] = self._code(X, self.order, self._X[~kept]).weights @ scores[kept]
        return scores

    def _solve(self, system: LinearSystem, targets: Floats) -> Floats:
        if self.anchor == "all":
            scores = system.solve((1 - self.alpha) * targets).values
        else:
            scores, free = targets.copy(), np.flatnonzero(~targets.any(axis=1))
            if len(free):
                rows = csr_array(system.matrix)[free]
                reduced = LinearSystem(
                    rows[:, free],
                    symmetric=system.symmetric,
                    n_jobs=self.n_jobs,
                    verbose=self.verbose,
                )
                scores[free] = reduced.solve(-(rows @ targets)).values
        if self.balance:
            totals = np.abs(scores).sum(axis=0)
            scores *= targets.sum(axis=0) / np.where(totals > 0, totals, 1.0)
        return scores

    def _system(self, X: Floats, codes: FeatureLineCodes) -> LinearSystem:
        matrix = (1 - self.alpha) * eye_array(X.shape[0]) + self.alpha * self._penalty(X, codes)
        return LinearSystem(
            csr_array(matrix),
            symmetric=self.matrix != "codes",
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )

    def _penalty(self, X: Floats, codes: FeatureLineCodes) -> Sparse:
        """I - M, which is Eq. 20's G."""
        if self.matrix == "subspace":
            penalty = regularisers.subspace_laplacian(codes)
        elif self.matrix == "reconstruction":
            penalty = regularisers.reconstruction_laplacian(codes.weights)
        elif self.matrix == "normalised":
            penalty = regularisers.normalised_laplacian(regularisers.positive_edges(codes.weights))
        elif self.matrix == "affinity":
            penalty = regularisers.normalised_laplacian(regularisers.code_affinity(codes.weights))
        else:
            penalty = csr_array(eye_array(X.shape[0]) - codes.weights)
        if self.local_share == 0:
            return penalty
        local = regularisers.local_laplacian(X, *self._patches(X))
        return csr_array((1 - self.local_share) * penalty + self.local_share * local)

    def _patches(self, X: Floats) -> tuple[list[Ints], float]:
        patches = regularisers.sparse_patches(self._code(X, 1).weights, self.local_threshold)
        spans = np.concatenate(
            [squared_norms(X[rows[1:]] - X[np.full(len(rows) - 1, rows[0])]) for rows in patches]
        )
        return patches, self.local_ridge * (float(spans.mean()) if spans.any() else 1.0)

    def _concentration(self, X: Floats) -> Floats:
        labelled = self._given >= 0
        codes = self._code(self._X[labelled], 1, X)
        return concentration_index(codes.weights, self._given[labelled], len(self.classes_))

    def _reached(self, labelled: Mask) -> Mask:
        # Scores are exactly zero where no path leads, except after pivoting on a directed graph.
        if self.matrix == "codes" and self.local_share == 0 and self._kept.all():
            return self._informed(labelled)
        return np.ones_like(labelled)

    def _extend(self, X: Floats) -> Floats:
        if self._kept.all():
            return self._code(self._X, self.order, X).weights @ self._scores
        return self._code(self._X[self._kept], self.order, X).weights @ self._scores[self._kept]
