"""Exact search by a k-d tree, which is fast at any size when features are few."""

from typing import Any

import numpy as np
from scipy import spatial
from sklearn import neighbors

from sslkit.arrays import Floats
from sslkit.graphs.search.ranking import TIE, Candidates

# More rows than this at one distance are not told apart by their index.
MAX_TIED_CANDIDATES = 1_024


class KDTree:
    """SciPy's tree for the rows' own neighbours, and scikit-learn's for other queries.

    The first is the quicker among the rows. The second keeps a tight box around each node, which
    makes it about seven times quicker for queries that lie far from a curve of 10,000 rows.
    """

    block_rows = 4_096

    def __init__(self, points: Floats, own_queries: bool) -> None:
        self._n_points = len(points)
        self._tree: Any = (
            spatial.KDTree(points, balanced_tree=False)
            if own_queries
            else neighbors.KDTree(points, leaf_size=16)
        )

    def propose(self, queries: Floats, k: int, own: slice | None) -> Candidates:
        table = np.empty((len(queries), 0), dtype=np.int32)
        pending, width = np.arange(len(queries)), min(k + 1, self._n_points)
        while len(pending):
            distances, rows = self._tree.query(queries[pending], width)
            table = np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=-1)
            table[pending] = rows
            if width >= min(self._n_points, MAX_TIED_CANDIDATES):
                break
            # Look further while the last row found ties with the k-th, unless both are duplicates.
            tied = distances[:, -1] < distances[:, k - 1] * (1 + TIE)
            pending, width = pending[tied], min(3 * width, self._n_points)
        return Candidates.from_table(table)
