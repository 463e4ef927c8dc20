"""The regularisers of Tao et al. (2014), one term for each feature space or patch.

``F`` is an (n, c) cvxpy variable or array, and ``spaces`` is what ``feature_line_codes`` returns,
or a fitted SANFSP's ``codes_``.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

import cvxpy as cp
import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.reference.solving import DEFAULT_SOLVER, Optimum, minimise_over


class Spaces(Protocol):
    """The m feature spaces that codes use, as ``feature_line_codes`` lists them."""

    @property
    def point(self) -> Ints:
        """(m,) The row that each space helps to reconstruct."""

    @property
    def endpoints(self) -> Ints:
        """(m, P) The rows that span it."""

    @property
    def coefficients(self) -> Floats:
        """(m, P) The projection's affine coefficients, found in feature space."""

    @property
    def shares(self) -> Floats:
        """(m,) Its weight s in the row's code."""


def _label_residuals(F: cp.Expression, spaces: Spaces) -> cp.Expression:
    """f_i - L_j(f_i), a row for each space j of each point i."""
    projected = sum(
        cp.multiply(coefficient[:, None], F[endpoint])
        for endpoint, coefficient in zip(spaces.endpoints.T, spaces.coefficients.T, strict=True)
    )
    return F[spaces.point] - projected


def square_of_sum(F: cp.Expression, spaces: Spaces) -> cp.Expression:
    """Eq. 12: Σ_i ‖Σ_j s_ij (f_i - L_j(f_i))‖²."""
    shares_by_point = (spaces.point == np.arange(F.shape[0])[:, None]) * spaces.shares
    return cp.sum_squares(shares_by_point @ _label_residuals(F, spaces))


def sum_of_squares(F: cp.Expression, spaces: Spaces) -> cp.Expression:
    """Eq. 13: Σ_i Σ_j s_ij ‖f_i - L_j(f_i)‖²."""
    return cp.sum_squares(cp.multiply(np.sqrt(spaces.shares)[:, None], _label_residuals(F, spaces)))


def ridge_cost(
    patch: Floats, F: cp.Expression, W: cp.Expression, b: cp.Expression, gamma: float
) -> cp.Expression:
    """One term of Eq. 17, for a (k, d) patch with (k, c) scores, (d, c) ``W`` and (1, c) ``b``."""
    misfit = patch @ W + np.ones((len(patch), 1)) @ b - F
    return cp.sum_squares(misfit) + gamma * cp.sum_squares(W)


def local_regressions(
    F: cp.Expression, X: Floats, patches: Sequence[Ints], gamma: float
) -> cp.Expression:
    """Eq. 17, with a new variable for each W_i and b_i, which the solver then minimises over."""
    d, c = X.shape[1], F.shape[1]
    return cp.sum(
        [
            ridge_cost(X[rows], F[rows], cp.Variable((d, c)), cp.Variable((1, c)), gamma)
            for rows in patches
        ]
    )


def propagate(
    regulariser: Callable[[cp.Expression], cp.Expression],
    Y: Floats,
    mu: float,
    solver: str = DEFAULT_SOLVER,
) -> Optimum:
    """Minimise Eq. 14 or Eq. 20 as printed: regulariser(F) + (μ / 2) ‖F - Y‖².

    ``SANFSP(alpha=α)`` corresponds to μ = 2(1 - α)/α.
    """
    F = cp.Variable(Y.shape)
    return minimise_over(F, regulariser(F) + mu / 2 * cp.sum_squares(F - Y), solver)
