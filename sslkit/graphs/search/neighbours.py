"""Nearest neighbours: exact where that is quick, approximate for many rows of many features."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.graphs.search.exact import Candidates, Scan, Tree
from sslkit.graphs.search.ranking import TIE, rank_candidates
from sslkit.limits import refuse_past
from sslkit.parallel import row_blocks, spread_rows

if TYPE_CHECKING:
    from sslkit.graphs.search.inverted_lists import Cells

TREE_FEATURES = 6
EXACT_ROWS = 15_000
TUNING_ROWS = 384
FEW_QUERIES = 1_000
MAX_EDGES = 200_000_000


class Neighbours(NamedTuple):
    """Each query's neighbours, nearest first. Both arrays have shape (n_queries, k)."""

    indices: Ints
    squared_distances: Floats

    def matrix(self, values: Floats, n_columns: int) -> Sparse:
        """A sparse matrix with one of ``values`` for each neighbour. It takes ``values`` over."""
        n, k = self.indices.shape
        starts = np.arange(n + 1, dtype=np.int32) * np.int32(k)
        return csr_array((values.ravel(), self.indices.flatten(), starts), shape=(n, n_columns))


class Index(Protocol):
    """Proposes candidates, among which the k nearest are sought."""

    @property
    def block_rows(self) -> int: ...

    def propose(self, queries: Floats, k: int) -> Candidates: ...


class NeighbourSearch:
    """Finds the nearest of ``points``, an array of shape (n, d), by Euclidean distance.

    The search is exact up to 15,000 rows, and at any size up to 6 features. Past that it is seeded
    and approximate, with its effort tuned to find 97% of the true neighbours.
    """

    def __init__(self, points: Floats, *, n_jobs: int | None = None, verbose: int = 0) -> None:
        self.points = np.require(points, float, ["C", "W"])
        self.n_jobs, self.verbose = n_jobs, verbose
        self._exact = (Tree if points.shape[1] <= TREE_FEATURES else Scan)(self.points)
        self._tuned: dict[int, Index] = {}

    def query(self, k: int, queries: Floats | None = None) -> Neighbours:
        """The k nearest rows, or all that there are. With no queries, those of each other row."""
        among_themselves = queries is None
        queries = self.points if queries is None else np.require(queries, float, ["C", "W"])
        k = min(int(k), len(self.points) - among_themselves)
        _refuse_many_edges(k * len(queries), "Lower n_neighbors.")
        if k == 0:
            return Neighbours(np.empty((len(queries), 0), np.int32), np.empty((len(queries), 0)))
        return self._ask(self._index(k), k, queries, among_themselves)

    def nearest_once(self, queries: Floats) -> Ints:
        """Each query's nearest row. A few queries do not repay building an approximate index."""
        index = self._exact if len(queries) <= FEW_QUERIES else self._index(1)
        return self._ask(index, 1, queries, False).indices[:, 0]

    def _index(self, k: int) -> Index:
        if len(self.points) <= EXACT_ROWS or not isinstance(self._exact, Scan):
            return self._exact
        if k not in self._tuned:
            sample = np.random.default_rng(0).choice(len(self.points), TUNING_ROWS, replace=False)
            true = self._ask(self._exact, k + 1, self.points[sample], False).indices
            self._tuned[k] = self._cells.tuned(self.points, sample, true) or self._exact
        return self._tuned[k]

    @cached_property
    def _cells(self) -> "Cells":
        from sslkit.graphs.search.inverted_lists import (
            Cells,  # faiss is slow to import, and small fits skip it.
        )

        assert isinstance(self._exact, Scan)
        return Cells(self._exact)

    def _ask(self, index: Index, k: int, queries: Floats, among_themselves: bool) -> Neighbours:
        return spread_rows(
            _query_block,
            row_blocks(len(queries), index.block_rows),
            index,
            self.points,
            queries,
            k,
            among_themselves,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            description="Neighbours",
        )

    def within(self, radius: float) -> Sparse:
        """The squared distance of each pair of rows within ``radius``; zeros are stored."""
        centred = self.points - self.points.mean(axis=0)
        search = NearestNeighbors(radius=radius * (1 + TIE), n_jobs=self.n_jobs).fit(centred)
        sample = centred[:: max(1, len(centred) // 50)]
        found = search.radius_neighbors(sample, return_distance=False)
        _refuse_many_edges(sum(map(len, found)) * len(centred) // len(sample), "Lower the radius.")
        pairs = csr_array(search.radius_neighbors_graph(mode="distance"))
        pairs.data **= 2
        return pairs


def _refuse_many_edges(count: int, alternative: str) -> None:
    refuse_past(count, MAX_EDGES, what="A neighbour graph", unit="edges", alternative=alternative)


def _query_block(
    block: slice, index: Index, points: Floats, queries: Floats, k: int, skip_own: bool
) -> Neighbours:
    rows = queries[block]
    own = np.arange(block.start, block.stop) if skip_own else np.full(len(rows), -1)
    found = Neighbours(np.empty((len(rows), k), dtype=np.int32), np.empty((len(rows), k)))
    rank_candidates(points, rows, *index.propose(rows, k + skip_own), own, *found)
    return found
