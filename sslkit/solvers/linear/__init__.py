"""Linear systems: any square one, and those of a graph Laplacian with a bound on the error."""

from sslkit.solvers.linear.laplacian import SMALLEST_WEIGHT, LaplacianSolver, solve_laplacian
from sslkit.solvers.linear.system import RESIDUAL_TOLERANCE, LinearSystem, Solution

__all__ = [
    "RESIDUAL_TOLERANCE",
    "SMALLEST_WEIGHT",
    "LaplacianSolver",
    "LinearSystem",
    "Solution",
    "solve_laplacian",
]
