"""The point nearest the origin in the convex hull of its projections on flats.

Minimises ‖Σ s_f p_f‖² over s ≥ 0 with Σ s_f = 1, where p_f is the origin's projection on the
flat through ``order`` endpoints. With ``order=1`` that is least squares on the simplex.
"""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.solvers.simplex.kernels import code_points

NEAREST_POOL = 64
# Up to this many endpoints, pricing every line at every step beats choosing a pool.
_SMALL_TABLE = 100
# A tie's solution may need more flats than the features allow a unique one.
_TIED_FLATS = 256
_TINY_DISTANCE = 1e-20
_STRIP_ROWS = 64
_WEIGHT_TOLERANCE = 1e-9


class SimplexCodes(NamedTuple):
    """The solutions of a batch of problems, and their certificates."""

    problem: Ints  # (m,) the problem that each flat in use belongs to
    endpoints: Ints  # (m, order)
    coefficients: Floats  # (m, order) the projection as an affine combination of the endpoints
    shares: Floats  # (m,)
    objective: Floats  # (problems,)
    lower_bound: Floats  # (problems,) no code has a smaller objective
    allowed_gap: Floats  # (problems,) what the tolerance amounts to

    def scaled(self, unit: Floats | float) -> "SimplexCodes":
        """The same codes, with squared lengths multiplied by ``unit``."""
        return SimplexCodes(*self[:4], *(lengths * unit for lengths in self[4:]))


class PricingTable(NamedTuple):
    """Squared distances between endpoints, none above 1, and what a fast sweep reads instead."""

    squared: Floats  # (n, n)
    inverses: Ints  # the top 16 bits of float32(1 / squared), two rows to a word; 0 if equal
    sharpness: Floats  # (n,) 1 / the distance to the nearest other place

    @classmethod
    def of(cls, squared: Floats) -> "PricingTable":
        """Prepare a table of squared distances."""
        n = len(squared)
        # The sweep reads four rows at a time.
        inverses, sharpness = np.zeros(((n + 3) // 4 * 2, n), np.uint32), np.empty(n)
        for start in range(0, n, _STRIP_ROWS):
            rows = slice(start, start + _STRIP_ROWS)
            apart = np.where(squared[rows] > 0, squared[rows], np.inf)
            least = apart.min(axis=1)
            # Rows that float32 cannot hold get a margin so wide that float64 prices them.
            sharpness[rows] = np.where(least > _TINY_DISTANCE, least**-0.5, 1e100)
            single = 1 / np.maximum(apart.astype(np.float32), _TINY_DISTANCE)
            rounded_up = (single.view(np.uint32) + 0xFFFF) >> 16
            even, odd = rounded_up[::2], rounded_up[1::2]
            inverses[start // 2 :][: len(even)] = even << 16
            inverses[start // 2 :][: len(odd)] |= odd
        return cls(squared, inverses, sharpness)


_NO_SWEEP = None, np.empty(0)


@lru_cache(maxsize=4)
def _listed_flats(n_endpoints: int, order: int) -> Ints:
    """Every flat, sorted by last endpoint. Lines need no list."""
    if order == 2:
        return np.empty((0, 2), dtype=np.int64)
    descending = list(combinations(range(n_endpoints - 1, -1, -1), order))
    return np.array(descending, dtype=np.int64).reshape(-1, order)[::-1, ::-1].copy()


def _solve(
    tables: tuple[Floats, Ints | None, Floats],
    reaches: Floats,
    order: int,
    rank: int,
    first_pool: int,
    tol: float,
) -> SimplexCodes:
    n_problems, n_endpoints = reaches.shape
    capacity = min(n_endpoints, max(rank, _TIED_FLATS)) + 2
    sizes = np.empty(n_problems, dtype=np.int64)
    endpoints = np.empty((n_problems, capacity, order), dtype=np.int64)
    coefficients, shares = np.empty(endpoints.shape), np.empty((n_problems, capacity))
    bounds = np.empty((n_problems, 3))
    flats = _listed_flats(n_endpoints, order)
    code_points(
        *tables, reaches, flats, first_pool, tol, sizes, endpoints, coefficients, shares, bounds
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
    return _solve((tables, *_NO_SWEEP), reaches, order, k, k, tol).scaled(unit)


def simplex_weights(grams: Floats) -> Floats:
    """The (n, k) weights w ≥ 0, summing to 1, that minimise w'Gw for each G in ``grams``."""
    codes = solve_from_grams(grams, tol=_WEIGHT_TOLERANCE)
    weights = np.zeros(grams.shape[:2])
    np.add.at(weights, (codes.problem, codes.endpoints[:, 0]), codes.shares)
    return weights


def solve_from_table(
    table: PricingTable, reaches: Floats, order: int, n_features: int, tol: float = 1e-6
) -> SimplexCodes:
    """Solve one problem for each row of ``reaches``, its squared distances to the endpoints.

    An endpoint whose reach is ``BARRED`` is left out of that problem.
    """
    n = len(table.squared)
    first_pool = n if n <= _SMALL_TABLE or order > 2 else NEAREST_POOL
    tables = table.squared[None], table.inverses, table.sharpness
    return _solve(tables, reaches, order, n_features, first_pool, tol)
