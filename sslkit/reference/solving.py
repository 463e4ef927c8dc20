"""Hand a convex problem to cvxpy, and accept only a solution that it calls optimal."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from sslkit.arrays import Floats

DEFAULT_SOLVER = "CLARABEL"

# A minimiser can be as far off as the root of the objective's error, so the solvers' own
# tolerances (1e-8 and looser) are too slack for a comparison to 1e-6. A degenerate problem can
# stall short of the tightest setting, and is then given the next.
SOLVER_SETTINGS: dict[str, list[dict[str, Any]]] = {
    "CLARABEL": [
        {"tol_gap_abs": tol, "tol_gap_rel": tol, "tol_feas": tol} for tol in (1e-12, 1e-10, 1e-8)
    ],
    "HIGHS": [
        {"dual_feasibility_tolerance": 1e-10, "qp_regularization_value": 1e-12, "time_limit": 60.0}
    ],
    "SCS": [{"eps_abs": tol, "eps_rel": tol, "max_iters": 200_000} for tol in (1e-10, 1e-8)],
}


class NoOptimumError(RuntimeError):
    """cvxpy's solver did not reach an optimum. This says nothing about any other solver."""


class Optimum(NamedTuple):
    """The optimal ``scores``, and the ``objective``'s value there."""

    scores: Floats
    objective: float


def minimise(
    cost: cp.Expression, constraints: Sequence[cp.Constraint] = (), solver: str = DEFAULT_SOLVER
) -> float:
    """Return the least cost, and leave the minimiser in the variables.

    ``solver`` is "CLARABEL", "SCS" or "HIGHS", run at far tighter tolerances than its own.
    """
    if solver not in SOLVER_SETTINGS:
        raise ValueError(f"solver must be one of {', '.join(SOLVER_SETTINGS)}, got {solver!r}")
    for settings in SOLVER_SETTINGS[solver]:
        problem = cp.Problem(cp.Minimize(cost), list(constraints))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The status says so.
            try:
                problem.solve(solver=solver, **settings)
            except cp.SolverError as error:
                outcome = f"failed: {error}"
                continue
        if problem.status == cp.OPTIMAL:
            return float(np.asarray(problem.value))
        outcome = f"ended with status {problem.status!r}, not an optimum"
    raise NoOptimumError(f"{solver} {outcome}")


def minimise_over(F: cp.Variable, cost: cp.Expression, solver: str = DEFAULT_SOLVER) -> Optimum:
    """Minimise an unconstrained cost of the scores ``F``."""
    least = minimise(cost, solver=solver)
    return Optimum(np.asarray(F.value), least)
