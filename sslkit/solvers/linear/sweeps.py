"""One pass over the rows of a sparse matrix, for all columns of a table at once."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel

# Six running sums share each entry's load, and keep the multiply-add units busy.
PANEL = 6


def table(n_rows: int, n_columns: int) -> Floats:
    """Zeros, widened to whole panels of columns."""
    return np.zeros((n_rows, -(-n_columns // PANEL) * PANEL))


class Sweep(NamedTuple):
    """out[t] = own[i] base[t] + scale[i] Σ data[e] source[indices[e]], for each row i in turn.

    Here t = targets[i], and e runs from starts[i] up to stops[i]. With ``out`` as ``source``, a
    row sees the rows before it already changed, which makes the pass one of Gauss-Seidel.
    """

    starts: Ints
    stops: Ints
    indices: Ints
    data: Floats
    targets: Ints
    own: Floats
    scale: Floats
    backward: bool = False

    def __call__(self, base: Floats, source: Floats, out: Floats) -> None:
        _sweep(*self, base, source, out)


@kernel(allocates=False, fastmath={"contract"})
def _sweep(
    starts: Ints,
    stops: Ints,
    indices: Ints,
    data: Floats,
    targets: Ints,
    own: Floats,
    scale: Floats,
    backward: bool,
    base: Floats,
    source: Floats,
    out: Floats,
) -> None:
    # Unsigned indices spare numba its test for negative ones.
    u = np.uint64
    for step in range(len(starts)):
        row = u(len(starts) - 1 - step if backward else step)
        target, kept, factor = targets[row], own[row], scale[row]
        for first in range(0, source.shape[1], PANEL):
            s0 = s1 = s2 = s3 = s4 = s5 = 0.0
            for entry in range(starts[row], stops[row]):
                weight, other = data[entry], indices[entry]
                s0 += weight * source[other, u(first)]
                s1 += weight * source[other, u(first + 1)]
                s2 += weight * source[other, u(first + 2)]
                s3 += weight * source[other, u(first + 3)]
                s4 += weight * source[other, u(first + 4)]
                s5 += weight * source[other, u(first + 5)]
            sums = s0, s1, s2, s3, s4, s5
            for offset in range(PANEL):
                column = u(first + offset)
                out[target, column] = kept * base[target, column] + factor * sums[offset]
