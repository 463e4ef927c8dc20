"""The endpoints as the leaves of a tree, with near ones side by side, for screening their lines."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner, kernel
from sslkit.solvers.simplex.flats import smaller

# A node's children fill one cache line in float32. A fourth level would prune almost nothing.
BRANCHES, LEVELS = 16, 3
# A split by 2-means takes this many steps, with each mean stood for by this many of its rows.
_STEPS, _SAMPLE = 3, 16


class PricingTable(NamedTuple):
    """Squared distances between endpoints, none above 1, and the tree over them."""

    squared: Floats  # (n, n)
    leaves: Ints  # (n,) the endpoint at each leaf
    leaf_of: Ints  # (n,) the reverse
    starts: Ints  # (LEVELS + 1,) each level's first node, from the leaves up
    single: Floats  # (n, leaves) the distances in float32, with rows and columns in leaf order
    floors: Floats  # (n, inner nodes) the least distance from a leaf to another under each node

    @classmethod
    def of(cls, squared: Floats) -> PricingTable:
        """Prepare a table of squared distances."""
        n = len(squared)
        leaves = _locality_order(squared, np.arange(n))
        widths = [-(-n // BRANCHES ** (level + 1)) * BRANCHES for level in range(LEVELS)]
        starts = np.cumsum([0, *widths])
        single, floors = _aligned(n, widths[0]), _aligned(n, sum(widths[1:]))
        single[:, n:], floors[:] = 1.0, 1.0
        _fill(squared, leaves, starts[1:] - starts[1], single, floors)
        return cls(squared, leaves, np.argsort(leaves), starts, single, floors)


def _aligned(n_rows: int, n_columns: int) -> Floats:
    """A float32 table that starts a cache line, so that no node's children straddle two."""
    memory = np.empty(n_rows * n_columns + BRANCHES, np.float32)
    first = -memory.ctypes.data % (4 * BRANCHES) // 4
    return memory[first : first + n_rows * n_columns].reshape(n_rows, n_columns)


def _locality_order(squared: Floats, rows: Ints) -> Ints:
    """Split by 2-means, again and again, at the boundaries of the tree's nodes."""
    if len(rows) <= BRANCHES:
        return rows
    unit = BRANCHES if len(rows) <= BRANCHES**2 else BRANCHES**2
    cut = -(-len(rows) // unit) // 2 * unit
    far = rows[squared[rows[0], rows].argmax()]
    halves = [np.array([far]), rows[squared[far, rows].argmax(), None]]
    for _ in range(_STEPS):
        left, right = (squared[half[:, None], rows].sum(axis=0) / len(half) for half in halves)
        rows = rows[np.argsort(left - right, kind="stable")]
        halves = [half[:: 1 + len(half) // _SAMPLE] for half in (rows[:cut], rows[cut:])]
    return np.append(_locality_order(squared, rows[:cut]), _locality_order(squared, rows[cut:]))


@kernel(allocates=False)
def _fill(squared: Floats, leaves: Ints, starts: Ints, single: Floats, floors: Floats) -> None:
    for row in range(len(leaves)):
        distances = squared[leaves[row]]
        for leaf in range(len(leaves)):
            single[row, leaf] = distances[np.uint64(leaves[leaf])]
        single[row, row] = 1.0
        for node in range(single.shape[1] // BRANCHES):
            least = np.float32(1)
            for child in range(BRANCHES):
                least = smaller(least, single[row, np.uint64(BRANCHES * node + child)])
            floors[row, node] = least
        single[row, row] = 0.0
        reduce_levels(floors[row], starts, np.float32(-1))


@inner
def reduce_levels(values: Floats, starts: Ints, sign: np.float32) -> None:
    """Give each node the greatest of its children's values or, with a sign of -1, the least."""
    for level in range(len(starts) - 2):
        for node in range((starts[level + 1] - starts[level]) // BRANCHES):
            first, best = starts[level] + BRANCHES * node, np.float32(-np.inf)
            for child in range(BRANCHES):
                value = sign * values[np.uint64(first + child)]
                best = value if value > best else best
            values[starts[level + 1] + node] = sign * best
