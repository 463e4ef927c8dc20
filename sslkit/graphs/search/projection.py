"""Principal components that stand for long rows in an approximate search."""

import numpy as np

from sslkit.arrays import Floats
from sslkit.graphs.rows import squared_norms
from sslkit.parallel import row_blocks, spread_rows

# Both were set on Fashion-MNIST. They affect speed only, since the search measures its own recall.
KEPT_VARIANCE = 0.93
# What is dropped from near rows is partly alike, so its length predicts some of their distance.
REMAINDER_WEIGHT = 0.7
FEWEST_COMPONENTS = 32
# Past this many features, the eigenvectors take longer than they save.
MAX_FEATURES = 4_096
SAMPLE_ROWS, BLOCK_ROWS = 4_000, 512


class Projection:
    """A row's leading principal components, and the length of what they leave.

    Rows pass unchanged if that would not halve their length.
    """

    def __init__(self, points: Floats) -> None:
        self._basis: Floats | None = None
        if 2 * FEWEST_COMPONENTS < points.shape[1] <= MAX_FEATURES:
            sample = points[:: max(1, len(points) // SAMPLE_ROWS)]
            self._centre = sample.mean(axis=0)
            sample = sample - self._centre
            variances, directions = np.linalg.eigh(sample.T @ sample)
            dropped = np.searchsorted(variances.cumsum(), (1 - KEPT_VARIANCE) * variances.sum())
            if dropped > len(variances) / 2:
                kept = max(len(variances) - int(dropped), FEWEST_COMPONENTS)
                self._basis = np.ascontiguousarray(directions[:, -kept:])

    @property
    def reduces(self) -> bool:
        """Whether anything is dropped."""
        return self._basis is not None

    def __call__(self, rows: Floats, n_jobs: int | None = 1) -> Floats:
        if self._basis is None:
            return rows
        blocks = row_blocks(len(rows), BLOCK_ROWS)
        return spread_rows(self._project, blocks, rows, self._basis, n_jobs=n_jobs)

    def _project(self, block: slice, rows: Floats, basis: Floats) -> Floats:
        centred = rows[block] - self._centre
        kept = centred @ basis
        left = np.maximum(squared_norms(centred) - squared_norms(kept), 0)
        return np.column_stack([kept, REMAINDER_WEIGHT * np.sqrt(left)])
