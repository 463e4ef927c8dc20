"""Nearest neighbours among distinct rows.

A row's copy rebuilds it perfectly, so codes that may use copies cut each group of equal rows off
from the rest of the graph.
"""

import numpy as np

from sslkit.arrays import Floats, Ints, Mask
from sslkit.graphs.neighbours import NeighbourSearch


class DistinctSearch:
    """Searches ``points``, with the first of each group of equal rows standing for the group."""

    def __init__(self, points: Floats, *, n_jobs: int | None = None, verbose: int = 0) -> None:
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
        rows = np.ascontiguousarray(points + 0.0).view(f"V{points.itemsize * points.shape[1]}")
        _, first, group = np.unique(rows.ravel(), return_index=True, return_inverse=True)
        # If all rows are equal, their copies are the only neighbours there are.
        leader = first[group] if len(first) > 1 else np.arange(len(points))
        self._leaders, self._group = np.unique(leader, return_inverse=True)
        distinct = points if len(self._leaders) == len(points) else points[self._leaders]
        self._search = NeighbourSearch(distinct, n_jobs=n_jobs, verbose=verbose)

    def query(self, k: int, queries: Floats | None = None) -> Ints:
        """The indices of the k nearest distinct rows, of each query or else of each own row."""
        found = self._leaders[self._search.query(k, queries).indices]
        return found[self._group] if queries is None else found

    def equalise(self, values: Floats, trusted: Mask) -> None:
        """Give equal rows one value: the mean of the ``trusted`` among them, or else of all."""
        n_groups = len(self._leaders)
        if n_groups < len(self._group):
            counted = trusted | (np.bincount(self._group, trusted) == 0)[self._group]
            totals = np.zeros((n_groups, values.shape[1]))
            np.add.at(totals, self._group[counted], values[counted])
            values[:] = (totals / np.bincount(self._group, counted)[:, None])[self._group]
