"""Hand a convex problem to cvxpy, and accept only a solution that it calls optimal."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from sslkit.arrays import Floats

DEFAULT_SOLVER = "CLARABEL"

# A minimiser can be as far off as the root of the objective's error, so the solvers' own
# tolerances (1e-8 and looser) are too slack for a comparison to 1e-6.
SOLVER_SETTINGS: dict[str, dict[str, Any]] = {
    "CLARABEL": {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-12},
    "HIGHS": {"dual_feasibility_tolerance": 1e-10, "qp_regularization_value": 1e-12},
    "SCS": {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iters": 200_000},
}


class Optimum(NamedTuple):
    """The optimal scores, and the objective's value there."""

    scores: Floats
    objective: float


def minimise(
    cost: cp.Expression, constraints: Sequence[cp.Constraint] = (), solver: str = DEFAULT_SOLVER
) -> float:
    """Return the least cost, and leave the minimiser in the variables."""
    if solver not in SOLVER_SETTINGS:
        raise ValueError(f"solver must be one of {', '.join(SOLVER_SETTINGS)}, got {solver!r}")
    problem = cp.Problem(cp.Minimize(cost), list(constraints))
    problem.solve(solver=solver, **SOLVER_SETTINGS[solver])
    if problem.status != cp.OPTIMAL:
        raise RuntimeError(f"{solver} ended with status {problem.status!r}, not an optimum")
    return float(np.asarray(problem.value))


def minimise_over(F: cp.Variable, cost: cp.Expression, solver: str = DEFAULT_SOLVER) -> Optimum:
    """Minimise an unconstrained cost of the scores ``F``."""
    least = minimise(cost, solver=solver)
    return Optimum(np.asarray(F.value), least)
