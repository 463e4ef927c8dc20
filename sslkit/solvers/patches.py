"""Cut a sparse matrix's rows into patches of neighbours, and sum the matrix over them."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel
from sslkit.solvers.traversal import flood, narrow_structure

# Keeps the patches' matrix positive definite where rounding hides a weak tie to the labels.
RIDGE = 1e-13
# Below this, all rows fit in cache in any order.
CACHED_ROWS = 20_000
# How much of a patch's pull on the tour is left after each further patch.
MEMORY = 0.98


class Patches(NamedTuple):
    """Each row's patch, and the dense matrix between the patches."""

    of_row: Ints
    matrix: Floats


@kernel()
def _sum_over_patches(indptr: Ints, indices: Ints, data: Floats, patch: Ints, out: Floats) -> None:
    for row in range(len(patch)):
        for entry in range(indptr[row], indptr[row + 1]):
            out[patch[row], patch[indices[entry]]] += data[entry]


def _tour(ties: Floats) -> Ints:
    """Visit next the patch that is most tied to the last few, whose rows are still in cache."""
    pull, tour = np.zeros(len(ties)), np.empty(len(ties), dtype=int)
    for step in range(len(ties)):
        tour[step] = patch = pull.argmax()
        pull = MEMORY * pull + ties[patch]
        pull[patch] = -np.inf
    return tour


def patches(matrix: Sparse) -> Patches:
    """Group the rows by their nearest of about 2√n seeds; rows out of reach share a last patch."""
    n = matrix.shape[0]
    count = min(int(2 * np.sqrt(n)), n // 16 + 1)
    seed = flood(matrix, np.random.default_rng(0).choice(n, count, replace=False)).seed
    of_row = np.where(seed < 0, count, seed).astype(np.uint32)
    summed = np.diag(RIDGE * np.bincount(of_row, matrix.diagonal()))
    _sum_over_patches(*narrow_structure(matrix), matrix.data, of_row, summed)
    if n <= CACHED_ROWS:
        return Patches(of_row, summed)
    tour = _tour(np.abs(summed))
    return Patches(tour.argsort().astype(np.uint32)[of_row], summed[np.ix_(tour, tour)])
