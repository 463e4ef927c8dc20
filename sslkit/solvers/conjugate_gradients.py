"""Solve AX = B for a sparse positive definite A, all columns in one pass over A.

The preconditioner adds two corrections: Jacobi's, and an exact solve on patches of neighbouring
rows. The patches carry the smooth error, which Jacobi alone removes slowly when labels are few.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.linalg import lapack

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.solvers.traversal import flood, narrow_structure

LANES = 4
# Keeps the patches' matrix positive definite where rounding hides a weak tie to the labels.
PATCH_RIDGE = 1e-13


@njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")
def _multiply(
    indptr: Ints, indices: Ints, data: Floats, direction: Floats, image: Floats, curvature: Floats
) -> None:
    curvature[:] = 0.0
    for row in range(direction.shape[0]):
        for panel in range(direction.shape[1] // LANES):
            # Four named sums stay in registers; a loop over a few columns would not.
            first = np.uint64(LANES * panel)
            second, third, fourth = first + np.uint64(1), first + np.uint64(2), first + np.uint64(3)
            a = b = c = d = 0.0
            for entry in range(indptr[row], indptr[row + 1]):
                weight, column = data[entry], indices[entry]
                a += weight * direction[column, first]
                b += weight * direction[column, second]
                c += weight * direction[column, third]
                d += weight * direction[column, fourth]
            image[row, first], image[row, second] = a, b
            image[row, third], image[row, fourth] = c, d
            curvature[first] += a * direction[row, first]
            curvature[second] += b * direction[row, second]
            curvature[third] += c * direction[row, third]
            curvature[fourth] += d * direction[row, fourth]


@njit(nogil=True, cache=True, fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def _descend(
    step: Floats, image: Floats, residual: Floats, scale: Floats, patch: Ints, totals: Floats
) -> None:
    """Update the residual. ``totals`` gets its patch sums, then its energy and largest entry."""
    totals[:] = 0.0
    energy, largest = totals[-2], totals[-1]
    for row in range(residual.shape[0]):
        home, factor = patch[row], scale[row]
        for column in range(residual.shape[1]):
            value = residual[row, column] - step[column] * image[row, column]
            residual[row, column] = value
            totals[home, column] += value
            energy[column] += value * value * factor
            largest[column] = max(largest[column], abs(value * factor))


@njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")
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
    for row in range(residual.shape[0]):
        home, factor = patch[row], scale[row]
        for column in range(residual.shape[1]):
            old = direction[row, column]
            values[row, column] += step[column] * old
            direction[row, column] = (
                residual[row, column] * factor + correction[home, column] + keep[column] * old
            )


@njit(nogil=True, cache=True)
def _sum_over_patches(indptr: Ints, indices: Ints, data: Floats, patch: Ints, out: Floats) -> None:
    for row in range(len(patch)):
        for entry in range(indptr[row], indptr[row + 1]):
            out[patch[row], patch[indices[entry]]] += data[entry]


def patches(matrix: Sparse) -> Ints:
    """Number each row by its nearest of about 2√n seeds; rows out of reach share a last patch."""
    n = matrix.shape[0]
    count = min(int(2 * np.sqrt(n)), n // 16 + 1)
    patch = flood(matrix, np.random.default_rng(0).choice(n, count, replace=False)).seed
    return np.where(patch < 0, count, patch).astype(np.uint32)


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero for a column that is already solved."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


def _padded(columns: Floats) -> Floats:
    padded = np.zeros((len(columns), -(-columns.shape[1] // LANES) * LANES))
    padded[:, : columns.shape[1]] = columns
    return padded


class ConjugateGradients:
    """A matrix with its preconditioner."""

    def __init__(self, matrix: Sparse) -> None:
        self._matrix = (*narrow_structure(matrix), matrix.data)
        self._scale = 1 / matrix.diagonal()
        self._patch = patches(matrix)
        coarse = np.zeros((self._patch.max() + 1,) * 2)
        _sum_over_patches(*self._matrix, self._patch, coarse)
        coarse[np.diag_indices_from(coarse)] += PATCH_RIDGE * np.bincount(
            self._patch, 1 / self._scale
        )
        self._coarse_factor = lapack.dpotrf(coarse.T, overwrite_a=True)[0]

    def residual(self, rhs: Floats, values: Floats) -> Floats:
        """B - AX, computed afresh."""
        padded = _padded(values)
        image = np.empty_like(padded)
        _multiply(*self._matrix, padded, image, np.empty(padded.shape[1]))
        return rhs - image[:, : rhs.shape[1]]

    def iterates(self, rhs: Floats, start: Floats | None) -> Iterator[tuple[Floats, Floats]]:
        """Yield X, which later steps overwrite, and each column's largest residual / diagonal."""
        width = rhs.shape[1]
        residual = _padded(rhs if start is None else self.residual(rhs, start))
        values = np.zeros(residual.shape) if start is None else _padded(start)
        direction, image = np.zeros((2, *residual.shape))
        step, energy, curvature = np.zeros((3, residual.shape[1]))
        totals = np.empty((len(self._coarse_factor) + 2, residual.shape[1]))
        while True:
            _descend(step, image, residual, self._scale, self._patch, totals)
            correction = np.ascontiguousarray(lapack.dpotrs(self._coarse_factor, totals[:-2])[0])
            previous, energy = energy, totals[-2] + np.einsum("ij,ij->j", totals[:-2], correction)
            keep = _ratio(energy, previous)
            _turn(step, keep, values, direction, residual, self._scale, self._patch, correction)
            yield values[:, :width], totals[-1, :width]
            _multiply(*self._matrix, direction, image, curvature)
            step = _ratio(energy, curvature)
