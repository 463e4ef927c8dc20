"""How much a table's rows differ across each edge of a graph."""

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel, narrow_structure
from sslkit.solvers.linear.lanes import LANES, LOOK_AHEAD, prefetch


@kernel(fastmath={"contract", "reassoc"})
def _squared_differences(indptr: Ints, indices: Ints, values: Floats, out: Floats) -> None:
    last, last_panel = np.uint64(len(indices) - 1), (values.shape[1] - 1) // LANES
    for row in range(len(values)):
        for entry in range(indptr[row], indptr[row + 1]):
            ahead = indices[min(np.uint64(entry + LOOK_AHEAD), last)]
            prefetch(values, ahead, 0)
            prefetch(values, ahead, last_panel)
            total = 0.0
            for column in range(values.shape[1]):
                total += (values[row, column] - values[indices[entry], column]) ** 2
            out[entry] = total


def squared_differences(graph: Sparse, values: Floats) -> Floats:
    """‖values[i] - values[j]‖² for each stored entry (i, j)."""
    out = np.empty(graph.nnz)
    _squared_differences(*narrow_structure(graph), np.ascontiguousarray(values, float), out)
    return out
