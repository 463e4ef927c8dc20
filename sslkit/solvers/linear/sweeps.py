"""One pass over the rows of a sparse matrix, for all columns of a table at once."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel
from sslkit.solvers.linear.lanes import (
    LANES,
    LOOK_AHEAD,
    load,
    multiply_add,
    prefetch,
    repeat,
    store,
)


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


@kernel()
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
    panels, last = source.shape[1] // LANES, np.uint64(len(indices) - 1)
    look = -LOOK_AHEAD if backward else LOOK_AHEAD
    for step in range(len(starts)):
        row = np.uint64(len(starts) - 1 - step if backward else step)
        target, kept, factor, zero = targets[row], repeat(own[row]), repeat(scale[row]), repeat(0.0)
        # Three panels at a time share each entry's load, and the guess of where the row ends.
        for panel in range(0, panels - 2, 3):
            a = b = c = zero
            for entry in range(starts[row], stops[row]):
                weight, column = repeat(data[entry]), indices[entry]
                ahead = indices[min(np.uint64(entry + look), last)]
                prefetch(source, ahead, panel)
                prefetch(source, ahead, panel + 2)
                a = multiply_add(weight, load(source, column, panel), a)
                b = multiply_add(weight, load(source, column, panel + 1), b)
                c = multiply_add(weight, load(source, column, panel + 2), c)
            for offset, total in enumerate((a, b, c)):
                old = multiply_add(kept, load(base, target, panel + offset), zero)
                store(out, target, panel + offset, multiply_add(factor, total, old))
        for panel in range(panels - panels % 3, panels):
            a = zero
            for entry in range(starts[row], stops[row]):
                a = multiply_add(repeat(data[entry]), load(source, indices[entry], panel), a)
            old = multiply_add(kept, load(base, target, panel), zero)
            store(out, target, panel, multiply_add(factor, a, old))
