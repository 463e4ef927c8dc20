"""The rows of X as the estimators work on them."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy import sparse
from sklearn.utils.extmath import row_norms

from sslkit.parallel import row_blocks

METRICS = ("euclidean", "cosine")
MEDIAN_ROWS = 2_000
NORM_ROWS = 512


def needs_encoding(X: Any) -> bool:
    """Whether X is a DataFrame with a gap, or with a column that does not hold numbers."""
    if not isinstance(X, pd.DataFrame) or X.empty:
        return False
    numeric = all(map(is_numeric_dtype, X.infer_objects().dtypes))
    return not numeric or bool(X.isna().any(axis=None))


def column_medians(X: Any) -> pd.Series | None:
    """What fills the gaps in new rows, if X is a DataFrame of numbers that has none itself."""
    if not isinstance(X, pd.DataFrame) or isinstance(X.dtypes.iloc[0], pd.SparseDtype):
        return None
    sample = X.iloc[:: 1 + len(X) // MEDIAN_ROWS].to_numpy(dtype=float)
    return pd.Series(np.median(sample, axis=0), X.columns)


def with_gaps_filled(X: Any, medians: pd.Series | None) -> Any:
    """X with the ``medians`` in its gaps, if it is a DataFrame."""
    if medians is None or not needs_encoding(X):
        return X
    return X.astype(object).where(X.notna(), np.nan).astype(float).fillna(medians)


def in_metric(rows: Any, metric: str) -> Any:
    """Rows whose Euclidean distances follow ``metric``: for "cosine", d² = 2 - 2 cos."""
    if metric == "euclidean":
        return rows
    # In double precision, since the squares of float32 values may leave their range.
    blocks = row_blocks(rows.shape[0], NORM_ROWS)
    lengths = np.concatenate([row_norms(rows[block].astype(float)) for block in blocks])[:, None]
    # A row of zeros gets a direction of its own. At the origin it would be everyone's neighbour.
    empty = (lengths == 0).astype(rows.dtype)
    if not isinstance(rows, np.ndarray):
        unit: Any = sparse.hstack([rows, sparse.csr_array(empty)], format="csr")
        unit.data /= np.repeat(lengths + empty, np.diff(unit.indptr))
        return unit
    stacked = np.hstack([rows, empty])
    stacked /= lengths + empty
    return stacked
