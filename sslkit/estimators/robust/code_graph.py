"""A graph of sparse codes: link the rows that rebuild each other, or are rebuilt alike."""

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel, narrow_structure
from sslkit.graphs.affinity import symmetrise
from sslkit.graphs.linear_neighbourhoods import local_grams, neighbourhood_blocks
from sslkit.graphs.search import Neighbours
from sslkit.parallel import row_blocks, spread_rows
from sslkit.solvers.simplex import simplex_weights

RIDGE = 0.5
# A near copy would take a row's whole code, and the pair would leave the graph. So no neighbour
# is charged less than this share of the squared distance to the neighbour of this rank.
NEAR_COPY_SHARE, NEAR_COPY_RANK = 0.1, 5
POWER = 3
FAINT_EDGE = 1e-3
# The nearest rows are always linked, however weakly, so that sharpening cuts off no islands.
N_THREADS, THREAD = 10, 1e-5
_BLOCK_ROWS = 20_000


def ridge_codes(
    points: Floats,
    neighbours: Neighbours,
    queries: Floats | None = None,
    *,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Floats:
    """Minimise ‖x - Σ a_j x_j‖² + RIDGE Σ a_j² ‖x - x_j‖² over the simplex, for each x.

    This is Tao et al.'s Eq. 5 with P = 1 among near rows. The ridge makes the code unique, and a
    local average where few features would allow an exact reconstruction. Returns shape (n, k).
    """
    least: Floats = np.zeros(len(neighbours.indices))
    if queries is None:
        queries = points
        least = NEAR_COPY_SHARE * neighbours.squared_distances[:, :NEAR_COPY_RANK].max(axis=1)
    return spread_rows(
        _block_codes,
        neighbourhood_blocks(neighbours.indices, points.shape[1]),
        points,
        queries,
        neighbours,
        least,
        n_jobs=n_jobs,
        verbose=verbose,
        description="Codes",
    )


def _block_codes(
    rows: slice, points: Floats, queries: Floats, neighbours: Neighbours, least: Floats
) -> Floats:
    grams = local_grams(points, queries[rows], neighbours.indices[rows])
    k = grams.shape[1]
    distances = np.maximum(neighbours.squared_distances[rows], least[rows, None])
    grams[:, range(k), range(k)] = (1 + RIDGE) * distances
    return simplex_weights(grams)


def code_graph(
    points: Floats, neighbours: Neighbours, *, n_jobs: int | None = None, verbose: int = 0
) -> Sparse:
    """W = (B + B B)³, entry by entry between neighbours, where B = A + A' and A holds the codes."""
    n = len(points)
    if n == 1:
        return csr_array((1, 1))
    # The stages share one name, so that each frees the one before.
    graph = neighbours.matrix(ridge_codes(points, neighbours, n_jobs=n_jobs, verbose=verbose), n)
    graph.eliminate_zeros()
    graph = graph + graph.T
    blocks = row_blocks(n, _BLOCK_ROWS)
    weights = spread_rows(_block_weights, blocks, graph, neighbours.indices, n_jobs=n_jobs)
    graph = neighbours.matrix(weights, n)
    graph.eliminate_zeros()
    return symmetrise(graph)


def _block_weights(rows: slice, links: Sparse, indices: Ints) -> Floats:
    wanted, own = indices[rows], np.zeros(len(indices))
    weights = np.empty(wanted.shape)
    _short_paths(*narrow_structure(links), links.data, rows.start, wanted, own, weights)
    weights **= POWER
    strongest = weights.max(axis=1, keepdims=True)
    weights[weights < FAINT_EDGE * strongest] = 0.0
    weights[:, :N_THREADS] += THREAD * strongest
    return weights


@kernel()
def _short_paths(
    indptr: Ints, indices: Ints, data: Floats, first: int, wanted: Ints, own: Floats, totals: Floats
) -> None:
    """The ``wanted`` entries of B + B B, for the rows from ``first`` on. ``own`` is all zeros."""
    for row in range(wanted.shape[0]):
        for entry in range(indptr[first + row], indptr[first + row + 1]):
            own[indices[entry]] = data[entry]
        for rank in range(wanted.shape[1]):
            other = wanted[row, rank]
            total = own[other]
            for entry in range(indptr[other], indptr[other + 1]):
                total += data[entry] * own[indices[entry]]
            totals[row, rank] = total
        for entry in range(indptr[first + row], indptr[first + row + 1]):
            own[indices[entry]] = 0.0
