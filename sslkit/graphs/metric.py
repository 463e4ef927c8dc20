"""A metric learned without labels: shrink the directions in which linked rows differ most."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import svd

from sslkit.arrays import Floats, Sparse

MAX_COMPONENTS = 200
# Features are taken to share a unit if their ranges are within this ratio. Among many features,
# a share may be narrower, as the pixels at an image's edge are.
SHARED_UNIT_RATIO = 6.0
MANY_FEATURES, NARROW_SHARE = 50, 0.25
UNCORRELATED_FEATURES, NOISE_MARGIN = 20, 1.05
WILD_RATIO = 100.0
SHRINKAGE = 0.3
LIFT = 20.0
_NEGLIGIBLE_VARIANCE = 1e-10
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Metric:
    """The map x -> (x - centre) @ axes, followed by a projection from ``height`` onto a sphere.

    The axes are ordered by falling variance. Seen from a low height, rows differ by direction
    alone; from a great one, distances keep their ratios. No two points merge in either case.
    """

    centre: Floats
    axes: Floats
    height: float = 1.0

    @classmethod
    def of(cls, X: Floats) -> Self:
        """The principal components of X, with its features on a common scale."""
        centre = X.mean(axis=0)
        inverse_scales = _inverse_scales(X)
        axes = inverse_scales[:, None] * _principal_axes((X - centre) * inverse_scales)
        return cls(centre, axes)._settled(X)

    def whitened(self, X: Floats, graph: Sparse) -> Self:
        """The metric in which the edges of ``graph`` point about equally in all directions."""
        Z = self.flat(X)
        variances, directions = np.linalg.eigh(Z.T @ (graph.sum(axis=1)[:, None] * Z - graph @ Z))
        if variances[-1] <= 0:
            return self
        variances = variances / variances[-1]
        typical = variances @ variances / variances.sum()
        whitening = directions / np.sqrt(variances + SHRINKAGE * typical)
        axes = self.axes @ whitening @ _principal_axes(Z @ whitening)
        return replace(self, axes=axes)._settled(X)

    def flat(self, X: Floats) -> Floats:
        """The rows' coordinates before the projection."""
        return (X - self.centre) @ self.axes

    def __call__(self, X: Floats) -> Floats:
        """Unit vectors, whose Euclidean distances are the metric's."""
        points = np.full((len(X), self.axes.shape[1] + 1), self.height)
        points[:, :-1] = self.flat(X)
        points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
        return points

    def _settled(self, X: Floats) -> Self:
        """Scale to unit variance. Length is one of many dimensions, or of few: lift to match."""
        variances = np.mean(self.flat(X) ** 2, axis=0)
        if not variances.any():
            return self
        dimensions = variances.sum() ** 2 / (variances @ variances)
        return replace(self, axes=self.axes / np.sqrt(variances.sum()), height=LIFT / dimensions)


def without_wild_rows(X: Floats) -> Floats:
    """Drop the rows so far out, like codes for missing values, that they alone would set scales."""
    distances = np.linalg.norm(X - np.median(X, axis=0), axis=1)
    return X[distances <= WILD_RATIO * np.quantile(distances, 0.95, method="higher")]


def _inverse_scales(X: Floats) -> Floats:
    """One scale for pixels or spectra, one for each column of a table, and none for a constant."""
    ranges = np.ptp(X, axis=0)
    varies = ranges > _ROUNDING * np.abs(X).max(axis=0)
    ranges = ranges[varies]
    inverse = np.zeros(X.shape[1])
    if len(ranges) and (_are_alike(ranges) or _are_uncorrelated(X[:, varies])):
        inverse[varies] = 1 / ranges.max()
    else:
        inverse[varies] = 1 / X.std(axis=0)[varies]
    return inverse


def _are_alike(ranges: Floats) -> bool:
    exempt = NARROW_SHARE if len(ranges) >= MANY_FEATURES else 0.0
    return bool(ranges.max() <= SHARED_UNIT_RATIO * np.quantile(ranges, exempt))


def _are_uncorrelated(X: Floats) -> bool:
    """Whether standardising would leave mere noise, as of principal components or a wide table.

    The columns' scales are then the only sign of which ones matter. Independent columns have no
    singular value much past √rows + √columns.
    """
    if X.shape[1] < UNCORRELATED_FEATURES:
        return False
    largest = np.linalg.norm((X - X.mean(axis=0)) / X.std(axis=0), ord=2)
    return bool(largest <= NOISE_MARGIN * np.sqrt(X.shape).sum())


def _principal_axes(centred: Floats) -> Floats:
    """At most MAX_COMPONENTS orthonormal columns, and at least one."""
    n_rows, n_features = centred.shape
    if n_rows < n_features:
        _, lengths, rows = svd(centred, full_matrices=False)
        variances, axes = lengths**2, rows.T
    else:
        variances, axes = np.linalg.eigh(centred.T @ centred)
        variances, axes = variances[::-1], axes[:, ::-1]
    kept = np.count_nonzero(variances > _NEGLIGIBLE_VARIANCE * variances[0])
    return axes[:, : np.clip(kept, 1, MAX_COMPONENTS)]
