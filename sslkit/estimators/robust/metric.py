"""A metric learned without labels.

It starts from the principal components of the scaled features. For signals, such as pixels, word
counts and embeddings, it then shrinks the directions in which linked rows differ most, as relevant
component analysis does.

References
----------
Bar-Hillel, Hertz, Shental and Weinshall (2005). Learning a Mahalanobis metric from equivalence
constraints. Journal of Machine Learning Research 6.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.estimators.robust.components import is_sparse, principal_axes
from sslkit.estimators.robust.scaling import (
    common_words,
    dense,
    has_ties,
    is_table,
    is_word_counts,
    signal_scales,
    soften,
    table_scales,
    tails_of,
    widest_columns,
    word_scales,
)

# Chosen on the papers' images.
SHRINKAGE = 0.3
LIFT = 20.0
# Rounding leaves a symmetric axis far less skew than this.
NO_SKEW = 1e-9


@dataclass(frozen=True)
class Metric:
    """The map x -> z = (x - centre) @ axes, then z -> (z, height) / ‖(z, height)‖.

    The axes are ordered by falling variance. With a small height, points differ by their direction
    alone; with a great one, distances keep their ratios. No two points merge in either case.
    A table's values first pass through :func:`soften`, with ``tails``. Of word counts, only the
    columns ``support`` are read. ``columns`` are the features worth reading one at a time too.
    """

    centre: Floats
    axes: Floats
    height: float = 1.0
    tails: tuple[Floats, Floats] | None = None
    columns: Ints | None = None
    has_ties: bool = False
    support: Ints | None = None

    @classmethod
    def of(cls, X: Any) -> Self:
        """The principal components of X, with its features on a common scale."""
        X, support, tails = X.astype(np.float64, copy=False), None, None
        columns: Ints
        if is_word_counts(X):
            X = sparse.csr_array(X)
            support = common_words(X)
            X = X[:, support]
            inverse = word_scales(X)
        elif is_table(X := dense(X)):
            tails = tails_of(X)
            inverse = table_scales(X, soft := soften(X, *tails))
            columns, ties = np.flatnonzero(inverse), has_ties(X[:, inverse > 0])
            X = soft
        else:
            inverse = signal_scales(X)
        scaled = sparse.csr_array(X * inverse) if is_sparse(X) else X * inverse
        if tails is None:
            columns, ties = widest_columns(scaled), False
            columns = columns if support is None else support[columns]
        axes = principal_axes(scaled)
        axes *= inverse[:, None]
        metric = cls(X.mean(axis=0), axes, columns=columns, has_ties=ties)
        return replace(metric._settled(metric.flat(X)), tails=tails, support=support)

    @property
    def is_table(self) -> bool:
        """Whether the features were taken for the columns of a table."""
        return self.tails is not None

    def whitened(self, Z: Floats, graph: Sparse) -> Self:
        """The metric in which the edges of ``graph``, between the coordinates Z, are isotropic."""
        variances, directions = np.linalg.eigh(Z.T @ (graph.sum(axis=1)[:, None] * Z - graph @ Z))
        if variances[-1] <= 0:
            return self
        variances = variances / variances[-1]
        typical = variances @ variances / variances.sum()
        return self.transformed(Z, directions / np.sqrt(variances + SHRINKAGE * typical))

    def transformed(self, Z: Floats, matrix: Floats) -> Self:
        """The metric whose coordinates are the principal components of Z @ matrix."""
        matrix = matrix @ principal_axes(Z @ matrix)
        return replace(self, axes=self.axes @ matrix)._settled(Z @ matrix)

    def flat(self, X: Any) -> Floats:
        """The coordinates z of dense or sparse rows."""
        if self.tails is not None:
            X = soften(dense(X), *self.tails)
        if self.support is not None:
            X = X[:, self.support]
        if is_sparse(X):
            return X @ self.axes - self.centre @ self.axes
        return (X - self.centre) @ self.axes

    def lifted(self, Z: Floats) -> Floats:
        """Unit vectors for the coordinates Z, whose Euclidean distances are the metric's."""
        points = np.full((len(Z), Z.shape[1] + 1), self.height)
        points[:, :-1] = Z
        points /= row_norms(points)[:, None]
        return points

    def __call__(self, X: Any) -> Floats:
        """The points of dense or sparse rows."""
        return self.lifted(self.flat(X))

    def single_features(self, X: Any, rows: Ints) -> Floats:
        """The values of X at ``rows`` and ``columns``."""
        columns = np.arange(0) if self.columns is None else self.columns
        values = dense(X[rows][:, columns] if is_sparse(X) else X[np.ix_(rows, columns)])
        if self.tails is None:
            return values.astype(np.float64)
        return soften(values, self.tails[0][columns], self.tails[1][columns])

    def _settled(self, Z: Floats) -> Self:
        """Scale to unit variance. Length is one of many dimensions, or of few: lift to match."""
        variances = np.mean(Z**2, axis=0)
        if not variances.any():
            return self
        dimensions = variances.sum() ** 2 / (variances @ variances)
        # An axis has no sign of its own. Its skew gives it one that rounding does not change.
        skews = np.einsum("ij,ij,ij->j", Z, Z, Z) / len(Z)
        signs = np.where(skews < -NO_SKEW * variances**1.5, -1.0, 1.0)
        axes = self.axes * (signs / np.sqrt(variances.sum()))
        return replace(self, axes=axes, height=float(LIFT / dimensions))
