"""Solve AX = B for a sparse positive definite A, all columns in one pass over A.

The preconditioner adds two corrections: Jacobi's, and an exact solve on patches of neighbouring
rows. The patches carry the smooth error, which Jacobi alone removes slowly when labels are few.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from tqdm import tqdm

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import kernel
from sslkit.solvers.lanes import (
    LANES,
    larger_magnitude,
    load,
    multiply_add,
    prefetch,
    repeat,
    store,
)
from sslkit.solvers.patches import patches
from sslkit.solvers.traversal import narrow_structure

LOOK_AHEAD = 32


@kernel()
def _multiply(
    indptr: Ints, indices: Ints, data: Floats, direction: Floats, image: Floats, curvature: Floats
) -> None:
    """image = A direction, and each column's product of the two is added to ``curvature``."""
    panels, last = direction.shape[1] // LANES, np.uint64(len(indices) - 1)
    for row in range(len(direction)):
        # Three panels at a time share each entry's load, and the guess of where the row ends.
        for panel in range(0, panels - 2, 3):
            a = b = c = repeat(0.0)
            for entry in range(indptr[row], indptr[row + 1]):
                weight, column = repeat(data[entry]), indices[entry]
                ahead = indices[min(np.uint64(entry + LOOK_AHEAD), last)]
                prefetch(direction, ahead, panel)
                prefetch(direction, ahead, panel + 2)
                a = multiply_add(weight, load(direction, column, panel), a)
                b = multiply_add(weight, load(direction, column, panel + 1), b)
                c = multiply_add(weight, load(direction, column, panel + 2), c)
            store(image, row, panel, a)
            store(image, row, panel + 1, b)
            store(image, row, panel + 2, c)
        for panel in range(panels - panels % 3, panels):
            a = repeat(0.0)
            for entry in range(indptr[row], indptr[row + 1]):
                a = multiply_add(repeat(data[entry]), load(direction, indices[entry], panel), a)
            store(image, row, panel, a)
        for panel in range(panels):
            total = load(curvature, 0, panel)
            total = multiply_add(load(image, row, panel), load(direction, row, panel), total)
            store(curvature, 0, panel, total)


@kernel()
def _descend(
    back: Floats, image: Floats, residual: Floats, scale: Floats, patch: Ints, totals: Floats
) -> None:
    """residual += back * image. ``totals`` gets its patch sums, energy and largest entry."""
    energy, largest = len(totals) - 2, len(totals) - 1
    for row in range(len(residual)):
        home, factor = patch[row], repeat(scale[row])
        for panel in range(residual.shape[1] // LANES):
            value = load(residual, row, panel)
            value = multiply_add(load(back, 0, panel), load(image, row, panel), value)
            scaled = multiply_add(value, factor, repeat(0.0))
            store(residual, row, panel, value)
            store(totals, home, panel, multiply_add(value, repeat(1.0), load(totals, home, panel)))
            store(totals, energy, panel, multiply_add(value, scaled, load(totals, energy, panel)))
            store(totals, largest, panel, larger_magnitude(load(totals, largest, panel), scaled))


@kernel()
def _turn(
    step: Floats,
    keep: Floats,
    values: Floats,
    direction: Floats,
    residual: Floats,
    scale: Floats,
    patch: Ints,
    correction: Floats,
) -> None:
    """Step along the old direction, and replace it with the next."""
    for row in range(len(residual)):
        home, factor = patch[row], repeat(scale[row])
        for panel in range(residual.shape[1] // LANES):
            old = load(direction, row, panel)
            moved = multiply_add(load(step, 0, panel), old, load(values, row, panel))
            new = multiply_add(load(residual, row, panel), factor, load(correction, home, panel))
            store(values, row, panel, moved)
            store(direction, row, panel, multiply_add(load(keep, 0, panel), old, new))


def iteration_counter(verbose: int) -> Iterator[int]:
    """Count without end, on screen if ``verbose``."""
    return iter(tqdm(count(), desc="Solver iterations", leave=False)) if verbose else count()


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero for a column that is already solved."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


class ConjugateGradients:
    """A matrix with its preconditioner."""

    def __init__(self, matrix: Sparse, verbose: int = 0) -> None:
        self._verbose = verbose
        patch, coarse = patches(matrix)
        # With each patch's rows side by side, a product reads memory that is mostly in cache.
        self._order = np.argsort(patch.astype(np.uint16), kind="stable")
        self._position = np.empty(len(patch), dtype=np.uint32)
        self._position[self._order] = np.arange(len(patch))
        rows = matrix[self._order]
        self._matrix = (narrow_structure(rows)[0], self._position.take(rows.indices), rows.data)
        self._patch, self._scale = patch[self._order], 1 / matrix.diagonal()[self._order]
        self._coarse_factor = lapack.dpotrf(coarse.T, overwrite_a=True)[0]

    def iterates(self, rhs: Floats, start: Floats | None) -> Iterator["Iterate"]:
        """Yield the iteration's state without end. Each step overwrites the last one's values."""
        width = rhs.shape[1]
        residual = self._packed(rhs)
        direction, image = np.zeros((2, *residual.shape))
        values = np.zeros(residual.shape) if start is None else self._packed(start)
        step: Floats = np.zeros((1, residual.shape[1]))
        energy = np.zeros_like(step)
        if start is not None:
            _multiply(*self._matrix, values, image, np.zeros_like(step))
            residual -= image
        for _ in iteration_counter(self._verbose):
            totals = np.zeros((len(self._coarse_factor) + 2, residual.shape[1]))
            _descend(-step, image, residual, self._scale, self._patch, totals)
            correction = np.ascontiguousarray(lapack.dpotrs(self._coarse_factor, totals[:-2])[0])
            previous, energy = energy, totals[-2:-1] + (totals[:-2] * correction).sum(axis=0)
            keep = _ratio(energy, previous)
            _turn(step, keep, values, direction, residual, self._scale, self._patch, correction)
            yield Iterate(totals[-1, :width], values[:, :width], self._position)
            curvature = np.zeros_like(step)
            _multiply(*self._matrix, direction, image, curvature)
            step = _ratio(energy, curvature)

    def _packed(self, columns: Floats) -> Floats:
        packed = np.zeros((len(columns), -(-columns.shape[1] // LANES) * LANES))
        packed[:, : columns.shape[1]] = columns.take(self._order, axis=0)
        return packed


class Iterate(NamedTuple):
    """Each column's largest residual over its diagonal entry, and X in the solver's own order."""

    residuals: Floats
    shuffled: Floats
    position: Ints

    @property
    def values(self) -> Floats:
        """X, in the matrix's order."""
        return self.shuffled[self.position]
