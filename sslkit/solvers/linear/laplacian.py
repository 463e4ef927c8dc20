"""Solve (G + L)F = GY, for a graph Laplacian L and a diagonal G of label weights.

Each row of F is a weighted average of its neighbours and its own label. A small residual alone
proves little: a tight group with a weak connection to the rest looks solved at any common value.
The error is at most the residual times the longest expected walk to a label, so conjugate gradients
solve for that walk too, and their answer stands only if the product is small. Otherwise the rows
are eliminated exactly.
"""

from contextlib import suppress

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.parallel import spread_columns
from sslkit.solvers.linear.aggregation import SplitMatrix
from sslkit.solvers.linear.conjugate_gradients import (
    Progress,
    column_blocks,
    conjugate_gradients,
    reduced_by,
)
from sslkit.solvers.linear.elimination import eliminate
from sslkit.solvers.linear.method import FEW_STEPS, Method, choose_method
from sslkit.solvers.linear.multigrid import Multigrid
from sslkit.solvers.linear.system import Solution, checked
from sslkit.solvers.traversal import reached_from

ERROR_TOLERANCE = 1e-7
# Walks in a large graph are so long that the bound is loose, and a tighter one is lost in rounding.
LARGE_GRAPH_ROWS, LARGE_GRAPH_TOLERANCE = 8_000, 1e-4
# A few units in the last place of a score near 1.
ROUNDING = 1e-15
# Two or three steps of multigrid gain this much.
ROUGH_REDUCTION = 1 / 30
MAX_ITERATIONS = 10 * FEW_STEPS
# The floor for weights from a kernel: one that underflowed would cut rows off from every label.
SMALLEST_WEIGHT = 1e-300
# Past this ratio of weights, conjugate gradients seldom reach their bound: they are tried only
# where elimination would cost as much as this many of their steps.
WILD_RATIO, WILD_STEPS = 1e30, 10_000
# Elimination without subtraction takes this many times as long as LAPACK's Cholesky.
ELIMINATION_PENALTY = 5


class _NoBoundError(ArithmeticError):
    """Conjugate gradients did not reach an answer that can be trusted."""


def solve_laplacian(
    weights: Sparse,
    label_weights: Floats,
    targets: Floats,
    start: Floats | None = None,
    rough: bool = False,
    verbose: int = 0,
    n_jobs: int | None = -1,
) -> Solution:
    """Minimise Σ g_i ‖F_i - Y_i‖² + Σ w_ij ‖F_i - F_j‖², each edge counted once.

    Parameters
    ----------
    weights : sparse array of shape (n, n)
        Symmetric and non-negative, with a zero diagonal.
    label_weights : ndarray of shape (n,)
        The g_i: 0 for an unlabelled row, infinity to hold a row at its target.
    targets : ndarray of shape (n, c)
    start : ndarray of shape (n, c), optional
        A guess at F.
    rough : bool
        Only cut the residual of ``start`` thirtyfold, with no bound on the error.
    verbose : int
        Count the iterations on screen.
    n_jobs : int, optional
        The workers that share the columns. It does not change the result.

    Returns
    -------
    Solution
        F, with zeros in the rows that no label reaches, and the largest distance of a row from
        the average that defines it. No entry of F is off by more than 1e-7, or 1e-4 with more
        than 8,000 rows to solve for.
    """
    return LaplacianSolver(verbose, n_jobs).solve(weights, label_weights, targets, start, rough)


class LaplacianSolver:
    """Solves a run of similar problems, which share the work of preconditioning."""

    def __init__(self, verbose: int = 0, n_jobs: int | None = -1) -> None:
        self._verbose, self._n_jobs = verbose, n_jobs
        self._multigrid: Multigrid | None = None
        self._searched: tuple[tuple[Ints, Ints, Mask], Mask] | None = None

    def solve(
        self,
        weights: Sparse,
        label_weights: Floats,
        targets: Floats,
        start: Floats | None = None,
        rough: bool = False,
    ) -> Solution:
        """See :func:`solve_laplacian`."""
        weights = csr_array(weights).astype(np.float64, copy=False)
        if not weights.data.all():
            weights = weights.copy()
            weights.eliminate_zeros()
        degrees = weights @ np.ones(len(targets))
        held = label_weights * np.finfo(float).eps > degrees
        free = self._reached(weights, label_weights > 0) & ~held
        if free.all():
            rhs = label_weights[:, None] * targets
            matrix = SplitMatrix(label_weights + degrees, weights)
            return self._solve_free(matrix, label_weights, rhs, start, rough)

        values = np.where(held[:, None], targets, 0.0)
        if not free.any():
            return Solution(values, 0.0)
        rows, ground = weights[free], label_weights[free]
        to_held = rows[:, held]
        rhs = ground[:, None] * targets[free] + to_held @ values[held]
        matrix = SplitMatrix(ground + degrees[free], rows[:, free])
        ground, guess = ground + to_held.sum(axis=1), None if start is None else start[free]
        values[free], residual = self._solve_free(matrix, ground, rhs, guess, rough)
        return Solution(values, residual)

    def _reached(self, weights: Sparse, labelled: Mask) -> Mask:
        pattern = weights.indptr, weights.indices, labelled
        if self._searched is None or not all(
            map(np.array_equal, pattern, self._searched[0], strict=True)
        ):
            self._searched = pattern, reached_from(weights, labelled)
        return self._searched[1]

    def _solve_free(
        self, matrix: SplitMatrix, ground: Floats, rhs: Floats, start: Floats | None, rough: bool
    ) -> Solution:
        """Solve for the rows that a label reaches. ``ground`` ties each to labels or held rows."""
        diagonal, weights = matrix
        wild = weights.data.min(initial=diagonal.min()) < diagonal.max() / WILD_RATIO
        steps = WILD_STEPS if wild and len(diagonal) <= LARGE_GRAPH_ROWS else FEW_STEPS
        method = choose_method(
            weights, rhs.shape[1], steps, symmetric=True, dense_penalty=ELIMINATION_PENALTY
        )
        if method is Method.ITERATIVE:
            with suppress(_NoBoundError):
                return self._iterate(matrix, rhs, start, rough)
        exact = eliminate(weights, np.column_stack([ground, rhs]))
        residual = np.abs((weights @ exact + rhs) / diagonal[:, None] - exact).max()
        return checked(exact, residual / max(1.0, np.abs(exact).max()))

    @np.errstate(all="ignore")
    def _iterate(
        self, matrix: SplitMatrix, rhs: Floats, start: Floats | None, rough: bool
    ) -> Solution:
        if self._multigrid is None or not self._multigrid.adopt(matrix):
            self._multigrid = None  # Frees its memory first.
            self._multigrid = Multigrid(matrix)
        blocks = column_blocks(len(rhs), rhs.shape[1], spare=0 if rough else 1)
        shared = self._multigrid, rhs, start, self._verbose
        both = spread_columns(
            _improve if rough else _converge, blocks, *shared, n_jobs=self._n_jobs
        )
        return Solution(both[:-1], float(both[-1].max()))


def _improve(
    block: slice, multigrid: Multigrid, rhs: Floats, start: Floats | None, verbose: int
) -> Floats:
    """Some columns of a better F, with their residuals as one more row."""
    guess, stop = None if start is None else start[:, block], reduced_by(ROUGH_REDUCTION)
    outcome = conjugate_gradients(multigrid, rhs[:, block], stop, MAX_ITERATIONS, guess, verbose)
    if not (outcome.stopped and np.isfinite(outcome.residuals).all()):
        raise _NoBoundError
    return np.vstack([outcome.values, outcome.residuals])


def _converge(
    block: slice, multigrid: Multigrid, rhs: Floats, start: Floats | None, verbose: int
) -> Floats:
    """The same, with an error that is provably small. A last column solves for the walks."""
    tol = LARGE_GRAPH_TOLERANCE if len(rhs) > LARGE_GRAPH_ROWS else ERROR_TOLERANCE
    longest_walk = 1.0

    def bound_is_met(now: Progress) -> bool:
        nonlocal longest_walk
        # Largest residuals do not fall steadily, so both must be small at the same step.
        worst = now.residuals[:-1].max()
        if now.residuals[-1] >= 0.25 or worst > max(tol / longest_walk, ROUNDING):
            return False
        longest_walk = 2 * float(now.shuffled_values[:, -1].max())
        return bool(worst <= max(tol / longest_walk, ROUNDING))

    level, guess = multigrid.finest, None if start is None else start[:, block]
    columns = np.column_stack([rhs[:, block], level.diagonal[level.position]])
    values, residuals, _ = conjugate_gradients(
        multigrid, columns, bound_is_met, MAX_ITERATIONS, guess, verbose
    )
    with np.errstate(all="ignore"):
        true_walk = np.abs(values[:, -1]).max() / (1 - residuals[-1])
        if not 0 <= (residuals[:-1].max() + ROUNDING) * true_walk <= tol:
            raise _NoBoundError
    return np.vstack([values[:, :-1], residuals[:-1]])
