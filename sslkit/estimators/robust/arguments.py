"""Read the arguments that only RobustPropagation and suggest_rows take."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Mask, Sparse
from sslkit.estimators.networks import is_networkx, read_network
from sslkit.graphs.affinity import symmetrise

# A smaller positive weight is raised to this, which keeps leave-one-out differences above rounding.
LEAST_TRUST = 1e-4


def require_within(name: str, value: Any, low: float, high: float) -> None:
    """Require None, or a number from ``low`` to ``high``."""
    if not (value is None or isinstance(value, Real) and low <= float(value) <= high):
        raise ValueError(
            f"{name} must be None or a number from {low:g} to {high:g}, got {value!r}."
        )


def read_trust(sample_weight: ArrayLike, labelled: Mask) -> Floats:
    """Each label's weight over the greatest, and 1 for the unlabelled rows."""
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold numbers: {error}") from error
    if weights.shape != labelled.shape:
        raise ValueError(
            f"sample_weight needs an entry for each of the {len(labelled)} rows, labelled or not, "
            f"got the shape {weights.shape}."
        )
    given = weights[labelled]
    if not (np.isfinite(given) & (given >= 0)).all():
        raise ValueError("sample_weight must be finite and not negative at each labelled row.")
    if not given.any():
        raise ValueError(
            "sample_weight is zero for all labels: at least one weight must be non-zero."
        )
    trust = np.ones(len(labelled))
    trust[labelled] = np.where(given > 0, np.maximum(given / given.max(), LEAST_TRUST), 0.0)
    return trust


def read_edges(edges: Any, X: Any, n_rows: int) -> Sparse:
    """Symmetric weights between the rows of X. Nodes are its index, or else its row numbers."""
    names = X.index if isinstance(X, pd.DataFrame) and X.index.is_unique else pd.RangeIndex(n_rows)
    if is_networkx(edges):
        for candidates in names, pd.RangeIndex(n_rows):
            if all(node in candidates for node in edges):
                return symmetrise(read_network(edges, candidates))
        return symmetrise(read_network(edges, n_rows))
    if isinstance(edges, list | tuple) and not edges:
        return csr_array((n_rows, n_rows))
    if not is_numeric_dtype(names) and np.asarray(edges).dtype.kind in "iuf":
        names = pd.RangeIndex(n_rows)
    return symmetrise(read_network(edges, names))
