"""Eq. 5 of Yang et al. (2012) in as many digits as its weights need."""

import mpmath
import numpy as np

from sslkit.arrays import Floats, Sparse
from sslkit.reference.glr_mcc import dense

SPARE_DIGITS = 40


def solve_precisely(W: Floats | Sparse, label_weights: Floats, Y: Floats) -> Floats:
    """Solve (J + L)F = JY by plain elimination, where J = diag(label_weights).

    Each diagonal entry is summed in twice as many digits as the weights span, so no weight is
    lost beside a larger one. The time grows as n³: keep to a few dozen rows.
    """
    W = dense(W)
    weights = np.append(W, label_weights)
    span = np.ptp(np.log10(weights[weights > 0]))
    with mpmath.workdps(2 * int(span) + SPARE_DIGITS):
        J = mpmath.diag(label_weights.astype(float).tolist())
        edges = mpmath.matrix(W.tolist())
        L = mpmath.diag(list(edges * mpmath.ones(len(W), 1))) - edges
        F = mpmath.inverse(J + L) * (J * mpmath.matrix(Y.tolist()))
        return np.array(F.tolist(), dtype=float)
