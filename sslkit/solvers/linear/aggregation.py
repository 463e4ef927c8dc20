"""The coarse levels of algebraic multigrid, by plain aggregation.

Rows are gathered in small aggregates by label propagation over their strengths of connection. A
connection is strong if its weight is large and its algebraic distance is small. The next level is
the Galerkin product P'AP, where the prolongation P gives each row a share of its aggregate's value.

References
----------
Livne and Brandt (2012), "Lean algebraic multigrid (LAMG): fast graph Laplacian linear solver".
Chen and Safro (2011), "Algebraic distance on graphs".
Falgout and Schroder (2014), "Non-Galerkin coarse grids for algebraic multigrid".
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel, narrow_structure
from sslkit.solvers.differences import squared_differences
from sslkit.solvers.linear.sweeps import PANEL, Sweep

# The constants were set by timing solves on neighbour graphs of images, blobs and points in the
# plane. They change the number of iterations only: the solvers check their own answers.
AGGREGATE_ROWS = 16
ROUNDS = 3
# Gauss-Seidel sweeps over the test vectors that measure algebraic distance.
SMOOTHINGS = 8
# A row whose best aggregates are full does not settle for less than this share of its strongest.
STRENGTH_THRESHOLD = 0.3
# A dense solve of this many rows takes about as long as the calls that one more level would.
COARSEST_ROWS = 300
# A level that keeps more than this share of the links is too dear to sweep, and is coarsened again.
KEPT_LINKS = 0.6
# Keeps a coarse matrix positive definite where rounding hides a weak connection to the labels.
RIDGE = 1e-13
# A coarse level's sweeps skip links below this share of the diagonal, in rows that can spare them.
WEAK_CONNECTION, SPARED_SHARE = 0.01, 0.3


class SplitMatrix(NamedTuple):
    """The matrix diag(``diagonal``) - ``links``. The links store nothing on their diagonal."""

    diagonal: Floats
    links: Sparse

    @classmethod
    def of(cls, whole: Sparse) -> SplitMatrix:
        """Split a sparse matrix."""
        diagonal, links = whole.diagonal(), -csr_array(whole)
        rows = np.repeat(np.arange(len(diagonal), dtype=np.int32), np.diff(links.indptr))
        links.data[links.indices == rows] = 0.0
        links.eliminate_zeros()
        return cls(diagonal, links)


class Prolongation(NamedTuple):
    """A matrix, each row's aggregate, and the share of the aggregate's value that the row takes."""

    matrix: SplitMatrix
    aggregate: Ints
    share: Floats


def coarsen(matrix: SplitMatrix) -> tuple[list[Prolongation], Floats]:
    """The prolongations, finest first, and the dense matrix that the last one leaves."""
    levels: list[Prolongation] = []
    while not levels or len(matrix.diagonal) > COARSEST_ROWS:
        (_, aggregate, share), coarse = _coarsened(matrix)
        most_links = KEPT_LINKS * matrix.links.nnz
        while coarse.links.nnz > most_links and len(coarse.diagonal) > COARSEST_ROWS:
            further, coarse = _coarsened(coarse)
            aggregate, share = further.aggregate[aggregate], further.share[aggregate] * share
        levels.append(Prolongation(_sparsified(matrix) if levels else matrix, aggregate, share))
        matrix = coarse
    return levels, np.diag(matrix.diagonal) - matrix.links.toarray()


def _coarsened(matrix: SplitMatrix) -> tuple[Prolongation, SplitMatrix]:
    (diagonal, links), n = matrix, len(matrix.diagonal)
    aggregate, pull, degree = np.arange(n, dtype=np.int32), np.zeros(n), np.zeros(n)
    distances, size = _algebraic_distances(matrix), np.ones_like(aggregate)
    _aggregate(*narrow_structure(links), links.data, distances, aggregate, size, pull, degree)
    del distances  # Makes room for the products below.
    # A row that its diagonal holds in place, as a firm label's is, must not hold its aggregate too.
    share = np.minimum(degree / diagonal, 1.0)
    # Rows with no links need no aggregate, and would never get fewer: they all go in the first.
    aggregate[degree == 0] = 0
    aggregate = ((np.bincount(aggregate) > 0).cumsum(dtype=np.int32) - 1)[aggregate]
    prolong = csr_array((share, aggregate, np.arange(n + 1, dtype=np.int32)))
    inside, between = SplitMatrix.of(-prolong.T.tocsr() @ (links @ prolong))
    coarse_diagonal = np.bincount(aggregate, (share**2 + RIDGE) * diagonal) + inside
    return Prolongation(matrix, aggregate, share), SplitMatrix(coarse_diagonal, between)


def _sparsified(matrix: SplitMatrix) -> SplitMatrix:
    """Drop weak connections with their part of the diagonal. The next level still knows of them."""
    (diagonal, links), n = matrix, len(matrix.diagonal)

    def below(limits: Floats) -> Sparse:
        bound = limits[links.indices]
        np.minimum(bound, np.repeat(limits, np.diff(links.indptr)), out=bound)
        weak = (links.data > 0) & (links.data < bound)
        return csr_array((links.data * weak, links.indices, links.indptr), shape=(n, n))

    limits = WEAK_CONNECTION * diagonal
    limits[below(limits) @ np.ones(n) > SPARED_SHARE * diagonal] = 0.0
    dropped = below(limits)
    kept = csr_array((links.data - dropped.data, links.indices.copy(), links.indptr.copy()), (n, n))
    kept.eliminate_zeros()
    return SplitMatrix(diagonal - dropped @ np.ones(n), kept)


def _algebraic_distances(matrix: SplitMatrix) -> Floats:
    """How much smoothed noise still differs across each link.

    A link between two clusters may weigh as much as any other, but an aggregate that spans it
    would blur the very error that the coarse levels are there to remove.
    """
    (diagonal, links), n = matrix, len(matrix.diagonal)
    indptr, indices = narrow_structure(links)
    rows, noise = np.arange(n, dtype=np.uint32), np.random.default_rng(0).uniform(-1, 1, (n, PANEL))
    smooth = Sweep(indptr[:-1], indptr[1:], indices, links.data, rows, np.zeros(n), 1 / diagonal)
    for _ in range(SMOOTHINGS):
        smooth(noise, noise, noise)
    squares = squared_differences(links, noise)
    return np.sqrt(np.maximum(squares, 1e-20, out=squares), out=squares)


@kernel(allocates=False, error_model="numpy")
def _aggregate(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    distances: Floats,
    aggregate: Ints,
    size: Ints,
    pull: Floats,
    degree: Floats,
) -> None:
    """Move each row to the aggregate that pulls it most and has room; at last, leave none alone.

    ``degree`` gets the summed size of each row's links.
    """
    for round_ in range(ROUNDS + 1):
        for row in range(len(aggregate)):
            best, strongest, total = aggregate[row], 0.0, 0.0
            if round_ == ROUNDS and size[best] > 1:
                continue
            size[best] -= 1
            for entry in range(indptr[row], indptr[row + 1]):
                strength = abs(data[entry]) / distances[entry]
                pull[aggregate[indices[entry]]] += strength
                strongest, total = max(strongest, strength), total + abs(data[entry])
            most = STRENGTH_THRESHOLD * strongest
            for entry in range(indptr[row], indptr[row + 1]):
                other = aggregate[indices[entry]]
                # Not "at least": a row must join one even where its strengths have overflowed.
                if not pull[other] < most and (size[other] < AGGREGATE_ROWS or round_ == ROUNDS):
                    best, most = other, pull[other]
                pull[other] = 0.0
            size[best] += 1
            aggregate[row], degree[row] = best, total
