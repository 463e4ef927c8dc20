"""The geometry of flats, from squared distances alone.

A *flat* is the affine hull of P endpoints: a point, a line, a plane. The point being coded is the
origin. ``table[a, b]`` is the squared distance between endpoints, and ``reach[a]`` that from the
origin to each. For a residual r, the *height* of an endpoint z is r·z − r·r, and the *slack* of a
flat is the height of the origin's projection on it: its reduced cost, in column generation.
"""

from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner, intrinsic

# Endpoints this close, squared and relative to their reach, are equal and span no flat: half the
# digits of their line's direction would be rounding.
COINCIDENT = 1e-8
# The reach of an endpoint that may not be used. Every line through it counts as coincident.
BARRED = 1e100
_INDEX_BITS = (1 << 16) - 1


@lru_cache(maxsize=4)
def listed_flats(n_endpoints: int, order: int) -> Ints | None:
    """Every flat, sorted by last endpoint. Points and lines need no list."""
    if order <= 2:
        return None
    descending = list(combinations(range(n_endpoints - 1, -1, -1), order))
    return np.array(descending, dtype=np.int64).reshape(-1, order)[::-1, ::-1].copy()


@intrinsic(min)
def smaller(context: Any, x: Any, y: Any) -> Any:
    """min(x, y) in the form that LLVM turns into a vector reduction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        smaller = builder.fcmp_ordered("<", *arguments, flags=("nnan", "nsz"))
        return builder.select(smaller, *arguments, flags=("nnan", "nsz"))

    return x(x, x), generate


@intrinsic(lambda x: int(np.float64(x).view(np.int64)))
def _bits(context: Any, x: Any) -> Any:
    return types.int64(x), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(64))


@intrinsic(lambda bits: np.int64(bits).view(np.float64))
def _float(context: Any, x: Any) -> Any:
    return types.float64(x), lambda _, builder, __, values: builder.bitcast(
        *values, ir.DoubleType()
    )


@inner
def best_partner(
    table: Floats, reach: Floats, heights: Floats, a: int, start: int, stop: int
) -> tuple[float, int]:
    """The least slack of a line from ``a`` to an endpoint in a range, and that endpoint."""
    best, reach_a, height_a = BARRED, reach[a], heights[a]
    for b in range(np.uint64(start), np.uint64(stop)):
        apart = table[a, b]
        tilt = (reach_a - reach[b]) * (height_a - heights[b]) / (apart + 1e-200)
        spans = apart > COINCIDENT * (reach_a + reach[b])
        slack = 0.5 * (height_a + heights[b] - tilt) if spans else BARRED
        # The index rides in the slack's last bits, so that one vector minimum finds both.
        best = smaller(best, _float(_bits(slack) & ~_INDEX_BITS | np.int64(b)))
    return best, _bits(best) & _INDEX_BITS


@inner
def project_on_flats(
    table: Floats, reach: Floats, flats: Ints, system: Floats, coefficients: Floats
) -> None:
    """Fill in the affine coefficients of each projection; BARRED first where there is no flat."""
    order = flats.shape[1]
    for f in range(len(flats)):
        if flats[f, order - 1] >= len(reach):
            break
        base = flats[f, 0]
        for i in range(1, order):
            a = flats[f, i]
            system[i, 0] = 0.5 * (reach[base] + table[base, a] - reach[a])
            for j in range(1, order):
                b = flats[f, j]
                system[i, j] = 0.5 * (table[base, a] + table[base, b] - table[a, b])
        spans = True
        for i in range(1, order):
            if system[i, i] <= COINCIDENT * (reach[base] + reach[flats[f, i]]):
                spans = False
                break
            for j in range(1, order):
                ratio = system[j, i] / system[i, i] if j != i else 0.0
                for k in range(order):
                    system[j, k] -= ratio * system[i, k]
        coefficients[f, 0] = 1.0 if spans else BARRED
        for i in range(1, order if spans else 0):
            coefficients[f, i] = system[i, 0] / system[i, i]
            coefficients[f, 0] -= coefficients[f, i]
