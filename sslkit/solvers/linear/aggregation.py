"""Merge a symmetric matrix's rows into small, tightly tied groups, level upon level."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel, narrow_structure
from sslkit.solvers.differences import squared_differences
from sslkit.solvers.linear.lanes import LANES
from sslkit.solvers.linear.sweeps import Sweep

GROUP_ROWS = 16
ROUNDS = 3
SMOOTHINGS = 8
# A row whose best groups are full does not settle for a tie below this share of its strongest.
WEAK_TIE = 0.3
COARSEST_ROWS = 300
# A level that keeps more than this share of the links is too dear to sweep, and is merged again.
KEPT_LINKS = 0.6
# Keeps a merged matrix positive definite where rounding hides a weak tie to the labels.
RIDGE = 1e-13
# A coarse level's sweeps skip links below this share of the diagonal, in rows that can spare them.
FAINT_LINK, SPARED_SHARE = 0.01, 0.3


class Network(NamedTuple):
    """The matrix diag(``diagonal``) - ``links``. The links store nothing on their diagonal."""

    diagonal: Floats
    links: Sparse

    @classmethod
    def of(cls, matrix: Sparse) -> "Network":
        """Take a sparse matrix apart."""
        diagonal, links = matrix.diagonal(), -csr_array(matrix)
        rows = np.repeat(np.arange(len(diagonal), dtype=np.int32), np.diff(links.indptr))
        links.data[links.indices == rows] = 0.0
        links.eliminate_zeros()
        return cls(diagonal, links)


class Merger(NamedTuple):
    """A matrix, and the share of its group's value that each of its rows takes."""

    network: Network
    group: Ints
    share: Floats


def coarsen(network: Network) -> tuple[list[Merger], Floats]:
    """The mergers, finest first, and the dense matrix that the last one leaves."""
    mergers: list[Merger] = []
    while not mergers or len(network.diagonal) > COARSEST_ROWS:
        merger, coarse = _merged(network)
        most_links = KEPT_LINKS * network.links.nnz
        while coarse.links.nnz > most_links and len(coarse.diagonal) > COARSEST_ROWS:
            (_, group, share), coarse = _merged(coarse)
            merger = Merger(network, group[merger.group], share[merger.group] * merger.share)
        mergers.append(merger._replace(network=_thinned(network)) if mergers else merger)
        network = coarse
    return mergers, np.diag(network.diagonal) - network.links.toarray()


def _merged(network: Network) -> tuple[Merger, Network]:
    (diagonal, links), n = network, len(network.diagonal)
    group, pull, strength = np.arange(n, dtype=np.int32), np.zeros(n), np.zeros(n)
    (indptr, indices), size = narrow_structure(links), np.ones_like(group)
    _regroup(indptr, indices, links.data, _roughness(network), group, size, pull, strength)
    # A row that its diagonal holds in place, as a firm label's is, must not hold its group too.
    share = np.minimum(strength / diagonal, 1.0)
    # Rows with no links need no group, and would never get fewer: they all go in the first.
    group[strength == 0] = 0
    group = ((np.bincount(group) > 0).cumsum(dtype=np.int32) - 1)[group]
    expand = csr_array((share, group, np.arange(n + 1, dtype=np.int32)))
    inside, between = Network.of(-expand.T.tocsr() @ (links @ expand))
    coarse_diagonal = np.bincount(group, (share**2 + RIDGE) * diagonal) + inside
    return Merger(network, group, share), Network(coarse_diagonal, between)


def _thinned(network: Network) -> Network:
    """Drop faint links with their part of the diagonal. The next level still knows of them."""
    (diagonal, links), n = network, len(network.diagonal)

    def below(limits: Floats) -> Sparse:
        bound = limits[links.indices]
        np.minimum(bound, np.repeat(limits, np.diff(links.indptr)), out=bound)
        faint = (links.data > 0) & (links.data < bound)
        return csr_array((links.data * faint, links.indices, links.indptr), shape=(n, n))

    limits = FAINT_LINK * diagonal
    limits[below(limits) @ np.ones(n) > SPARED_SHARE * diagonal] = 0.0
    dropped = below(limits)
    kept = csr_array((links.data - dropped.data, links.indices.copy(), links.indptr.copy()), (n, n))
    kept.eliminate_zeros()
    return Network(diagonal - dropped @ np.ones(n), kept)


def _roughness(network: Network) -> Floats:
    """How much smoothed noise still differs across each link.

    A link between two clusters may weigh as much as any other, but a group that spans it would
    blur the very error that the coarse levels are there to remove.
    """
    (diagonal, links), n = network, len(network.diagonal)
    indptr, indices = narrow_structure(links)
    rows, noise = np.arange(n, dtype=np.uint32), np.random.default_rng(0).uniform(-1, 1, (n, LANES))
    smooth = Sweep(indptr[:-1], indptr[1:], indices, links.data, rows, np.zeros(n), 1 / diagonal)
    for _ in range(SMOOTHINGS):
        smooth(noise, noise, noise)
    squares = squared_differences(links, noise)
    return np.sqrt(np.maximum(squares, 1e-20, out=squares), out=squares)


@kernel(error_model="numpy")
def _regroup(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    roughness: Floats,
    group: Ints,
    size: Ints,
    pull: Floats,
    strength: Floats,
) -> None:
    """Move each row to the group that pulls it most and has room; at last, leave none alone.

    ``strength`` gets the summed size of each row's links.
    """
    for round_ in range(ROUNDS + 1):
        for row in range(len(group)):
            best, strongest, total = group[row], 0.0, 0.0
            if round_ == ROUNDS and size[best] > 1:
                continue
            size[best] -= 1
            for entry in range(indptr[row], indptr[row + 1]):
                tie = abs(data[entry]) / roughness[entry]
                pull[group[indices[entry]]] += tie
                strongest, total = max(strongest, tie), total + abs(data[entry])
            most = WEAK_TIE * strongest
            for entry in range(indptr[row], indptr[row + 1]):
                other = group[indices[entry]]
                # Not "at least": a row must join a group even where its ties have overflowed.
                if not pull[other] < most and (size[other] < GROUP_ROWS or round_ == ROUNDS):
                    best, most = other, pull[other]
                pull[other] = 0.0
            size[best] += 1
            group[row], strength[row] = best, total
