"""Breadth-first search from many rows at once, along the stored entries from row to column."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from sslkit.arrays import Ints, Mask, Sparse


def _search(graph: Sparse, sources: Ints) -> tuple[Ints, Ints]:
    """The order of visits and each row's predecessor, from one extra row joined to the sources."""
    n = graph.shape[0]
    indices = np.concatenate([graph.indices, sources], dtype=np.int32)
    indptr = np.append(graph.indptr, len(indices)).astype(np.int32)
    # The search never reads the weights, so one number stands for them all.
    ones = np.broadcast_to(1.0, len(indices))
    return breadth_first_order(csr_array((ones, indices, indptr), shape=(n + 1, n + 1)), n)


def reached_from(graph: Sparse, sources: Mask) -> Mask:
    """Mark the rows that some path leads to from a source."""
    return _search(graph, np.flatnonzero(sources))[1][:-1] >= 0


def hops_from(graph: Sparse, sources: Ints) -> Ints:
    """The fewest edges from one of the rows ``sources`` to each row; -1 if no path leads there."""
    ancestor, root = _search(graph, sources)[1], graph.shape[0]
    hops = (ancestor >= 0).astype(np.int32)
    ancestor[ancestor < 0] = root
    # Pointer jumping: each pass doubles the distance to the ancestor.
    while (ancestor != root).any():
        hops, ancestor = hops + hops[ancestor], ancestor[ancestor]
    return hops[:-1] - 1
