"""Solve AX = B for a sparse positive definite A, all columns in one pass over A."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel
from sslkit.solvers.linear.lanes import (
    LANES,
    Scratch,
    larger_magnitude,
    load,
    multiply_add,
    repeat,
    store,
    zeros,
)
from sslkit.solvers.linear.multigrid import Multigrid


@kernel()
def _add_products(left: Floats, right: Floats, totals: Floats) -> None:
    for row in range(len(left)):
        for panel in range(left.shape[1] // LANES):
            total = load(totals, 0, panel)
            total = multiply_add(load(left, row, panel), load(right, row, panel), total)
            store(totals, 0, panel, total)


def _column_products(left: Floats, right: Floats) -> Floats:
    totals = zeros(1, left.shape[1])
    _add_products(left, right, totals)
    return totals


@kernel()
def _combine(base: Floats, factors: Floats, other: Floats, out: Floats) -> None:
    """out = base + factors * other, with a factor for each column."""
    for row in range(len(base)):
        for panel in range(base.shape[1] // LANES):
            factor, value = load(factors, 0, panel), load(other, row, panel)
            store(out, row, panel, multiply_add(factor, value, load(base, row, panel)))


@kernel()
def _find_largest(residual: Floats, diagonal: Floats, largest: Floats) -> None:
    for row in range(len(residual)):
        factor = repeat(1 / diagonal[row])
        for panel in range(residual.shape[1] // LANES):
            scaled = multiply_add(load(residual, row, panel), factor, repeat(0.0))
            store(largest, 0, panel, larger_magnitude(load(largest, 0, panel), scaled))


def iteration_counter(verbose: int) -> Iterator[int]:
    """Count without end, on screen if ``verbose``."""
    return iter(tqdm(count(), desc="Solver iterations", leave=False)) if verbose else count()


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero for a column that is already solved."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


def conjugate_gradients(
    multigrid: Multigrid,
    rhs: Floats,
    start: Floats | None = None,
    verbose: int = 0,
    scratch: Scratch | None = None,
) -> Iterator["Iterate"]:
    """Yield the iteration's state without end. Each step overwrites the last one's values.

    ``start`` is a guess at X, or at its first columns.
    """
    level, width, scratch = multigrid.finest, rhs.shape[1], scratch or Scratch()
    residual, values, direction, work = (scratch.zeros(name, *rhs.shape) for name in range(4))
    residual[level.position, :width] = rhs
    del rhs  # It may be a large temporary.
    if start is not None:
        values[level.position, : start.shape[1]] = start
        level.multiply(values, values, work)
        residual -= work
    energy = zeros(1, width)
    for _ in iteration_counter(verbose):
        largest = zeros(1, width)
        _find_largest(residual, level.diagonal, largest)
        yield Iterate(largest[0, :width], values[:, :width], level.position)
        multigrid.approximate(residual, work, scratch)
        previous, energy = energy, _column_products(residual, work)
        _combine(work, _ratio(energy, previous), direction, direction)
        level.multiply(direction, direction, work)
        step = _ratio(energy, _column_products(direction, work))
        _combine(values, step, direction, values)
        _combine(residual, -step, work, residual)


class Iterate(NamedTuple):
    """Each column's largest residual over its diagonal entry, and X in the solver's own order."""

    residuals: Floats
    shuffled: Floats
    position: Ints

    @property
    def values(self) -> Floats:
        """X, in the matrix's order."""
        return self.shuffled[self.position]
