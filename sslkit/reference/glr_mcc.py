"""The objectives of Yang et al. (2012), as the paper sums them.

A double sum runs over ordered pairs, so it meets each edge twice: ``zeta`` here is half the
package's. ``W`` is a dense (n, n) array, ``Y`` and ``F`` are (n, c), and ``labelled`` is a mask.
With several columns, a square such as (f_i - f_j)² is the squared length of a row.
"""

import cvxpy as cp
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from sslkit.arrays import Floats, Mask
from sslkit.reference.solving import DEFAULT_SOLVER, Optimum, minimise_over


def loss(F: cp.Expression, Y: Floats, weights: Floats | Mask) -> cp.Expression:
    """Σ_i weights_i ‖F_i - Y_i‖², one term for each row with a weight."""
    (i,) = np.nonzero(weights)
    return cp.sum_squares(cp.multiply(np.sqrt(weights[i, None], dtype=float), F[i] - Y[i]))


def roughness(F: cp.Expression, W: Floats) -> cp.Expression:
    """Σ_i Σ_j w_ij ‖F_i - F_j‖², one term for each ordered pair with a weight."""
    if (W < 0).any():
        raise ValueError("A negative weight makes its term concave, which cvxpy cannot minimise")
    i, j = np.nonzero(W)
    return cp.sum_squares(cp.multiply(np.sqrt(W[i, j])[:, None], F[i] - F[j]))


def least_squares(
    W: Floats, Y: Floats, labelled: Mask, zeta: float, solver: str = DEFAULT_SOLVER
) -> Optimum:
    """Minimise Eq. 2."""
    F = cp.Variable(Y.shape)
    return minimise_over(F, loss(F, Y, labelled) + zeta * roughness(F, W), solver)


def laplacian_form(
    W: Floats, Y: Floats, labelled: Mask, zeta: float, solver: str = DEFAULT_SOLVER
) -> Optimum:
    """Minimise Eq. 4, for symmetric weights that are not negative."""
    F = cp.Variable(Y.shape)
    L = cp.psd_wrap(np.diag(W.sum(axis=1)) - W)
    smoothness = sum(cp.quad_form(F[:, k], L) for k in range(Y.shape[1]))
    return minimise_over(F, loss(F, Y, labelled) + zeta * smoothness, solver)


def _scaled_squares(Y: Floats, F: Floats, sigma: float) -> tuple[Floats, Floats]:
    """‖F_i - Y_i‖² / σ² for each row, and ‖F_i - F_j‖² / σ² for each pair."""
    return ((F - Y) ** 2).sum(axis=1) / sigma**2, cdist(F, F, "sqeuclidean") / sigma**2


def correntropy(
    W: Floats, Y: Floats, labelled: Mask, F: Floats, zeta: float, sigma: float
) -> float:
    """The value of Eq. 8."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    return float(np.exp(-misfit[labelled]).sum() + zeta * (np.exp(-jump) * W).sum())


def conjugate(p: Floats) -> Floats:
    """The convex function φ of Theorem 1, for p ≤ 0."""
    return p - xlogy(p, -p)


def auxiliaries(Y: Floats, F: Floats, sigma: float) -> tuple[Floats, Floats]:
    """The negative p (n,) and q (n, n) that maximise Eq. 10 at ``F``."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    return -np.exp(-misfit), -np.exp(-jump)


def augmented(
    W: Floats, Y: Floats, labelled: Mask, F: Floats, p: Floats, q: Floats, zeta: float, sigma: float
) -> float:
    """The value of Eq. 10."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    label_terms = (p * misfit - conjugate(p))[labelled]
    return float(label_terms.sum() + zeta * ((q * jump - conjugate(q)) * W).sum())


def half_quadratic_step(
    W: Floats,
    Y: Floats,
    labelled: Mask,
    current: Floats,
    zeta: float,
    sigma: float,
    solver: str = DEFAULT_SOLVER,
) -> Optimum:
    """Maximise Eq. 13, with p and q taken at the ``current`` scores."""
    p, q = auxiliaries(Y, current, sigma)
    F = cp.Variable(Y.shape)
    negated = (loss(F, Y, -p * labelled) + zeta * roughness(F, -q * W)) / sigma**2
    scores, least = minimise_over(F, negated, solver)
    return Optimum(scores, -least)
