"""RobustPropagation's two convex problems, term by term."""

import cvxpy as cp
import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.reference.glr_mcc import roughness
from sslkit.reference.solving import DEFAULT_SOLVER, minimise, minimise_over


def ridge_code(
    x: Floats, neighbours: Floats, ridge: float, least: float = 0.0, solver: str = DEFAULT_SOLVER
) -> Floats:
    """Minimise Eq. R10. A neighbour nearer than √least is charged as if it stood that far off."""
    squared = np.sum((neighbours - x) ** 2, axis=1)
    charges = (1 + ridge) * np.maximum(squared, least) - squared
    a = cp.Variable(len(neighbours), nonneg=True)
    cost = cp.sum_squares(x - a @ neighbours) + charges @ cp.square(a)
    minimise(cost / squared.mean(), [cp.sum(a) == 1], solver)
    return np.asarray(a.value)


def spread(
    W: Floats, y: Ints, weights: Floats, leak: float, solver: str = DEFAULT_SOLVER
) -> Floats:
    """Minimise Eq. R12, for dense ``W`` and classes ``y`` numbered from 0, with -1 for none."""
    shares = W.sum(axis=1) / W.sum()
    F = cp.Variable((len(W), y.max() + 1))
    cost = roughness(F, W / W.sum()) / (2 * leak) + cp.sum(shares @ cp.square(F))
    for label in range(y.max() + 1):
        (rows,) = np.nonzero(y == label)
        cost -= 2 * weights[rows] @ F[rows, label] / weights[rows].sum()
    return minimise_over(F, cost, solver).scores
