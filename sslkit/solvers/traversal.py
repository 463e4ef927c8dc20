"""Breadth-first search from many rows at once."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Ints, Mask, Sparse
from sslkit.compiling import kernel


class Flood(NamedTuple):
    """For each row, the position of its nearest seed and the hops to it; -1 if there is none."""

    seed: Ints
    hops: Ints


@kernel()
def _flood(indptr: Ints, indices: Ints, queue: Ints, n_seeds: int, seed: Ints, hops: Ints) -> None:
    head, tail = 0, n_seeds
    while head < tail:
        row = queue[head]
        head += 1
        for entry in range(indptr[row], indptr[row + 1]):
            neighbour = indices[entry]
            if seed[neighbour] < 0:
                seed[neighbour] = seed[row]
                hops[neighbour] = hops[row] + 1
                queue[tail] = neighbour
                tail += 1


def flood(graph: Sparse, seeds: Ints) -> Flood:
    """Follow the stored entries of ``graph``, from row to column, out of distinct ``seeds``."""
    queue, seed, hops = np.full((3, graph.shape[0]), -1, dtype=np.int32)
    queue[: len(seeds)] = seeds
    seed[seeds] = np.arange(len(seeds))
    hops[seeds] = 0
    _flood(*narrow_structure(graph), queue, len(seeds), seed, hops)
    return Flood(seed, hops)


def reached_from(graph: Sparse, sources: Mask) -> Mask:
    """Mark the rows that some path leads to from a source."""
    return flood(graph, np.flatnonzero(sources)).seed >= 0


def narrow_structure(graph: Sparse) -> tuple[Ints, Ints]:
    """``indptr`` and ``indices`` in one unsigned type: kernels compile once and never wrap."""
    return (
        graph.indptr.astype(np.int32, copy=False).view(np.uint32),
        graph.indices.astype(np.int32, copy=False).view(np.uint32),
    )
