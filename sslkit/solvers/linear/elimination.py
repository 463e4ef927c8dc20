"""Solve a grounded Laplacian system by removing rows, with no subtraction.

Removing a row joins its neighbours to each other. Each pivot is then the *sum* of the weights that
leave its row (Grassmann, Taksar and Heyman's rule), so a weight of 1e-200 beside a weight of 1
still counts, where Cholesky's differences would lose it.

Throughout, ``sources`` holds each row's tie to the ground in column 0, and the right-hand sides
after it.

References
----------
Grassmann, Taksar and Heyman (1985), "Regenerative analysis and steady state distributions for
Markov chains".
"""

import numpy as np
from scipy.sparse import diags_array

from sslkit.arrays import Floats, Mask, Sparse
from sslkit.compiling import VECTORISED, kernel
from sslkit.limits import refuse_past

# Each dense copy of this many rows takes 0.5 GB, and this many sparse entries take 1.2 GB.
DENSE_ROWS, MAX_FILL = 8_000, 100_000_000
# Sparse rounds pay only while more rows than this remain, with under this share of pairs joined.
FEW_ROWS, SPARSE_SHARE = 1_000, 0.02
# Rows removed between matrix products: enough to keep BLAS busy, and few enough to stay in cache.
PANEL_ROWS = 48


@kernel(allocates=False, **VECTORISED)
def _solve_panel(panel: Floats, ground: int) -> None:
    """Rewrite a panel's rows as averages over the columns that lie beyond the panel."""
    for pivot in range(panel.shape[0]):
        leaving = panel[pivot, pivot + 1 :]
        total = 0.0
        for column in range(ground - pivot):
            total += leaving[column]
        for column in range(len(leaving)):
            leaving[column] /= total
        for row in range(panel.shape[0]):
            weight = panel[row, pivot]
            if row != pivot and weight != 0.0:
                target = panel[row, pivot + 1 :]
                for column in range(len(leaving)):
                    target[column] += weight * leaving[column]


def _eliminate_dense(weights: Floats, sources: Floats) -> Floats:
    rest = np.hstack([weights, sources])
    averages = []
    while len(rest):
        size = min(max(PANEL_ROWS, len(rest) // 24), len(rest))
        panel = rest[:size].copy()
        _solve_panel(panel, len(rest))
        averages.append(panel[:, size:])
        joined = rest[size:, :size] @ averages[-1]
        joined += rest[size:, size:]
        rest = joined
    values = np.empty((0, sources.shape[1]))
    for average in reversed(averages):
        values = np.vstack([average[:, : len(values)] @ values + average[:, len(values) :], values])
    return values


def _cheapest_rows(weights: Sparse) -> Mask:
    """Rows with fewer edges than each of their neighbours: no two of them are joined."""
    edges = np.diff(weights.indptr)
    cost = edges + np.random.default_rng(0).random(len(edges))
    # Both directions, since underflow can leave an entry without its mirror image.
    rows, columns = np.repeat(np.arange(len(edges)), edges), weights.indices
    cheapest = np.ones(len(edges), dtype=bool)
    cheapest[np.where(cost[rows] > cost[columns], rows, columns)] = False
    return cheapest


def eliminate(weights: Sparse, sources: Floats) -> Floats:
    """Return the solution for each right-hand side. Every row needs a path to the ground."""
    rounds = []
    while (n := weights.shape[0]) > DENSE_ROWS or (
        n > FEW_ROWS and weights.nnz < SPARSE_SHARE * n * n
    ):
        gone = _cheapest_rows(weights)
        leaving, staying = weights[gone][:, ~gone], weights[~gone]
        refuse_past(
            weights.nnz + int(np.square(np.diff(leaving.indptr), dtype=np.int64).sum()),
            MAX_FILL,
            what="Exact elimination, which weights of such different sizes need,",
            unit="edges",
            alternative="Use a larger width or sigma, or leave them at their defaults.",
        )
        totals = leaving.sum(axis=1) + sources[gone, 0]
        leaving.data /= np.repeat(totals, np.diff(leaving.indptr))
        offset = sources[gone] / totals[:, None]
        rounds.append((gone, leaving, offset))
        entering = staying[:, gone]
        weights = staying[:, ~gone] + entering @ leaving
        weights = (weights - diags_array(weights.diagonal())).tocsr()
        sources = sources[~gone] + entering @ offset
    values = _eliminate_dense(weights.toarray(), sources)
    for gone, leaving, offset in reversed(rounds):
        known, values = values, np.empty((len(gone), values.shape[1]))
        values[~gone], values[gone] = known, leaving @ known + offset
    return values[:, 1:]
