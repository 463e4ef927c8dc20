"""Preconditioned conjugate gradients for AX = B, with all columns in one pass over A.

References
----------
Saad (2003), "Iterative Methods for Sparse Linear Systems", Algorithm 9.1.
"""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from sslkit.arrays import Floats
from sslkit.compiling import kernel
from sslkit.solvers.linear.multigrid import Multigrid, Workspace
from sslkit.solvers.linear.sweeps import PANEL, table

# A table of this many entries, 512 kB, stays in a core's own cache.
CACHED_ENTRIES = 2**16


class Progress(NamedTuple):
    """What a stopping rule sees. A residual is a column's largest |B - AX| over A's diagonal."""

    residuals: Floats
    first_residuals: Floats
    shuffled_values: Floats


class Outcome(NamedTuple):
    """X, each column's residual from a fresh product, and whether the stopping rule was met."""

    values: Floats
    residuals: Floats
    stopped: bool


def reduced_by(factor: float) -> Callable[[Progress], bool]:
    """The rule that stops once every column's residual has fallen by ``factor``."""
    return lambda now: bool((now.residuals <= factor * now.first_residuals).all())


def column_blocks(n_rows: int, n_columns: int, spare: int = 0) -> list[slice]:
    """Groups of columns to solve apart, each with room for ``spare`` more in its last panel."""
    width = PANEL * max(1, CACHED_ENTRIES // (PANEL * n_rows)) - spare
    return [slice(start, min(start + width, n_columns)) for start in range(0, n_columns, width)]


def iteration_counter(verbose: int) -> Iterator[int]:
    """Count without end, on screen if ``verbose``."""
    return iter(tqdm(count(), desc="Solver iterations", leave=False)) if verbose else count()


# Overflow is one way for the iteration to fail, and its residuals then say so.
@np.errstate(all="ignore")
def conjugate_gradients(
    multigrid: Multigrid,
    rhs: Floats,
    stop: Callable[[Progress], bool],
    max_iter: int,
    start: Floats | None = None,
    verbose: int = 0,
) -> Outcome:
    """Iterate until ``stop`` says so. ``start`` is a guess at X, or at its first columns."""
    level, (n, width) = multigrid.finest, rhs.shape
    residual, values, direction, work = (table(n, width) for _ in range(4))
    residual[level.position, :width] = rhs
    if start is not None:
        values[level.position, : start.shape[1]] = start
        level.multiply(values, values, work)
        residual -= work
    workspace: Workspace = {}
    step, energy, largest = table(3, width)
    first = None
    for _ in islice(iteration_counter(verbose), max_iter + 1):
        _advance(step, direction, work, level.inverse, values, residual, largest)
        first = largest[:width].copy() if first is None else first
        if stopped := stop(Progress(largest[:width], first, values[:, :width])):
            break
        multigrid.cycle(residual, work, workspace)
        previous, energy = energy, _column_products(residual, work)
        _turn(_ratio(energy, previous), work, direction)
        level.multiply(direction, direction, work)
        step = _ratio(energy, _column_products(direction, work))
    # The updated residual drifts from the true one. A unit step subtracts a fresh product from B.
    level.multiply(values, values, work)
    residual[level.position, :width] = rhs
    _advance(np.ones_like(step), direction, work, level.inverse, direction, residual, largest)
    solution = values.take(level.position, axis=0)[:, :width]
    failed = ~np.isfinite(_column_products(values, residual))
    return Outcome(solution, np.where(failed, np.nan, largest)[:width], stopped)


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero for a column that is already solved."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


def _column_products(left: Floats, right: Floats) -> Floats:
    totals = np.zeros(left.shape[1])
    _add_products(left, right, totals)
    return totals


@kernel(allocates=False, fastmath={"contract"})
def _add_products(left: Floats, right: Floats, totals: Floats) -> None:
    for row in range(len(left)):
        for column in range(len(totals)):
            totals[column] += left[row, column] * right[row, column]


@kernel(allocates=False, fastmath={"contract"})
def _turn(factors: Floats, preconditioned: Floats, direction: Floats) -> None:
    for row in range(len(direction)):
        for column in range(len(factors)):
            kept = factors[column] * direction[row, column]
            direction[row, column] = preconditioned[row, column] + kept


@kernel(allocates=False, fastmath={"contract"})
def _advance(
    step: Floats,
    direction: Floats,
    product: Floats,
    inverse_diagonal: Floats,
    values: Floats,
    residual: Floats,
    largest: Floats,
) -> None:
    """Move each column by its step, and measure its new residual."""
    for column in range(len(step)):
        largest[column] = 0.0
    for row in range(len(values)):
        for column in range(len(step)):
            values[row, column] += step[column] * direction[row, column]
            left = residual[row, column] - step[column] * product[row, column]
            residual[row, column], size = left, abs(left) * inverse_diagonal[row]
            largest[column] = size if size > largest[column] else largest[column]
