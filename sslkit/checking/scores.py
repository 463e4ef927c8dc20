"""Cross-checks of scores: Eq. 5 and Eq. 13 of Yang et al., and Eq. 13 of Tao et al."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from sslkit.arrays import Floats, Ints
from sslkit.checking.comparison import Comparison
from sslkit.estimators.base import UnreachedRowsWarning
from sslkit.estimators.glr import GLR
from sslkit.estimators.sanfsp import SANFSP
from sslkit.reference import glr_mcc, sanfsp
from sslkit.solvers import half_quadratic

N_STEPS = 5
# Two sums of squares that differ by less than this share may differ by rounding alone.
ROUNDING = 1e-15


def compare_glr(comparison: Comparison, X: Floats, y: Ints, zeta: float) -> None:
    """Eq. 5, on GLR's default graph."""
    model = comparison.timed(lambda: _fit_glr(X, y, zeta))
    rows, W, Y = _reached_part(comparison, model, y)
    _compare_weighted(comparison, "scores", rows, W, Y, Y.sum(axis=1), zeta, model.scores_[rows])


def compare_half_quadratic(
    comparison: Comparison, X: Floats, y: Ints, zeta: float, sigma: float
) -> None:
    """Eq. 13, for the first steps from GLR's solution."""
    rows, W, Y = _reached_part(comparison, _fit_glr(X, y, zeta), y)
    labelled = y[rows] >= 0
    iterates = half_quadratic.iterates(csr_array(W), Y, labelled, zeta=zeta, sigma=sigma)
    steps = list(islice(iterates, 1))
    for step in range(1, N_STEPS + 1):
        steps.append(
            next(iterates) if comparison.candidate else comparison.timed(iterates.__next__)
        )
        p, q = glr_mcc.auxiliaries(Y, steps[-2], sigma)
        quantity = f"scores of step {step}"
        _compare_weighted(comparison, quantity, rows, -q * W, Y, -p * labelled, zeta, steps[-1])


def compare_propagation(comparison: Comparison, X: Floats, y: Ints, alpha: float) -> None:
    """Eq. 14 with the penalty of Eq. 13, on the package's codes over all lines."""
    labelled_first = np.argsort(y < 0, kind="stable")
    rows = np.sort(labelled_first[np.unique(X[labelled_first], axis=0, return_index=True)[1]])
    if len(rows) < len(X):
        comparison.notes.append(
            f"{len(X) - len(rows)} duplicate rows were left out: SANFSP counts equal rows as one."
        )
    Y, mu = _one_hot(y[rows]), 2 * (1 - alpha) / alpha
    model = SANFSP(None, alpha=alpha, matrix="subspace", anchor="all", balance=False, n_jobs=1)
    fit = partial(model.fit, X[rows], y[rows])
    if comparison.candidate:
        F = comparison.ask_candidate(fit().codes_, Y, alpha, shape=Y.shape)
    else:
        F = comparison.timed(fit).scores_
    penalty = partial(sanfsp.sum_of_squares, spaces=model.codes_)

    def cost(F: Any) -> Any:
        return penalty(F).value + mu / 2 * np.sum((F - Y) ** 2)

    if optimum := comparison.ask_cvxpy("scores", sanfsp.propagate, penalty, Y, mu):
        _compare(comparison, "scores", rows, F, optimum.scores, cost)


def _one_hot(y: Ints) -> Floats:
    return (y[:, None] == np.unique(y[y >= 0])).astype(float)


def _fit_glr(X: Floats, y: Ints, zeta: float) -> GLR:
    with warnings.catch_warnings(action="ignore", category=UnreachedRowsWarning):
        return GLR(zeta=zeta, n_jobs=1).fit(X, y)


def _reached_part(comparison: Comparison, model: GLR, y: Ints) -> tuple[Ints, Floats, Floats]:
    """The rows with a path to a label, and their W and Y. Elsewhere no minimiser is unique."""
    W = model.graph_.toarray()
    _, component = connected_components(csr_array(W))
    rows = np.flatnonzero(np.isin(component, component[y >= 0]))
    if len(rows) < len(y):
        comparison.notes.append(
            f"{len(y) - len(rows)} rows were left out: the graph joins them to no label."
        )
    if (y >= 0).all():
        comparison.notes.append("Every row has a label, so no unlabelled row was checked.")
    return rows, W[np.ix_(rows, rows)], _one_hot(y[rows])


def _compare_weighted(
    comparison: Comparison,
    quantity: str,
    rows: Ints,
    W: Floats,
    Y: Floats,
    label_weights: Floats,
    zeta: float,
    F: Floats,
) -> None:
    """One weighted least-squares problem. ``F`` is the package's answer to it."""
    problem = W, Y, label_weights, zeta
    if comparison.candidate:
        F = comparison.ask_candidate(*problem, shape=Y.shape)

    def cost(F: Any) -> Any:
        return (glr_mcc.loss(F, Y, label_weights) + zeta / 2 * glr_mcc.roughness(F, W)).value

    if optimum := comparison.ask_cvxpy(quantity, glr_mcc.least_squares, *problem):
        _compare(comparison, quantity, rows, F, optimum.scores, cost)


def _compare(
    comparison: Comparison,
    quantity: str,
    rows: Ints,
    F: Floats,
    reference: Floats,
    cost: Callable[[Floats], float],
) -> None:
    differences = np.abs(F - reference)
    largest = differences.max()
    if comparison.tolerance < largest < np.inf and cost(F) <= (1 + ROUNDING) * cost(reference):
        comparison.undecided.append(
            f"{quantity}: they differ by {largest:.1e}, at row "
            f"{rows[differences.max(axis=1).argmax()]}, but cvxpy's objective is no lower"
        )
        return
    for i, k in enumerate(differences.argmax(axis=1)):
        detail = f"column {k} is {F[i, k]:.7g}, and cvxpy has {reference[i, k]:.7g}"
        comparison.record(quantity, rows[i], differences[i, k], detail)
