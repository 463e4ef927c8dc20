"""Find the lines of least slack among all N²/2, while pricing only a few of them.

Let a be a line's lower endpoint, with τ ≤ h_a ≤ h_b. Its slack is below τ exactly when

    D_ab (h_a + h_b − 2τ) < (d_b − d_a)(h_b − h_a).

The ratio of the two brackets in h rises with h_b. So no line from a to a *group* of endpoints can
pass unless the group's least D_ab, greatest d_b and greatest h_b pass together. The endpoints are
the leaves of a tree of such groups, with near ones side by side, and the test prunes it by branch
and bound. Every value is rounded towards passing, so single precision loses no line.

References
----------
El Ghaoui, Viallon and Rabbani (2012), "Safe feature elimination in sparse supervised learning".
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from sslkit.arrays import Floats, Ints
from sslkit.compiling import inner, intrinsic, lowest_bit
from sslkit.solvers.selection import insert
from sslkit.solvers.simplex.flats import BARRED, best_partner
from sslkit.solvers.simplex.tree import BRANCHES, LEVELS, PricingTable, reduce_levels

# Lower endpoints screened together. Between passes, τ falls to the slacks that have been found.
ROWS_PER_PASS = 256
# A read from memory takes about as long as this many tests.
_PREFETCH_AHEAD = 40
# Relative margins: over the rounding of a value to float32, and over the six roundings of the test.
_OUTWARD, _INWARD = 2e-7, 1 - 1e-6
# An absolute margin, for values below the range of float32.
_SMALLEST = 1e-30


class Screen(NamedTuple):
    """What a search of the tree overwrites. Heights are in units of r·r."""

    farthest: Floats  # (nodes,) the greatest reach of each node's endpoints
    highest: Floats  # (nodes,) and their greatest height
    lower_ends: Floats  # (ROWS_PER_PASS, 3) d_a, h_a and h_a − 2τ
    pairs: Ints  # row of the pass << 32 | node
    passed: Ints  # row of the pass << 32 | first child << 16 | a bit for each child that passed
    slacks: Floats  # (ROWS_PER_PASS,) each row's best line so far
    partners: Ints

    @classmethod
    def of(cls, table: PricingTable) -> Screen:
        """Room for a search of ``table``."""
        farthest, highest = np.full((2, table.starts[-1]), -np.inf, dtype=np.float32)
        pairs, passed = np.empty((2, ROWS_PER_PASS * table.starts[1] // BRANCHES), np.int64)
        best = np.empty(ROWS_PER_PASS), np.empty(ROWS_PER_PASS, np.int64)
        return cls(
            farthest, highest, np.empty((ROWS_PER_PASS, 3), np.float32), pairs, passed, *best
        )


@np.errstate(all="ignore")
def _passing_in_python(
    least: Floats, row: int, column: int, first: int, far: Floats, high: Floats, *lower_end: float
) -> int:
    """A bit for each of the nodes from ``first`` on, set if a line from ``row`` to it may pass."""
    nodes, (reach, height, lifted) = slice(first, first + BRANCHES), lower_end
    left = _INWARD * least[row, column : column + BRANCHES] * (high[nodes] + lifted)
    fails = left > (far[nodes] - reach) * (high[nodes] - height)
    return int((~fails & (high[nodes] >= height)) @ (1 << np.arange(BRANCHES)))


@intrinsic(_passing_in_python)
def _passing(
    typing: Any,
    floors: Any,
    row: Any,
    column: Any,
    first: Any,
    far: Any,
    high: Any,
    d: Any,
    h: Any,
    up: Any,
) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(ir.IntType(32), BRANCHES)
        floats = ir.VectorType(ir.FloatType(), BRANCHES)

        def load(argument: int, kind: Any, *index: Any) -> Any:
            table = signature.args[argument]
            array = context.make_array(table)(context, builder, values[argument])
            start = cgutils.get_item_pointer(context, builder, table, array, index)
            return builder.load(builder.bitcast(start, kind.as_pointer()), align=4)

        def repeat(number: Any) -> Any:
            vector = builder.insert_element(floats(None), number, ir.IntType(32)(0))
            return builder.shuffle_vector(vector, vector, words(None))

        least = builder.fmul(load(0, floats, values[1], values[2]), floats([_INWARD] * BRANCHES))
        farthest, highest = load(4, floats, values[3]), load(5, floats, values[3])
        reach, height, lifted = map(repeat, values[6:])
        left = builder.fmul(least, builder.fadd(highest, lifted))
        right = builder.fmul(builder.fsub(farthest, reach), builder.fsub(highest, height))
        higher = builder.fcmp_ordered(">=", highest, height)
        passes = builder.and_(builder.fcmp_unordered("<=", left, right), higher)
        return builder.zext(builder.bitcast(passes, ir.IntType(BRANCHES)), ir.IntType(64))

    return types.int64(floors, types.intp, types.intp, types.intp, far, high, d, h, up), build


@intrinsic(lambda table, row, column: None)
def _prefetch(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Start to bring ``table[row, column]`` into cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, word = context.make_array(table)(context, builder, values[0]), ir.IntType(32)
        address = cgutils.get_item_pointer(context, builder, table, array, values[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, kind.args[0]), word(0), word(3), word(1)])

    return types.void(table, types.intp, types.intp), build


@inner
def _bound_nodes(
    table: PricingTable, reach: Floats, heights: Floats, unit: float, screen: Screen
) -> None:
    for leaf in range(len(table.leaves)):
        b = np.uint64(table.leaves[leaf])
        height, usable = heights[b] * unit, reach[b] < BARRED
        screen.farthest[leaf] = reach[b] * (1 + _OUTWARD) + _SMALLEST if usable else 0.0
        screen.highest[leaf] = height + _OUTWARD * abs(height) + _SMALLEST if usable else -np.inf
    reduce_levels(screen.farthest, table.starts, np.float32(1.0))
    reduce_levels(screen.highest, table.starts, np.float32(1.0))


@inner
def _test(
    least: Floats, offset: int, start: int, first_row: int, count: int, screen: Screen
) -> int:
    """Test the children of each pair's node, and list the pairs with any that pass.

    Their level begins at node ``start``, and at column ``offset`` of the distances ``least``.
    """
    pairs, passed, n_passed = screen.pairs, screen.passed, 0
    far, high = screen.farthest[start:], screen.highest[start:]
    # No branch depends on the data, and so the reads from memory overlap.
    for k in range(count):
        ahead = pairs[np.uint64(min(k + _PREFETCH_AHEAD, count - 1))]
        _prefetch(least, first_row + (ahead >> 32), offset + BRANCHES * (ahead & 0xFFFF))
        row, first = pairs[k] >> 32, BRANCHES * (pairs[k] & 0xFFFF)
        end = screen.lower_ends[np.uint64(row)]
        bits = _passing(
            least, first_row + row, offset + first, first, far, high, end[0], end[1], end[2]
        )
        passed[k] = row << 32 | first << 16 | bits
    for k in range(count):
        entry = passed[k]
        passed[np.uint64(n_passed)] = entry
        n_passed += entry & 0xFFFF != 0
    return n_passed


@inner
def _expand(passed: Ints, n_passed: int, pairs: Ints) -> int:
    """List a pair for each child that passed, taking one bit from every entry at a time."""
    count = 0
    while n_passed:
        waiting, n_passed = n_passed, 0
        for k in range(waiting):
            entry = passed[k]
            child = (entry >> 16 & 0xFFFF) + np.int64(lowest_bit(entry))
            pairs[np.uint64(count + k)], entry = entry >> 32 << 32 | child, entry & (entry - 1)
            passed[np.uint64(n_passed)] = entry
            n_passed += entry & 0xFFFF != 0
        count += waiting
    return count


@inner
def _descend(
    table: PricingTable, reach: Floats, heights: Floats, first_row: int, count: int, screen: Screen
) -> None:
    """Follow ``count`` pairs of a row and a node down to the leaves, and price those that pass."""
    passed, leaves, starts = screen.passed, table.leaves, table.starts
    for level in range(LEVELS - 1, 0, -1):
        offset = starts[level] - starts[1]
        n_passed = _test(table.floors, offset, starts[level], first_row, count, screen)
        count = _expand(passed, n_passed, screen.pairs)
    n_passed = _test(table.single, starts[0], starts[0], first_row, count, screen)
    for entry in passed[:n_passed]:
        leaf = (entry >> 16 & 0xFFFF) + np.int64(lowest_bit(entry))
        _prefetch(table.squared, leaves[first_row + (entry >> 32)], leaves[leaf])
    for entry in passed[:n_passed]:
        row, first, bits = entry >> 32, entry >> 16 & 0xFFFF, entry & 0xFFFF
        while bits:
            a, b = leaves[first_row + row], leaves[first + np.int64(lowest_bit(bits))]
            bits &= bits - 1
            slack, _ = best_partner(table.squared, reach, heights, a, b, b + 1)
            if slack < screen.slacks[row]:
                screen.slacks[row], screen.partners[row] = slack, b


@inner
def best_lines(
    table: PricingTable,
    reach: Floats,
    heights: Floats,
    objective: float,
    screen: Screen,
    slacks: Floats,
    lines: Ints,
) -> None:
    """Merge each lower endpoint's best line into a sorted list, as (a + 1) n + b.

    The first is then the best of all lines, unless none is below the value that ``slacks`` had.
    """
    n, unit = len(reach), 1 / objective
    _bound_nodes(table, reach, heights, unit, screen)
    n_roots = (table.starts[LEVELS] - table.starts[LEVELS - 1]) // BRANCHES
    for first_row in range(0, n, ROWS_PER_PASS):
        rows, tau, count = table.leaves[first_row : first_row + ROWS_PER_PASS], slacks[-1], n - n
        for row in range(len(rows)):
            a, screen.slacks[row] = rows[row], BARRED
            if reach[a] < BARRED and heights[a] < tau:  # The test does not hold for so low an end.
                best = best_partner(table.squared, reach, heights, a, n - n, n)
                screen.slacks[row], screen.partners[row] = best
            elif reach[a] < BARRED:
                height, lifted = heights[a] * unit, (heights[a] - 2 * tau) * unit
                screen.lower_ends[row, 0] = reach[a] * (1 - _OUTWARD)
                screen.lower_ends[row, 1] = height - _OUTWARD * abs(height)
                screen.lower_ends[row, 2] = lifted - _OUTWARD * abs(lifted)
                for root in range(n_roots):
                    screen.pairs[count] = row << 32 | root
                    count += 1
        _descend(table, reach, heights, first_row, count, screen)
        for row in range(len(rows)):
            slack = screen.slacks[row]
            if slack < slacks[-1]:
                insert(slacks, lines, slack, (rows[row] + 1) * n + screen.partners[row], slack)
