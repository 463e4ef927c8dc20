"""Approximate neighbours from an inverted file: compare a query with the rows of near cells only.

faiss trains the cells and finds those near each query. All queries that visit a cell then meet its
rows in one matrix product, which is several times quicker than answering them one by one. How many
cells to visit, and how many candidates to keep, is measured on a sample against an exact search.
"""

from typing import NamedTuple

import faiss
import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.graphs.indexes import Candidates, Scan, as_columns, as_rows
from sslkit.graphs.ranking import keep_nearest

# Each of the two losses, to unvisited cells and to the sketch, may cost 1.25% of the neighbours.
STAGE_RECALL = 0.9875
SKETCHED_VARIANCE = 0.93
SKETCH_SAMPLE = 4_000
SKETCH_FEATURES = range(65, 4_097)
# What the sketch drops from near rows is partly alike, so its length predicts some of the distance.
REMAINDER_WEIGHT = 0.7
PRODUCT_ENTRIES = 2**18


class Sketch:
    """The leading principal components of a row, and the length of what they leave."""

    def __init__(self, points: Floats) -> None:
        self._basis = None
        if points.shape[1] in SKETCH_FEATURES:
            sample = points[:: max(1, len(points) // SKETCH_SAMPLE)]
            variances, directions = np.linalg.eigh(sample.T @ sample)
            dropped = int(
                np.searchsorted(variances.cumsum(), (1 - SKETCHED_VARIANCE) * variances.sum())
            )
            if dropped > len(variances) / 2:
                self._basis = np.ascontiguousarray(
                    directions[:, min(dropped, len(variances) - 32) :]
                )

    def __call__(self, rows: Floats) -> Floats:
        if self._basis is None:
            return rows
        kept = rows @ self._basis
        left = np.einsum("ij,ij->i", rows, rows) - np.einsum("ij,ij->i", kept, kept)
        return np.column_stack([kept, REMAINDER_WEIGHT * np.sqrt(np.maximum(left, 0))])


class Cells:
    """The rows, sketched and grouped by their nearest k-means centre."""

    def __init__(self, scan: Scan) -> None:
        self._convert, self._sketch = scan.convert, Sketch(scan.points)
        self._points = self._sketch(scan.points)
        self.n_rows, width = self._points.shape
        means = faiss.Kmeans(
            width,
            int(np.sqrt(self.n_rows)),
            niter=8,
            seed=0,
            min_points_per_centroid=1,
            max_points_per_centroid=64,
        )
        means.train(self._points)
        self._centres = means.index
        self._cell = self._centres.search(self._points, 1)[1][:, 0]
        self._members = _grouped(self._cell[:, None], self._centres.ntotal)
        self._columns = [as_columns(self._points[members]) for members in self._members]

    def tuned(self, sample: Ints, true_neighbours: Ints) -> "TunedCells":
        """The least effort that finds nearly all ``true_neighbours`` of the ``sample`` rows."""
        queries = self._points[sample]
        by_distance = self._centres.search(queries, self._centres.ntotal)[1]
        cell_ranks = np.take_along_axis(by_distance.argsort(axis=1), self._cell[true_neighbours], 1)
        columns, row_ranks = as_columns(self._points), []
        for start in range(0, len(sample), 32):
            block = as_rows(queries[start : start + 32]) @ columns
            for distances, true in zip(block, true_neighbours[start : start + 32], strict=True):
                nearer = np.sort(distances[distances <= distances[true].max()])
                row_ranks.append(np.searchsorted(nearer, distances[true]))
        visits, kept = (
            1 + int(np.quantile(r, STAGE_RECALL, method="higher")) for r in (cell_ranks, row_ranks)
        )
        return TunedCells(self, visits, kept + 1)

    def search(self, queries: Floats, k: int, visits: int, kept: int) -> Ints:
        """The ``kept`` nearest rows in each query's nearest cells: at least k, padded with -1."""
        sketched = self._sketch(self._convert(queries))
        near_cells, rows = self._centres.search(sketched, visits)[1], as_rows(sketched)
        distances = np.full((len(rows), kept), np.inf, dtype=np.float32)
        found = np.full((len(rows), kept), -1, dtype=np.int32)
        # The home cell goes first: after it, few rows are near enough to need a second look.
        for cells in (near_cells[:, :1], near_cells[:, 1:]):
            groups = _grouped(cells, len(self._members))
            for visitors, members, columns in zip(
                groups, self._members, self._columns, strict=True
            ):
                step = PRODUCT_ENTRIES // (len(members) + 1) + 16
                for start in range(0, len(visitors), step):
                    some = visitors[start : start + step]
                    keep_nearest(rows[some] @ columns, some, members, distances, found)
        if (short := found[:, k - 1] < 0).any():
            found[short] = self.search(queries[short], k, min(4 * visits, len(self._members)), kept)
        return found


class TunedCells(NamedTuple):
    """Cells with the effort that one value of k needs."""

    cells: Cells
    visits: int
    kept: int

    @property
    def block_rows(self) -> int:
        # Large blocks give each cell enough visitors for a quick product.
        return min(self.cells.n_rows // 8 + 1, 2**22 // (self.kept + self.visits) + 1)

    def propose(self, queries: Floats, k: int) -> Candidates:
        return Candidates.from_table(self.cells.search(queries, k, self.visits, max(k, self.kept)))


def _grouped(cells: Ints, n_cells: int) -> list[Ints]:
    """For each cell, the rows of the table ``cells`` that name it."""
    flat = cells.ravel().astype(np.uint16)
    rows = (np.argsort(flat, kind="stable") // max(1, cells.shape[1])).astype(np.int32)
    return np.split(rows, np.bincount(flat, minlength=n_cells).cumsum()[:-1])
