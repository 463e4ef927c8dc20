"""Solve (G + L)F = GY, for a graph Laplacian L and a diagonal G of label weights.

Each row of F is a weighted average of its neighbours and its own label. A small residual alone
proves little: a tight group with a faint tie to the rest looks solved at any common value. The
error is at most the residual times the longest expected walk to a label, so conjugate gradients
solve for that walk too, and their answer stands only if the product is small. Otherwise the rows
are eliminated exactly.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.parallel import BLOCK_ROWS, row_blocks
from sslkit.solvers.linear.aggregation import Network
from sslkit.solvers.linear.conjugate_gradients import Iterate, conjugate_gradients
from sslkit.solvers.linear.elimination import DENSE_ROWS, eliminate
from sslkit.solvers.linear.lanes import Scratch
from sslkit.solvers.linear.multigrid import Multigrid
from sslkit.solvers.linear.system import Solution, checked
from sslkit.solvers.traversal import reached_from

ERROR_TOLERANCE = 1e-7
# Walks in a large graph are so long that the bound is loose, and a tighter one is lost in rounding.
LARGE_GRAPH_TOLERANCE = 1e-4
ROUNDING = 1e-15
ROUGH_REDUCTION = 1 / 30
PATIENCE = 200
# The floor for weights from a kernel: one that underflowed would cut rows off from every label.
SMALLEST_WEIGHT = 1e-300
ELIMINATION_WINS_ROWS = 200
FEW_EDGES, MANY_COLUMNS = 6, 32
# Past this ratio of weights, conjugate gradients seldom reach their bound.
TAME_SPREAD = 1e30


def solve_laplacian(
    weights: Sparse,
    label_weights: Floats,
    targets: Floats,
    start: Floats | None = None,
    rough: bool = False,
    verbose: int = 0,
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

    Returns
    -------
    Solution
        F, with zeros in the rows that no label reaches, and the largest distance of a row from
        the average that defines it. No entry of F is off by more than 1e-7, or 1e-4 with more
        than 8,000 rows to solve for.
    """
    return LaplacianSolver(verbose).solve(weights, label_weights, targets, start, rough)


class LaplacianSolver:
    """Solves a run of similar problems, which share the work of preconditioning."""

    def __init__(self, verbose: int = 0) -> None:
        self._verbose = verbose
        self._multigrid: Multigrid | None = None
        self._scratch = Scratch()
        self._flooded: tuple[tuple[Ints, Ints, Mask], Mask] | None = None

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
            network = Network(label_weights + degrees, weights)
            return self._solve_free(network, label_weights, rhs, start, rough)

        values = np.where(held[:, None], targets, 0.0)
        if not free.any():
            return Solution(values, 0.0)
        rows, ground = weights[free], label_weights[free]
        to_held = rows[:, held]
        rhs = ground[:, None] * targets[free] + to_held @ values[held]
        network = Network(ground + degrees[free], rows[:, free])
        ground, guess = ground + to_held.sum(axis=1), None if start is None else start[free]
        values[free], residual = self._solve_free(network, ground, rhs, guess, rough)
        return Solution(values, residual)

    def _reached(self, weights: Sparse, labelled: Mask) -> Mask:
        pattern = weights.indptr, weights.indices, labelled
        if self._flooded is None or not all(map(np.array_equal, pattern, self._flooded[0])):
            self._flooded = pattern, reached_from(weights, labelled)
        return self._flooded[1]

    def _solve_free(
        self, network: Network, ground: Floats, rhs: Floats, start: Floats | None, rough: bool
    ) -> Solution:
        """Solve for the rows that a label reaches. ``ground`` ties each to labels or held rows."""
        diagonal, weights = network
        if _iteration_may_pay(weights, diagonal, rhs.shape[1]):
            solution = (self._improve if rough else self._converge)(network, rhs, start)
            if solution is not None:
                return solution
        exact = eliminate(weights, np.column_stack([ground, rhs]))
        residual = np.abs((weights @ exact + rhs) / diagonal[:, None] - exact).max()
        return checked(exact, residual / max(1.0, np.abs(exact).max()))

    def _attempts(self, network: Network, rhs: Floats, start: Floats | None) -> Iterator[Iterate]:
        if self._multigrid is None or not self._multigrid.adopt(network):
            self._multigrid = None  # Frees its memory first.
            self._multigrid = Multigrid(network)
        states = conjugate_gradients(self._multigrid, rhs, start, self._verbose, self._scratch)
        return islice(states, PATIENCE)

    @np.errstate(all="ignore")
    def _improve(self, network: Network, rhs: Floats, start: Floats | None) -> Solution | None:
        states = self._attempts(network, rhs, start)
        enough = next(states).residuals.max() * ROUGH_REDUCTION
        for state in states:
            if state.residuals.max() <= enough:
                return Solution(state.values, float(state.residuals.max()))
        return None

    # Overflow is one way for the iteration to fail; the bound then rejects its answer.
    @np.errstate(all="ignore")
    def _converge(self, network: Network, rhs: Floats, start: Floats | None) -> Solution | None:
        """Conjugate gradients' answer, if its error is provably small."""
        tol = LARGE_GRAPH_TOLERANCE if len(rhs) > DENSE_ROWS else ERROR_TOLERANCE
        longest_walk = 1.0
        for state in self._attempts(network, np.column_stack([rhs, network.diagonal]), start):
            # Largest residuals do not fall steadily, so both must be small at the same step.
            latest = state.residuals[:-1].max()
            if state.residuals[-1] < 0.25 and latest <= max(tol / longest_walk, ROUNDING):
                longest_walk = 2 * state.shuffled[:, -1].max()
                if latest <= max(tol / longest_walk, ROUNDING):
                    break
        values = state.values
        # The iteration's own residual drifts from the true one, so the bound uses a fresh product.
        blocks = row_blocks(len(rhs), BLOCK_ROWS)
        worst, of_walk = np.max([_misfits(network, rhs, values, rows) for rows in blocks], axis=0)
        error = (worst + ROUNDING) * np.abs(values[:, -1]).max() / (1 - of_walk)
        return Solution(values[:, :-1], float(worst)) if 0 <= error <= tol else None


def _misfits(network: Network, rhs: Floats, values: Floats, rows: slice) -> tuple[float, float]:
    """How far ``rows`` are from their averages: in F, and in the walk that is the last column."""
    diagonal = network.diagonal[rows]
    pulled = network.links[rows] @ values + np.column_stack([rhs[rows], diagonal])
    misfit = np.abs(pulled / diagonal[:, None] - values[rows])
    return misfit[:, :-1].max(), misfit[:, -1].max()


def _iteration_may_pay(weights: Sparse, diagonal: Floats, n_columns: int) -> bool:
    n = len(diagonal)
    # A graph of few edges fills in little, and elimination serves all columns at one price.
    few_edges = weights.nnz < FEW_EDGES * n and n <= 2 * DENSE_ROWS
    if n <= ELIMINATION_WINS_ROWS or (few_edges and n_columns >= MANY_COLUMNS):
        return False
    tame = weights.data.min(initial=diagonal.min()) > diagonal.max() / TAME_SPREAD
    return bool(tame or n > DENSE_ROWS // 4)
