"""Four doubles in one register, for numba kernels.

numba vectorises long loops only, and a row of scores has a few classes. These intrinsics let a
kernel say what it means. LLVM lowers them on any processor.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from sslkit.arrays import Floats
from sslkit.compiling import intrinsic

LANES = 4
# How many entries of a sparse matrix a prefetch runs ahead of the work.
LOOK_AHEAD = 64
_LINE_BYTES = 64
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def zeros(n_rows: int, n_columns: int) -> Floats:
    """A table widened to whole panels. It starts a cache line, so that no panel straddles two."""
    width = -(-n_columns // LANES) * LANES
    memory = np.zeros(n_rows * width + _LINE_BYTES // 8)
    first = -memory.ctypes.data % _LINE_BYTES // 8
    return memory[first : first + n_rows * width].reshape(n_rows, width)


class Scratch:
    """Tables that one thread uses again and again: a new large one costs a fault on every page."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, Floats] = {}

    def zeros(self, name: Hashable, n_rows: int, n_columns: int) -> Floats:
        """As ``zeros``, in the memory of the last table of this name if that has the same shape."""
        table = self._tables.get(name)
        if table is None or len(table) != n_rows or not 0 <= table.shape[1] - n_columns < LANES:
            table = self._tables[name] = zeros(n_rows, n_columns)
        else:
            table.fill(0.0)
        return table


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    table = context.make_array(kinds[0])(context, builder, values[0])
    row, panel = (context.cast(builder, values[i], kinds[i], types.intp) for i in (1, 2))
    column = builder.mul(panel, panel.type(LANES))
    first = cgutils.get_item_pointer(context, builder, kinds[0], table, [row, column])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, values)


@intrinsic(print)
def load(typing: Any, table: Any, row: Any, panel: Any) -> Any:
    """``table[row, 4 * panel : 4 * panel + 4]`` of a C-ordered float64 table."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=8)

    return _lanes(table, row, panel), build


@intrinsic(print)
def store(typing: Any, table: Any, row: Any, panel: Any, lanes: Any) -> Any:
    """The reverse of ``load``."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature.args, values), align=8)

    return types.void(table, row, panel, lanes), build


@intrinsic(print)
def repeat(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _VECTOR(None)
        for lane in range(LANES):
            lanes = builder.insert_element(lanes, values[0], ir.IntType(32)(lane))
        return lanes

    return _lanes(types.float64), build


@intrinsic(print)
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", *values)

    return _lanes(a, b, c), build


@intrinsic(print)
def larger_magnitude(typing: Any, best: Any, other: Any) -> Any:
    """max(best, abs(other))."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "maxnum", values[0], _call(builder, "fabs", values[1]))

    return _lanes(best, other), build


@intrinsic(print)
def prefetch(typing: Any, table: Any, row: Any, panel: Any) -> Any:
    """Start to bring what ``load`` would read into cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, address = ir.IntType(32), _address(context, builder, signature.args, values)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, kind.args[0]), word(0), word(3), word(1)])

    return types.void(table, row, panel), build
