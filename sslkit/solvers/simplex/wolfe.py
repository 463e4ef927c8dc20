"""Wolfe's minimum-norm-point method, over the flats among a working set of endpoints.

It finds the shortest vector r in the convex hull of the origin's projections, which is optimal
when no slack is negative. The flats in use form the *corral*. A major cycle adds a flat of negative
slack. Minor cycles then move r towards the nearest point of the corral's affine hull, and drop
each flat whose share reaches zero.

References
----------
Wolfe (1976), "Finding the nearest point in a polytope", Mathematical Programming 11.
"""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner
from sslkit.solvers import cholesky
from sslkit.solvers.simplex.flats import BARRED, best_partner

# Ten units in the last place: a pivot below this share of its diagonal entry is rounding.
_LEAST_PIVOT = 2e-15
# Pricing all flats of a working set costs about as much as this many major cycles.
_STEPS_PER_SWEEP = 6
# Rounding can make the method cycle. It then stops here, and the gap tells how far it got.
_MAX_SWEEPS = 2000
# The origin is plainly outside the hull once every projection is this share of r beyond it.
_SEPARATED = 0.1


class Flats(NamedTuple):
    """Flats by their endpoints, and the origin's projections as affine combinations of those."""

    ends: Ints  # (..., order)
    coefficients: Floats  # (..., order)


class Workspace(NamedTuple):
    """What one solve after another may overwrite."""

    factor: Floats  # upper triangular R with RᵀR = the corral's Gram matrix + lift
    forward: Floats  # R⁻ᵀ1
    column: Floats
    weights: Floats  # the code, folded on to the endpoints
    heights: Floats
    shortlist: Flats

    @classmethod
    def of(cls, capacity: int, n_endpoints: int, order: int) -> Workspace:
        """Room for ``capacity`` flats in the corral."""
        shortlist = Flats(np.empty((n_endpoints, order), np.int64), np.empty((n_endpoints, order)))
        (forward, column), (weights, heights) = np.empty((2, capacity)), np.empty((2, n_endpoints))
        return cls(np.empty((capacity, capacity)), forward, column, weights, heights, shortlist)


@inner
def measure(table: Floats, reach: Floats, weights: Floats, heights: Floats) -> float:
    """Fill in every endpoint's height for the folded code ``weights``, and return r·r."""
    n = len(reach)
    for b in range(n):
        heights[b] = reach[b]
    waiting = -1
    for a in range(n):
        # Two rows at a time halve the passes over the heights.
        if weights[a] != 0.0 and waiting < 0:
            waiting = a
        elif weights[a] != 0.0:
            first, second = weights[waiting], weights[a]
            for b in range(n):
                heights[b] -= first * table[waiting, b] + second * table[a, b]
            waiting = -1
    if waiting >= 0:
        first = weights[waiting]
        for b in range(n):
            heights[b] -= first * table[waiting, b]
    mean_reach, mean_height = 0.0, 0.0
    for a in range(n):
        mean_reach += weights[a] * reach[a]
        mean_height += weights[a] * heights[a]
    for a in range(n):
        heights[a] = 0.5 * (heights[a] - mean_height)
    return 0.5 * (mean_reach + mean_height)


@inner
def _minor_cycles(
    corral: Flats, shares: Floats, size: int, factor: Floats, forward: Floats, target: Floats
) -> tuple[int, bool]:
    """Move to the corral's best shares. Returns its size, and whether the newest flat stayed."""
    ends, coefficients = corral
    stayed = True
    while True:
        cholesky.solve(factor, forward, size, target)
        total = 0.0
        for j in range(size):
            total += target[j]
        step, leaving = 1.0, -1
        for j in range(size):
            target[j] /= total
            if target[j] <= 0.0 and shares[j] <= step * (shares[j] - target[j]):
                step, leaving = shares[j] / (shares[j] - target[j] + 1e-300), j
        for j in range(size):
            moved = shares[j] + step * (target[j] - shares[j])
            shares[j] = moved if moved > 0.0 else 0.0
        if leaving < 0:
            return size, stayed
        cholesky.delete(factor, forward, size, np.int64(leaving))
        size -= 1
        stayed = stayed and leaving < size
        for j in range(leaving, size):
            shares[j] = shares[j + 1]
            for p in range(ends.shape[1]):
                ends[j, p], coefficients[j, p] = ends[j + 1, p], coefficients[j + 1, p]


@inner
def _shortlist(
    table: Floats, reach: Floats, heights: Floats, flats: Flats | None, below: float, listed: Flats
) -> tuple[int, float]:
    """List each endpoint's best flat with earlier ones, if its slack is ``below``.

    Returns how many were listed, and the least slack of all. Points and lines are priced in closed
    form. Other flats are read from ``flats``, which is sorted by last endpoint.
    """
    ends, coefficients = listed
    order, count, least, f = ends.shape[1], 0, BARRED, 0
    for a in range(len(reach)):
        best = BARRED
        if flats is not None:
            while f < len(flats.ends) and flats.ends[f, order - 1] == a:
                slack = 0.0
                for p in range(order):
                    slack += flats.coefficients[f, p] * heights[flats.ends[f, p]]
                if slack < best and flats.coefficients[f, 0] != BARRED:
                    best = slack
                    for p in range(order):
                        ends[count, p] = flats.ends[f, p]
                        coefficients[count, p] = flats.coefficients[f, p]
                f += 1
        elif order == 1:
            best, ends[count, 0], coefficients[count, 0] = heights[a], a, 1.0
        else:
            best, b = best_partner(table, reach, heights, a, a - a, a)
            if best < below:
                along = 0.5 + 0.5 * (reach[b] - reach[a]) / table[a, b]
                ends[count, 0], coefficients[count, 0] = b, 1.0 - along
                ends[count, 1], coefficients[count, 1] = a, along
        count += best < below
        least = best if best < least else least
    return count, least


@inner
def _most_negative(listed: Flats, count: int, heights: Floats, below: float) -> int:
    """The listed flat of least slack, or -1 if none is ``below``."""
    entering = -1
    for j in range(count):
        slack = 0.0
        for p in range(listed.ends.shape[1]):
            slack += listed.coefficients[j, p] * heights[np.uint64(listed.ends[j, p])]
        if slack < below:
            below, entering = slack, j
    return entering


@inner
def _factorise(
    table: Floats, reach: Floats, lift: float, corral: Flats, new: int, workspace: Workspace
) -> bool:
    """Extend the Cholesky factor by the flat ``new``. Is it independent of those before it?

    Adding ``lift`` to every inner product changes no minimiser on the simplex, and makes the
    matrix definite for affinely independent projections.
    """
    (ends, coefficients), column = corral, workspace.column
    for j in range(new + 1):
        total = 0.0
        for q in range(ends.shape[1]):
            b = np.uint64(ends[j, q])
            for p in range(ends.shape[1]):
                a = np.uint64(ends[new, p])
                doubled = reach[a] + reach[b] - table[a, b]
                total += coefficients[new, p] * coefficients[j, q] * doubled
        column[j] = lift + 0.5 * total
    least_pivot = _LEAST_PIVOT * (column[new] if column[new] > lift else lift)
    return cholesky.append(workspace.factor, workspace.forward, new, column, 1.0, least_pivot)


@inner
def minimise(
    table: Floats,
    reach: Floats,
    flats: Flats | None,
    corral: Flats,
    shares: Floats,
    size: int,
    factorised: int,
    lift: float,
    relative: float,
    absolute: float,
    until_separated: bool,
    workspace: Workspace,
) -> tuple[int, float, float, int]:
    """Minimise r·r over the flats among the first ``len(reach)`` endpoints.

    It starts from ``size`` flats, of which the first ``factorised`` are in the workspace's factor.
    It stops when no slack is below ``-max(relative * r·r, absolute)`` or, ``until_separated``, once
    a plane parts the origin from every projection. Returns the corral's size, which is 0 if the
    endpoints span no flat, r·r, the least slack, and the number of major cycles.
    """
    factor, forward, column, weights, heights, listed = workspace
    ends, coefficients = corral
    # Not a literal 0, for which numba would compile each callee once more.
    n_listed = steps = since_sweep = sweeps = size - size
    stuck, least = False, 0.0
    while True:
        independent = True
        if size > factorised:
            while independent and factorised < size:
                independent = _factorise(table, reach, lift, corral, factorised, workspace)
                independent, factorised = independent or factorised == 0, factorised + 1
            size, stayed = _minor_cycles(corral, shares, factorised, factor, forward, column)
            if not independent and size == factorised:
                # A dependent flat may only take another's place, or the factor would break down.
                size, _ = _minor_cycles(corral, shares, size - 1, factor, forward, column)
                stayed = False
            # Only rounding refuses a flat. If that was the best of all, nothing more can be done.
            stuck, factorised = not stayed and since_sweep == 1, size
            since_sweep = since_sweep if stayed else _STEPS_PER_SWEEP

        for a in range(len(reach)):
            weights[a] = 0.0
        for j in range(size):
            for p in range(ends.shape[1]):
                weights[np.uint64(ends[j, p])] += shares[j] * coefficients[j, p]
        objective = measure(table, reach, weights, heights)
        below = -relative * objective if relative * objective > absolute else -absolute
        below = below if size else 0.5 * BARRED

        entering = -1
        if since_sweep < _STEPS_PER_SWEEP and sweeps < _MAX_SWEEPS:
            entering = _most_negative(listed, n_listed, heights, below)
        if entering < 0:
            n_listed, least = _shortlist(table, reach, heights, flats, below, listed)
            entering = _most_negative(listed, n_listed, heights, below)
            since_sweep, sweeps = 0, sweeps + 1
            separated = until_separated and size > 0 and objective + least > _SEPARATED * objective
            if entering < 0 or separated or stuck or sweeps > _MAX_SWEEPS:
                return size, objective, least, steps
        if size == len(shares):
            return size, objective, -objective, steps

        # With no r to go by, start from the flat on the nearest endpoints.
        entering = entering if size else 0
        for p in range(ends.shape[1]):
            ends[size, p] = listed.ends[entering, p]
            coefficients[size, p] = listed.coefficients[entering, p]
        shares[size] = 0.0
        size, steps, since_sweep = size + 1, steps + 1, since_sweep + 1
