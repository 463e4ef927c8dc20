"""An order of the rows that depends on their contents alone."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from sslkit.arrays import Floats, Ints
from sslkit.graphs.rows import Rows
from sslkit.parallel import row_blocks

# A region's rows fit in cache. Up to a few regions' worth, so do all rows in any order.
REGION_ROWS, FEWEST_REGIONS, MOST_REGIONS = 4_000, 5, 128
BLOCK_VALUES = 100_000


def canonical_order(X: Rows, codes: Ints) -> Ints:
    """Sort rows along one fixed direction, and equal rows by their label codes.

    Whatever later breaks a tie by index then breaks it alike for any order, units or offset of
    the same data. Many rows are also grouped by region, so that neighbours are near in memory.
    """
    heights = _heights(X)
    order = np.lexsort((-codes, heights))
    n_regions = min(len(order) // REGION_ROWS, MOST_REGIONS)
    if n_regions < FEWEST_REGIONS or not isinstance(X, np.ndarray):
        return order
    # BLAS may round equal rows differently, so they take the region of the first of them.
    first_equal = order[np.searchsorted(heights[order], heights[order])]
    region = _nearest(X, _landmarks(X, order, n_regions))[first_equal]
    return order[np.argsort(region, kind="stable")]


def _heights(X: Any) -> Floats:
    direction = np.random.default_rng(0).standard_normal(X.shape[1])
    if not isinstance(X, np.ndarray):
        return X @ direction
    # Not BLAS, which may round equal rows differently by their position.
    blocks = row_blocks(len(X), 1 + BLOCK_VALUES // X.shape[1])
    return np.concatenate(
        [np.einsum("ij,j->i", X[rows].astype(float, copy=False), direction) for rows in blocks]
    )


def _landmarks(X: Floats, order: Ints, count: int) -> Floats:
    """Points among the rows, with near ones side by side."""
    rng = np.random.default_rng(0)
    rows, others = X[rng.choice(order, (2, count), replace=False)]
    # Moved off the rows, no two are equally far from a row of a grid.
    landmarks = rows + rng.uniform(0, 0.01, (count, 1)) * (others - rows)
    return landmarks[leaves_list(linkage(landmarks, "average"))]


def _nearest(X: Floats, landmarks: Floats) -> Ints:
    centre = np.median(landmarks, axis=0)
    offsets = (landmarks - centre).T
    lengths = np.square(offsets).sum(axis=0) / 2
    nearest = np.empty(len(X), dtype=np.uint16)
    for rows in row_blocks(len(X), 256):
        nearest[rows] = ((X[rows] - centre) @ offsets - lengths).argmax(axis=1)
    return nearest
