"""Edge weights from squared distances."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from sslkit.arrays import Floats, Sparse
from sslkit.graphs.search import Neighbours
from sslkit.parallel import BLOCK_ROWS, row_blocks
from sslkit.solvers.linear import SMALLEST_WEIGHT

# With a width of its own, a row's farthest neighbour gets the weight exp(-FALL_OFF).
# 4 is the value of Calder and others (2020), "Poisson learning".
FALL_OFF = 4.0
# Steps of symmetric Sinkhorn scaling. A few take the hubs' degrees most of the way.
BALANCING_ROUNDS = 3


def gaussian(squared_distances: Floats, squared_width: float | Floats) -> Floats:
    """exp(-d² / width²)."""
    weights = squared_distances / -squared_width
    return np.maximum(np.exp(weights, out=weights), SMALLEST_WEIGHT, out=weights)


def own_squared_widths(neighbours: Neighbours) -> Floats:
    """A width for each row, from the distance to its farthest neighbour. Shape (n, 1)."""
    farthest = neighbours.squared_distances.max(axis=1, keepdims=True, initial=0.0)
    return np.where(farthest > 0, farthest / FALL_OFF, 1.0)


def self_tuning(neighbours: Neighbours) -> Floats:
    """Gaussian weights with each row's own width: between exp(-4) and 1, in any units."""
    return gaussian(neighbours.squared_distances, own_squared_widths(neighbours))


def gaussian_neighbours(neighbours: Neighbours, width: float | None) -> Floats:
    """Gaussian weights of one ``width`` or, if that is None, with each row's own."""
    if width is None:
        return self_tuning(neighbours)
    return gaussian(neighbours.squared_distances, width**2)


def inverse_distance(squared_distances: Floats) -> Floats:
    """1 / d, with d raised to a thousandth of the longest distance in its row of the array."""
    distances = np.sqrt(squared_distances)
    longest = distances.max(axis=-1, keepdims=True, initial=0.0)
    scale = np.where(longest > 0, longest, longest.max(initial=0.0) or 1.0)
    return 1 / np.maximum(distances, 1e-3 * scale)


def symmetrise(weights: Sparse) -> Sparse:
    """Give each pair the larger of its two weights, and drop self-loops and negative weights."""
    both = csr_array(weights.maximum(weights.T))
    if (loops := both.diagonal()).any():
        both = csr_array(both - diags_array(loops))
    np.maximum(both.data, 0.0, out=both.data)
    both.eliminate_zeros()
    return both


def balanced(weights: Sparse) -> Sparse:
    """Add each pair's two weights, and divide by the rows' degrees until all are near 1.

    With many features, a few rows are the neighbours of very many. A label on such a hub would
    outweigh the others, and walks would cross between classes through it.
    """
    both = csr_array(weights + weights.T)
    scale = np.ones(both.shape[0])
    for _ in range(BALANCING_ROUNDS):
        degrees = scale * (both @ scale)
        scale /= np.sqrt(np.where(degrees > 0, degrees, 1.0))
    # One product for both of a pair's entries keeps them equal to the last bit.
    for rows in row_blocks(len(scale), BLOCK_ROWS):
        ends = both.indptr[rows.start : rows.stop + 1]
        entries = slice(ends[0], ends[-1])
        both.data[entries] *= np.repeat(scale[rows], np.diff(ends)) * scale[both.indices[entries]]
    return both
