"""Wolfe's minimum-norm-point method with column generation, compiled.

A *flat* is the affine hull of P endpoints: a point, a line, a plane. With the point being coded
at the origin, the problem is to find the shortest vector r in the convex hull of the origin's
projections on all flats. Everything is computed from squared distances: ``table[a, b]`` between
endpoints, and ``reach[a]`` from the origin to each.

The *height* of an endpoint z is r·z − r·r, and the *slack* of a flat is the height of the
projection on it. r is optimal when no slack is negative. The flats in use form the *corral*,
and the endpoints whose flats are priced at every step form the *pool*.

These kernels share a file because numba's cache misses an edit to a callee in another one.
Constants passed between them are cast, or numba would compile a copy for each value.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, types

from sslkit.arrays import Floats, Ints
from sslkit.compiling import intrinsic, kernel

# Endpoints this close, squared and relative to their reach, are equal and span no flat.
COINCIDENT = 1e-8
# An endpoint is left out past this multiple of the second nearest one's reach: its squared
# distances keep too few digits for the point's surroundings.
REMOTE = 1e8
# The reach of an endpoint that may not be used. Every line through it counts as coincident.
BARRED = 1e100
# Below this fraction of the near endpoints' reach, the tolerance on r·r is absolute.
NEGLIGIBLE = 1e-4
FIRST_POOL = 8
TIE_RIDGES = (1e-6, 1e-8)
_TIE_PRECISION = 1e-12
_LEAST_PIVOT = 2e-15
_LEAST_GAP = 1e-13
_NEW_ENDPOINTS = 56
_STEPS_PER_SWEEP = 6
# Rounding can make the method cycle. It then stops here, and the gap tells how far it got.
_MAX_SWEEPS = 2000
_MAX_POOLS = 200
_LIKELY_ROWS = 0.05
# Single-precision values stop here, so that their products stay finite.
_ROUGH_MAX = 1e15
# 44 roundings of 2⁻²⁴ bound a rough slack's error; the pricing chapter derives the margin.
_ROUGH_ERROR = 3e-6
_INDEX_BITS = (1 << 16) - 1

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}
# Kernels that only other kernels call need no wrapper for Python, and compile faster without.
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inner: Any = njit(**_OPTIONS, **_UNWRAPPED)


class _Corral(NamedTuple):
    """The flats in use, in the first ``size[0]`` rows, and the factor of their Gram matrix."""

    size: Ints
    ends: Ints
    coefficients: Floats
    shares: Floats
    factor: Floats  # upper triangular R with RᵀR = Gram + lift
    ones: Floats  # R⁻ᵀ1
    work: Floats


@intrinsic(min)
def _least(context: Any, x: Any, y: Any) -> Any:
    """min(x, y) in the form that LLVM turns into a vector reduction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        smaller = builder.fcmp_ordered("<", *arguments, flags=("nnan", "nsz"))
        return builder.select(smaller, *arguments, flags=("nnan", "nsz"))

    return x(x, x), generate


@intrinsic(range)
def _span(context: Any, start: Any, stop: Any) -> Any:
    """range(start, stop) without a sign, since a check for negative indices stops vectorising."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        step = context.get_constant(types.uint64, 1)
        span = context.make_helper(builder, signature.return_type)
        span.start, span.stop, span.step = arguments[0], arguments[1], step
        return span._getvalue()

    return types.unsigned_range_state64_type(types.int64, types.int64), generate


@_inner
def _line_slack(apart: float, reach_a: float, reach_b: float, h_a: float, h_b: float) -> float:
    """The slack of the line through endpoints of heights ``h_a`` and ``h_b``."""
    slack = 0.5 * (h_a + h_b - (reach_a - reach_b) * (h_a - h_b) / (apart + 1e-200))
    return slack if apart > COINCIDENT * (reach_a + reach_b) else BARRED


@_inner
def _best_partner(
    table: Floats, reach: Floats, heights: Floats, a: int, stop: int
) -> tuple[float, Any]:
    """The least slack of a line from ``a`` to an endpoint before ``stop``, and that endpoint."""
    best, reach_a, height_a = BARRED, reach[a], heights[a]
    for b in range(stop):
        slack = _line_slack(table[a, b], reach_a, reach[b], height_a, heights[b])
        # The index rides in the slack's last bits, so that one vector minimum finds both.
        tagged = np.float64(slack).view(np.int64) & ~_INDEX_BITS | b
        best = _least(best, np.int64(tagged).view(np.float64))
    return best, np.float64(best).view(np.int64) & _INDEX_BITS


@_inner
def _project_on_flats(table: Floats, reach: Floats, flats: Ints, coefficients: Floats) -> None:
    """Fill in the affine coefficients of each projection; BARRED first where there is no flat."""
    order = flats.shape[1]
    system = np.empty((order, order))
    for f in range(len(flats)):
        if flats[f, order - 1] >= len(reach):
            break
        base = flats[f, 0]
        for i in range(1, order):
            a = flats[f, i]
            system[i, 0] = 0.5 * (reach[base] + table[base, a] - reach[a])
            for j in range(1, order):
                b = flats[f, j]
                system[i, j] = 0.5 * (table[base, a] + table[base, b] - table[a, b])
        spans = True
        for i in range(1, order):
            if system[i, i] <= COINCIDENT * (reach[base] + reach[flats[f, i]]):
                spans = False
                break
            for j in range(1, order):
                ratio = system[j, i] / system[i, i] if j != i else 0.0
                for k in range(order):
                    system[j, k] -= ratio * system[i, k]
        coefficients[f, 0] = 1.0 if spans else BARRED
        for i in range(1, order if spans else 0):
            coefficients[f, i] = system[i, 0] / system[i, i]
            coefficients[f, 0] -= coefficients[f, i]


@_inner
def _measure(
    table: Floats, reach: Floats, corral: _Corral, weights: Floats, heights: Floats
) -> float:
    """Fold the corral into ``weights``, fill in every endpoint's height, and return r·r."""
    size, ends, coefficients, shares, _, _, _ = corral
    n = len(reach)
    for a in range(n):
        weights[a] = 0.0
        heights[a] = reach[a]
    for j in range(size[0]):
        for p in range(ends.shape[1]):
            weights[ends[j, p]] += shares[j] * coefficients[j, p]
    for a in range(n):
        weight = weights[a]
        if weight != 0.0:
            for b in range(n):
                heights[b] -= weight * table[a, b]
    mean_reach, mean_height = 0.0, 0.0
    for a in range(n):
        mean_reach += weights[a] * reach[a]
        mean_height += weights[a] * heights[a]
    for a in range(n):
        heights[a] = 0.5 * (heights[a] - mean_height)
    return 0.5 * (mean_reach + mean_height)


@_inner
def _factorise(table: Floats, reach: Floats, lift: float, corral: _Corral, start: int) -> bool:
    """Extend the Cholesky factor over the flats from ``start`` on. Were they all independent?

    Adding ``lift`` to every inner product changes no minimiser on the simplex, and makes the
    matrix definite for affinely independent projections. The corral ends at one that is not.
    """
    size, ends, coefficients, _, factor, ones, column = corral
    for new in range(start, size[0]):
        for j in range(new + 1):
            column[j] = lift
        for p in range(ends.shape[1]):
            a, half = ends[new, p], 0.5 * coefficients[new, p]
            for q in range(ends.shape[1]):
                for j in range(new + 1):
                    b = np.uint64(ends[j, q])
                    column[j] += half * coefficients[j, q] * (reach[a] + reach[b] - table[a, b])
        pivot, one = column[new], 1.0
        for j in range(new):
            entry = column[j] / factor[j, j]
            factor[j, new] = entry
            pivot -= entry * entry
            one -= entry * ones[j]
            for k in _span(j + 1, new):
                column[k] -= entry * factor[j, k]
        least_pivot = _LEAST_PIVOT * max(column[new], lift)
        factor[new, new] = np.sqrt(max(pivot, least_pivot))
        ones[new] = one / factor[new, new]
        if new > 0 and pivot < least_pivot:
            size[0] = new + 1
            return False
    return True


@_inner
def _settle(corral: _Corral) -> bool:
    """Move to the corral's best shares, dropping flats on the way. Did the newest one stay?"""
    size, ends, coefficients, shares, factor, ones, target = corral
    stayed = True
    while True:
        n, total = size[0], 0.0
        for j in range(n - 1, -1, -1):
            value = ones[j]
            for k in _span(j + 1, n):
                value -= factor[j, k] * target[k]
            target[j] = value / factor[j, j]
            total += target[j]
        step, leaving = 1.0, -1
        for j in range(n):
            target[j] /= total
            if target[j] <= 0.0 and shares[j] <= step * (shares[j] - target[j]):
                step, leaving = shares[j] / (shares[j] - target[j] + 1e-300), j
        for j in range(n):
            shares[j] = max(shares[j] + step * (target[j] - shares[j]), 0.0)
        if leaving < 0:
            return stayed
        stayed = stayed and leaving < n - 1
        size[0] = n - 1
        for j in range(leaving + 1):
            for k in _span(leaving, n - 1):
                factor[j, k] = factor[j, k + np.uint64(1)]
        for j in range(leaving, n - 1):
            shares[j] = shares[j + 1]
            for p in range(ends.shape[1]):
                ends[j, p], coefficients[j, p] = ends[j + 1, p], coefficients[j + 1, p]
            # A Givens rotation restores the triangle that the lost column broke.
            upper, lower = factor[j, j], factor[j + 1, j + 1]
            length = np.sqrt(upper * upper + lower * lower)
            cos, sin = upper / length, lower / length
            for k in _span(j, n - 1):
                upper, lower = factor[j, k], factor[j + 1, k + np.uint64(1)]
                factor[j, k], factor[j + 1, k] = (
                    cos * upper + sin * lower,
                    cos * lower - sin * upper,
                )
            upper, lower = ones[j], ones[j + 1]
            ones[j], ones[j + 1] = cos * upper + sin * lower, cos * lower - sin * upper


@_inner
def _shortlist(
    table: Floats,
    reach: Floats,
    heights: Floats,
    flats: Ints,
    projections: Floats,
    below: float,
    ends: Ints,
    coefficients: Floats,
) -> tuple[int, float]:
    """List each endpoint's best flat with earlier ones, if its slack is ``below``.

    Returns how many were listed, and the least slack of all. Lines are priced in closed form;
    other flats are read from ``flats``, which is sorted by last endpoint.
    """
    order, listed, least, f = ends.shape[1], 0, BARRED, 0
    for a in range(len(reach)):
        best = BARRED
        if order == 2:
            best, b = _best_partner(table, reach, heights, a, a)
            if best < below:
                along = 0.5 + 0.5 * (reach[b] - reach[a]) / table[a, b]
                ends[listed, 0], coefficients[listed, 0] = b, 1.0 - along
                ends[listed, 1], coefficients[listed, 1] = a, along
        while f < len(flats) and flats[f, order - 1] == a:
            slack = 0.0
            for p in range(order):
                slack += projections[f, p] * heights[flats[f, p]]
            if slack < best and projections[f, 0] != BARRED:
                best = slack
                for p in range(order):
                    ends[listed, p], coefficients[listed, p] = flats[f, p], projections[f, p]
            f += 1
        listed += best < below
        least = min(least, best)
    return listed, least


@_inner
def _solve_pool(
    table: Floats,
    reach: Floats,
    flats: Ints,
    projections: Floats,
    corral: _Corral,
    lift: float,
    relative: float,
    absolute: float,
    until_separated: bool,
) -> tuple[float, float, int]:
    """Minimise r·r over the flats among the first ``len(reach)`` endpoints, from the corral.

    Stops when no slack is below ``-max(relative * r·r, absolute)``, or, ``until_separated``, once
    a plane parts the origin from every projection. Returns r·r, the least slack, and the number
    of steps. An empty corral stays empty if the endpoints span no flat.
    """
    size, ends, coefficients, shares, _, _, _ = corral
    n, order = len(reach), ends.shape[1]
    weights, heights = np.empty(n), np.empty(n)
    listed_ends, listed_coefficients = np.empty((n, order), np.int64), np.empty((n, order))
    listed, steps, since_sweep, sweeps, factorised = 0, 0, 0, 0, np.int64(0)
    stuck, least = False, 0.0
    while True:
        if size[0] > factorised:
            independent = _factorise(table, reach, lift, corral, factorised)
            entered = size[0]
            refused = not _settle(corral)
            if not independent and size[0] == entered:
                # A dependent flat may only take another's place, or the factor would break down.
                size[0], refused = entered - 1, True
                _settle(corral)
            # Only rounding refuses a flat. If that was the best of all, nothing more can be done.
            stuck = refused and since_sweep == 1
            since_sweep = _STEPS_PER_SWEEP if refused else since_sweep
            factorised = size[0]
        objective = _measure(table, reach, corral, weights, heights)
        below = -max(relative * objective, absolute) if size[0] else 0.5 * BARRED
        entering = -1
        for fresh in range(2):
            if fresh:
                listed, least = _shortlist(
                    table, reach, heights, flats, projections, below,
                    listed_ends, listed_coefficients,
                )  # fmt: skip
                since_sweep, sweeps = 0, sweeps + 1
            elif since_sweep >= _STEPS_PER_SWEEP or sweeps >= _MAX_SWEEPS:
                continue
            best = below
            for j in range(listed):
                slack = 0.0
                for p in range(order):
                    slack += listed_coefficients[j, p] * heights[listed_ends[j, p]]
                if slack < best:
                    best, entering = slack, j
            if entering >= 0:
                # With no r to go by, start from the flat on the nearest endpoints.
                entering = entering if size[0] else 0
                break
        if since_sweep == 0:
            separated = until_separated and size[0] > 0 and objective + least > 0.1 * objective
            if entering < 0 or separated or stuck or sweeps > _MAX_SWEEPS:
                return objective, least, steps
        if size[0] == len(shares):
            return objective, -objective, steps
        new = size[0]
        for p in range(order):
            ends[new, p] = listed_ends[entering, p]
            coefficients[new, p] = listed_coefficients[entering, p]
        shares[new] = 0.0
        size[0], steps, since_sweep = new + 1, steps + 1, since_sweep + 1


@_inner
def _append_smallest(keys: Floats, pool: Ints, start: int, count: int) -> int:
    """Put the indices of the smallest keys in ``pool`` from ``start``; return the pool's size."""
    kept = np.empty(count + 1)
    n, cutoff = 0, 0.25 * BARRED
    for a in range(len(keys)):
        key = keys[a]
        if key < cutoff:
            j = n
            while j > 0 and kept[j - 1] > key:
                kept[j], pool[start + j] = kept[j - 1], pool[start + j - 1]
                j -= 1
            kept[j], pool[start + j] = key, a
            n = min(n + 1, count)
            if n == count:
                cutoff = kept[n - 1]
    return start + n


@_inner
def _rough_slack(word: Any, odd: Any, reach_a: Any, reach: Any, height_a: Any, height: Any) -> Any:
    """Twice a line's slack less ``height_a``, in float32.

    ``word`` has the top 16 bits of 1 / table for an even row, then those for the next row.
    """
    inverse = np.uint32(word << np.uint32(16 * odd)).view(np.float32)
    return height - (reach_a - reach) * (height_a - height) * inverse


@_inner
def _sweep_corral(
    inverses: Ints, reach: Floats, heights: Floats, weights: Floats, scores: Floats
) -> None:
    """Lower each endpoint's score to the rough slack of its best line to an endpoint in use."""
    for a in range(len(weights)):
        if weights[a] != 0.0:
            reach_a, height_a, odd = reach[a], heights[a], np.bool_(a % 2)
            for b in range(len(weights)):
                word = inverses[a // 2, b]
                slack = _rough_slack(word, odd, reach_a, reach[b], height_a, heights[b])
                scores[b] = _least(scores[b], slack + height_a)


@_inner
def _sweep_rows(inverses: Ints, reach: Floats, heights: Floats, a: int, least: Floats) -> None:
    """The least rough slack of the lines to earlier endpoints, for four rows from ``a``."""
    even, odd = np.bool_(False), np.bool_(True)
    d0, d1, d2, d3 = reach[a], reach[a + 1], reach[a + 2], reach[a + 3]
    h0, h1, h2, h3 = heights[a], heights[a + 1], heights[a + 2], heights[a + 3]
    s0 = s1 = s2 = s3 = np.float32(_ROUGH_MAX)
    # Running on to a whole vector is faster than stopping, and more lines only lower the result.
    for b in range(min((a + 16) & ~15, inverses.shape[1])):
        first, second, d, h = inverses[a // 2, b], inverses[a // 2 + 1, b], reach[b], heights[b]
        s0 = _least(s0, _rough_slack(first, even, d0, d, h0, h))
        s1 = _least(s1, _rough_slack(first, odd, d1, d, h1, h))
        s2 = _least(s2, _rough_slack(second, even, d2, d, h2, h))
        s3 = _least(s3, _rough_slack(second, odd, d3, d, h3, h))
    least[a], least[a + 1], least[a + 2], least[a + 3] = s0 + h0, s1 + h1, s2 + h2, s3 + h3


@_inner
def _score_endpoints(
    table: Floats,
    inverses: Ints,
    sharpness: Floats,
    reach: Floats,
    heights: Floats,
    weights: Floats,
    objective: float,
    below: float,
    pool: Ints,
    certify: bool,
    row_least: Floats,
    scores: Floats,
) -> float:
    """Score each endpoint by a slack that it can bring, and return the least slack of any line.

    Unless told to ``certify``, it looks in two likely places first, and returns -BARRED if they
    offer a line: through the endpoints in use, and in the rows whose ``row_least`` was lowest.
    """
    n = len(reach)
    rough = np.empty((3, len(row_least)), np.float32)
    rough_reach, rough_heights, rough_scores = rough[0], rough[1], rough[2]
    lowest, farthest, least = 0.0, 0.0, 0.0
    for b in range(n):
        rough_reach[b] = _least(reach[b], _ROUGH_MAX) if reach[b] < BARRED else 0.0
        rough_heights[b] = _least(0.5 * heights[b] / objective, _ROUGH_MAX)
        rough_scores[b] = _ROUGH_MAX
        lowest = _least(lowest, heights[b])
        farthest = -_least(-farthest, -np.float64(rough_reach[b]))
    for b in range(n, len(row_least)):
        rough_reach[b], rough_heights[b] = 0.0, _ROUGH_MAX
    _sweep_corral(inverses, rough_reach, rough_heights, weights, rough_scores)
    for b in range(n):
        scores[b] = objective * rough_scores[b] if reach[b] < BARRED else BARRED
    for j in range(len(pool)):
        rough_scores[pool[j]] = 0.0
    for b in range(0 if certify else n):
        if rough_scores[b] < 0.0:
            return -BARRED

    likely = 16.0  # lowered until few rows are under it
    for _ in range(32):
        count = 0
        for a in range(n):
            count += row_least[a] < likely
        if count <= _LIKELY_ROWS * n:
            break
        likely *= 0.7
    for a in range(n):
        # Only confirmed lines count from here on, or false ones could crowd them out of the pool.
        scores[a] = max(scores[a], 0.0)
    rounding = _ROUGH_ERROR * np.sqrt(objective)
    for stage in range(2):
        for start in range(0, n, 4):
            wanted = stage == 1
            for a in range(start, start + 4):
                wanted = wanted or row_least[a] < likely
            if not wanted:
                continue
            _sweep_rows(inverses, rough_reach, rough_heights, start, row_least)
            for a in range(start, min(start + 4, n)):
                margin = rounding * (np.sqrt(farthest) + reach[a] * sharpness[a]) - lowest / 32
                if objective * row_least[a] < margin and reach[a] < BARRED:
                    slack, b = _best_partner(table, reach, heights, a, a)
                    if slack < below:
                        scores[a], scores[b] = min(scores[a], slack), min(scores[b], slack)
                    least = min(least, slack)
        if least < below and stage == 0:
            return -BARRED
    return least


@_inner
def _copy_flats(source: _Corral, target: _Corral) -> None:
    target.size[0] = source.size[0]
    for j in range(source.size[0]):
        target.shares[j] = source.shares[j]
        for p in range(source.ends.shape[1]):
            target.ends[j, p] = source.ends[j, p]
            target.coefficients[j, p] = source.coefficients[j, p]


@_inner
def _nearest_pool(reach: Floats, count: int, pool: Ints, keys: Floats) -> tuple[int, float]:
    """Fill the pool with the nearest endpoints, and bar the remote ones.

    Returns its size, and a reach typical of the point's surroundings.
    """
    for a in range(len(reach)):
        # Single precision keeps rounding from ordering endpoints that are equally far.
        keys[a] = np.float32(reach[a]) if reach[a] < BARRED else BARRED
    m = _append_smallest(keys, pool, np.int64(0), count)
    inner, outer = reach[pool[min(2, m) - 1]], reach[pool[min(FIRST_POOL, m) - 1]]
    for a in range(len(reach)):
        reach[a] = reach[a] if reach[a] <= REMOTE * inner else BARRED
    while reach[pool[m - 1]] == BARRED:
        m -= 1
    return m, max(min(outer, 100 * inner), 1e-100)


@_inner
def _next_pool(all_ends: Ints, corral: _Corral, scores: Floats, pool: Ints) -> int:
    """Pool the corral's endpoints with the best-scored others, and renumber the corral."""
    place, m = np.empty(len(scores), np.int64), np.int64(0)
    for j in range(corral.size[0]):
        for p in range(all_ends.shape[1]):
            a = all_ends[j, p]
            if scores[a] != 2 * BARRED:
                scores[a], pool[m], place[a] = 2 * BARRED, a, m
                m += 1
            corral.ends[j, p] = place[a]
    return _append_smallest(scores, pool, m, np.int64(_NEW_ENDPOINTS))


@kernel(**_OPTIONS)
def code_points(
    tables: Floats,
    inverses: Ints | None,
    sharpness: Floats,
    reaches: Floats,
    flats: Ints,
    first_pool: int,
    tol: float,
    sizes: Ints,
    all_ends: Ints,
    all_coefficients: Floats,
    all_shares: Floats,
    bounds: Floats,
) -> None:
    """Code each row of ``reaches`` over its own table, or over the only one.

    The pool starts as the ``first_pool`` nearest endpoints, taken in doubling steps. If those
    are not all, it is then rebuilt from the corral and the best-priced endpoints until no flat
    can enter; only that needs ``inverses``. Fills in each point's flats, and its ``bounds``: r·r, a
    lower bound on the least r·r, and the gap allowed. Overwrites ``reaches``.
    """
    n, capacity, order = reaches.shape[1], all_ends.shape[1], all_ends.shape[2]
    factor, ones, work = np.empty((capacity, capacity)), np.empty(capacity), np.empty(capacity)
    trial = _Corral(
        np.empty(1, np.int64), np.empty((capacity, order), np.int64),
        np.empty((capacity, order)), np.empty(capacity), factor, ones, work,
    )  # fmt: skip
    projections, pool = np.empty(flats.shape), np.empty(n + 1, np.int64)
    weights, heights, scores, row_least = np.empty(n), np.empty(n), np.empty(n), np.empty(n + 3)
    for i in range(len(reaches)):
        table, reach, ends = tables[i % len(tables)], reaches[i], all_ends[i]
        corral = _Corral(sizes[i:], ends, all_coefficients[i], all_shares[i], factor, ones, work)
        sizes[i] = 0
        for a in range(n + 3):
            row_least[a] = BARRED
        m, radius = _nearest_pool(reach, first_pool, pool, scores)
        floor, used = max(tol * NEGLIGIBLE, _LEAST_GAP) * radius, min(FIRST_POOL, m)
        for pools in range(_MAX_POOLS + 1):
            near, near_reach = np.empty((m, m)), np.empty(m)
            for a in range(m):
                near_reach[a] = reach[pool[a]]
                for b in range(a + 1):
                    near[a, b] = near[b, a] = table[pool[a], pool[b]]
            _project_on_flats(near, near_reach, flats, projections)
            while True:
                objective, least, steps = _solve_pool(
                    near, near_reach[:used], flats, projections, corral,
                    radius, tol / 8, floor / 8, used < m,
                )  # fmt: skip
                exact = sizes[i] > 0 and objective <= floor / 2
                if exact or used == m:
                    break
                used = min(2 * used, m)
            # Alone, this test lets numba skip compiling the rest of the loop.
            if inverses is None:
                break
            if exact or first_pool == n or (sizes[i] == 0 and pools > 0):
                break
            if sizes[i] == 0:
                # The nearest endpoints coincide, so any line has its other end further out.
                for a in range(n):
                    spans = table[pool[0], a] > COINCIDENT * (reach[pool[0]] + reach[a])
                    scores[a] = reach[a] if spans else BARRED
                m = used = _append_smallest(scores, pool, np.int64(1), first_pool)
                continue

            _copy_flats(corral, trial)
            for j in range(sizes[i]):
                for p in range(order):
                    trial.ends[j, p] = pool[ends[j, p]]
            _measure(table, reach, trial, weights, heights)
            # Where rounding stopped the pool short, ask no more of the other flats.
            below = min(-max(tol * objective, floor) / 4, 2 * least)
            if order == 2:
                least = _score_endpoints(
                    table, inverses, sharpness, reach, heights, weights,
                    objective, below, pool[:m], steps == 0, row_least, scores,
                )  # fmt: skip
            else:
                for a in range(n):
                    scores[a] = heights[a]
                    least = min(least, heights[a])
            if least >= below or pools == _MAX_POOLS:
                break
            m = used = _next_pool(trial.ends, corral, scores, pool)

        if sizes[i] == 0:
            # There is no flat at all, so the nearest endpoint stands alone.
            sizes[i], all_shares[i, 0], objective, least = 1, 1.0, near_reach[0], 0.0
            for p in range(order):
                ends[0, p], all_coefficients[i, 0, p] = 0, p == 0
        # Every projection lies behind a plane normal to r, and so does the best code.
        price = objective + min(least, 0.0)
        lower = price * price / objective if price > 0.0 and not exact else 0.0
        allowed = max(tol * objective, floor)

        near_reach = near_reach[:used]
        for ridge in TIE_RIDGES:
            # This diagonal adds ridge * Σ reach * weight² to r·r, and moves no projection.
            for a in range(used):
                near[a, a] = -2.0 * ridge * near_reach[a]
            _copy_flats(corral, trial)
            _, _, steps = _solve_pool(
                near, near_reach, flats, projections, trial,
                radius, _TIE_PRECISION, _TIE_PRECISION * radius, np.bool_(False),
            )  # fmt: skip
            if steps == 0:
                break
            for a in range(used):
                near[a, a] = 0.0
            tied = _measure(near, near_reach, trial, weights, heights)
            if tied - lower <= 0.9 * allowed:
                _copy_flats(trial, corral)
                objective = tied
                break
        for j in range(sizes[i]):
            for p in range(order):
                ends[j, p] = pool[ends[j, p]]
        bounds[i, 0], bounds[i, 1], bounds[i, 2] = objective, lower, allowed
