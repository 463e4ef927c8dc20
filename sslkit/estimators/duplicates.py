"""A neighbour graph for rows that repeat often.

A row with as many copies as neighbours would be joined to its copies alone. So the graph is built
on the distinct rows, and every other copy hangs on its group's representative by one edge.
"""

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Ints, Sparse
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.rows import Rows

# Fewer repeats than these leave most of each row's neighbours to other rows, and the plain graph
# of the papers serves.
DISTINCT_SHARE, FEW_COPIES = 0.9, 4


def frequent_duplicates(X: Rows, n_neighbors: int) -> Duplicates | None:
    """The groups of equal rows of a sorted X, if they would crowd out the other neighbours."""
    groups = Duplicates.of(X)
    n_distinct = len(groups.sizes)
    crowded = groups.sizes.max() > max(n_neighbors / 2, FEW_COPIES)
    if n_distinct > 1 and (crowded or n_distinct < DISTINCT_SHARE * X.shape[0]):
        return groups
    return None


def with_copies(graph: Sparse, groups: Duplicates) -> Sparse:
    """Extend an undirected graph on the distinct rows to all rows.

    A copy's edge weighs as much as all the edges of an average row, so that a label on a copy
    counts as much as the group's neighbours together.
    """
    own = groups.repeated(groups.representatives)
    copies, edges = np.flatnonzero(own != np.arange(len(own))), graph.tocoo()
    weight = edges.data.sum() / len(groups.sizes) or 1.0
    rows = np.concatenate([groups.representatives[edges.row], copies, own[copies]])
    columns = np.concatenate([groups.representatives[edges.col], own[copies], copies])
    weights = np.concatenate([edges.data, np.full(2 * len(copies), weight)])
    return csr_array((weights, (np.int32(rows), np.int32(columns))), shape=(len(own),) * 2)


def voting_order(groups: Duplicates, codes: Ints) -> Ints:
    """Reorder each group so that an unlabelled copy represents it, or else its commonest label.

    The labelled copies then vote. A label on the representative itself would outweigh them all.
    """
    group = groups.repeated(np.arange(len(groups.sizes)))
    pairs = group * (codes.max() + 2) + codes + 1
    _, pair, votes = np.unique(pairs, return_inverse=True, return_counts=True)
    return np.lexsort((codes, -votes[pair], codes >= 0, group))
