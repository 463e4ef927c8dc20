"""The lasso of one point over the others, from their Gram matrix alone.

For point i, minimise ½‖x_i - Σ_j s_j x_j‖² + penalty·‖s‖₁ + ½·RIDGE·‖s‖² with s_i = 0. The tiny
ridge makes the minimiser unique when points repeat or outnumber the features.

An active-set method solves the problem exactly on a working set, updating one Cholesky factor as
atoms come and go. A pass over all atoms then either refills the working set with the worst
violators, or proves the code optimal by its duality gap. Where a small penalty leaves most atoms in
use, block pivoting finds the few that are not, from the inverse of the Gram matrix.

References
----------
Osborne, Presnell and Turlach (2000), "A new approach to variable selection in least squares
problems".
Júdice and Pires (1994), "A block principal pivoting algorithm for large-scale strictly monotone
linear complementarity problems".
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from sslkit.arrays import Floats, Ints
from sslkit.compiling import VECTORISED, inner, kernel
from sslkit.solvers import cholesky

# Half the digits of double precision, for atoms of about unit length.
RIDGE = 1e-8
# An atom enters when its correlation passes the penalty by this share, a hundredth of the gap's.
SLACK = 1e-8
# About the size of a code at the default penalty, so that two or three rounds finish it.
NEW_ATOMS = 48
MAX_ROUNDS = 1_000
# Block pivoting takes about ten steps where it works, and may cycle where it does not.
MAX_PIVOTS = 40


class Code(NamedTuple):
    """The atoms in use, their coefficients, the objective and its duality gap."""

    atoms: Ints
    coefficients: Floats
    objective: float
    gap: float


def lasso_code(
    gram: Floats, point: int, penalty: float, tol: float, most_atoms: int | None = None
) -> Code:
    """The code of ``point``, by the active-set method. It gives up past ``most_atoms``."""
    atoms, code = np.empty(0, np.int64), np.empty(0)
    factor, forward = np.empty((0, 0)), np.empty(len(gram))
    correlation = gram[point].copy()
    for _ in range(MAX_ROUNDS):
        result = _certified(gram, point, penalty, atoms, code, correlation)
        if result.gap <= tol * result.objective or len(atoms) > (most_atoms or len(gram)):
            return result
        violation = np.abs(correlation)
        violation[point] = violation[atoms] = 0
        entering, size = np.flatnonzero(violation > penalty), len(atoms)
        if len(entering) > NEW_ATOMS:
            entering = entering[np.argpartition(-violation[entering], NEW_ATOMS)[:NEW_ATOMS]]
        atoms, code = np.append(atoms, entering), np.append(code, np.zeros(len(entering)))
        if len(atoms) > len(factor):
            factor, smaller = np.empty((2 * len(atoms), 2 * len(atoms))), factor
            factor[:size, :size] = smaller[:size, :size]
        scratch = np.sign(code), np.empty(len(atoms)), correlation
        size = _solve_working_set(
            gram, point, penalty, atoms, code, size, factor, forward, *scratch
        )
        atoms, code = atoms[:size], code[:size]
    raise ArithmeticError(
        f"The l1 code of row {point} stopped at a duality gap of {result.gap:.1e}, above "
        f"{tol * result.objective:.1e}. Use a larger penalty."
    )


def dense_lasso_code(
    gram: Floats, inverse: Floats, point: int, penalty: float, tol: float
) -> Code | None:
    """The same by block pivoting, given the ``inverse`` of gram + RIDGE·I. None if that fails.

    With u the atoms' correlations with the residual, the code is e_i - inverse·u. An atom in use
    has u = ±penalty, and the others' u follow from their coefficients being 0.
    """
    signs = -np.sign(inverse[point])
    for _ in range(MAX_PIVOTS):
        signs[point] = 0
        unused, correlation = np.flatnonzero(signs == 0), penalty * signs
        code = -(inverse @ correlation)
        code[point] += 1
        rows: Any = inverse[unused]
        correlation[unused] = lapack.dposv(rows[:, unused], code[unused])[1]
        code -= correlation[unused] @ rows
        wanted = np.where(signs == 0, np.abs(correlation) > penalty * (1 + SLACK), code * signs > 0)
        wanted[point] = False
        if np.array_equal(wanted, signs != 0):
            code[unused], atoms = 0, np.flatnonzero(signs)
            correlation = gram[point] - gram @ code - RIDGE * code
            result = _certified(gram, point, penalty, atoms, code[atoms], correlation)
            return result if result.gap <= tol * result.objective else None
        signs = np.sign(correlation) * wanted
    return None


def _certified(
    gram: Floats, point: int, penalty: float, atoms: Ints, code: Floats, correlation: Floats
) -> Code:
    overlap = gram[point, point] - code @ gram[point, atoms]
    squared_residual = overlap - code @ correlation[atoms]
    objective = squared_residual / 2 + penalty * np.abs(code).sum()
    violation = np.abs(correlation)
    violation[point] = 0
    # The residual, shrunk until no correlation passes the penalty, is dual feasible.
    shrink = penalty / max(penalty, violation.max())
    gap = max(objective - shrink * overlap + shrink**2 * squared_residual / 2, 0.0)
    return Code(atoms, code, float(objective), float(gap))


@inner
def _correlate(
    gram: Floats, point: int, atoms: Ints, code: Floats, size: int, correlation: Floats
) -> None:
    """Every atom's correlation with the residual."""
    for atom in range(len(gram)):
        correlation[atom] = gram[point, atom]
    for k in range(size):
        row, coefficient = gram[atoms[k]], code[k]
        for atom in range(len(gram)):
            correlation[atom] -= coefficient * row[atom]
        correlation[atoms[k]] -= RIDGE * coefficient


@inner
def _settle(
    atoms: Ints,
    code: Floats,
    signs: Floats,
    size: int,
    factor: Floats,
    forward: Floats,
    goal: Floats,
) -> int:
    """Walk to the minimiser for these signs, dropping each atom whose coefficient reaches 0."""
    while True:
        cholesky.solve(factor, forward, size, goal)
        step, leaving = 1.0, -1
        for k in range(size):
            if goal[k] * signs[k] < 0 and code[k] / (code[k] - goal[k]) <= step:
                step, leaving = code[k] / (code[k] - goal[k]), k
        for k in range(size):
            code[k] += step * (goal[k] - code[k])
        if leaving < 0:
            return size
        cholesky.delete(factor, forward, size, np.int64(leaving))
        size, dropped = size - 1, atoms[leaving]
        for k in range(leaving, size):
            atoms[k], code[k], signs[k] = atoms[k + 1], code[k + 1], signs[k + 1]
        atoms[size] = dropped


@kernel(allocates=False, **VECTORISED)
def _solve_working_set(
    gram: Floats,
    point: int,
    penalty: float,
    atoms: Ints,
    code: Floats,
    size: int,
    factor: Floats,
    forward: Floats,
    signs: Floats,
    column: Floats,
    correlation: Floats,
) -> int:
    """Improve the code on the working set ``atoms``, of which the first ``size`` are in use.

    Returns how many are in use afterwards, and leaves every atom's ``correlation`` up to date.
    """
    for _ in range(20 * len(atoms)):
        entering, worst, sign = -1, penalty * (1 + SLACK), 0.0
        for position in range(size, len(atoms)):
            row = gram[atoms[position]]
            value = row[point]
            for k in range(size):
                value -= code[k] * row[np.uint64(atoms[k])]
            if abs(value) > worst:
                entering, worst, sign = position, abs(value), 1.0 if value > 0 else -1.0
        if entering < 0:
            break
        atom, atoms[entering] = atoms[entering], atoms[size]
        atoms[size], code[size], signs[size] = atom, 0.0, sign
        for k in range(size + 1):
            column[k] = gram[atom, np.uint64(atoms[k])]
        column[size] += RIDGE
        cholesky.append(factor, forward, size, column, gram[point, atom] - penalty * sign, RIDGE)
        size = _settle(atoms, code, signs, size + 1, factor, forward, column)
    _correlate(gram, point, atoms, code, size, correlation)
    return size
