"""The point nearest the origin in the convex hull of its projections on flats.

Minimises ‖Σ s_f p_f‖² over s ≥ 0 with Σ s_f = 1, where p_f is the origin's projection on the
flat through ``order`` endpoints. With ``order=1`` that is least squares on the simplex.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.solvers.simplex_kernels import code_points

_NEAREST_POOL = 64
_SMALL_TABLE = 100
_TIED_FLATS = 256


class SimplexCodes(NamedTuple):
    """The solutions of a batch of problems, and their certificates."""

    problem: Ints  # (m,) the problem that each flat in use belongs to
    endpoints: Ints  # (m, order)
    coefficients: Floats  # (m, order) the projection as an affine combination of the endpoints
    shares: Floats  # (m,)
    objective: Floats  # (problems,)
    lower_bound: Floats  # (problems,) no code has a smaller objective
    allowed_gap: Floats  # (problems,) what the tolerance amounts to


@cache
def _listed_flats(n_endpoints: int, order: int) -> Ints:
    """Every flat, sorted by last endpoint. Lines need no list."""
    if order == 2:
        return np.empty((0, 2), dtype=np.int64)
    descending = list(combinations(range(n_endpoints - 1, -1, -1), order))
    return np.array(descending, dtype=np.int64).reshape(-1, order)[::-1, ::-1].copy()


def _solve(
    tables: Floats, reaches: Floats, order: int, rank: int, first_pool: int, tol: float
) -> SimplexCodes:
    n_problems, n_endpoints = reaches.shape
    capacity = min(n_endpoints, max(rank, _TIED_FLATS)) + 2
    sizes = np.empty(n_problems, dtype=np.int64)
    endpoints = np.empty((n_problems, capacity, order), dtype=np.int64)
    coefficients, shares = np.empty(endpoints.shape), np.empty((n_problems, capacity))
    bounds = np.empty((n_problems, 3))
    # A table from another process may be read-only, which would compile the kernel again.
    tables = tables.view()
    tables.flags.writeable = False
    flats = _listed_flats(n_endpoints, order)
    code_points(
        tables, reaches, flats, first_pool, tol, sizes, endpoints, coefficients, shares, bounds
    )
    used = np.nonzero(np.arange(capacity) < sizes[:, None])
    return SimplexCodes(used[0], endpoints[used], coefficients[used], shares[used], *bounds.T)


def solve_from_grams(grams: Floats, order: int = 1, tol: float = 1e-6) -> SimplexCodes:
    """Solve one problem for each (k, k) Gram matrix of endpoints in ``grams``."""
    k = grams.shape[1]
    reaches = np.einsum("ijj->ij", grams)
    unit = np.where(reaches.any(axis=1), reaches.max(axis=1), 1.0)
    reaches = reaches / unit[:, None]
    tables = grams * (-2 / unit[:, None, None])
    tables += reaches[:, :, None]
    tables += reaches[:, None, :]
    tables[:, range(k), range(k)] = 0
    codes = _solve(tables, reaches, order, k, k, tol)
    return codes._replace(
        objective=codes.objective * unit,
        lower_bound=codes.lower_bound * unit,
        allowed_gap=codes.allowed_gap * unit,
    )


def solve_from_table(
    table: Floats, reaches: Floats, order: int, rank: int, tol: float = 1e-6
) -> SimplexCodes:
    """Solve one problem for each row of ``reaches``, all over the same endpoints."""
    n = len(table)
    first_pool = n if n <= _SMALL_TABLE or order > 2 else _NEAREST_POOL
    return _solve(table[None], reaches, order, rank, first_pool, tol)
