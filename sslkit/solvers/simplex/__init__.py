"""Least squares on the simplex, over points or over projections on lines and planes."""

from sslkit.solvers.simplex.flats import BARRED
from sslkit.solvers.simplex.problems import (
    SimplexCodes,
    simplex_weights,
    solve_from_grams,
    solve_from_table,
)
from sslkit.solvers.simplex.tree import PricingTable

__all__ = [
    "BARRED",
    "PricingTable",
    "SimplexCodes",
    "simplex_weights",
    "solve_from_grams",
    "solve_from_table",
]
