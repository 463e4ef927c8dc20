"""The lasso of one point over the others, from their Gram matrix alone.

For point i, minimise ½‖x_i - Σ_j s_j x_j‖² + penalty·‖s‖₁ + ½·RIDGE·‖s‖² with s_i = 0. The tiny
ridge makes the minimiser unique when points repeat or outnumber the features.

An active-set method solves the problem exactly on a small working set, updating one Cholesky
factor as atoms come and go. A pass over all atoms then either refills the working set with the
worst violators, or proves the code optimal by its duality gap.
"""

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel

RIDGE = 1e-8  # suits atoms of about unit length
SLACK = 1e-8  # an atom enters when its correlation passes the penalty by this share
NEW_ATOMS = 48
MAX_ROUNDS = 200


@kernel(fastmath=True)
def _forward(factor: Floats, values: Floats, size: int) -> None:
    """Overwrite ``values`` with R⁻ᵀ values, for the upper triangular R in ``factor``."""
    for row in range(size):
        values[row] /= factor[row, row]
        _subtract(values[row + 1 : size], values[row], factor[row, row + 1 : size])


@kernel(fastmath=True)
def _backward(factor: Floats, values: Floats, size: int) -> None:
    """Overwrite ``values`` with R⁻¹ values."""
    for row in range(size - 1, -1, -1):
        entries, known = factor[row, row + 1 : size], values[row + 1 : size]
        total = 0.0
        for k in range(len(known)):
            total += entries[k] * known[k]
        values[row] = (values[row] - total) / factor[row, row]


@kernel(fastmath=True)
def _subtract(values: Floats, multiple: float, other: Floats) -> None:
    for k in range(len(values)):
        values[k] -= multiple * other[k]


@kernel()
def _append(factor: Floats, gram: Floats, active: Ints, size: int, scratch: Floats) -> None:
    """Extend the factor of the first ``size`` active atoms by the next one."""
    atom = active[size]
    for k in range(size):
        scratch[k] = gram[atom, active[k]]
    _forward(factor, scratch, size)
    pivot = gram[atom, atom]
    for k in range(size):
        factor[k, size] = scratch[k]
        pivot -= scratch[k] ** 2
    factor[size, size] = np.sqrt(max(pivot, RIDGE))


@kernel()
def _remove(factor: Floats, active: Ints, size: int, position: int) -> None:
    """Delete one active atom, and rotate the factor back to triangular form."""
    for k in range(position, size - 1):
        active[k] = active[k + 1]
    for row in range(size):
        for k in range(max(position, row - 1), size - 1):
            factor[row, k] = factor[row, k + 1]
    for row in range(position, size - 1):
        length = np.hypot(factor[row, row], factor[row + 1, row])
        cos, sin = factor[row, row] / length, factor[row + 1, row] / length
        for k in range(row, size - 1):
            upper, lower = factor[row, k], factor[row + 1, k]
            factor[row, k], factor[row + 1, k] = (
                cos * upper + sin * lower,
                cos * lower - sin * upper,
            )


@kernel()
def _solve_working_set(gram: Floats, target: Floats, penalty: float, code: Floats) -> None:
    """Improve ``code`` in place to the minimiser of ½s'Gs - target's + penalty·‖s‖₁."""
    n_atoms = len(code)
    factor = np.empty((n_atoms, n_atoms))
    active = np.empty(n_atoms, np.int64)
    signs, goal, correlation = np.zeros(n_atoms), np.empty(n_atoms), np.empty(n_atoms)
    size = len(active[:0])  # A literal 0 would make numba compile each callee twice.
    for atom in range(n_atoms):
        if code[atom] != 0:
            active[size], signs[atom] = atom, np.sign(code[atom])
            _append(factor, gram, active, size, goal)
            size += 1
    for _ in range(20 * n_atoms):
        for k in range(size):
            goal[k] = target[active[k]] - penalty * signs[active[k]]
        _forward(factor, goal, size)
        _backward(factor, goal, size)
        # Walk towards the minimiser for these signs, stopping where a coefficient reaches 0.
        step, leaving = 1.0, -1
        for k in range(size):
            if goal[k] * signs[active[k]] < 0:
                reach = code[active[k]] / (code[active[k]] - goal[k])
                if reach <= step:
                    step, leaving = reach, k
        for k in range(size):
            code[active[k]] += step * (goal[k] - code[active[k]])
        if leaving >= 0:
            code[active[leaving]] = signs[active[leaving]] = 0.0
            _remove(factor, active, size, leaving)
            size -= 1
            continue
        for atom in range(n_atoms):
            correlation[atom] = target[atom]
        for k in range(size):
            _subtract(correlation, code[active[k]], gram[active[k]])
        entering, worst = -1, penalty * (1 + SLACK)
        for atom in range(n_atoms):
            if signs[atom] == 0 and abs(correlation[atom]) > worst:
                entering, worst = atom, abs(correlation[atom])
        if entering < 0:
            return
        active[size], signs[entering] = entering, np.sign(correlation[entering])
        _append(factor, gram, active, size, goal)
        size += 1


@kernel()
def _improve(
    gram: Floats, point: int, penalty: float, atoms: Ints, code: Floats, correlation: Floats
) -> None:
    """Solve on ``atoms``, and write every atom's correlation with the new residual."""
    block, target = np.empty((len(atoms), len(atoms))), np.empty(len(atoms))
    for row in range(len(atoms)):
        target[row] = gram[point, atoms[row]]
        for column in range(row + 1):
            block[row, column] = block[column, row] = gram[atoms[row], atoms[column]]
        block[row, row] += RIDGE
    _solve_working_set(block, target, penalty, code)
    for atom in range(len(gram)):
        correlation[atom] = gram[point, atom]
    for k in range(len(atoms)):
        if code[k] != 0:
            _subtract(correlation, code[k], gram[atoms[k]])
            correlation[atoms[k]] -= RIDGE * code[k]


def lasso_code(
    gram: Floats, point: int, penalty: float, tol: float
) -> tuple[Ints, Floats, float, float]:
    """The atoms that code ``point``, their coefficients, the objective and its duality gap."""
    atoms, code = np.empty(0, np.int64), np.empty(0)
    correlation = gram[point].copy()
    for _ in range(MAX_ROUNDS):
        overlap = gram[point, point] - code @ gram[point, atoms]
        squared_residual = overlap - code @ correlation[atoms]
        objective = squared_residual / 2 + penalty * np.abs(code).sum()
        violation = np.abs(correlation)
        violation[point] = 0
        # The residual, shrunk until no correlation passes the penalty, is dual feasible.
        shrink = penalty / max(penalty, violation.max())
        gap = max(objective - shrink * overlap + shrink**2 * squared_residual / 2, 0.0)
        if gap <= tol * objective:
            return atoms, code, float(objective), float(gap)
        violation[atoms] = 0
        entering = np.flatnonzero(violation > penalty)
        if len(entering) > NEW_ATOMS:
            entering = entering[np.argpartition(-violation[entering], NEW_ATOMS)[:NEW_ATOMS]]
        atoms = np.concatenate([atoms, entering])
        code = np.concatenate([code, np.zeros(len(entering))])
        _improve(gram, point, penalty, atoms, code, correlation)
        atoms, code = atoms[code != 0], code[code != 0]
    raise ArithmeticError(
        f"The l1 code of row {point} stopped at a duality gap of {gap:.1e}, above "
        f"{tol * objective:.1e}. Use a larger penalty."
    )
