"""Solve AX = B by whichever method suits A, and check the residual."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from sslkit.arrays import Floats, Sparse
from sslkit.solvers.linear.aggregation import Network
from sslkit.solvers.linear.conjugate_gradients import conjugate_gradients, iteration_counter
from sslkit.solvers.linear.multigrid import Multigrid
from sslkit.solvers.traversal import hops_from

RESIDUAL_TOLERANCE = 1e-9
ITERATION_TOLERANCE = 1e-12
MAX_ITERATIONS = 5_000
RESTARTS = 10
ALWAYS_DENSE_ROWS = 1_000
MAX_DENSE_ROWS = 12_000
# A product with one stored entry, over a whole iterative solve, costs about this many dense flops.
ENTRY_COST = 3_000
# A row's share of the vector updates costs as much as this many entries.
ENTRIES_PER_ROW = 10
# A graph this many hops long and at most this many rows across has sparse factors.
THIN_LENGTH, THIN_WIDTH = 30, 5_000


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
    verbose : int
        Count any iterations on screen.
    """

    def __init__(
        self, matrix: Floats | Sparse, *, symmetric: bool = False, verbose: int = 0
    ) -> None:
        self.matrix: Any = matrix if isinstance(matrix, np.ndarray) else sparse.csr_array(matrix)
        self.symmetric, self._verbose = symmetric, verbose

    def solve(self, rhs: Floats, *, rtol: float | None = None) -> Solution:
        """Solve for ``rhs`` of shape (n,) or (n, c). Raises LinAlgError if that fails.

        With ``rtol``, an iteration may stop once each column's residual has fallen by that factor.
        """
        columns = np.asarray(rhs, dtype=float).reshape(len(rhs), -1)
        if rtol is not None and self.symmetric and len(columns) > 3_000:
            states = conjugate_gradients(self._multigrid, columns, verbose=self._verbose)
            allowed = rtol * next(states).residuals
            for state in islice(states, MAX_ITERATIONS):
                if (state.residuals <= allowed).all():
                    return Solution(state.values.reshape(rhs.shape), rtol)
            raise np.linalg.LinAlgError(f"No convergence in {MAX_ITERATIONS:,} iterations.")
        values = self._method(columns.shape[1])(columns)
        size = np.abs(columns).max() + 1e-4 * self._norm * np.abs(values).max()
        residual = np.abs(self.matrix @ values - columns).max() / (size or 1.0)
        return checked(values.reshape(rhs.shape), residual)

    def _method(self, n_columns: int) -> Callable[[Floats], Floats]:
        n = self.matrix.shape[0]
        if isinstance(self.matrix, np.ndarray) or n <= ALWAYS_DENSE_ROWS:
            return self._dense_solver
        entries = self.matrix.nnz + ENTRIES_PER_ROW * n
        if n <= MAX_DENSE_ROWS and n**3 / 3 <= ENTRY_COST * entries * n_columns:
            return self._dense_solver
        if self._is_thin:
            return self._sparse_solver
        return self._solve_by_conjugate_gradients if self.symmetric else self._solve_by_krylov

    @cached_property
    def _norm(self) -> float:
        return float(np.abs(self.matrix).sum(axis=1).max())

    @cached_property
    def _is_thin(self) -> bool:
        pattern = sparse.csr_array(self.matrix)
        if not self.symmetric:
            pattern = (abs(pattern) + abs(pattern.T)).tocsr()
        hops = hops_from(pattern, np.array([pattern.shape[0] // 2]))
        widths = np.bincount(hops[hops >= 0])
        return bool(len(widths) >= THIN_LENGTH and widths.max() <= THIN_WIDTH)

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
        return Multigrid(Network.of(self.matrix))

    def _solve_by_conjugate_gradients(self, rhs: Floats) -> Floats:
        allowed = ITERATION_TOLERANCE * np.abs(rhs).max(axis=0) / self.matrix.diagonal().max()
        states = conjugate_gradients(self._multigrid, rhs, verbose=self._verbose)
        for state in islice(states, MAX_ITERATIONS):
            if (state.residuals <= allowed).all():
                break
        return state.values

    def _solve_by_krylov(self, rhs: Floats) -> Floats:
        """BiCGSTAB on all columns as one long vector, restarted if it breaks down."""

        products = iteration_counter(self._verbose)

        def product(flat: Any) -> Any:
            next(products)
            return (self.matrix @ flat.reshape(rhs.shape)).ravel()

        operator: Any = LinearOperator((rhs.size, rhs.size), product, dtype=np.float64)
        flat: Any = rhs.ravel()
        values = np.zeros(rhs.size)
        goal, patience = ITERATION_TOLERANCE * np.linalg.norm(flat), MAX_ITERATIONS // RESTARTS
        for _ in range(RESTARTS):
            residual = flat - product(values)
            size = np.linalg.norm(residual)
            if not size > 10 * goal:
                break
            step = bicgstab(operator, residual / size, rtol=goal / size, maxiter=patience)
            values += size * step[0]
        return values.reshape(rhs.shape)
