"""An order of the rows that depends on their contents alone."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from sslkit.arrays import Floats, Ints
from sslkit.parallel import row_blocks

# A region's rows fit in cache. Up to a few regions' worth, so do all rows in any order.
REGION_ROWS, FEWEST_REGIONS, MOST_REGIONS = 4_000, 5, 128


def canonical_order(X: Floats, codes: Ints) -> Ints:
    """Sort rows along one fixed direction, and equal rows by their label codes.

    Whatever later breaks a tie by index then breaks it alike for any order, units or offset of
    the same data. Many rows are also grouped by region, so that neighbours are near in memory.
    """
    direction = np.random.default_rng(0).standard_normal(X.shape[1])
    # Not BLAS, which may round equal rows differently by their position.
    heights = np.einsum("ij,j->i", X, direction)
    order = np.lexsort((-codes, heights))
    n_regions = min(len(X) // REGION_ROWS, MOST_REGIONS)
    if n_regions < FEWEST_REGIONS:
        return order
    # For the same reason, equal rows take the region of the first of them.
    first_equal = order[np.searchsorted(heights[order], heights[order])]
    region = _nearest(X, _landmarks(X, order, n_regions))[first_equal]
    return order[np.argsort(region, kind="stable")]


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
