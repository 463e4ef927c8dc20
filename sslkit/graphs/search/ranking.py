"""Kernels that pick each query's nearest rows, by exact distances and one rule for ties."""

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel

# Squared distances this close count as equal, and the lower index wins. Otherwise a change of
# units or of dtype would choose between equally near rows by its rounding.
TIE = 1e-5
CHUNK = 64
BISECTIONS = 128


@kernel(fastmath={"contract", "reassoc"})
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


@kernel()
def _any_at_most(values: Floats, start: int, bound: float) -> bool:
    """Test a chunk without branches, so that it runs in vector registers."""
    if start + CHUNK > len(values):
        return True
    hits = False
    for offset in range(CHUNK):
        hits |= values[np.uint64(start + offset)] <= bound
    return hits


@kernel()
def keep_nearest(table: Floats, queries: Ints, rows: Ints, distances: Floats, found: Ints) -> None:
    """Merge a table of distances, from ``queries`` to ``rows``, into each query's sorted best."""
    last = distances.shape[1] - 1
    for position in range(len(queries)):
        query, values = queries[position], table[position]
        worst = distances[query, last]
        for start in range(0, len(values), CHUNK):
            if not _any_at_most(values, start, worst):
                continue
            for column in range(start, min(start + CHUNK, len(values))):
                value = values[np.uint64(column)]
                if value < worst:
                    slot = last
                    while slot > 0 and distances[query, slot - 1] > value:
                        distances[query, slot] = distances[query, slot - 1]
                        found[query, slot] = found[query, slot - 1]
                        slot -= 1
                    distances[query, slot], found[query, slot] = value, rows[column]
                    worst = distances[query, last]


@kernel()
def list_within(table: Floats, bounds: Floats, starts: Ints, candidates: Ints) -> None:
    """List the columns of each row of ``table`` that are at most that row's bound."""
    count = 0
    for query in range(len(table)):
        starts[query], values = count, table[query]
        for start in range(0, len(values), CHUNK):
            if _any_at_most(values, start, bounds[query]):
                for column in range(start, min(start + CHUNK, len(values))):
                    if values[np.uint64(column)] <= bounds[query]:
                        candidates[count] = column
                        count += 1
    starts[len(table)] = count


@kernel()
def bounds_for_count(table: Floats, count: int, lows: Floats, highs: Floats) -> None:
    """Lower ``highs`` until ``count`` entries of each row are at most it; more if some tie.

    Counting runs in vector registers, so bisection is several times quicker than selection.
    """
    for query in range(len(table)):
        low, high, values = lows[query], highs[query], table[query]
        for _ in range(BISECTIONS):
            middle, below = np.float32(0.5) * (low + high), np.int32(0)
            for column in range(len(values)):
                below = np.int32(below + (values[column] <= middle))
            low, high = (middle, high) if below < count else (low, middle)
            if below == count:
                break
        highs[query] = high
