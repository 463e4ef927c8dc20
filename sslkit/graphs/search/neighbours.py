"""Nearest neighbours: exact where that is quick, approximate for many rows of many features."""

from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.graphs.rows import Rows, as_rows, like
from sslkit.graphs.search.brute_force import DenseScan, SparseScan
from sslkit.graphs.search.inverted_lists import InvertedLists
from sslkit.graphs.search.kd_tree import KDTree
from sslkit.graphs.search.ranking import TIE, Candidates, nearest
from sslkit.limits import refuse_past
from sslkit.parallel import row_blocks, spread_rows

# With more features, a k-d tree visits most of its leaves.
TREE_FEATURES = 6
# Up to here brute force takes a few seconds at most, and the papers' sets all stay exact.
EXACT_ROWS = 15_000
# Their 3,840 true neighbours measure a recall of 97% to within about half a point.
TUNING_ROWS = 384
# Building and tuning inverted lists costs about as much as this many exact queries.
FEW_QUERIES = 1_000
# Each copy of such a graph takes 2.4 GB.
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

    def propose(self, queries: Any, k: int, own: slice | None) -> Candidates:
        """``own`` says which of the index's rows the queries are, if any."""


class NeighbourSearch:
    """Finds the nearest of ``points``, an array of shape (n, d), by Euclidean distance.

    The rows may be float32 or sparse, and are not copied. The search is exact up to 15,000 rows,
    and at any size for sparse rows or up to 6 features. Otherwise it is seeded and approximate,
    with its effort tuned to find 97% of the true neighbours.
    """

    def __init__(self, points: Rows, *, n_jobs: int | None = None, verbose: int = 0) -> None:
        self.points: Any = as_rows(points)
        self.n_jobs, self.verbose = n_jobs, verbose
        self._trees: dict[bool, KDTree] = {}
        self._tuned: dict[int, Index] = {}

    def query(self, k: int, queries: Rows | None = None) -> Neighbours:
        """The k nearest rows, or all that there are. With no queries, those of each other row."""
        own = queries is None
        rows = self.points if own else like(queries, self.points)
        k, n_queries = min(int(k), self.points.shape[0] - own), rows.shape[0]
        _refuse_many_edges(k * n_queries, "Lower n_neighbors.")
        if k == 0:
            return Neighbours(np.empty((n_queries, 0), np.int32), np.empty((n_queries, 0)))
        return self._ask(self._index(k, own), k, rows, own)

    def nearest_once(self, queries: Rows) -> Ints:
        """Each query's nearest row. A few queries do not repay building an approximate index."""
        index = self._index(1, own=False, exact=queries.shape[0] <= FEW_QUERIES)
        return self._ask(index, 1, like(queries, self.points), False).indices[:, 0]

    def _index(self, k: int, own: bool, exact: bool = False) -> Index:
        n_rows, n_features = self.points.shape
        if n_features <= TREE_FEATURES:
            if own not in self._trees:
                self._trees[own] = KDTree(self.points, own)
            return self._trees[own]
        if exact or n_rows <= EXACT_ROWS or isinstance(self._scan, SparseScan):
            return self._scan
        if k not in self._tuned:
            sample = np.random.default_rng(0).choice(n_rows, TUNING_ROWS, replace=False)
            true, distances = self._ask(self._scan, k + 1, self.points[sample], False)
            tuned = self._lists.tuned(self.points, sample, true, distances[:, -1])
            self._tuned[k] = tuned or self._scan
        return self._tuned[k]

    @cached_property
    def _scan(self) -> DenseScan | SparseScan:
        return (DenseScan if isinstance(self.points, np.ndarray) else SparseScan)(self.points)

    @cached_property
    def _lists(self) -> InvertedLists:
        assert isinstance(self._scan, DenseScan)
        return InvertedLists(self._scan, self.n_jobs)

    def _ask(self, index: Index, k: int, queries: Rows, own: bool) -> Neighbours:
        return spread_rows(
            _query_block,
            row_blocks(queries.shape[0], index.block_rows),
            *(index, self.points, queries, k, own),
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            description="Neighbours",
        )

    def within(self, radius: float) -> Sparse:
        """The squared distance of each pair of rows within ``radius``; zeros are stored."""
        centred = self.points.astype(float)
        if isinstance(centred, np.ndarray):
            centred -= centred.mean(axis=0)
        n_rows = centred.shape[0]
        search = NearestNeighbors(radius=radius * (1 + TIE), n_jobs=self.n_jobs).fit(centred)
        sample = centred[:: max(1, n_rows // 50)]
        found = search.radius_neighbors(sample, return_distance=False)
        _refuse_many_edges(sum(map(len, found)) * n_rows // len(found), "Lower the radius.")
        pairs = csr_array(search.radius_neighbors_graph(mode="distance"))
        pairs.data **= 2
        return pairs


def _refuse_many_edges(count: int, alternative: str) -> None:
    refuse_past(count, MAX_EDGES, what="A neighbour graph", unit="edges", alternative=alternative)


def _query_block(
    block: slice, index: Index, points: Rows, queries: Rows, k: int, own: bool
) -> Neighbours:
    rows = queries[block]
    skipped = np.arange(block.start, block.stop) if own else np.full(rows.shape[0], -1)
    candidates = index.propose(rows, k + own, block if own else None)
    return Neighbours(*nearest(points, rows, candidates, k, skipped))
