"""How much a table's rows differ across each edge of a graph."""

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import VECTORISED, kernel, narrow_structure


@kernel(allocates=False, **VECTORISED)
def _squared_differences(indptr: Ints, indices: Ints, values: Floats, out: Floats) -> None:
    for row in range(len(values)):
        for entry in range(indptr[row], indptr[row + 1]):
            total = 0.0
            for column in range(values.shape[1]):
                difference = values[row, column] - values[indices[entry], column]
                total += difference * difference
            out[entry] = total


def squared_differences(graph: Sparse, values: Floats) -> Floats:
    """‖values[i] - values[j]‖² for each stored entry (i, j)."""
    out = np.empty(graph.nnz)
    _squared_differences(*narrow_structure(graph), np.ascontiguousarray(values, float), out)
    return out
