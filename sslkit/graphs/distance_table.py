"""Every squared distance between rows, each accurate relative to its own size."""

import numpy as np
from scipy.spatial.distance import cdist

from sslkit.arrays import Floats
from sslkit.parallel import row_blocks, spread

# Inner products lose digits on a pair this much closer, squared, than it is to the centre.
_CANCELLING = 1e-2
_STRIP_ROWS = 256


class Distances:
    """Measures squared distances to the rows of ``X``, in a ``unit`` that no pair exceeds."""

    def __init__(self, X: Floats) -> None:
        self._rows, self._centre = X, X.mean(axis=0)
        self._centred = X - self._centre
        self._norms = np.einsum("ij,ij->i", self._centred, self._centred)
        self.unit = float(4 * self._norms.max()) or 1.0

    def from_points(self, points: Floats, stop: int | None = None) -> Floats:
        """The distances from each point to the rows before ``stop``."""
        centred = points - self._centre
        norms = np.einsum("ij,ij->i", centred, centred)[:, None] + self._norms[:stop]
        squared = (-2 * centred) @ self._centred[:stop].T
        squared += norms
        norms *= _CANCELLING
        for point, distances, close in zip(points, squared, squared < norms, strict=True):
            rows = np.flatnonzero(close)
            distances[rows] = cdist(point[None], self._rows[rows], "sqeuclidean")[0]
        squared /= self.unit
        return squared

    def table(self, n_jobs: int | None = None) -> Floats:
        """The symmetric table of distances between the rows."""
        n = len(self._rows)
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
