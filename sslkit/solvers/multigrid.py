"""An approximate inverse of a sparse positive definite matrix, by algebraic multigrid.

A Gauss-Seidel sweep removes the error that changes from row to row. What it leaves is smooth, so
a smaller matrix, over groups of rows, can remove that in the same way. The work is a few products
with the matrix, and its effect hardly depends on the size of the graph.
"""

from copy import copy
from typing import Self

import numpy as np
from scipy.linalg import lapack

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel
from sslkit.solvers.aggregation import Merger, coarsen
from sslkit.solvers.lanes import zeros
from sslkit.solvers.sweeps import Sweep
from sslkit.solvers.traversal import narrow_structure

# The coarse levels of one matrix still serve another whose entries are within this factor.
DRIFT = 10.0
# A level is solved twice over if all its visits then cost at most this share of the finest one's.
SECOND_VISIT_WORK = 0.5


@kernel()
def _split_triangles(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    position: Ints,
    ends: Ints,
    columns: Ints,
    entries: Ints,
    diagonal: Ints,
) -> None:
    """Renumber the rows, and list each one's entries below the diagonal before those above it."""
    start = np.int64(0)
    for row in range(len(order)):
        first, last = indptr[order[row]], indptr[order[row] + 1]
        low, high = start, start + np.int64(last - first) - 1
        ends[0, row], ends[2, row], start = low, high, high
        for entry in range(first, last):
            column = position[indices[entry]]
            if column == row:
                diagonal[row] = entry
                continue
            below = np.int64(column < row)
            slot = low if below else high - 1
            columns[slot], entries[slot] = column, entry
            low, high = low + below, high + below - 1
        ends[1, row] = low


class Level:
    """One matrix's sweeps. A group's rows lie side by side, so that they mostly read from cache."""

    def __init__(self, merger: Merger, group_position: Ints) -> None:
        matrix, group = merger.matrix, group_position[merger.group]
        n, self.n_groups, self.n_entries = len(group), len(group_position), matrix.nnz
        self.order = np.argsort(group, kind="stable")
        self.position, self._diagonal_entries = np.empty((2, n), dtype=np.uint32)
        self.position[self.order] = np.arange(n)
        self._group, self._share = group[self.order], merger.share[self.order]
        self._ends = np.empty((3, n), dtype=np.uint32)
        self._columns, self._entries = np.empty((2, matrix.nnz - n), dtype=np.uint32)
        layout = self._ends, self._columns, self._entries, self._diagonal_entries
        _split_triangles(*narrow_structure(matrix), self.order, self.position, *layout)
        self.fill(matrix.data)

    def fill(self, values: Floats) -> Self:
        """Take the values of a matrix with the same pattern."""
        starts, middles, stops = self._ends
        rows, ones = np.arange(len(starts), dtype=np.uint32), np.ones(len(starts))
        self.diagonal = values[self._diagonal_entries]
        self.multiply = Sweep(
            starts, stops, self._columns, values[self._entries], rows, self.diagonal, ones
        )
        relax = self.multiply._replace(own=1 / self.diagonal, scale=-1 / self.diagonal)
        # From a start at zero, a sweep reads the lower triangle, and leaves the upper as residual.
        self.smooth = relax._replace(stops=middles)
        self.restrict = relax._replace(
            starts=middles, targets=self._group, own=ones, scale=-self._share
        )
        self.correct = Sweep(rows, rows + 1, self._group, self._share, rows, ones, ones)
        self.smooth_back = relax._replace(backward=True)
        return self


class Multigrid:
    """A hierarchy of matrices. Tables given to it have their rows in the ``finest`` one's order."""

    def __init__(self, matrix: Sparse) -> None:
        mergers, coarsest = coarsen(matrix)
        self._matrix, self._factor = matrix, lapack.dpotrf(coarsest)[0]
        self._levels: list[Level] = []
        position: Ints = np.arange(len(coarsest), dtype=np.uint32)
        while mergers:
            self._levels.insert(0, Level(mergers.pop(), position))
            position = self.finest.position

    @property
    def finest(self) -> Level:
        """The level of the matrix itself."""
        return self._levels[0]

    def adapted(self, matrix: Sparse) -> "Multigrid":
        """A hierarchy for another matrix, which shares this one's coarse levels if they suit it."""
        first = self._matrix
        pairs = zip(narrow_structure(matrix), narrow_structure(first), strict=True)
        if all(np.array_equal(*pair) for pair in pairs):
            ratios = matrix.data / first.data
            if ratios.min() > 1 / DRIFT and ratios.max() < DRIFT:
                twin = copy(self)
                twin._levels = [copy(self.finest).fill(matrix.data), *self._levels[1:]]
                return twin
        return Multigrid(matrix)

    def approximate(self, rhs: Floats, out: Floats, depth: int = 0, visits: int = 1) -> None:
        """Write an estimate of A⁻¹ ``rhs`` to ``out``, by a map that is positive definite too."""
        level = self._levels[depth]
        coarse_rhs = zeros(level.n_groups, rhs.shape[1])
        level.smooth(rhs, out, out)
        level.restrict(coarse_rhs, out, coarse_rhs)
        level.correct(out, self._coarse_estimate(coarse_rhs, depth + 1, visits), out)
        level.smooth_back(rhs, out, out)

    def _coarse_estimate(self, rhs: Floats, depth: int, visits: int) -> Floats:
        if depth == len(self._levels):
            return np.ascontiguousarray(lapack.dpotrs(self._factor, rhs)[0])
        level, estimate = self._levels[depth], zeros(*rhs.shape)
        twice = 2 * visits * level.n_entries <= SECOND_VISIT_WORK * self.finest.n_entries
        self.approximate(rhs, estimate, depth, visits * (1 + twice))
        if twice:
            work = zeros(*rhs.shape)
            level.multiply(estimate, estimate, work)
            rhs -= work
            self.approximate(rhs, work, depth, 2 * visits)
            estimate += work
        return estimate
