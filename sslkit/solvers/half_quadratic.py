"""Maximise Yang et al.'s correntropy objective (their Eq. 8) by half-quadratic steps.

With g(v) = exp(-‖v‖²/σ²) and each edge counted once,

    E(F) = Σ_labelled g(F_i - Y_i) + ζ Σ_edges w_ij g(F_i - F_j).

A step freezes each g as a weight, and solves the least-squares problem that results. That is
iteratively reweighted least squares for the Welsch loss 1 - g.

References
----------
Geman and Reynolds (1992), "Constrained restoration and the recovery of discontinuities".
Holland and Welsch (1977), "Robust regression using iteratively reweighted least-squares".
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.parallel import BLOCK_ROWS, row_blocks
from sslkit.solvers.differences import squared_differences
from sslkit.solvers.linear import SMALLEST_WEIGHT, LaplacianSolver
from sslkit.solvers.rounding import round_greedily

# Any progress on a step's problem raises E. Past this many rows, where the solves take most of a
# fit, only the last step is solved in full.
ROUGH_STEP_ROWS = 8_000


class Ascent(NamedTuple):
    """The last F, its label weights, E at every iterate, and whether the iteration settled."""

    values: Floats
    label_weights: Floats
    objectives: Floats
    converged: bool


def auxiliary_weights(
    weights: Sparse, targets: Floats, labelled: Mask, values: Floats, sigma: float
) -> tuple[Floats, Sparse]:
    """The label weights -p_i and the edge weights -q_ij w_ij at F = ``values``."""
    weights = csr_array(weights)
    label_weights = np.zeros(len(values))
    misfit = np.square(values[labelled] - targets[labelled]).sum(axis=1)
    label_weights[labelled] = np.maximum(np.exp(-misfit / sigma**2), SMALLEST_WEIGHT)
    edges = squared_differences(weights, values)
    edges *= -1 / sigma**2
    np.exp(edges, out=edges)
    edges *= weights.data
    tiny = edges < SMALLEST_WEIGHT
    edges[tiny] = np.minimum(weights.data[tiny], SMALLEST_WEIGHT)
    return label_weights, csr_array((edges, weights.indices, weights.indptr), shape=weights.shape)


def _total(label_weights: Floats, edge_weights: Sparse) -> float:
    """E is the sum of the auxiliary weights, once ζ is in those of the edges."""
    return float(label_weights.sum() + edge_weights.data.sum() / 2)


def objective(
    weights: Sparse, targets: Floats, labelled: Mask, values: Floats, zeta: float, sigma: float
) -> float:
    """E at F = ``values``."""
    return _total(*auxiliary_weights(zeta * weights, targets, labelled, values, sigma))


class _Climb:
    """The iteration's current F, with the weights and the objective there."""

    def __init__(
        self,
        weights: Sparse,
        targets: Floats,
        labelled: Mask,
        sigma: float,
        discrete: bool,
        verbose: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self._weights, self._targets, self._labelled = csr_array(weights), targets, labelled
        self._sigma, self._discrete = sigma, discrete
        self._solver = LaplacianSolver(verbose, n_jobs)
        self._smooth = self._solver.solve(weights, labelled.astype(float), targets).values
        self._labels: Ints = self._smooth.argmax(axis=1)
        self._weigh()

    def _weigh(self) -> None:
        one_hot = np.eye(self._targets.shape[1])
        self.values = one_hot[self._labels] if self._discrete else self._smooth
        self.label_weights, self._edge_weights = auxiliary_weights(
            self._weights, self._targets, self._labelled, self.values, self._sigma
        )
        self.objective = _total(self.label_weights, self._edge_weights)

    def step(self, rough: bool = False) -> float:
        """Take one step, and return the largest change in F."""
        previous = self.values
        self._smooth = self._solver.solve(
            self._edge_weights, self.label_weights, self._targets, self._smooth, rough
        ).values
        del self._edge_weights  # Makes room for the next.
        if self._discrete:
            proposed = self._smooth.argmax(axis=1)
            self._labels = round_greedily(self._weights, self._targets, self._labels, proposed)
        self._weigh()
        blocks = row_blocks(len(previous), BLOCK_ROWS)
        return float(np.max([np.abs(self.values[rows] - previous[rows]).max() for rows in blocks]))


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
    climb = _Climb(zeta * weights, targets, labelled, sigma, discrete)
    while True:
        yield climb.values
        climb.step()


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
    n_jobs: int | None = -1,
) -> Ascent:
    """Step until no entry of F moves by more than ``tol``, or ``max_iter`` times."""
    climb = _Climb(zeta * weights, targets, labelled, sigma, discrete, verbose, n_jobs)
    objectives, change, converged = [climb.objective], np.inf, False
    may_be_rough = len(targets) > ROUGH_STEP_ROWS and not discrete
    for step in tqdm(range(1, max_iter + 1), desc="Half-quadratic steps", disable=not verbose):
        rough = may_be_rough and change > tol and step < max_iter
        change = climb.step(rough)
        objectives.append(climb.objective)
        if converged := change <= tol and not rough:
            break
    return Ascent(climb.values, climb.label_weights, np.array(objectives), converged)
