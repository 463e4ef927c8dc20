"""Kernels that pick each query's nearest rows, by exact distances and one rule for ties."""

import numpy as np
from numba import njit

from sslkit.arrays import Floats, Ints

# Squared distances this close count as equal, and the lower index wins. Otherwise a change of
# units or of dtype would choose between equally near rows by its rounding.
TIE = 1e-5


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"})
def rank_candidates(
    points: Floats,
    queries: Floats,
    starts: Ints,
    candidates: Ints,
    own: Ints,
    indices: Ints,
    distances: Floats,
) -> None:
    """Fill ``indices`` and squared ``distances`` with each query's nearest candidates.

    Query q has ``candidates[starts[q]:starts[q + 1]]``, in rising order; it skips ``own[q]``.
    """
    last = indices.shape[1] - 1
    for query in range(len(queries)):
        for slot in range(last + 1):
            indices[query, slot], distances[query, slot] = -1, np.inf
        for entry in range(starts[query], starts[query + 1]):
            row = candidates[entry]
            if row < 0 or row == own[query]:
                continue
            distance = 0.0
            for feature in range(points.shape[1]):
                distance += (points[row, feature] - queries[query, feature]) ** 2
            slot = last + 1
            while slot > 0 and distance * (1 + TIE) < distances[query, slot - 1]:
                slot -= 1
                if slot < last:
                    indices[query, slot + 1] = indices[query, slot]
                    distances[query, slot + 1] = distances[query, slot]
            if slot <= last:
                indices[query, slot], distances[query, slot] = row, distance


@njit(nogil=True, cache=True, fastmath={"contract"})
def screen(
    products: Floats,
    norms: Floats,
    query_norms: Floats,
    rounding: float,
    best: Floats,
    starts: Ints,
    candidates: Ints,
) -> None:
    """List the rows that could be among the ``len(best)`` nearest, given rounded inner products."""
    above, below = np.float32(1 + rounding), np.float32(1 - rounding)
    two = np.float32(2)
    count = 0
    for query in range(len(products)):
        inner = products[query]
        for slot in range(len(best)):
            best[slot] = np.inf
        worst = best[-1]
        for row in range(len(norms)):
            at_most = above * norms[row] - two * inner[row]
            if at_most < worst:
                slot = len(best) - 1
                while slot > 0 and best[slot - 1] > at_most:
                    best[slot] = best[slot - 1]
                    slot -= 1
                best[slot] = at_most
                worst = best[-1]
        own = query_norms[query]
        cut = np.float32(worst + 2 * rounding * own + 4 * TIE * abs(worst + own))
        starts[query] = count
        for row in range(len(norms)):
            if below * norms[row] - two * inner[row] <= cut:
                candidates[count] = row
                count += 1
    starts[len(products)] = count
