"""The l1 graph: each point as a sparse combination of all the others."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.parallel import row_blocks, spread
from sslkit.solvers.lasso import lasso_code

ROWS_PER_TASK = 128


class L1Codes(NamedTuple):
    """Row i of ``weights`` codes point i; ``gap`` bounds the excess of each ``objective``."""

    weights: Sparse
    objective: Floats
    gap: Floats


def _code_rows(
    rows: slice, gram: Floats, penalty: float, tol: float
) -> list[tuple[Ints, Floats, float, float]]:
    return [lasso_code(gram, point, penalty, tol) for point in range(rows.start, rows.stop)]


def l1_codes(
    gram: Floats, penalty: float, *, tol: float = 1e-6, n_jobs: int | None = None, verbose: int = 0
) -> L1Codes:
    """Minimise ½‖x_i - Σ_j s_j x_j‖² + penalty·‖s‖₁ with s_i = 0, for every point i.

    ``gram`` is the (n, n) matrix of inner products, or a kernel matrix, of points of about unit
    length. Each objective is certified to within ``tol`` of its minimum, relatively.
    """
    if not penalty > 0:
        raise ValueError(f"penalty must be positive, got {penalty}.")
    blocks = spread(
        _code_rows,
        row_blocks(len(gram), ROWS_PER_TASK),
        np.ascontiguousarray(gram, dtype=float),
        float(penalty),
        tol,
        n_jobs=n_jobs,
        verbose=verbose,
        description="l1 codes",
    )
    atoms, codes, objective, gap = zip(*(row for block in blocks for row in block), strict=True)
    starts = np.cumsum([0, *map(len, atoms)])
    weights = csr_array((np.concatenate(codes), np.concatenate(atoms), starts), shape=gram.shape)
    weights.sort_indices()
    return L1Codes(weights, np.array(objective), np.array(gap))
