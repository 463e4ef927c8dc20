"""Solve AX = B by whichever method suits A, and check the residual."""

from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from sslkit.arrays import Floats, Sparse
from sslkit.parallel import spread_columns
from sslkit.solvers.linear.aggregation import SplitMatrix
from sslkit.solvers.linear.conjugate_gradients import (
    column_blocks,
    conjugate_gradients,
    iteration_counter,
    reduced_by,
)
from sslkit.solvers.linear.method import FEW_STEPS, MANY_STEPS, Method, choose_method
from sslkit.solvers.linear.multigrid import Multigrid

# Far below any difference between scores that decides a class, and far above rounding.
RESIDUAL_TOLERANCE = 1e-9
# Iterations aim well below it, since their own residual drifts from the true one.
ITERATION_TOLERANCE = 1e-12
# Over thirty times what a solve usually takes.
MAX_ITERATIONS = 5_000
RESTARTS = 10


class Solution(NamedTuple):
    """The solution of a linear system, and its relative residual."""

    values: Floats
    residual: float


def checked(values: Floats, residual: float) -> Solution:
    """Refuse to pass on values whose residual is large or not a number."""
    if not residual <= RESIDUAL_TOLERANCE:
        raise np.linalg.LinAlgError(
            f"The linear system was solved only to a relative residual of {residual:.1e}, above "
            f"{RESIDUAL_TOLERANCE:.0e}: it is singular or nearly so. Smooth less (a smaller alpha)."
        )
    return Solution(values, float(residual))


class LinearSystem:
    """A square matrix, whose factorisation or preconditioner all right-hand sides share.

    Parameters
    ----------
    matrix : ndarray or sparse array of shape (n, n)
    symmetric : bool
        Whether it is symmetric and positive definite.
    n_jobs : int, optional
        The workers that share the columns of an iterative solve. It does not change the result.
    verbose : int
        Count any iterations on screen.
    """

    def __init__(
        self,
        matrix: Floats | Sparse,
        *,
        symmetric: bool = False,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        if not isinstance(matrix, np.ndarray):
            matrix = sparse.csr_array(matrix)
            # SciPy would sort the entries on its own later, and so change how sums round.
            matrix.sum_duplicates()
        self.matrix: Any = matrix
        self.symmetric, self._n_jobs, self._verbose = symmetric, n_jobs, verbose
        self._methods: dict[tuple[int, int], Method] = {}

    def solve(self, rhs: Floats, *, rtol: float | None = None) -> Solution:
        """Solve for ``rhs`` of shape (n,) or (n, c). Raises LinAlgError if that fails.

        With ``rtol``, conjugate gradients stop once each column's residual has fallen by that
        factor, which is then the residual reported.
        """
        columns = np.asarray(rhs, dtype=float).reshape(len(rhs), -1)
        loose = rtol if self.symmetric else None
        method = self._method(columns.shape[1], FEW_STEPS if loose else MANY_STEPS)
        if method is not Method.ITERATIVE:
            values = (self._dense_solver if method is Method.DENSE else self._sparse_solver)(
                columns
            )
        elif not self.symmetric:
            values = self._by_blocks(_bicgstab, columns, self.matrix)
        elif loose:
            values = self._by_blocks(_multigrid_cg, columns, self._multigrid, loose, True)
            return Solution(values.reshape(rhs.shape), loose)
        else:
            # The iteration divides a row's residual by its diagonal entry, and the check does not.
            diagonal = self._multigrid.finest.diagonal
            tight = ITERATION_TOLERANCE * np.median(diagonal) / diagonal.max()
            values = self._by_blocks(_multigrid_cg, columns, self._multigrid, tight, False)
        # Rounding alone leaves a residual of about 1e-13 ‖A‖ ‖X‖, which this lets pass.
        size = np.abs(columns).max() + 1e-4 * self._norm * np.abs(values).max()
        residual = np.abs(self.matrix @ values - columns).max() / (size or 1.0)
        return checked(values.reshape(rhs.shape), residual)

    def _method(self, n_columns: int, steps: int) -> Method:
        if isinstance(self.matrix, np.ndarray):
            return Method.DENSE
        if (n_columns, steps) not in self._methods:
            self._methods[n_columns, steps] = choose_method(
                self.matrix,
                n_columns,
                steps,
                symmetric=self.symmetric,
                dense_penalty=1 if self.symmetric else 2,
            )
        return self._methods[n_columns, steps]

    def _by_blocks(self, solve: Callable[..., Floats], rhs: Floats, *shared: Any) -> Floats:
        blocks = column_blocks(*rhs.shape)
        return spread_columns(solve, blocks, rhs, *shared, self._verbose, n_jobs=self._n_jobs)

    @cached_property
    def _norm(self) -> float:
        return float(np.abs(self.matrix).sum(axis=1).max())

    @cached_property
    def _dense_solver(self) -> Callable[[Floats], Floats]:
        dense = self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.toarray()
        if self.symmetric:
            return partial(linalg.cho_solve, linalg.cho_factor(dense), check_finite=False)
        factors, pivots = linalg.lu_factor(dense)
        # LAPACK's wrapper shifts the pivots in place, which threads must not share.
        return lambda rhs: linalg.lu_solve((factors, pivots.copy()), rhs, check_finite=False)

    @cached_property
    def _sparse_solver(self) -> Callable[[Floats], Floats]:
        factors = splu(
            sparse.csc_array(self.matrix),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0.0 if self.symmetric else 0.01,
            options={"SymmetricMode": True},
        )
        lock = Lock()

        def solve(rhs: Floats) -> Floats:
            with lock:
                return factors.solve(rhs)

        return solve

    @cached_property
    def _multigrid(self) -> Multigrid:
        return Multigrid(SplitMatrix.of(self.matrix), may_adopt=False)


def _multigrid_cg(
    block: slice, rhs: Floats, multigrid: Multigrid, rtol: float, must_stop: bool, verbose: int
) -> Floats:
    stop = reduced_by(rtol)
    outcome = conjugate_gradients(multigrid, rhs[:, block], stop, MAX_ITERATIONS, verbose=verbose)
    if must_stop and not (outcome.stopped and np.isfinite(outcome.residuals).all()):
        raise np.linalg.LinAlgError(
            f"Conjugate gradients did not converge in {MAX_ITERATIONS:,} iterations: the linear "
            "system is singular or nearly so."
        )
    return outcome.values


def _bicgstab(block: slice, rhs: Floats, matrix: Sparse, verbose: int) -> Floats:
    """BiCGSTAB (van der Vorst 1992) on the columns as one vector, restarted if it breaks down."""
    shape, products = rhs[:, block].shape, iteration_counter(verbose)

    def product(flat: Any) -> Any:
        next(products)
        return (matrix @ flat.reshape(shape)).ravel()

    flat: Any = rhs[:, block].ravel()
    operator: Any = LinearOperator((flat.size, flat.size), product, dtype=np.float64)
    values = np.zeros(flat.size)
    goal, patience = ITERATION_TOLERANCE * np.linalg.norm(flat), MAX_ITERATIONS // RESTARTS
    for _ in range(RESTARTS):
        residual = flat - product(values)
        size = np.linalg.norm(residual)
        if not size > 10 * goal:
            break
        values += size * bicgstab(operator, residual / size, rtol=goal / size, maxiter=patience)[0]
    return values.reshape(shape)
