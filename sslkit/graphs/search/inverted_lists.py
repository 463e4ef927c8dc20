"""Approximate neighbours from an inverted file: compare a query with the rows of near cells only.

faiss trains the cells and assigns the rows to them. All queries that visit a cell then meet its
rows together, which is quicker than faiss's own searches. How many cells to visit, and how many
candidates to keep, is measured on a sample against an exact search.
"""

from typing import NamedTuple

import faiss
import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.graphs.search.exact import Candidates, Scan, as_columns, as_rows
from sslkit.graphs.search.quantised import Tiles
from sslkit.graphs.search.ranking import TIE, bounds_for_count
from sslkit.parallel import row_blocks

# The share of the true neighbours that may be lost. A sketch, if there is one, may take half.
LOSS = 0.03
SKETCHED_VARIANCE = 0.93
SKETCH_SAMPLE = 4_000
SKETCH_FEATURES = range(65, 4_097)
# What the sketch drops from near rows is partly alike, so its length predicts some of the distance.
REMAINDER_WEIGHT = 0.7
BLOCK_ROWS, PROBED_ENTRIES = 16_384, 2**17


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
        points = np.ascontiguousarray(self._sketch(scan.points))
        self.n_rows, self._sketched = len(points), points.shape != scan.points.shape
        means = faiss.Kmeans(
            points.shape[1],
            int(np.sqrt(self.n_rows)),
            niter=8,
            seed=0,
            min_points_per_centroid=1,
            max_points_per_centroid=64,
        )
        means.train(points)
        centres = np.asarray(means.centroids)
        self._centres = as_columns(centres)
        self._cell = means.assign(points)[1]
        self._tiles = Tiles.of(points, centres, self._cell)

    def tuned(self, points: Floats, sample: Ints, true: Ints) -> "TunedCells | None":
        """The least effort that finds nearly all the ``true`` neighbours of the ``sample`` rows.

        Each row of ``true`` starts with the row itself. None means that no fair effort will do.
        """
        queries, k = points[sample], true.shape[1] - 1
        ranks = (as_rows(self._placed(queries)) @ self._centres).argsort(axis=1).argsort(axis=1)
        needed = np.take_along_axis(ranks, self._cell[true[:, 1:]], axis=1)
        visits = 1 + int(np.quantile(needed, 1 - LOSS / (1 + self._sketched), method="higher"))
        # Keeping a long list sorted costs its square, so a short one is tried first.
        for most_kept in (k + 50, 3 * k + 100, 20 * k + 200):
            hits = self.search(queries, k + 1, visits, most_kept)
            for query, found, last in zip(queries, hits, true[:, -1], strict=True):
                # A row that ties with a true neighbour is as good as it.
                distances = np.square(points[np.r_[last, found]] - query).sum(axis=1)
                found[:] = (found >= 0) & (distances[1:] <= distances[0] * (1 + TIE))
            recalls = (np.minimum(hits.cumsum(axis=1), k + 1).mean(axis=0) - 1) / k
            if (enough := recalls >= 1 - LOSS - 1e-9).any():
                return TunedCells(self, visits, int(enough.argmax()) + 2)
        return None

    def search(self, queries: Floats, k: int, visits: int, kept: int) -> Ints:
        """The ``kept`` nearest rows in each query's nearest cells: at least k, padded with -1."""
        placed = self._placed(queries)
        home, asking, others = self._near_cells(placed, visits)
        distances = np.full((len(queries), kept), np.inf, dtype=np.float32)
        found = np.full((len(queries), kept), -1, dtype=np.int32)
        # The home cell goes first: after it, few rows are near enough to need a second look.
        self._tiles.scan(placed, np.arange(len(placed)), home, distances, found)
        self._tiles.scan(placed, asking, others, distances, found)
        if (short := found[:, k - 1] < 0).any():
            more = min(4 * visits, self._centres.shape[1])
            found[short] = self.search(queries[short], k, more, kept)
        return found

    def _near_cells(self, placed: Floats, visits: int) -> tuple[Ints, Ints, Ints]:
        """Each query's nearest cell, and the pairs of a query and a cell for its other visits."""
        n_cells, rows, homes, pairs = self._centres.shape[1], as_rows(placed), [], []
        for block in row_blocks(len(rows), PROBED_ENTRIES // n_cells):
            table = rows[block] @ self._centres
            homes.append(table.argmin(axis=1))
            home, bounds = (np.arange(len(table)), homes[-1]), table.max(axis=1)
            bounds_for_count(table, visits, table[home], bounds)
            near = table <= bounds[:, None]
            near[home] = False
            pairs.append(np.flatnonzero(near) + block.start * n_cells)
        return np.concatenate(homes), *np.divmod(np.concatenate(pairs), n_cells)

    def _placed(self, queries: Floats) -> Floats:
        return self._sketch(self._convert(queries))


class TunedCells(NamedTuple):
    """Cells with the effort that one value of k needs."""

    cells: Cells
    visits: int
    kept: int

    @property
    def block_rows(self) -> int:
        # Large blocks give each cell enough visitors to repay fetching its rows.
        return min(self.cells.n_rows // 8, BLOCK_ROWS, 2**22 // (self.kept + self.visits)) + 1

    def propose(self, queries: Floats, k: int) -> Candidates:
        return Candidates.from_table(self.cells.search(queries, k, self.visits, max(k, self.kept)))
