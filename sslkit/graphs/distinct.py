"""Groups of equal rows, and how graphs and codes of the distinct ones extend to them.

A row's copy rebuilds it perfectly, so codes that may use copies cut each group of equal rows off
from the rest of the graph.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.graphs.affinity import symmetrise
from sslkit.graphs.feature_lines import FeatureLineCodes


class Copies(NamedTuple):
    """Runs of equal rows: the first row of each, which is its leader, and their lengths."""

    leaders: Ints
    sizes: Ints

    @classmethod
    def of(cls, X: Floats) -> "Copies":
        """Group rows that are sorted so that a row's copies follow it, as an estimator's are."""
        leaders = np.flatnonzero(np.r_[True, (X[1:] != X[:-1]).any(axis=1)])
        return cls(leaders, np.diff(leaders, append=len(X)))

    @property
    def exist(self) -> bool:
        """Whether any row repeats."""
        return bool(self.sizes.max() > 1)

    def repeated(self, values: np.ndarray) -> np.ndarray:
        """Give every row its leader's entry of ``values``."""
        return np.repeat(values, self.sizes, axis=0) if self.exist else values

    def equalised(self, values: Floats, trusted: Mask) -> Floats:
        """Give equal rows one value: the mean of the ``trusted`` among them, or else of all."""
        if not self.exist:
            return values
        counted = trusted | ~self.repeated(np.maximum.reduceat(trusted, self.leaders))
        totals = np.add.reduceat(values * counted[:, None], self.leaders)
        return self.repeated(totals / np.add.reduceat(counted, self.leaders)[:, None])

    def linked(self, graph: Sparse) -> Sparse:
        """Extend a graph on the leaders to their copies.

        A copy hangs on its leader by one edge. A group's edges together are about as heavy as an
        average row's, so that many copies do not slow a walk.
        """
        if not self.exist:
            return graph
        n_rows, edges = int(self.sizes.sum()), graph.tocoo()
        weight = edges.data.sum() / len(self.leaders) or 1.0
        rows = np.concatenate([self.leaders[edges.row], np.arange(n_rows)])
        columns = np.concatenate([self.leaders[edges.col], self.repeated(self.leaders)])
        values = np.concatenate([edges.data, self.repeated(weight / self.sizes)])
        return symmetrise(csr_array((values, (rows, columns)), shape=(n_rows, n_rows)))

    def of_leaders(self, X: Floats) -> Floats:
        """The distinct rows of X."""
        return X[self.leaders] if self.exist else X

    def renumbered(self, codes: FeatureLineCodes) -> FeatureLineCodes:
        """Codes over the leaders, as codes over all rows."""
        weights, shape = codes.weights, (len(codes.objective), int(self.sizes.sum()))
        weights = csr_array((weights.data, self.leaders[weights.indices], weights.indptr), shape)
        return replace(codes, weights=weights, endpoints=self.leaders[codes.endpoints])

    def shared(self, codes: FeatureLineCodes) -> FeatureLineCodes:
        """Give every row its leader's code."""
        group = self.repeated(np.arange(len(self.leaders)))
        n_lines = np.bincount(codes.point)
        point = np.repeat(np.arange(len(group)), n_lines[group])
        shifts = n_lines.cumsum()[group] - n_lines[group].cumsum()
        lines = np.arange(len(point)) + shifts[point]
        return FeatureLineCodes(
            codes.weights[group],
            codes.objective[group],
            codes.gap[group],
            point,
            codes.endpoints[lines],
            codes.coefficients[lines],
            codes.shares[lines],
        )
