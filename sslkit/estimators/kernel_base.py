"""The kernel least squares that LapRLS and S-RLSC share."""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from sslkit.arrays import Floats, Ints, Mask
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.parameters import require_graph, require_positive
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.rows import squared_norms
from sslkit.graphs.search import NeighbourSearch
from sslkit.limits import refuse_past
from sslkit.parallel import row_blocks
from sslkit.solvers.deformed_kernel import DeformedKernel
from sslkit.solvers.linear import RESIDUAL_TOLERANCE

MAX_ROWS = 12_000
WIDTH_NEIGHBOUR = 10
CENTRE_ROWS = 25
QUERIES_PER_BLOCK = 1_024
# Smaller kernel values vanish beside the diagonal, and their products slow the processor down.
NEGLIGIBLE_EXPONENT = 40.0


class KernelClassifier(GraphClassifier):
    """Fits a Gaussian kernel expansion to the labels, and charges it for roughness on a graph."""

    smoothing: float
    gamma_ambient: float
    kernel_width: float | None

    def _roughen(self, values: Floats) -> Floats:
        """Multiply by the matrix of the graph penalty."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        require_graph(self.graph, ("knn",))
        require_positive("smoothing", self.smoothing)
        require_positive("gamma_ambient", self.gamma_ambient)
        require_positive("kernel_width", self.kernel_width, optional=True)

    def _check_size(self, n_rows: int, n_values: int) -> None:
        refuse_past(
            n_rows,
            MAX_ROWS,
            what=f"{type(self).__name__}, whose kernel needs rows x rows memory,",
            alternative="Use GLR or RobustPropagation, or fit a sample and predict the rest.",
        )
        super()._check_size(n_rows, n_values)

    def _prepare(self) -> None:
        if self.kernel_width is not None:
            self.kernel_width_ = float(self.kernel_width)
            return
        search = NeighbourSearch(Duplicates.of(self._X).distinct_rows(self._X), n_jobs=self.n_jobs)
        # In a small set the tenth neighbour may be most of the way across the data.
        rank = min(WIDTH_NEIGHBOUR, 1 + search.points.shape[0] // 10)
        reach = search.query(rank).squared_distances.max(axis=1, initial=0.0)
        self.kernel_width_ = 1.5 * float(np.sqrt(np.median(reach))) or 1.0

    @property
    def _fitted(self) -> Any:
        return self._cached("scaled", lambda: self._scaled(self._X))

    def _exponents(self, scaled: Any) -> Floats:
        """d² / kernel_width² from each of some scaled rows to each fitted row."""
        norms = self._cached("norms", lambda: squared_norms(self._fitted))
        return euclidean_distances(scaled, self._fitted, Y_norm_squared=norms, squared=True)

    def _scaled(self, X: Any) -> Any:
        """Centring keeps the digits of rows far from the origin, which sparse rows are not."""
        X = X.astype(float)
        if isinstance(X, np.ndarray):
            sample = self._X[:: 1 + len(self._X) // CENTRE_ROWS]
            X -= self._cached("centre", lambda: np.median(sample, axis=0))
        X /= self.kernel_width_
        return X

    def _kernel_rows(self, rows: Ints) -> Floats:
        exponents = self._exponents(self._fitted[rows])
        exponents[np.arange(len(rows)), rows] = 0.0
        return _kernel(exponents)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        kernel = self._cached(
            ("kernel", self.smoothing),
            lambda: DeformedKernel(
                len(targets), self._kernel_rows, self._roughen, self.smoothing, self.verbose
            ),
        )
        rows = np.flatnonzero(labelled)
        ridge = self.gamma_ambient * len(rows)
        weights, scores = kernel.solve(rows, targets[rows], ridge, self._kernel_rows)
        # The system itself gives the coefficients of K, with no further solve.
        self._coefficients = -self.smoothing * self._roughen(scores)
        self._coefficients[rows] += weights
        return scores

    def _reached(self, labelled: Mask) -> Mask:
        # The kernel joins all rows, but a score below the solver's precision is no evidence.
        sizes = np.abs(self._scores).max(axis=1)
        return sizes > RESIDUAL_TOLERANCE * sizes.max()

    def _extend(self, X: Floats) -> Floats:
        if self._replaces("solve"):  # Its scores need not be those of a kernel expansion.
            return super()._extend(X)
        unreached = self.unreached_[self._order]
        scores = np.empty((X.shape[0], len(self.classes_)))
        for block in row_blocks(X.shape[0], QUERIES_PER_BLOCK):
            exponents = self._exponents(self._scaled(X[block]))
            nearest = exponents.argmin(axis=1)
            # Only a row's ratios matter, and these do not underflow far from the data.
            exponents -= exponents.min(axis=1, keepdims=True)
            expansion = _kernel(exponents) @ self._coefficients
            scores[block] = np.where(unreached[nearest, None], self._scores[nearest], expansion)
        return scores


def _kernel(exponents: Floats) -> Floats:
    return np.exp(-exponents, out=np.zeros_like(exponents), where=exponents < NEGLIGIBLE_EXPONENT)
