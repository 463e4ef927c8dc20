"""The cross-check of the feature-line codes: Eq. 5 of Tao et al."""

import numpy as np

from sslkit.arrays import Floats
from sslkit.checking.comparison import Comparison
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.reference.feature_spaces import (
    distance_from_codes,
    in_own_span,
    projections,
    sparse_code,
)

# An objective under this share of the data's variance is compared with that, not with itself.
NEGLIGIBLE_OBJECTIVE = 1e-2
# The package is asked for a gap this far inside the tolerance.
GAP_MARGIN = 0.1
# The squared distance from the feasible weights that cvxpy cannot tell from none.
ROUNDED_ZERO = 1e-10


def compare_codes(comparison: Comparison, X: Floats) -> None:
    """Check each row's folded code against all its explicit projections."""
    if len(np.unique(X, axis=0)) < 3:
        raise ValueError("X needs three different rows, so that each has a line through others.")
    if comparison.candidate:
        A = comparison.ask_candidate(X, shape=(len(X), len(X)))
    else:
        gap = GAP_MARGIN * min(comparison.tolerance, 1.0)
        A = comparison.timed(lambda: feature_line_codes(X, tol=gap, n_jobs=1)).weights.toarray()
    Z = in_own_span(X)
    independent = np.linalg.matrix_rank(Z[1:] - Z[0]) == len(Z) - 1
    for row, weights in enumerate(A):
        total, own = weights.sum(), weights[row]
        allowed = [
            comparison.record("sum of weights", row, abs(total - 1), f"it is {total:.7g}, not 1"),
            comparison.record("own weight", row, abs(own), f"it is {own:.7g}, not 0"),
        ]
        if all(allowed):
            _compare_row(comparison, Z, row, weights, independent)


def _compare_row(
    comparison: Comparison, Z: Floats, row: int, weights: Floats, independent: bool
) -> None:
    lines = projections(Z[row], Z, without=row)
    optimum = comparison.ask_cvxpy(f"row {row}", sparse_code, Z[row], lines.points)
    if optimum is None:
        return
    residual = weights @ (Z - Z[row])
    objective = residual @ residual
    scale = max(optimum.objective, NEGLIGIBLE_OBJECTIVE * Z.var(axis=0).sum())
    excess = (objective - optimum.objective) / scale
    # Squared, since a code that exceeds the optimum by e can lie √e from it.
    shift = np.sum((Z[row] + residual - optimum.reconstruction) ** 2) / scale

    # Over affinely independent rows, the right reconstruction already implies the right weights.
    if not independent or max(abs(excess), shift) > comparison.tolerance:
        outside = comparison.ask_cvxpy(f"row {row}", distance_from_codes, weights, lines)
        if outside is None:
            return
        detail = "no convex combination of its projections has these weights"
        comparison.record("feasibility", row, outside / float(weights @ weights), detail)
        if excess < -comparison.tolerance and outside < ROUNDED_ZERO:
            comparison.undecided.append(f"row {row}: the code is feasible, and better than cvxpy's")
            return
    detail = f"it is {objective:.7g}, and cvxpy has {optimum.objective:.7g}"
    comparison.record("objective", row, abs(excess), detail)
    detail = f"it lies {np.sqrt(shift * scale):.3g} from cvxpy's"
    comparison.record("reconstruction", row, shift, detail)
