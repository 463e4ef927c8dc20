"""The iteration F <- alpha M F + (1 - alpha) Y, which is SANFSP's Eq. 7.

It converges from every start only if the spectral radius of alpha M is below 1. Damping moves F
part of the way at each step: the fixed point stays, and a negative eigenvalue is drawn in.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import eigs

from sslkit.arrays import Floats, Sparse

# Up to here LAPACK finds all eigenvalues in a few hundredths of a second.
DENSE_EIGENVALUE_ROWS = 300


class DivergenceError(ArithmeticError):
    """The iteration has no limit."""


def spectral_radius(M: Sparse) -> float:
    """The largest modulus among the eigenvalues of ``M``."""
    n_rows = M.shape[0]
    if n_rows <= DENSE_EIGENVALUE_ROWS:
        return float(np.abs(np.linalg.eigvals(M.toarray())).max())
    start = np.random.default_rng(0).standard_normal(n_rows)
    return float(np.abs(eigs(M, k=1, ncv=40, v0=start, tol=1e-6, return_eigenvectors=False)[0]))


def iterates(M: Sparse, Y: Floats, alpha: float, damping: float = 1.0) -> Iterator[Floats]:
    """Yield Y and then each step, for ever, whether or not the steps converge."""
    F = np.array(Y, dtype=float)
    while True:
        yield F
        F = (1 - damping) * F + damping * (alpha * (M @ F) + (1 - alpha) * Y)


def iterate(M: Sparse, Y: Floats, alpha: float, n_steps: int, damping: float = 1.0) -> Floats:
    """Y and the first ``n_steps`` steps, stacked. Raises DivergenceError if they have no limit."""
    if n_steps < 0:
        raise ValueError(f"n_steps must be at least 0, got {n_steps}.")
    if not 0 < damping <= 1:
        raise ValueError(f"damping must be above 0 and at most 1, got {damping}.")
    step = csr_array((1 - damping) * eye_array(M.shape[0]) + damping * alpha * M)
    radius = spectral_radius(step)
    if radius >= 1:
        raise DivergenceError(
            f"The iteration diverges: each step multiplies the error by up to {radius:.4g}. "
            "Use the closed form, or a smaller alpha or damping."
        )
    return np.stack(list(islice(iterates(M, Y, alpha, damping), n_steps + 1)))
