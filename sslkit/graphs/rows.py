"""The forms in which rows are held: dense in single or double precision, or CSR."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Sparse
from sslkit.limits import refuse_past

type Rows = Floats | Sparse

# A stored entry takes 12 bytes, so a matrix this full is about as small dense. So is a narrow one.
DENSE_SHARE, NARROW = 1 / 4, 32


def as_rows(X: Any) -> Rows:
    """X in the form that the kernels read, copied only if it is not in that form.

    Sparse rows stay sparse, unless dense ones would take hardly more memory.
    """
    n_rows, n_columns = np.shape(X)
    if hasattr(X, "nnz") and n_columns > NARROW and X.nnz < DENSE_SHARE * n_rows * n_columns:
        return _sparse(X)
    return _dense(X)


def like(queries: Any, rows: Rows) -> Rows:
    """``queries``, dense or sparse as ``rows`` are."""
    return _dense(queries) if isinstance(rows, np.ndarray) else _sparse(queries)


def _precision(X: Any) -> type:
    return np.float32 if X.dtype == np.float32 else np.float64


def _dense(X: Any) -> Floats:
    X = X.toarray() if hasattr(X, "nnz") else np.asarray(X)
    return np.require(X, _precision(X), ["C", "W"])


def _sparse(X: Any) -> Sparse:
    """Sorted columns, each stored once in a row, and the 32-bit indices that the kernels read."""
    rows = csr_array(X, dtype=_precision(X))
    limit = np.iinfo(np.int32).max
    refuse_past(
        rows.shape[1], limit, what="A search", unit="columns", alternative="Drop empty ones."
    )
    rows.indices, rows.indptr = (
        a.astype(np.int32, copy=False) for a in (rows.indices, rows.indptr)
    )
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def squared_norms(rows: Rows) -> Floats:
    """Each row's squared length."""
    if isinstance(rows, np.ndarray):
        return np.einsum("ij,ij->i", rows, rows)
    return np.asarray(rows.power(2).sum(axis=1))


def stored_per_row(rows: Rows) -> int:
    """The values that a row stores, on average."""
    return max(1, rows.size // rows.shape[0])


def compacted(rows: Sparse) -> Floats:
    """A few sparse rows in double precision, over just the columns that they use."""
    used, columns = np.unique(rows.indices, return_inverse=True)
    shape = rows.shape[0], max(len(used), 1)
    return csr_array((rows.data, columns, rows.indptr), shape=shape, dtype=float).toarray()
