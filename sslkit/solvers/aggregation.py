"""Merge a symmetric matrix's rows into small, tightly tied groups, level upon level."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel
from sslkit.solvers.differences import squared_differences
from sslkit.solvers.lanes import LANES
from sslkit.solvers.sweeps import Sweep
from sslkit.solvers.traversal import narrow_structure

GROUP_ROWS = 16
ROUNDS = 3
SMOOTHINGS = 8
# A row whose best groups are full does not settle for a tie below this share of its strongest.
WEAK_TIE = 0.3
COARSEST_ROWS = 300
# A level that keeps more than this share of the entries is too dear to sweep, and is merged again.
KEPT_ENTRIES = 0.6
# Keeps a merged matrix positive definite where rounding hides a weak tie to the labels.
RIDGE = 1e-13


class Merger(NamedTuple):
    """A matrix, and the share of its group's value that each of its rows takes."""

    matrix: Sparse
    group: Ints
    share: Floats


@kernel()
def _regroup(indptr: Ints, indices: Ints, ties: Floats, group: Ints, pull: Floats) -> None:
    """Move each row to the group that pulls it most and has room; at last, leave none alone."""
    size = np.ones_like(group)
    for round_ in range(ROUNDS + 1):
        for row in range(len(group)):
            best, strongest = group[row], 0.0
            if round_ == ROUNDS and size[best] > 1:
                continue
            size[best] -= 1
            for entry in range(indptr[row], indptr[row + 1]):
                if indices[entry] != row:
                    pull[group[indices[entry]]] += ties[entry]
                    strongest = max(strongest, ties[entry])
            most = WEAK_TIE * strongest
            for entry in range(indptr[row], indptr[row + 1]):
                other = group[indices[entry]]
                if pull[other] > most and (size[other] < GROUP_ROWS or round_ == ROUNDS):
                    best, most = other, pull[other]
                pull[other] = 0.0
            size[best] += 1
            group[row] = best


def _ties(matrix: Sparse, diagonal: Floats) -> Floats:
    """Each entry's size, over how much smoothed noise still differs across it.

    An edge between two clusters may weigh as much as any other, but a group that spans it would
    blur the very error that the coarse levels are there to remove (Livne and Brandt 2012).
    """
    n, (indptr, indices) = len(diagonal), narrow_structure(matrix)
    rows, noise = np.arange(n, dtype=np.uint32), np.random.default_rng(0).uniform(-1, 1, (n, LANES))
    smooth = Sweep(indptr[:-1], indptr[1:], indices, matrix.data, rows, np.ones(n), -1 / diagonal)
    for _ in range(SMOOTHINGS):
        smooth(noise, noise, noise)
    ties = squared_differences(matrix, noise)
    np.sqrt(np.maximum(ties, 1e-20, out=ties), out=ties)
    return np.abs(np.divide(matrix.data, ties, out=ties), out=ties)


def _merged(matrix: Sparse) -> tuple[Merger, Sparse]:
    n, diagonal = matrix.shape[0], matrix.diagonal()
    if not diagonal.min() > 0:
        raise np.linalg.LinAlgError(
            "The matrix is not positive definite, or its weights are too small for floating point."
        )
    group = np.arange(n, dtype=np.int32)
    _regroup(*narrow_structure(matrix), _ties(matrix, diagonal), group, np.zeros(n))
    # A row that its diagonal holds in place, as a firm label's is, must not hold its group too.
    share = np.clip(
        np.add.reduceat(np.abs(matrix.data), matrix.indptr[:-1]) / diagonal - 1, 0.0, 1.0
    )
    # Rows with no ties need no group, and would never get fewer: they all go in the first.
    group[share == 0] = 0
    used = np.bincount(group) > 0
    group = (used.cumsum(dtype=np.int32) - 1)[group]
    expand = csr_array((share, group, np.arange(n + 1, dtype=np.int32)))
    coarse = csr_array(expand.T.tocsr() @ matrix @ expand)
    return Merger(matrix, group, share), coarse + _diagonal(RIDGE * np.bincount(group, diagonal))


def _diagonal(values: Floats) -> Sparse:
    rows = np.arange(len(values) + 1, dtype=np.int32)
    return csr_array((values, rows[:-1], rows))


def coarsen(matrix: Sparse) -> tuple[list[Merger], Floats]:
    """The mergers, finest first, and the dense matrix that the last one leaves."""
    mergers: list[Merger] = []
    while not mergers or matrix.shape[0] > COARSEST_ROWS:
        merger, coarse = _merged(matrix)
        while coarse.nnz > KEPT_ENTRIES * matrix.nnz and coarse.shape[0] > COARSEST_ROWS:
            (_, group, share), coarse = _merged(coarse)
            merger = Merger(matrix, group[merger.group], share[merger.group] * merger.share)
        mergers.append(merger)
        matrix = coarse
    return mergers, matrix.toarray()
