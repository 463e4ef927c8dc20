"""Rows as 16-bit integers, and a scan that compares four queries with sixteen rows at a time.

A processor multiplies twice as many 16-bit integers as floats in one step. The distances stay in
its registers unless one is among a query's best, so no table of them is written or read again.
Each row is stored as its offset from a nearby centre, with a scale of its own, which keeps the
error near 1e-5 of the offsets' squared length.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sslkit.arrays import Floats, Ints
from sslkit.compiling import intrinsic, kernel

QUERIES, ROWS = 4, 16
# Vectors of this length have products that fit in 32 bits.
LENGTH = 32_000
# An unsigned index spares numba its test for negative ones.
ONE = np.uint64(1)


class Tiles(NamedTuple):
    """Cell c holds the tiles from ``starts[c]`` up to ``starts[c + 1]``."""

    centres: Floats  # (cells, features)
    starts: Ints
    rows: Ints  # (tiles, ROWS), padded with -1
    codes: Ints  # (tiles, pairs of features, ROWS, 2)
    measures: Floats  # (tiles, 2, ROWS): each offset's unit, and its squared length

    @classmethod
    def of(cls, points: Floats, centres: Floats, cell: Ints) -> "Tiles":
        """Pack float32 ``points``, each beside the others of its ``cell``."""
        sizes = np.bincount(cell, minlength=len(centres))
        starts = np.r_[0, np.cumsum(-(-sizes // ROWS))]
        rows = np.full((starts[-1], ROWS), -1, dtype=np.int32)
        codes = np.zeros((len(rows), (points.shape[1] + 1) // 2, ROWS, 2), dtype=np.int16)
        measures = np.zeros((len(rows), 2, ROWS), dtype=np.float32)
        measures[:, 1] = np.inf
        code = np.empty((1, points.shape[1]), dtype=np.int16)
        _pack(points, centres, cell, starts * ROWS, rows, codes, measures, code)
        return cls(centres, starts, rows, codes, measures)

    def scan(
        self, queries: Floats, asking: Ints, cells: Ints, distances: Floats, found: Ints
    ) -> None:
        """Merge the rows of ``cells[i]`` into the sorted best of query ``asking[i]``, for all i."""
        visitors = asking[np.argsort(cells.astype(np.uint16), kind="stable")]
        first_visitor = np.r_[0, np.bincount(cells, minlength=len(self.centres)).cumsum()]
        asked = np.zeros((QUERIES, 2 * self.codes.shape[1]), dtype=np.int16)
        # For each query: -2 units, the distance to beat less its squared offset, and that square.
        terms, table = np.zeros((3, QUERIES), np.float32), np.empty((QUERIES, ROWS), np.float32)
        _scan(*self, queries, visitors, first_visitor, distances, found, asked, terms, table)


@kernel(fastmath={"contract", "reassoc"}, error_model="numpy")
def _encode(
    points: Floats, row: int, centres: Floats, cell: int, codes: Ints, place: Any
) -> tuple[np.float32, np.float32]:
    """Round a row's offset from a centre into ``codes[place]``. Returns its two measures."""
    squared = np.float32(0)
    for feature in range(points.shape[1]):
        squared += (points[row, feature] - centres[cell, feature]) ** 2
    unit = max(np.sqrt(squared) / np.float32(LENGTH), np.float32(1e-25))
    inverse = np.float32(1) / unit
    for feature in range(points.shape[1]):
        offset = points[row, feature] - centres[cell, feature]
        codes[place, feature] = np.int32(np.rint(offset * inverse))
    return unit, squared


@kernel()
def _pack(
    points: Floats,
    centres: Floats,
    cell: Ints,
    next_slot: Ints,
    rows: Ints,
    codes: Ints,
    measures: Floats,
    code: Ints,
) -> None:
    for row in range(len(points)):
        tile, slot = divmod(next_slot[cell[row]], ROWS)
        next_slot[cell[row]] += 1
        unit, squared = _encode(points, row, centres, cell[row], code, np.int64(0))
        rows[tile, slot], measures[tile, 0, slot], measures[tile, 1, slot] = row, unit, squared
        for feature in range(points.shape[1]):
            codes[tile, feature // 2, slot, feature % 2] = code[0, feature]


@intrinsic
def _compare(
    typing: Any, asked: Any, terms: Any, codes: Any, measures: Any, tile: Any, out: Any
) -> Any:
    """out[q, r] = ‖row r‖² + terms[0, q] unit[r] (asked[q] · row r), for one tile.

    Returns a bit for each entry, set where it is below ``terms[1, q]``.
    """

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


@intrinsic
def _lowest_bit(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.uint64(types.int64), build


@kernel()
def _scan(
    centres: Floats,
    starts: Ints,
    rows: Ints,
    codes: Ints,
    measures: Floats,
    queries: Floats,
    visitors: Ints,
    first_visitor: Ints,
    distances: Floats,
    found: Ints,
    asked: Ints,
    terms: Floats,
    table: Floats,
) -> None:
    last = distances.shape[1] - 1
    for cell in range(len(centres)):
        for first in range(first_visitor[cell], first_visitor[cell + 1], QUERIES):
            for place in range(QUERIES):
                terms[1, place] = -np.inf
                if first + place < first_visitor[cell + 1]:
                    query = visitors[first + place]
                    unit, own = _encode(queries, query, centres, cell, asked, place)
                    terms[0, place], terms[2, place] = -2 * unit, own
                    terms[1, place] = distances[query, last] - own
            for tile in range(starts[cell], starts[cell + 1]):
                near = _compare(asked, terms, codes, measures, tile, table)
                while near:
                    bit = _lowest_bit(near)
                    near &= near - 1
                    who, slot = bit // np.uint64(ROWS), bit % np.uint64(ROWS)
                    if table[who, slot] < terms[1, who]:
                        query, own = visitors[first + np.int64(who)], terms[2, who]
                        distance, rank = table[who, slot] + own, np.uint64(last)
                        while rank > 0 and distances[query, rank - ONE] > distance:
                            distances[query, rank] = distances[query, rank - ONE]
                            found[query, rank] = found[query, rank - ONE]
                            rank -= ONE
                        distances[query, rank], found[query, rank] = distance, rows[tile, slot]
                        terms[1, who] = distances[query, last] - own
