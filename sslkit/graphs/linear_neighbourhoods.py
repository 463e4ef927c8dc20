"""Weights that rebuild each point from its neighbours, as in linear neighbourhood propagation."""

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.parallel import row_blocks, spread_rows
from sslkit.solvers.simplex import simplex_weights

_BLOCK_ROWS = 1_024
_BLOCK_ENTRIES = 400_000
_BLOCK_PRODUCTS = 1_000_000_000
_CACHED_ENTRIES = 50_000
_SINGULAR = 1e-10


def neighbourhood_blocks(indices: Ints, n_features: int) -> list[slice]:
    """Cut the neighbourhoods into tasks of a few megabytes and a fraction of a second each."""
    n_rows, k = indices.shape
    entries = min(_BLOCK_ENTRIES, _BLOCK_PRODUCTS // n_features)
    return row_blocks(n_rows, max(1, min(_BLOCK_ROWS, entries // k**2)))


def local_grams(X: Floats, points: Floats, indices: Ints) -> Floats:
    """The (n, k, k) inner products of the offsets from each point to its neighbours in ``X``."""
    n, k = indices.shape
    grams = np.empty((n, k, k))
    for rows in row_blocks(n, max(1, _CACHED_ENTRIES // (k * X.shape[1]))):
        offsets = X.take(indices[rows], axis=0)
        offsets -= points[rows, None, :]
        np.matmul(offsets, offsets.transpose(0, 2, 1), out=grams[rows])
    return grams


def _block_weights(
    rows: slice, X: Floats, points: Floats, indices: Ints, nonnegative: bool, ridge: float
) -> Floats:
    grams = local_grams(X, points[rows], indices[rows])
    n, k, _ = grams.shape
    mean_diagonal = np.einsum("ijj->i", grams) / k
    grams /= np.where(mean_diagonal > 0, mean_diagonal, 1.0)[:, None, None]
    singular = np.full(n, True) if k > X.shape[1] else np.linalg.eigvalsh(grams)[:, 0] < _SINGULAR
    grams[singular] += max(ridge, _SINGULAR) * np.eye(k)
    weights: Floats
    if nonnegative:
        weights = simplex_weights(grams)
    else:
        weights = np.linalg.solve(grams, np.ones((n, k, 1)))[:, :, 0]
    return weights / weights.sum(axis=1, keepdims=True)


def reconstruction_weights(
    X: Floats,
    indices: Ints,
    queries: Floats | None = None,
    nonnegative: bool = True,
    ridge: float = 1e-3,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Floats:
    """Minimise ‖x − Σ w_j x_j‖² over each point's neighbours, with Σ w_j = 1.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    indices : array of shape (n, k)
        The rows of ``X`` that neighbour each point.
    queries : array of shape (n, n_features), optional
        The points to rebuild; by default the rows of ``X``.
    nonnegative : bool
        Whether to require w ≥ 0.
    ridge : float
        Where the neighbours' Gram matrix is singular, as it is when k exceeds the features,
        this multiple of its mean diagonal is added to the diagonal.
    n_jobs : int, optional
    verbose : int

    Returns
    -------
    weights : array of shape (n, k)
    """
    if not 0 <= ridge < np.inf:
        raise ValueError(f"ridge must be a finite number, zero or more, got {ridge!r}.")
    X = np.ascontiguousarray(X, dtype=float)
    points = X if queries is None else np.asarray(queries, dtype=float)
    if len(indices) != len(points):
        raise ValueError(f"indices has {len(indices)} rows for {len(points)} points.")
    if indices.size == 0:
        return np.empty(indices.shape)
    blocks = neighbourhood_blocks(indices, X.shape[1])
    shared = (X, points, indices, nonnegative, ridge)
    return spread_rows(
        _block_weights, blocks, *shared, n_jobs=n_jobs, verbose=verbose, description="Weights"
    )
