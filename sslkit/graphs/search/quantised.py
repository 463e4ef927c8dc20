"""Inverted lists by scalar quantisation: blocks of sixteen rows, in 16-bit integers.

A processor multiplies twice as many 16-bit integers as floats in one step. The scan compares four
queries with one block at a time, and the distances stay in registers unless one is among a query's
best. Each row is stored as its offset from its list's centre, with a scale of its own, which keeps
the error near 1e-5 of the offsets' squared length.

References
----------
André, Kermarrec and Le Scouarnec (2015), "Cache locality is not enough: high-performance nearest
neighbor search with product quantization fast scan", for the interleaved blocks.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner, intrinsic, kernel, lowest_bit
from sslkit.solvers.selection import insert

# Sixteen 32-bit sums fill a wide register, and four such registers give a 64-bit mask.
QUERIES, ROWS = 4, 16
# Vectors of this length have products that fit in 32 bits.
LENGTH = 32_000


class QuantisedLists(NamedTuple):
    """List c holds the blocks from ``starts[c]`` up to ``starts[c + 1]``."""

    centres: Floats  # (lists, features)
    starts: Ints
    rows: Ints  # (blocks, ROWS), padded with -1
    codes: Ints  # (blocks, pairs of features, ROWS, 2)
    measures: Floats  # (blocks, 2, ROWS): each offset's unit, and its squared length

    @classmethod
    def of(cls, points: Floats, centres: Floats, list_of: Ints) -> QuantisedLists:
        """Pack float32 ``points``, each in the list that ``list_of`` names."""
        sizes = np.bincount(list_of, minlength=len(centres))
        starts = np.r_[0, np.cumsum(-(-sizes // ROWS))]
        rows = np.full((starts[-1], ROWS), -1, dtype=np.int32)
        codes = np.zeros((len(rows), (points.shape[1] + 1) // 2, ROWS, 2), dtype=np.int16)
        measures = np.zeros((len(rows), 2, ROWS), dtype=np.float32)
        measures[:, 1] = np.inf
        code = np.empty((1, points.shape[1]), dtype=np.int16)
        _pack(points, centres, list_of, starts * ROWS, rows, codes, measures, code)
        return cls(centres, starts, rows, codes, measures)

    def scan(
        self, queries: Floats, asking: Ints, probed: Ints, distances: Floats, found: Ints
    ) -> None:
        """Merge the rows of ``probed[i]`` into the sorted best of query ``asking[i]``."""
        by_list = asking[np.argsort(probed.astype(np.uint16), kind="stable")]
        first_query = np.r_[0, np.bincount(probed, minlength=len(self.centres)).cumsum()]
        asked = np.zeros((QUERIES, 2 * self.codes.shape[1]), dtype=np.int16)
        # For each query: -2 units, the distance to beat less its squared offset, and that square.
        terms, table = np.zeros((3, QUERIES), np.float32), np.empty((QUERIES, ROWS), np.float32)
        _scan(*self, queries, by_list, first_query, distances, found, asked, terms, table)


@inner
def _encode(
    points: Floats, row: int, centres: Floats, centre: int, codes: Ints, place: Any
) -> tuple[np.float32, np.float32]:
    """Round a row's offset from a centre into ``codes[place]``. Returns its two measures."""
    squared = np.float32(0)
    for feature in range(points.shape[1]):
        squared += (points[row, feature] - centres[centre, feature]) ** 2
    unit = max(np.sqrt(squared) / np.float32(LENGTH), np.float32(1e-25))
    inverse = np.float32(1) / unit
    for feature in range(points.shape[1]):
        offset = points[row, feature] - centres[centre, feature]
        codes[place, feature] = np.int32(np.rint(offset * inverse))
    return unit, squared


@kernel(allocates=False)
def _pack(
    points: Floats,
    centres: Floats,
    list_of: Ints,
    next_slot: Ints,
    rows: Ints,
    codes: Ints,
    measures: Floats,
    code: Ints,
) -> None:
    for row in range(len(points)):
        block, slot = next_slot[list_of[row]] // ROWS, next_slot[list_of[row]] % ROWS
        next_slot[list_of[row]] += 1
        unit, squared = _encode(points, row, centres, list_of[row], code, np.int64(0))
        rows[block, slot], measures[block, 0, slot], measures[block, 1, slot] = row, unit, squared
        for feature in range(points.shape[1]):
            codes[block, feature // 2, slot, feature % 2] = code[0, feature]


def _compare_in_python(
    asked: Ints, terms: Floats, codes: Ints, measures: Floats, block: int, out: Floats
) -> int:
    """out[q, r] = ‖row r‖² + terms[0, q] unit[r] (asked[q] · row r), for one block.

    Returns a bit for each entry, set where it is below ``terms[1, q]``.
    """
    products = asked.astype(int) @ codes[block].transpose(0, 2, 1).reshape(-1, ROWS)
    out[:] = measures[block, 1] + terms[0, :, None] * measures[block, 0] * products
    return sum(1 << int(bit) for bit in np.flatnonzero(out < terms[1, :, None]))


@intrinsic(_compare_in_python)
def _compare(
    typing: Any, asked: Any, terms: Any, codes: Any, measures: Any, block: Any, out: Any
) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, single, step = ir.IntType(32), ir.FloatType(), values[4].type
        words, floats = ir.VectorType(word, ROWS), ir.VectorType(single, ROWS)
        shorts, wide = ir.VectorType(ir.IntType(16), 2 * ROWS), ir.VectorType(word, 2 * ROWS)

        def array(argument: int) -> Any:
            return context.make_array(signature.args[argument])(context, builder, values[argument])

        def address(argument: int, kind: Any, *index: Any) -> Any:
            index = tuple(step(i) if isinstance(i, int) else i for i in index)
            table = signature.args[argument], array(argument)
            return builder.bitcast(
                cgutils.get_item_pointer(context, builder, *table, index), kind.as_pointer()
            )

        def load(argument: int, kind: Any, *index: Any) -> Any:
            return builder.load(address(argument, kind, *index), align=4)

        def pick(vector: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(vector, vector, words(list(lanes)))

        def repeat(number: Any) -> Any:
            vector = ir.VectorType(number.type, ROWS)(None)
            return pick(builder.insert_element(vector, number, word(0)), [0] * ROWS)

        totals = [cgutils.alloca_once_value(builder, words(None)) for _ in range(QUERIES)]
        with cgutils.for_range(builder, builder.extract_value(array(2).shape, 1)) as pair:
            rows = builder.sext(load(2, shorts, values[4], pair.index, 0, 0), wide)
            for query, total in enumerate(totals):
                own = repeat(load(0, word, query, builder.mul(pair.index, step(2))))
                # LLVM knows this shape, and makes it one instruction where there is one.
                products = builder.mul(rows, builder.sext(builder.bitcast(own, shorts), wide))
                sums = builder.add(*(pick(products, range(i, 2 * ROWS, 2)) for i in (0, 1)))
                builder.store(builder.add(builder.load(total), sums), total)

        units, lengths = (load(3, floats, values[4], i, 0) for i in (0, 1))
        bits = ir.IntType(64)(0)
        for query, total in enumerate(totals):
            factor, bound = (repeat(load(1, single, i, query)) for i in (0, 1))
            product = builder.fmul(builder.sitofp(builder.load(total), floats), units)
            scaled = builder.fmul(product, factor, flags=["contract"])
            distances = builder.fadd(scaled, lengths, flags=["contract"])
            builder.store(distances, address(5, floats, query, 0), align=4)
            near = builder.bitcast(builder.fcmp_ordered("<", distances, bound), ir.IntType(ROWS))
            near = builder.shl(builder.zext(near, bits.type), bits.type(ROWS * query))
            bits = builder.or_(bits, near)
        return bits

    return types.int64(asked, terms, codes, measures, types.intp, out), build


@kernel(allocates=False)
def _scan(
    centres: Floats,
    starts: Ints,
    rows: Ints,
    codes: Ints,
    measures: Floats,
    queries: Floats,
    by_list: Ints,
    first_query: Ints,
    distances: Floats,
    found: Ints,
    asked: Ints,
    terms: Floats,
    table: Floats,
) -> None:
    last = distances.shape[1] - 1
    for centre in range(len(centres)):
        for first in range(first_query[centre], first_query[centre + 1], QUERIES):
            for place in range(QUERIES):
                terms[1, place] = -np.inf
                if first + place < first_query[centre + 1]:
                    query = by_list[first + place]
                    unit, own = _encode(queries, query, centres, centre, asked, place)
                    terms[0, place], terms[2, place] = -2 * unit, own
                    terms[1, place] = distances[query, last] - own
            for block in range(starts[centre], starts[centre + 1]):
                near = _compare(asked, terms, codes, measures, block, table)
                while near:
                    bit = lowest_bit(near)
                    near &= near - 1
                    who, slot = bit // np.uint64(ROWS), bit % np.uint64(ROWS)
                    if table[who, slot] < terms[1, who]:
                        query, own = by_list[first + np.int64(who)], terms[2, who]
                        distance, row = table[who, slot] + own, rows[block, slot]
                        insert(distances[query], found[query], distance, row, distance)
                        terms[1, who] = distances[query, last] - own
