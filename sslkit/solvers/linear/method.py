"""The choice between a dense factorisation, a sparse one and iteration."""

from enum import Enum, auto

import numpy as np

from sslkit.arrays import Sparse
from sslkit.solvers.traversal import hops_from

# Costs are in floating-point operations of a dense factorisation, as timed on neighbour graphs.
# One step of an iteration, for one stored entry and one column:
ENTRY_COST = 20
# A row's share of the vector updates, in entries:
ENTRIES_PER_ROW = 10
# The calls from Python in one step, which a small system does not repay:
STEP_COST = 2_000_000
# The steps that multigrid takes on a Laplacian, or to a loose tolerance, and on anything else.
FEW_STEPS, MANY_STEPS = 20, 150
# The factor then takes 1.2 GB.
MAX_DENSE_ROWS = 12_000
# A graph this many hops long and at most this many rows across has sparse factors.
THIN_LENGTH, THIN_WIDTH = 30, 5_000
# So has one of few edges a row. They repay their cost if there are many columns.
FEW_EDGES, MANY_COLUMNS = 6, 32


class Method(Enum):
    DENSE = auto()
    SPARSE = auto()
    ITERATIVE = auto()


def choose_method(
    matrix: Sparse, n_columns: int, steps: int, *, symmetric: bool, dense_penalty: float
) -> Method:
    """The cheapest way to solve for ``n_columns``, where an iteration would take ``steps``.

    ``dense_penalty`` is how many times slower than LAPACK's Cholesky the caller's factorisation is.
    """
    n = matrix.shape[0]
    if n <= MAX_DENSE_ROWS:
        step = STEP_COST + ENTRY_COST * (matrix.nnz + ENTRIES_PER_ROW * n) * n_columns
        if dense_penalty * n**3 / 3 + 2 * n**2 * n_columns <= steps * step:
            return Method.DENSE
        if matrix.nnz < FEW_EDGES * n and n_columns >= MANY_COLUMNS:
            return Method.SPARSE
    return Method.SPARSE if steps > FEW_STEPS and _is_thin(matrix, symmetric) else Method.ITERATIVE


def _is_thin(matrix: Sparse, symmetric: bool) -> bool:
    pattern = matrix if symmetric else (abs(matrix) + abs(matrix.T)).tocsr()
    hops = hops_from(pattern, np.array([pattern.shape[0] // 2]))
    widths = np.bincount(hops[hops >= 0])
    return bool(len(widths) >= THIN_LENGTH and widths.max() <= THIN_WIDTH)
