"""From rows to points in the learned metric, and from points to the graph of codes."""

from typing import Any

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.estimators.robust.code_graph import code_graph
from sslkit.estimators.robust.metric import Metric
from sslkit.estimators.robust.scaling import is_word_counts, without_wild_rows
from sslkit.graphs.search import NeighbourSearch
from sslkit.parallel import row_blocks, spread_rows

# The metric is learned from a sample. Word counts need a larger one, and it costs them little.
METRIC_ROWS, WORD_COUNT_ROWS, PILOT_ROWS = 4_000, 20_000, 3_000
BLOCK_VALUES = 2_000_000
LEAST_DENSITY = 0.01


def learn_metric(X: Any, distinct: Ints, n_neighbors: int, n_jobs: int | None) -> Metric:
    """The metric of the ``distinct`` rows of X. A pilot graph whitens that of signals."""
    chosen = np.random.default_rng(0).permutation(distinct)
    count = WORD_COUNT_ROWS if is_word_counts(X[chosen[:20]]) else METRIC_ROWS
    sample = without_wild_rows(X[chosen[:count]])
    metric = Metric.of(sample)
    if metric.is_table:
        return metric
    Z = metric.flat(sample[:PILOT_ROWS])
    return metric.whitened(Z, link(NeighbourSearch(metric.lifted(Z), n_jobs=n_jobs), n_neighbors))


def place(X: Any, rows: Ints, metric: Metric, n_jobs: int | None) -> Floats:
    """The points of some ``rows`` of X."""
    width = X.shape[1] if isinstance(X, np.ndarray) else metric.axes.shape[1]
    blocks = row_blocks(len(rows), max(BLOCK_VALUES // max(width, 200), 32))
    return spread_rows(_place_block, blocks, X, rows, metric, n_jobs=n_jobs)


def link(search: NeighbourSearch, n_neighbors: int, *, by_density: bool = False) -> Sparse:
    """The graph of codes among the points of ``search``.

    Codes do not see scale, so a thin bridge between two clusters conducts as well as their middles.
    ``by_density`` weakens the edges of the points whose neighbours are farther off than is usual.
    """
    neighbours = search.query(n_neighbors)
    graph = code_graph(search.points, neighbours, n_jobs=search.n_jobs, verbose=search.verbose)
    if by_density and graph.nnz:
        radii = neighbours.squared_distances[:, -1]
        usual = np.median(radii) or 1.0
        factors = np.maximum(usual / np.maximum(radii, usual), LEAST_DENSITY)
        graph.data *= np.repeat(factors, np.diff(graph.indptr)) * factors[graph.indices]
    return graph


def _place_block(block: slice, X: Any, rows: Ints, metric: Metric) -> Floats:
    return metric(X[rows[block]])
