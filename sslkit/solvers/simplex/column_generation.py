"""Column generation: price the flats outside the working set, and solve again with the best.

Most rounds price only the lines through an endpoint in use, in single precision. When those offer
nothing, all lines are priced, which either certifies the code or starts further rounds.

References
----------
Lübbecke and Desrosiers (2005), "Selected topics in column generation".
"""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import VECTORISED, inner, kernel
from sslkit.solvers.selection import insert
from sslkit.solvers.simplex.batch import Codes, Problems, gather
from sslkit.solvers.simplex.flats import BARRED, smaller
from sslkit.solvers.simplex.screening import Screen, best_lines
from sslkit.solvers.simplex.tree import PricingTable
from sslkit.solvers.simplex.wolfe import Flats, Workspace, measure, minimise

# These three were set by timing on Yale B and PIE. None affects what is certified.
NEW_FLATS = 20
# Flats with a slack below this share of r·r enter too, since they may soon be needed.
LOOK_AHEAD = 0.02
# A round on rough prices is solved only to this share of the least slack that it found.
ROUGH_TOLERANCE = 0.04
# Faces need about 12. Rounding can make the rounds cycle, and the gap then tells how far they got.
_MAX_ROUNDS = 400
# Single-precision values stop here, so that their products stay finite.
_SINGLE_MAX = 1e15


class _Prices(NamedTuple):
    """The flats about to enter, best first, and what pricing overwrites."""

    slacks: Floats  # (NEW_FLATS,)
    entering: Ints  # (NEW_FLATS,) an endpoint b, a line as (a + 1) n + b, or -1
    weights: Floats  # (n,) the folded code
    heights: Floats
    place: Ints  # (n,) an endpoint's position in the working set, and -1 between uses
    used: Ints
    single: Floats  # (3, n) reaches, heights and slacks in float32, in the order of the leaves


def generate_columns(
    table: PricingTable, problems: Problems, codes: Codes, which: Ints, tol: float, floors: Floats
) -> None:
    """Improve some problems' codes until no flat of the whole table can enter."""
    (_, capacity, order), n = codes.ends.shape, len(table.squared)
    best = np.empty(NEW_FLATS), np.empty(NEW_FLATS, np.int64)
    lists = np.full(n, -1), np.empty(n, np.int64)
    prices = _Prices(*best, np.zeros(n), np.empty(n), *lists, np.empty((3, n), np.float32))
    scratch = prices, Workspace.of(capacity, n, order), Screen.of(table)
    _generate(table, problems, codes, which, tol, floors, *scratch)


@kernel(**VECTORISED)
def _generate(
    table: PricingTable,
    problems: Problems,
    codes: Codes,
    which: Ints,
    tol: float,
    floors: Floats,
    prices: _Prices,
    workspace: Workspace,
    screen: Screen,
) -> None:
    lines = codes.ends.shape[2] == 2
    for i in which:
        reach, members, shares = problems.reaches[i], problems.members[i], codes.shares[i]
        corral, size = Flats(codes.ends[i], codes.coefficients[i]), codes.sizes[i]
        objective, least, count = codes.objectives[i], 0.0, problems.counts[i]
        for leaf in range(len(reach)):
            prices.single[0, leaf] = smaller(reach[table.leaves[leaf]], _SINGLE_MAX)
        factorised, steps, relative = size - size, 1, 1.0
        for rounds in range(_MAX_ROUNDS + 1):
            n_used = _fold(corral, shares, size, members, prices)
            rough = lines and steps > 0 and rounds < _MAX_ROUNDS // 2
            if rough:
                _price_from_corral(table, reach, members[:count], n_used, objective, prices)
            if rough and (prices.slacks[0] < 0 or relative > tol / 8):
                relative = max(tol / 8, -ROUGH_TOLERANCE * prices.slacks[0] / objective)
            else:
                _price_all(table, reach, lines, objective, prices, screen)
                # Where rounding stopped the working set short, ask no more of the other flats.
                excused = 2 * least if relative <= tol / 8 else 0.0
                below = min(-max(tol * objective, floors[i]) / 4, excused)
                least, relative = prices.slacks[0], tol / 8
                if least >= below or rounds == _MAX_ROUNDS:
                    break

            count = _next_working_set(corral.ends[:size], prices.entering, members, prices.place)
            near, near_reach = np.empty((count, count)), np.empty(count)
            gather(table.squared, reach, members, count, near, near_reach)
            size, objective, least, steps = minimise(
                near, near_reach, None, corral, shares, size, factorised,
                problems.radii[i], relative, floors[i] / 8, count < 0, workspace,
            )  # fmt: skip
            factorised = size
            if objective <= floors[i] / 2:
                break
        codes.sizes[i], codes.objectives[i], codes.least_slacks[i] = size, objective, least
        problems.counts[i] = count


@inner
def _fold(corral: Flats, shares: Floats, size: int, members: Ints, prices: _Prices) -> int:
    """Fold the corral into the weights of all endpoints, and list those in use."""
    weights, n_used = prices.weights, size - size
    for b in range(len(weights)):
        weights[b] = 0.0
    for j in range(size):
        for p in range(corral.ends.shape[1]):
            a = members[corral.ends[j, p]]
            n_used = _enlist(a, prices.used, n_used, prices.place)
            weights[a] += shares[j] * corral.coefficients[j, p]
    for k in range(n_used):
        prices.place[prices.used[k]] = -1
    return n_used


@inner
def _price_from_corral(
    table: PricingTable,
    reach: Floats,
    members: Ints,
    n_used: int,
    objective: float,
    prices: _Prices,
) -> None:
    """List the endpoints with the best lines to one in use, by rough slacks."""
    d, h, doubled = prices.single[0], prices.single[1], prices.single[2]
    used, weights, leaf_of, n = prices.used[:n_used], prices.weights, table.leaf_of, len(reach)
    for b in range(n):
        h[b], doubled[b] = d[b], _SINGLE_MAX
    # Two rows at a time halve the passes. An odd one out is paired with itself.
    for k in range(0, n_used, 2):
        a, other = used[k], used[min(k + 1, n_used - 1)]
        w, other_w = np.float32(weights[a]), np.float32(weights[other] * (other != a))
        row, other_row = table.single[leaf_of[a]], table.single[leaf_of[other]]
        for b in range(n):
            h[b] -= w * row[b] + other_w * other_row[b]
    mean = np.float32(0)
    for a in used:
        mean += np.float32(weights[a]) * h[leaf_of[a]]
    for b in range(n):
        h[b] = np.float32(0.5) * (h[b] - mean)
    for a in used:
        row, d_a, h_a = table.single[leaf_of[a]], d[leaf_of[a]], h[leaf_of[a]]
        for b in range(n):
            tilt = (d_a - d[b]) * (h_a - h[b]) / (row[b] + np.float32(1e-30))
            doubled[b] = smaller(doubled[b], h_a + h[b] - tilt)
    # Lines within the working set have been priced exactly.
    for a in members:
        doubled[leaf_of[a]] = abs(doubled[leaf_of[a]])
    for a in used:
        doubled[leaf_of[a]] = _SINGLE_MAX
    _clear(prices, 10 * LOOK_AHEAD * objective)
    for leaf in range(n):
        slack = 0.5 * doubled[leaf]
        if slack < prices.slacks[-1] and reach[table.leaves[leaf]] < BARRED:
            insert(prices.slacks, prices.entering, slack, table.leaves[leaf], slack)


@inner
def _price_all(
    table: PricingTable,
    reach: Floats,
    lines: bool,
    objective: float,
    prices: _Prices,
    screen: Screen,
) -> None:
    """List the best flats of all, by exact slacks. A point's slack is its height."""
    measure(table.squared, reach, prices.weights, prices.heights)
    _clear(prices, LOOK_AHEAD * objective if lines else BARRED)
    if lines:
        best_lines(table, reach, prices.heights, objective, screen, prices.slacks, prices.entering)
        return
    for a in range(len(reach)):
        height = prices.heights[a]
        if height < prices.slacks[-1] and reach[a] < BARRED:
            insert(prices.slacks, prices.entering, height, a, height)


@inner
def _clear(prices: _Prices, slack: float) -> None:
    for k in range(len(prices.slacks)):
        prices.slacks[k], prices.entering[k] = slack, -1


@inner
def _enlist(endpoint: int, members: Ints, count: int, place: Ints) -> int:
    """Put an endpoint in a list unless it is there. Returns the new count."""
    if place[endpoint] < 0:
        members[count], place[endpoint] = endpoint, count
        return count + 1
    return count


@inner
def _next_working_set(ends: Ints, entering: Ints, members: Ints, place: Ints) -> int:
    """Keep the corral's endpoints, add those of the ``entering`` flats, and renumber the corral."""
    n, count = len(place), len(place) - len(place)
    for j in range(len(ends)):
        for p in range(ends.shape[1]):
            ends[j, p] = members[ends[j, p]]
    for j in range(len(ends)):
        for p in range(ends.shape[1]):
            count = _enlist(ends[j, p], members, count, place)
            ends[j, p] = place[ends[j, p]]
    for flat in entering:
        if flat >= 0:
            count = _enlist(flat % n, members, count, place)
        if flat >= n:
            count = _enlist(flat // n - 1, members, count, place)
    for a in range(count):
        place[members[a]] = -1
    return count
