"""Eq. 1-5 of Tao et al. (2014), with every projection built and stored."""

from itertools import combinations
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints
from sslkit.reference.solving import DEFAULT_SOLVER, minimise

# A direction this short beside the data's range is the rounding of two equal points.
ROUNDING = 1e-12
# Near a cost of zero the solver's tolerance is absolute, so the units are chosen to make it tight.
TYPICAL_COST = 1e3


class Projections(NamedTuple):
    """A point's projections on m feature spaces, each spanned by P rows of the data.

    The ``points`` (m, d) are affine combinations of the ``endpoints`` (m, P), with the
    ``coefficients`` (m, P).
    """

    endpoints: Ints
    coefficients: Floats
    points: Floats


class Code(NamedTuple):
    """A minimiser of Eq. 5; ``objective`` is its squared residual, without the l1 term."""

    shares: Floats
    reconstruction: Floats
    objective: float


def projections(x: Floats, X: Floats, order: int = 2, without: int | None = None) -> Projections:
    """Project ``x`` by Eq. 4 on the span of every ``order`` rows of ``X`` but row ``without``.

    Rows that are affinely dependent, such as two equal points, span no feature space.
    """
    others = [row for row in range(len(X)) if row != without]
    endpoints = np.array(list(combinations(others, order)), dtype=int).reshape(-1, order)
    directions = X[endpoints[:, 1:]] - X[endpoints[:, :1]]
    if order > 1:
        spanning = np.linalg.matrix_rank(directions, tol=ROUNDING * np.ptp(X)) == order - 1
        endpoints, directions = endpoints[spanning], directions[spanning]
    offsets = (x - X[endpoints[:, 0]])[:, :, None]
    steps = np.linalg.solve(directions @ directions.mT, directions @ offsets)[:, :, 0]
    coefficients = np.column_stack([1 - steps.sum(axis=1), steps])
    return Projections(endpoints, coefficients, np.einsum("mp,mpd->md", coefficients, X[endpoints]))


def sparse_code(x: Floats, atoms: Floats, C: float = 0.0, solver: str = DEFAULT_SOLVER) -> Code:
    """Minimise Eq. 5 over the simplex, with the rows of ``atoms`` as the projections."""
    residuals = atoms - x
    scale = float(np.median((residuals**2).sum(axis=1))) / TYPICAL_COST or 1.0
    s = cp.Variable(len(atoms))
    cost = cp.sum_squares(residuals.T / np.sqrt(scale) @ s)
    if C:
        cost = cost + C / scale * cp.norm1(s)
    minimise(cost, [s >= 0, cp.sum(s) == 1], solver)
    shares = np.asarray(s.value)
    residual = shares @ residuals
    return Code(shares, x + residual, float(residual @ residual))


def distance_from_codes(
    weights: Floats, spaces: Projections, solver: str = DEFAULT_SOLVER
) -> float:
    """The squared distance from a row of weights to the nearest folded code over ``spaces``.

    It is zero if Eq. 5 allows the weights, whether or not they are optimal.
    """
    m, order = spaces.endpoints.shape
    positions = spaces.endpoints.ravel(), np.repeat(np.arange(m), order)
    folding = csr_array((spaces.coefficients.ravel(), positions), shape=(len(weights), m))
    s = cp.Variable(m)
    return minimise(cp.sum_squares(folding @ s - weights), [s >= 0, cp.sum(s) == 1], solver)


def in_own_span(X: Floats) -> Floats:
    """The rows of ``X`` in at most n coordinates, with all distances and angles kept.

    Eq. 5 is the same problem there, and cvxpy is spared a constraint for each pixel.
    """
    return np.linalg.qr((X - X.mean(axis=0)).T).R.T
