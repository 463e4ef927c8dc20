"""The leading principal axes of dense or sparse rows, at a cost in step with their size.

References
----------
Halko, Martinsson and Tropp (2011). Finding structure with randomness. SIAM Review 53(2).
"""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from sslkit.arrays import Floats

MAX_COMPONENTS = 200
# Up to this many rows or columns, the smaller Gram matrix is decomposed exactly.
EXACT_SIDE = 1_100
OVERSAMPLING, POWER_STEPS = 20, 2
_NEGLIGIBLE_VARIANCE = 1e-10


def is_sparse(X: Any) -> bool:
    """Whether X is a sparse array."""
    return sparse.issparse(X)


def principal_axes(X: Any) -> Floats:
    """From 1 to MAX_COMPONENTS orthonormal columns, by falling variance. X is not made dense."""
    n_rows, n_features = X.shape
    if is_sparse(X) and n_features <= EXACT_SIDE:
        X = X.toarray()
    if not is_sparse(X):
        X = X - X.mean(axis=0)
    if n_features <= min(n_rows, EXACT_SIDE):
        return _leading(X.T @ X)[1]
    # For columns B that sum to zero, X'B is the same whether or not X is centred.
    if n_rows <= EXACT_SIDE:
        gram = (X @ X.T).toarray() if is_sparse(X) else X @ X.T
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        variances, scores = _leading(gram)
        return X.T @ ((scores - scores.mean(axis=0)) / np.sqrt(variances))
    basis = _range(X.astype(np.float32))
    loadings = X.T @ (basis - basis.mean(axis=0))
    variances, rotation = _leading(loadings.T @ loadings)
    return loadings @ (rotation / np.sqrt(variances))


def _range(X: Any) -> Floats:
    """A basis of the leading scores, by randomised subspace iteration. Single precision will do."""
    shape = X.shape[0], MAX_COMPONENTS + OVERSAMPLING
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(POWER_STEPS):
        basis = X @ (X.T @ (basis - basis.mean(axis=0)))
        basis = linalg.qr(basis - basis.mean(axis=0), mode="economic", check_finite=False)[0]
    return basis.astype(np.float64)


def _leading(gram: Floats) -> tuple[Floats, Floats]:
    variances, vectors = (np.flip(part, axis=-1) for part in np.linalg.eigh(gram))
    negligible = _NEGLIGIBLE_VARIANCE * variances[0]
    count = max(int(np.count_nonzero(variances > negligible)), 1)
    steps = 1 + np.flatnonzero(-np.diff(variances[:count]) > negligible)
    eigenspaces = np.split(vectors[:, :count], steps, axis=1)[:MAX_COMPONENTS]
    widest = max(space.shape[1] for space in eigenspaces)
    probes = np.random.default_rng(0).standard_normal((widest, len(gram))).T
    axes = np.hstack([_fixed_basis(space, probes) for space in eigenspaces])[:, :MAX_COMPONENTS]
    variances = variances[: axes.shape[1]]
    return np.where(variances > 0, variances, 1.0), axes


def _fixed_basis(space: Floats, probes: Floats) -> Floats:
    """The orthonormalised projections of ``probes`` on the span of ``space``.

    Where variances tie, as in a factorial design, the basis that LAPACK returns depends on the
    processor's rounding. This one depends on the span alone.
    """
    projections = space.T @ probes[:, : space.shape[1]]
    rotation, triangle = np.linalg.qr(projections) if len(projections) > 1 else (1, projections)
    return np.dot(space, rotation) * np.copysign(1, np.diag(triangle))
