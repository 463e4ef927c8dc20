"""Least squares on the simplex, over points or over projections on lines and planes."""

from sslkit.solvers.simplex.kernels import BARRED
from sslkit.solvers.simplex.problems import (
    PricingTable,
    SimplexCodes,
    simplex_weights,
    solve_from_grams,
    solve_from_table,
)

__all__ = [
    "BARRED",
    "PricingTable",
    "SimplexCodes",
    "simplex_weights",
    "solve_from_grams",
    "solve_from_table",
]
