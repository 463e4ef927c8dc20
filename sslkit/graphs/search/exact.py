"""Ways to propose candidate neighbours. Exact distances then rank what they propose."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from sslkit.arrays import Floats, Ints
from sslkit.graphs.search.ranking import TIE, keep_nearest, list_within

MAX_TIED_CANDIDATES = 1_024
# Coordinates are cut off here, in units of the data's spread, so that float32 squares stay finite.
FARTHEST = 1e15


class Candidates(NamedTuple):
    """Query q's candidates are ``rows[starts[q]:starts[q + 1]]``, in rising order."""

    starts: Ints
    rows: Ints

    @classmethod
    def from_table(cls, table: Ints) -> "Candidates":
        """From one row of candidates a query, padded with -1."""
        starts = np.arange(len(table) + 1) * table.shape[1]
        return cls(starts, np.sort(table, axis=1).astype(np.int32).ravel())


class SinglePrecision:
    """Centre and scale rows so that float32 holds them well."""

    def __init__(self, points: Floats) -> None:
        sample = points[:: max(1, len(points) // 1_000)]
        self._centre = sample.mean(axis=0)
        self._factor = 1 / (np.abs(sample - self._centre).max() or 1.0)

    def __call__(self, rows: Floats) -> Floats:
        result = np.empty(rows.shape, dtype=np.float32)
        step = max(1, 2**16 // rows.shape[1])
        for start in range(0, len(rows), step):
            block = rows[start : start + step] - self._centre
            block *= self._factor
            np.clip(block, -FARTHEST, FARTHEST, out=result[start : start + step])
        return result


def as_rows(queries: Floats) -> Floats:
    """The left factor of a product that gives ‖x‖² - 2 q·x: the squared distance less ‖q‖²."""
    return np.column_stack([-2 * queries, np.ones(len(queries), dtype=np.float32)])


def as_columns(points: Floats, discount: float = 0.0) -> Floats:
    """The right factor of that product, with ‖x‖² lowered by the share ``discount``."""
    return np.column_stack([points, (1 - discount) * np.einsum("ij,ij->i", points, points)]).T


class Scan:
    """Exact: compare with every row in float32, and keep all that rounding leaves in doubt."""

    def __init__(self, points: Floats) -> None:
        self.convert = SinglePrecision(points)
        self._rounding = float((8 + np.sqrt(points.shape[1])) * np.finfo(np.float32).eps)
        self._columns = as_columns(self.convert(points), self._rounding)
        self.block_rows = max(48, 2**21 // len(points))

    @property
    def points(self) -> Floats:
        """The rows in single precision."""
        return self._columns[:-1].T

    def propose(self, queries: Floats, k: int) -> Candidates:
        queries = self.convert(queries)
        table = as_rows(queries) @ self._columns
        least = np.full((len(table), k), np.inf, dtype=np.float32)
        found = np.zeros((len(table), k), dtype=np.int32)
        every_query, every_row = (np.arange(n, dtype=np.int32) for n in table.shape)
        keep_nearest(table, every_query, every_row, least, found)
        # An entry is too low by at most twice the rounding of both norms.
        own = np.einsum("ij,ij->i", queries, queries)
        slack = 2 * self._rounding * (own + self._columns[-1][found].max(axis=1))
        bounds = least[:, -1] + slack + 4 * TIE * np.abs(least[:, -1] + own)
        listed = Candidates(np.empty(len(table) + 1, np.int64), np.empty(table.size, np.int32))
        list_within(table, bounds, *listed)
        return listed


class Tree:
    """Exact, and fast at any size when features are few."""

    block_rows = 4_096

    def __init__(self, points: Floats) -> None:
        self._tree: Any = KDTree(points, balanced_tree=False)

    def propose(self, queries: Floats, k: int) -> Candidates:
        table = np.empty((len(queries), 0), dtype=np.int32)
        pending, width = np.arange(len(queries)), min(k + 1, self._tree.n)
        while len(pending):
            distances, rows = self._tree.query(queries[pending], list(range(1, width + 1)))
            table = np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=-1)
            table[pending] = rows
            if width >= min(self._tree.n, MAX_TIED_CANDIDATES):
                break
            # Look further while the last row found ties with the k-th, unless both are copies.
            tied = distances[:, -1] < distances[:, k - 1] * (1 + TIE)
            pending, width = pending[tied], min(3 * width, self._tree.n)
        return Candidates.from_table(table)
