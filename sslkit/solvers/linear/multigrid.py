"""An approximate inverse of a sparse positive definite matrix, by algebraic multigrid.

A Gauss-Seidel sweep removes the error that changes from row to row. What it leaves is smooth, so
a smaller matrix, over aggregates of rows, can remove that in the same way. The work is a few
products with the matrix, and its effect hardly depends on the size of the graph. The cycle is a
V-cycle, or a W-cycle on the levels where that is cheap.

References
----------
Trottenberg, Oosterlee and Schüller (2001), "Multigrid", chapter 2 and appendix A.
"""

import numpy as np
from scipy.linalg import lapack

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel, narrow_structure
from sslkit.solvers.linear.aggregation import Prolongation, SplitMatrix, coarsen
from sslkit.solvers.linear.sweeps import Sweep, table

# The coarse tables of one solve, by name and depth. A new one would cost a fault on every page.
type Workspace = dict[tuple[str, int], Floats]

# The coarse levels of one matrix still serve another whose entries are within this factor.
DRIFT = 10.0
# A level is solved twice over if all its visits then cost at most this share of the finest one's.
W_CYCLE_WORK = 0.5


@kernel(allocates=False)
def _split_triangles(
    indptr: Ints,
    indices: Ints,
    order: Ints,
    position: Ints,
    ends: Ints,
    columns: Ints,
    source: Ints,
) -> None:
    """Renumber the rows, and list each one's entries below the diagonal before those above it."""
    start = np.int64(0)
    for row in range(len(order)):
        first, last = indptr[order[row]], indptr[order[row] + 1]
        low, high = start, start + np.int64(last - first)
        ends[0, row], ends[2, row], start = low, high, high
        for entry in range(first, last):
            column = position[indices[entry]]
            below = np.int64(column < row)
            slot = low if below else high - 1
            columns[slot], source[slot] = column, entry
            low, high = low + below, high + below - 1
        ends[1, row] = low


@kernel(allocates=False)
def _gather(values: Floats, source: Ints, out: Floats) -> None:
    """numpy's ``take`` would first copy all of ``source`` to 64 bits."""
    for slot in range(len(out)):
        out[slot] = values[source[slot]]


@kernel(allocates=False)
def _within_drift(values: Floats, first: Floats) -> bool:
    far = False
    for entry in range(len(values)):
        far |= (values[entry] > DRIFT * first[entry]) | (first[entry] > DRIFT * values[entry])
    return not far


class Level:
    """One matrix's sweeps. An aggregate's rows lie side by side, and so mostly read from cache."""

    def __init__(self, prolongation: Prolongation, coarse_position: Ints) -> None:
        links, aggregate = prolongation.matrix.links, coarse_position[prolongation.aggregate]
        n, self.n_aggregates, self.size = (
            len(aggregate),
            len(coarse_position),
            links.nnz + len(aggregate),
        )
        self.order = np.argsort(aggregate, kind="stable")
        rows, ones = np.arange(n, dtype=np.uint32), np.ones(n)
        self.position = np.empty_like(rows)
        self.position[self.order] = rows
        aggregate, share = aggregate[self.order], prolongation.share[self.order]

        ends = np.empty((3, n), dtype=np.uint32)
        columns, self._source = np.empty((2, links.nnz), dtype=np.uint32)
        structure = narrow_structure(links)
        _split_triangles(*structure, self.order, self.position, ends, columns, self._source)
        starts, middles, stops = ends
        self._links, self.diagonal, self.inverse = np.empty(links.nnz), np.empty(n), np.empty(n)
        self.fill(prolongation.matrix)

        whole = Sweep(starts, stops, columns, self._links, rows, self.inverse, self.inverse)
        self.multiply = whole._replace(own=self.diagonal, scale=-ones)
        # From a start at zero, a sweep reads the lower triangle, and leaves the upper as residual.
        self.smooth = whole._replace(stops=middles)
        self.restrict = whole._replace(starts=middles, targets=aggregate, own=ones, scale=share)
        self.correct = Sweep(rows, rows + 1, aggregate, share, rows, ones, ones)
        self.smooth_back = whole._replace(backward=True)

    def fill(self, matrix: SplitMatrix) -> None:
        """Take the values of a matrix with the same pattern."""
        _gather(matrix.links.data, self._source, self._links)
        self.diagonal[:] = matrix.diagonal[self.order]
        self.inverse[:] = 1 / self.diagonal


class Multigrid:
    """A hierarchy of matrices. Tables given to it have their rows in the ``finest`` one's order."""

    def __init__(self, matrix: SplitMatrix, may_adopt: bool = True) -> None:
        prolongations, coarsest = coarsen(matrix)
        self._first = matrix if may_adopt else None
        self._factor = lapack.dpotrf(np.asarray(coarsest, np.float64))[0]
        self._levels: list[Level] = []
        position: Ints = np.arange(len(coarsest), dtype=np.uint32)
        while prolongations:
            self._levels.insert(0, Level(prolongations.pop(), position))
            position = self.finest.position

    @property
    def finest(self) -> Level:
        """The level of the matrix itself."""
        return self._levels[0]

    def adopt(self, matrix: SplitMatrix) -> bool:
        """Change to another matrix of positive links, if the coarse levels suit it. Did they?

        The first matrix is not copied, and must not have changed, even in the order of its entries.
        """
        if self._first is None:
            return False
        new, first = matrix.links, self._first.links
        suits = (
            np.array_equal(new.indptr, first.indptr)
            and np.array_equal(new.indices, first.indices)
            and _within_drift(new.data, first.data)
            and _within_drift(matrix.diagonal, self._first.diagonal)
        )
        if suits:
            self.finest.fill(matrix)
        return suits

    def cycle(
        self, rhs: Floats, out: Floats, workspace: Workspace, depth: int = 0, visits: int = 1
    ) -> None:
        """Write an estimate of A⁻¹ ``rhs`` to ``out``, by a map that is positive definite too."""
        level = self._levels[depth]
        coarse_rhs = _zeros(workspace, "rhs", depth, level.n_aggregates, rhs.shape[1])
        level.smooth(rhs, out, out)
        level.restrict(coarse_rhs, out, coarse_rhs)
        level.correct(out, self._coarse_estimate(coarse_rhs, workspace, depth + 1, visits), out)
        level.smooth_back(rhs, out, out)

    def _coarse_estimate(
        self, rhs: Floats, workspace: Workspace, depth: int, visits: int
    ) -> Floats:
        if depth == len(self._levels):
            return np.ascontiguousarray(lapack.dpotrs(self._factor, np.asarray(rhs, np.float64))[0])
        level, estimate = self._levels[depth], _zeros(workspace, "estimate", depth, *rhs.shape)
        twice = 2 * visits * level.size <= W_CYCLE_WORK * self.finest.size
        self.cycle(rhs, estimate, workspace, depth, visits * (1 + twice))
        if twice:
            work = _zeros(workspace, "work", depth, *rhs.shape)
            level.multiply(estimate, estimate, work)
            rhs -= work
            self.cycle(rhs, work, workspace, depth, 2 * visits)
            estimate += work
        return estimate


def _zeros(workspace: Workspace, name: str, depth: int, n_rows: int, n_columns: int) -> Floats:
    if (name, depth) in workspace:
        workspace[name, depth].fill(0.0)
    else:
        workspace[name, depth] = table(n_rows, n_columns)
    return workspace[name, depth]
