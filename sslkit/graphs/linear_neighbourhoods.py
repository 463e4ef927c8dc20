"""Weights that reconstruct each point from its neighbours.

References
----------
Roweis and Saul (2000), "Nonlinear dimensionality reduction by locally linear embedding".
Wang and Zhang (2008), "Label propagation through linear neighborhoods".
"""

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel, narrow_structure
from sslkit.graphs.rows import Rows, as_rows, like, stored_per_row
from sslkit.parallel import row_blocks, spread_rows
from sslkit.solvers.simplex import simplex_weights

# A task holds a few megabytes and takes a fraction of a second, so that Ctrl-C is heard.
_BLOCK_ROWS, _BLOCK_ENTRIES, _BLOCK_PRODUCTS = 1_024, 400_000, 1_000_000_000
# This many offsets, 400 kB, stay in a core's own cache.
_CACHED_ENTRIES = 50_000
# An eigenvalue this far below the mean is within a few digits of the rounding in the Gram matrix.
_SINGULAR = 1e-10


def neighbourhood_blocks(indices: Ints, n_features: int) -> list[slice]:
    """Cut the neighbourhoods into tasks."""
    n_rows, k = indices.shape
    entries = min(_BLOCK_ENTRIES, _BLOCK_PRODUCTS // n_features)
    return row_blocks(n_rows, max(1, min(_BLOCK_ROWS, entries // k**2)))


def local_grams(X: Rows, points: Rows, indices: Ints) -> Floats:
    """The (n, k, k) inner products of the offsets from each point to its neighbours in ``X``."""
    n, k = indices.shape
    grams = np.empty((n, k, k))
    if not isinstance(X, np.ndarray):
        assert not isinstance(points, np.ndarray)
        rows, own = (*narrow_structure(X), X.data), (*narrow_structure(points), points.data)
        _sparse_grams(*rows, *own, indices.astype(np.int32), np.zeros(X.shape[1]), grams)
        return grams
    for block in row_blocks(n, max(1, _CACHED_ENTRIES // (k * X.shape[1]))):
        offsets = X.take(indices[block], axis=0).astype(float, copy=False)
        offsets -= np.asarray(points[block])[:, None]
        np.matmul(offsets, offsets.transpose(0, 2, 1), out=grams[block])
    return grams


@kernel(allocates=False, fastmath={"contract", "reassoc"})
def _sparse_grams(
    indptr: Ints,
    columns: Ints,
    values: Floats,
    own_indptr: Ints,
    own_columns: Ints,
    own_values: Floats,
    indices: Ints,
    offset: Floats,
    grams: Floats,
) -> None:
    """With one offset z = x_a - p written out in full, z·(x_b - p) reads only stored entries."""
    for point in range(len(indices)):
        first, last = own_indptr[point], own_indptr[point + 1]
        for a in range(indices.shape[1]):
            start, stop = indptr[indices[point, a]], indptr[indices[point, a] + 1]
            for entry in range(start, stop):
                offset[columns[entry]] = values[entry]
            with_point = 0.0
            for entry in range(first, last):
                offset[own_columns[entry]] -= own_values[entry]
                with_point += offset[own_columns[entry]] * own_values[entry]
            for b in range(a + 1):
                total = 0.0
                for entry in range(indptr[indices[point, b]], indptr[indices[point, b] + 1]):
                    total += offset[columns[entry]] * values[entry]
                grams[point, a, b] = grams[point, b, a] = total - with_point
            for entry in range(start, stop):
                offset[columns[entry]] = 0.0
            for entry in range(first, last):
                offset[own_columns[entry]] = 0.0


def _block_weights(
    rows: slice, X: Rows, points: Rows, indices: Ints, nonnegative: bool, ridge: float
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
    X: Rows,
    indices: Ints,
    queries: Rows | None = None,
    nonnegative: bool = True,
    ridge: float = 1e-3,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Floats:
    """Minimise ‖x − Σ w_j x_j‖² over each point's neighbours, with Σ w_j = 1.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
    indices : array of shape (n, k)
        The rows of ``X`` that neighbour each point.
    queries : array of shape (n, n_features), optional
        The points to reconstruct; by default the rows of ``X``.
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
    X = as_rows(X)
    points = X if queries is None else like(queries, X)
    if len(indices) != points.shape[0]:
        raise ValueError(f"indices has {len(indices)} rows for {points.shape[0]} points.")
    if indices.size == 0:
        return np.empty(indices.shape)
    blocks = neighbourhood_blocks(indices, stored_per_row(X))
    shared = (X, points, indices, nonnegative, ridge)
    return spread_rows(
        _block_weights, blocks, *shared, n_jobs=n_jobs, verbose=verbose, description="Weights"
    )
