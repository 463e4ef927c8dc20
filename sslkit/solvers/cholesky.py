"""Update the Cholesky factor of a Gram matrix G = RᵀR as vectors come and go.

R is the upper triangle of the first ``size`` rows of ``factor``. Beside it, ``forward`` holds R⁻ᵀb
for one right-hand side b, so that a back substitution alone gives G⁻¹b.

References
----------
Golub and Van Loan (2013), "Matrix Computations", sections 4.2 and 6.5.
"""

from typing import Any

import numpy as np

from sslkit.arrays import Floats
from sslkit.compiling import inner


@inner
def append(
    factor: Floats, forward: Floats, size: int, column: Floats, rhs: float, least_pivot: float
) -> bool:
    """Add a vector, whose inner products ``column`` is overwritten. Is it independent?"""
    pivot = column[size]
    for j in range(size):
        entry = column[j] / factor[j, j]
        factor[j, size] = entry
        pivot -= entry * entry
        rhs -= entry * forward[j]
        # Without a sign, an index needs no test for negative values, and the loop vectorises.
        for k in range(np.uint64(j + 1), np.uint64(size)):
            column[k] -= entry * factor[j, k]
    factor[size, size] = np.sqrt(pivot if pivot > least_pivot else least_pivot)
    forward[size] = rhs / factor[size, size]
    return pivot >= least_pivot


@inner
def delete(factor: Floats, forward: Floats, size: int, position: Any) -> None:
    """Remove a vector. Givens rotations restore the triangle that its lost column breaks."""
    last, one = np.uint64(size - 1), np.uint64(1)
    for j in range(position + 1):
        for k in range(np.uint64(position), last):
            factor[j, k] = factor[j, k + one]
    for j in range(position, size - 1):
        upper, lower = factor[j, j], factor[j + 1, j + 1]
        length = np.sqrt(upper * upper + lower * lower)
        cos, sin = upper / length, lower / length
        for k in range(np.uint64(j), last):
            upper, lower = factor[j, k], factor[j + 1, k + one]
            factor[j, k], factor[j + 1, k] = cos * upper + sin * lower, cos * lower - sin * upper
        upper, lower = forward[j], forward[j + 1]
        forward[j], forward[j + 1] = cos * upper + sin * lower, cos * lower - sin * upper


@inner
def solve(factor: Floats, forward: Floats, size: int, out: Floats) -> None:
    """Write G⁻¹b to ``out``."""
    for step in range(size):
        j = size - 1 - step
        value = forward[j]
        for k in range(np.uint64(j + 1), np.uint64(size)):
            value -= factor[j, k] * out[k]
        out[j] = value / factor[j, j]
