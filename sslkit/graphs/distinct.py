"""Groups of equal rows, and how graphs and codes of the distinct ones extend to them.

A duplicate reconstructs a row perfectly, so codes that may use duplicates cut each group of equal
rows off from the rest of the graph.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.graphs.affinity import symmetrise
from sslkit.graphs.feature_lines import FeatureLineCodes
from sslkit.graphs.rows import Rows


class Duplicates(NamedTuple):
    """Runs of equal rows: the first row of each, which represents it, and their lengths."""

    representatives: Ints
    sizes: Ints

    @classmethod
    def of(cls, X: Rows) -> Duplicates:
        """Group rows that are sorted so that equal ones are adjacent, as an estimator's are."""
        differs: Any = X[1:] != X[:-1]
        representatives = np.flatnonzero(np.r_[True, differs.sum(axis=1) > 0])
        return cls(representatives, np.diff(representatives, append=X.shape[0]))

    @property
    def exist(self) -> bool:
        """Whether any row repeats."""
        return bool(self.sizes.max() > 1)

    def repeated(self, values: np.ndarray) -> np.ndarray:
        """Give every row its representative's entry of ``values``."""
        return np.repeat(values, self.sizes, axis=0) if self.exist else values

    def equalised(self, values: Floats, trusted: Mask) -> Floats:
        """Give equal rows one value: the mean of the ``trusted`` among them, or else of all."""
        if not self.exist:
            return values
        counted = trusted | ~self.repeated(np.maximum.reduceat(trusted, self.representatives))
        totals = np.add.reduceat(values * counted[:, None], self.representatives)
        return self.repeated(totals / np.add.reduceat(counted, self.representatives)[:, None])

    def linked(self, graph: Sparse) -> Sparse:
        """Extend a graph on the representatives to their duplicates.

        A duplicate hangs on its representative by one edge. A group's edges together are about as
        heavy as an average row's, so that many duplicates do not slow a walk.
        """
        if not self.exist:
            return graph
        n_rows, edges = int(self.sizes.sum()), graph.tocoo()
        weight = edges.data.sum() / len(self.representatives) or 1.0
        rows = np.concatenate([self.representatives[edges.row], np.arange(n_rows)])
        columns = np.concatenate(
            [self.representatives[edges.col], self.repeated(self.representatives)]
        )
        values = np.concatenate([edges.data, self.repeated(weight / self.sizes)])
        return symmetrise(csr_array((values, (rows, columns)), shape=(n_rows, n_rows)))

    def distinct_rows[AnyRows: Any](self, X: AnyRows) -> AnyRows:
        """The distinct rows of X."""
        return X[self.representatives] if self.exist else X

    def renumbered(self, codes: FeatureLineCodes) -> FeatureLineCodes:
        """Codes over the representatives, as codes over all rows."""
        weights, shape = codes.weights, (len(codes.objective), int(self.sizes.sum()))
        weights = csr_array(
            (weights.data, self.representatives[weights.indices], weights.indptr), shape
        )
        return replace(codes, weights=weights, endpoints=self.representatives[codes.endpoints])

    def shared(self, codes: FeatureLineCodes) -> FeatureLineCodes:
        """Give every row its representative's code."""
        group = self.repeated(np.arange(len(self.representatives)))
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


# Models pickled by 0.1.0 and 0.2.0 know the class by this name.
Copies = Duplicates
