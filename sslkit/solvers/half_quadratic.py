"""Maximise Yang et al.'s correntropy objective (their Eq. 8) by half-quadratic steps.

With g(v) = exp(-‖v‖²/σ²) and each edge counted once,

    E(F) = Σ_labelled g(F_i - Y_i) + ζ Σ_edges w_ij g(F_i - F_j).

A step freezes each g as a weight, and solves the least-squares problem that results.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from tqdm import tqdm

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.solvers.laplacian import ERROR_TOLERANCE, SMALLEST_WEIGHT, solve_laplacian
from sslkit.solvers.rounding import round_greedily
from sslkit.solvers.traversal import narrow_structure


class Ascent(NamedTuple):
    """The last F, its label weights, E at every iterate, and whether the iteration settled."""

    values: Floats
    label_weights: Floats
    objectives: Floats
    converged: bool


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc"})
def _squared_differences(indptr: Ints, indices: Ints, values: Floats, out: Floats) -> None:
    for row in range(len(values)):
        for entry in range(indptr[row], indptr[row + 1]):
            total = 0.0
            for column in range(values.shape[1]):
                total += (values[row, column] - values[indices[entry], column]) ** 2
            out[entry] = total


def auxiliary_weights(
    weights: Sparse, targets: Floats, labelled: Mask, values: Floats, sigma: float
) -> tuple[Floats, Sparse]:
    """The label weights -p_i and the edge weights -q_ij w_ij at F = ``values``."""
    weights = csr_array(weights)
    label_weights = np.zeros(len(values))
    misfit = np.square(values[labelled] - targets[labelled]).sum(axis=1)
    label_weights[labelled] = np.maximum(np.exp(-misfit / sigma**2), SMALLEST_WEIGHT)
    edges = np.empty(weights.nnz)
    _squared_differences(*narrow_structure(weights), np.ascontiguousarray(values, float), edges)
    edges *= -1 / sigma**2
    np.exp(edges, out=edges)
    edges *= weights.data
    np.maximum(edges, np.minimum(weights.data, SMALLEST_WEIGHT), out=edges)
    return label_weights, csr_array((edges, weights.indices, weights.indptr), shape=weights.shape)


def _total(label_weights: Floats, edge_weights: Sparse) -> float:
    """E is the sum of the auxiliary weights, once ζ is in those of the edges."""
    return float(label_weights.sum() + edge_weights.data.sum() / 2)


def objective(
    weights: Sparse, targets: Floats, labelled: Mask, values: Floats, zeta: float, sigma: float
) -> float:
    """E at F = ``values``."""
    return _total(*auxiliary_weights(zeta * weights, targets, labelled, values, sigma))


def _steps(
    weights: Sparse, targets: Floats, labelled: Mask, sigma: float, discrete: bool
) -> Iterator[tuple[Floats, Floats, float]]:
    """Yield each F with its label weights and objective. ``weights`` includes ζ."""
    smooth = solve_laplacian(weights, labelled.astype(float), targets).values
    one_hot, labels = np.eye(targets.shape[1]), smooth.argmax(axis=1)
    while True:
        values = one_hot[labels] if discrete else smooth
        label_weights, edge_weights = auxiliary_weights(weights, targets, labelled, values, sigma)
        yield values, label_weights, _total(label_weights, edge_weights)
        smooth = solve_laplacian(
            edge_weights, label_weights, targets, smooth, ERROR_TOLERANCE
        ).values
        if discrete:
            labels = round_greedily(weights, targets, labels, smooth.argmax(axis=1))


def iterates(
    weights: Sparse,
    targets: Floats,
    labelled: Mask,
    *,
    zeta: float,
    sigma: float,
    discrete: bool = False,
) -> Iterator[Floats]:
    """Yield F without end, from GLR's solution on. ``discrete`` rounds each F to one-hot rows."""
    for values, _, _ in _steps(csr_array(zeta * weights), targets, labelled, sigma, discrete):
        yield values


def maximise(
    weights: Sparse,
    targets: Floats,
    labelled: Mask,
    *,
    zeta: float,
    sigma: float,
    discrete: bool,
    max_iter: int,
    tol: float,
    verbose: int = 0,
) -> Ascent:
    """Step until no entry of F moves by more than ``tol``, or ``max_iter`` times."""
    steps = _steps(zeta * weights, targets, labelled, sigma, discrete)
    values, label_weights, first = next(steps)
    objectives, converged = [first], False
    for _ in tqdm(range(max_iter), desc="Half-quadratic steps", disable=not verbose):
        previous = values
        values, label_weights, latest = next(steps)
        objectives.append(latest)
        if converged := bool(np.abs(values - previous).max() <= tol):
            break
    return Ascent(values, label_weights, np.array(objectives), converged)
