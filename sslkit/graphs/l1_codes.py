"""The l1 graph: each point as a sparse combination of all the others.

References
----------
Cheng, Yang, Yan, Fu and Huang (2010), "Learning with l1-graph for image analysis".
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Sparse
from sslkit.parallel import row_blocks, spread
from sslkit.solvers.lasso import NEW_ATOMS, RIDGE, Code, dense_lasso_code, lasso_code

ROWS_PER_TASK = 32
# Codes that use more than this share of the atoms are found sooner from those that they leave out.
DENSE_SHARE, PILOT_ROWS = 0.4, 5


class L1Codes(NamedTuple):
    """Row i of ``weights`` codes point i; ``gap`` bounds the excess of each ``objective``."""

    weights: Sparse
    objective: Floats
    gap: Floats


def _code_rows(
    rows: slice, gram: Floats, inverse: Floats | None, penalty: float, tol: float
) -> list[Code]:
    return [
        (inverse is not None and dense_lasso_code(gram, inverse, point, penalty, tol))
        or lasso_code(gram, point, penalty, tol)
        for point in range(rows.start, rows.stop)
    ]


def _inverse_if_dense(gram: Floats, penalty: float, tol: float) -> Floats | None:
    """What block pivoting needs, if the codes of a few rows show that it will pay."""
    n, most = len(gram), int(DENSE_SHARE * len(gram)) + NEW_ATOMS
    pilots = np.linspace(0, n - 1, PILOT_ROWS).astype(int).tolist()
    if np.median([len(lasso_code(gram, i, penalty, tol, most).atoms) for i in pilots]) <= most:
        return None
    inverse = np.ascontiguousarray(np.linalg.inv(gram + RIDGE * np.eye(n)))
    found = sum(dense_lasso_code(gram, inverse, i, penalty, tol) is not None for i in pilots)
    return inverse if found > PILOT_ROWS / 2 else None


def l1_codes(
    gram: Floats, penalty: float, *, tol: float = 1e-6, n_jobs: int | None = None, verbose: int = 0
) -> L1Codes:
    """Minimise ½‖x_i - Σ_j s_j x_j‖² + penalty·‖s‖₁ with s_i = 0, for every point i.

    ``gram`` is the (n, n) matrix of inner products, or a kernel matrix, of points of about unit
    length. Each objective is certified to within ``tol`` of its minimum, relatively.
    """
    if not penalty > 0:
        raise ValueError(f"penalty must be positive, got {penalty}.")
    gram = np.ascontiguousarray(gram, dtype=float)
    blocks = spread(
        _code_rows,
        row_blocks(len(gram), ROWS_PER_TASK),
        gram,
        _inverse_if_dense(gram, float(penalty), tol),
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
