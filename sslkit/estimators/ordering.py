"""An order of the rows that depends on their contents alone."""

import numpy as np

from sslkit.arrays import Floats, Ints


def canonical_order(X: Floats, codes: Ints) -> Ints:
    """Sort rows along one fixed direction, and equal rows by their label codes.

    Whatever later breaks a tie by index then breaks it alike for any order, units or offset of
    the same data.
    """
    direction = np.random.default_rng(0).standard_normal(X.shape[1])
    # Not BLAS, which may round equal rows differently by their position.
    return np.lexsort((-codes, np.einsum("ij,j->i", X, direction)))
