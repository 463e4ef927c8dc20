"""Rank each query's candidate neighbours by exact distances, with one rule for ties."""

from typing import Any, NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import VECTORISED, kernel, narrow_structure
from sslkit.graphs.rows import Rows
from sslkit.solvers.selection import insert

# Squared distances this close count as equal, and the lower index wins. Otherwise a change of
# units or of dtype would choose between equally near rows by its rounding: 1e-7 in float32.
TIE = 1e-5


class Candidates(NamedTuple):
    """Query q's candidates are ``rows[starts[q]:starts[q + 1]]``, in rising order."""

    starts: Ints
    rows: Ints

    @classmethod
    def from_table(cls, table: Ints) -> Candidates:
        """From one row of candidates a query, padded with -1."""
        table = np.sort(table.astype(np.int32, copy=False), axis=1)
        real = table >= 0
        return cls(np.append(0, real.sum(axis=1).cumsum()), table[real])


def squared_distances(points: Rows, queries: Rows, candidates: Candidates) -> Floats:
    """From each query to each of its candidates, as sums of squared differences in float64."""
    out = np.empty(len(candidates.rows))
    if isinstance(points, np.ndarray):
        assert isinstance(queries, np.ndarray)
        _dense_distances(points, queries, *candidates, out)
    else:
        assert not isinstance(queries, np.ndarray)
        own = *narrow_structure(queries), queries.data.astype(float, copy=False)
        arrays: Any = *narrow_structure(points), points.data, *own, *candidates, out
        _sparse_distances(*arrays)
    return out


def nearest(
    points: Rows, queries: Rows, candidates: Candidates, k: int, skipped: Ints
) -> tuple[Ints, Floats]:
    """Each query's k nearest candidates but ``skipped[q]``, and their squared distances."""
    shape = len(skipped), k
    indices, distances = np.full(shape, -1, dtype=np.int32), np.full(shape, np.inf)
    exact = squared_distances(points, queries, candidates)
    _keep_nearest(*candidates, exact, skipped, indices, distances)
    return indices, distances


@kernel(allocates=False, **VECTORISED)
def _dense_distances(
    points: Floats, queries: Floats, starts: Ints, rows: Ints, out: Floats
) -> None:
    for query in range(len(queries)):
        for entry in range(starts[query], starts[query + 1]):
            row, total = rows[entry], 0.0
            for feature in range(points.shape[1]):
                difference = np.float64(points[row, feature]) - queries[query, feature]
                total += difference * difference
            out[entry] = total


@kernel(allocates=False)
def _sparse_distances(
    indptr: Ints,
    columns: Ints,
    values: Floats,
    query_indptr: Ints,
    query_columns: Ints,
    query_values: Floats,
    starts: Ints,
    rows: Ints,
    out: Floats,
) -> None:
    """Merge the two rows' sorted columns."""
    for query in range(len(starts) - 1):
        for entry in range(starts[query], starts[query + 1]):
            i, i_stop = np.int64(indptr[rows[entry]]), indptr[rows[entry] + 1]
            j, j_stop = np.int64(query_indptr[query]), query_indptr[query + 1]
            total = 0.0
            while i < i_stop and j < j_stop:
                left, right = columns[i] <= query_columns[j], query_columns[j] <= columns[i]
                difference = left * values[i] - right * query_values[j]
                total, i, j = total + difference * difference, i + left, j + right
            for rest in range(i, i_stop):
                total += np.float64(values[rest]) * values[rest]
            for rest in range(j, j_stop):
                total += query_values[rest] * query_values[rest]
            out[entry] = total


@kernel(allocates=False)
def _keep_nearest(
    starts: Ints, rows: Ints, exact: Floats, skipped: Ints, indices: Ints, distances: Floats
) -> None:
    for query in range(len(skipped)):
        for entry in range(starts[query], starts[query + 1]):
            rank_as = exact[entry] * (1 + TIE)
            if rank_as < distances[query, -1] and rows[entry] != skipped[query]:
                insert(distances[query], indices[query], exact[entry], rows[entry], rank_as)
