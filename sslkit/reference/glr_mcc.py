"""The objectives of Yang et al. (2012), with one term for each label and each pair of rows.

``zeta`` is the estimators' ζ, which is that of Eq. 4 and Eq. 5 and counts each edge once. The
double sums of Eq. 2, 8, 10 and 13 meet each edge twice, so they are weighted by ``zeta / 2``.

``W`` is an (n, n) array of weights, dense or sparse, such as an estimator's ``graph_``. ``Y`` and
``F`` are (n, c), and ``labelled`` is a mask. With several columns, a square such as (f_i - f_j)²
is the squared length of a row.

>>> import numpy as np
>>> from sslkit import GLR
>>> from sslkit.reference.glr_mcc import least_squares
>>> y = np.array([0, -1, -1, 1])
>>> model = GLR(zeta=0.5, n_neighbors=2).fit([[0], [1], [2], [4]], y)
>>> optimum = least_squares(model.graph_, 1.0 * (y[:, None] == [0, 1]), y >= 0, zeta=0.5)
>>> np.allclose(optimum.scores, model.scores_)
True
"""

import cvxpy as cp
import numpy as np
from scipy.sparse import coo_array
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from sslkit.arrays import Floats, Mask, Sparse
from sslkit.reference.solving import DEFAULT_SOLVER, Optimum, minimise_over


def dense(W: Floats | Sparse) -> Floats:
    """``W`` as a NumPy array."""
    return coo_array(W).toarray()


def _require_columns(Y: Floats | cp.Expression) -> None:
    if Y.ndim != 2:
        raise ValueError("Scores and labels must be (n, c). For labels of ±1, pass y[:, None].")


def loss(F: cp.Expression, Y: Floats, weights: Floats | Mask) -> cp.Expression:
    """Σ_i weights_i ‖F_i - Y_i‖², one term for each row with a weight."""
    _require_columns(Y)
    (i,) = np.nonzero(weights)
    return cp.sum_squares(cp.multiply(np.sqrt(weights[i, None], dtype=float), F[i] - Y[i]))


def roughness(F: cp.Expression, W: Floats | Sparse) -> cp.Expression:
    """The double sum Σ_i Σ_j w_ij ‖F_i - F_j‖², one term for each ordered pair with a weight."""
    _require_columns(F)
    pairs = coo_array(W)
    if (pairs.data < 0).any():
        raise ValueError("A negative weight makes its term concave, which cvxpy cannot minimise")
    return cp.sum_squares(cp.multiply(np.sqrt(pairs.data)[:, None], F[pairs.row] - F[pairs.col]))


def least_squares(
    W: Floats | Sparse,
    Y: Floats,
    labelled: Floats | Mask,
    zeta: float,
    solver: str = DEFAULT_SOLVER,
) -> Optimum:
    """Minimise Eq. 2, as ``GLR(zeta)`` does. ``labelled`` may also hold a weight for each row."""
    F = cp.Variable(Y.shape)
    return minimise_over(F, loss(F, Y, labelled) + zeta / 2 * roughness(F, W), solver)


def laplacian_form(
    W: Floats | Sparse, Y: Floats, labelled: Mask, zeta: float, solver: str = DEFAULT_SOLVER
) -> Optimum:
    """Minimise Eq. 4, for symmetric weights that are not negative."""
    _require_columns(Y)
    F, W = cp.Variable(Y.shape), dense(W)
    L = cp.psd_wrap(np.diag(W.sum(axis=1)) - W)
    smoothness = sum(cp.quad_form(F[:, k], L) for k in range(Y.shape[1]))
    return minimise_over(F, loss(F, Y, labelled) + zeta * smoothness, solver)


def _scaled_squares(Y: Floats, F: Floats, sigma: float) -> tuple[Floats, Floats]:
    """‖F_i - Y_i‖² / σ² for each row, and ‖F_i - F_j‖² / σ² for each pair."""
    _require_columns(Y)
    _require_columns(F)
    return ((F - Y) ** 2).sum(axis=1) / sigma**2, cdist(F, F, "sqeuclidean") / sigma**2


def correntropy(
    W: Floats | Sparse, Y: Floats, labelled: Mask, F: Floats, zeta: float, sigma: float
) -> float:
    """The value of Eq. 8, which ``GLRMCC(zeta, sigma=sigma)`` maximises."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    return float(np.exp(-misfit) @ labelled + zeta / 2 * (np.exp(-jump) * dense(W)).sum())


def conjugate(p: Floats) -> Floats:
    """The convex function φ of Theorem 1, for p ≤ 0."""
    return p - xlogy(p, -p)


def auxiliaries(Y: Floats, F: Floats, sigma: float) -> tuple[Floats, Floats]:
    """The negative p (n,) and q (n, n) that maximise Eq. 10 at ``F``."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    return -np.exp(-misfit), -np.exp(-jump)


def augmented(
    W: Floats | Sparse,
    Y: Floats,
    labelled: Mask,
    F: Floats,
    p: Floats,
    q: Floats,
    zeta: float,
    sigma: float,
) -> float:
    """The value of Eq. 10."""
    misfit, jump = _scaled_squares(Y, F, sigma)
    label_terms, pair_terms = p * misfit - conjugate(p), q * jump - conjugate(q)
    return float(label_terms @ labelled + zeta / 2 * (pair_terms * dense(W)).sum())


def half_quadratic_step(
    W: Floats | Sparse,
    Y: Floats,
    labelled: Mask,
    current: Floats,
    zeta: float,
    sigma: float,
    solver: str = DEFAULT_SOLVER,
) -> Optimum:
    """Maximise Eq. 13, with p and q taken at the ``current`` scores."""
    p, q = auxiliaries(Y, current, sigma)
    scores, least = least_squares(-q * dense(W), Y, -p * labelled, zeta, solver)
    return Optimum(scores, -least / sigma**2)
