"""Every squared distance between rows, each accurate relative to its own size."""

from typing import Any

import numpy as np
from sklearn.utils.extmath import safe_sparse_dot

from sslkit.arrays import Floats
from sslkit.graphs.rows import Rows, squared_norms, stored_per_row
from sslkit.parallel import row_blocks, spread

# Inner products lose digits on a pair this much closer, squared, than it is to the centre.
_CANCELLING = 1e-2
# A strip is tall enough to keep BLAS busy, and this many differences stay in cache.
_STRIP_ROWS, _CACHED_ENTRIES = 256, 50_000


class Distances:
    """Measures squared distances to the float64 rows ``X``, in a ``unit`` that no pair exceeds."""

    def __init__(self, X: Rows) -> None:
        self._rows: Any = X
        self._centre = X.mean(axis=0) if isinstance(X, np.ndarray) else None
        self._centred = self._centring(X)
        self._norms = squared_norms(self._centred)
        self.unit = float(4 * self._norms.max()) or 1.0

    def _centring(self, rows: Any) -> Any:
        return rows if self._centre is None else rows - self._centre

    def from_points(self, points: Rows, stop: int | None = None) -> Floats:
        """The distances from each point to the rows before ``stop``."""
        centred = self._centring(points)
        norms = squared_norms(centred)[:, None] + self._norms[:stop]
        squared = safe_sparse_dot(-2 * centred, self._centred[:stop].T, dense_output=True)
        squared += norms
        norms *= _CANCELLING
        close = np.flatnonzero(squared < norms)
        for pairs in row_blocks(len(close), 1 + _CACHED_ENTRIES // stored_per_row(points)):
            point, row = np.divmod(close[pairs], squared.shape[1])
            squared[point, row] = squared_norms(self._rows[row] - points[point])
        squared /= self.unit
        return squared

    def table(self, n_jobs: int | None = None) -> Floats:
        """The symmetric table of distances between the rows."""
        n = len(self._norms)
        blocks = row_blocks(n, _STRIP_ROWS)
        strips = spread(_lower_strip, blocks, self, n_jobs=n_jobs)
        table = np.empty((n, n))
        for rows in reversed(blocks):
            strip = strips.pop()
            table[rows, : rows.stop], table[: rows.stop, rows] = strip, strip.T
        return table


def _lower_strip(rows: slice, distances: Distances) -> Floats:
    strip = distances.from_points(distances._rows[rows], rows.stop)
    strip[:, rows] = np.minimum(strip[:, rows], strip[:, rows].T)
    return strip
