"""Solve one of the papers' problems twice, with sslkit and with cvxpy, and compare."""

from collections.abc import Callable
from functools import partial
from itertools import islice, pairwise
from time import process_time
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.datasets import load_digits
from sklearn.utils import check_scalar

from sslkit import GLR, SANFSP, datasets
from sslkit.arrays import Floats, Ints, Mask
from sslkit.estimators.parameters import require_choice
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.limits import refuse_past
from sslkit.reference import feature_spaces, glr_mcc, sanfsp
from sslkit.reference.solving import DEFAULT_SOLVER
from sslkit.solvers import half_quadratic

LABELLED_SHARE, WRONG_SHARE = 0.4, 0.1
ZETA, SIGMA, N_STEPS, MU = 0.1, 1.0, 5, 2 / 9
MIN_ROWS, MAX_ROWS = 20, 1_000
# cvxpy is given every projection of every row, and their number grows as the cube of the rows.
MAX_ROWS_FOR_ALL_LINES = 120
# A reconstruction is certain only to the root of the gap, so the default gap is too wide here.
CODE_GAP = 1e-12
# An objective under this share of the data's variance is compared with that, not with itself.
NEGLIGIBLE_OBJECTIVE = 1e-4

DATASETS: dict[str, Callable[[], datasets.Dataset]] = {
    "sonar": datasets.load_sonar,
    "balance-scale": datasets.load_balance_scale,
    "tic-tac-toe": datasets.load_tic_tac_toe,
    "digits": lambda: datasets.Dataset.from_labels("digits", *load_digits(return_X_y=True)),
    "orl": datasets.load_orl,
    "yale": datasets.load_yale,
    "coil-20": datasets.load_coil20,
    "usps": datasets.load_usps,
}

Result = TypeVar("Result")


class Problem(NamedTuple):
    """Rows with some labels, as ``y`` (-1 if unlabelled) and as one-hot ``Y`` (zeros if so)."""

    X: Floats
    y: Ints
    Y: Floats
    labelled: Mask


class Comparison(NamedTuple):
    """The largest disagreement in each quantity compared, and each side's processor time."""

    disagreements: dict[str, float]
    sslkit_seconds: float
    cvxpy_seconds: float


def sample_problem(dataset: str, n_rows: int, seed: int) -> Problem:
    """Draw rows of a data set, label 40% of each class, and make a tenth of the labels wrong."""
    require_choice("dataset", dataset, DATASETS)
    data = DATASETS[dataset]()
    check_scalar(n_rows, "n_rows", int, min_val=MIN_ROWS, max_val=len(data.X))
    rng = np.random.default_rng(check_scalar(seed, "seed", int, min_val=0))
    rows = rng.permutation(len(data.X))[:n_rows]
    classes, truth = np.unique(data.y[rows], return_inverse=True)
    labelled = datasets.choose_per_class(truth, LABELLED_SHARE, rng)
    n_wrong = round(WRONG_SHARE * labelled.sum())
    y = datasets.mislabel(datasets.hide_labels(truth, labelled), n_wrong, rng)
    Y = (y[:, None] == np.arange(len(classes))).astype(float)
    # A class whose only label was changed has no column in an estimator's scores.
    return Problem(data.X[rows], y, Y[:, Y.any(axis=0)], labelled)


def _timed(solve: Callable[[], Result]) -> tuple[Result, float]:
    start = process_time()
    return solve(), process_time() - start


def _timed_once_compiled(solve: Callable[[], Result]) -> tuple[Result, float]:
    solve()
    return _timed(solve)


def _largest(differences: Floats) -> float:
    return float(np.abs(differences).max())


def _glr(problem: Problem, solver: str) -> Comparison:
    X, y, Y, labelled = problem
    model, ours = _timed_once_compiled(lambda: GLR(zeta=2 * ZETA, n_jobs=1).fit(X, y))
    W = model.graph_.toarray()
    optimum, theirs = _timed(lambda: glr_mcc.least_squares(W, Y, labelled, ZETA, solver))
    return Comparison({"scores": _largest(model.scores_ - optimum.scores)}, ours, theirs)


def _half_quadratic(problem: Problem, solver: str) -> Comparison:
    X, y, Y, labelled = problem
    W = GLR(n_jobs=1).fit(X, y).graph_
    iterates = partial(half_quadratic.iterates, W, Y, labelled, zeta=2 * ZETA, sigma=SIGMA)
    steps, ours = _timed_once_compiled(lambda: list(islice(iterates(), N_STEPS + 1)))
    step = partial(glr_mcc.half_quadratic_step, W.toarray(), Y, labelled)
    differences, theirs = _timed(
        lambda: [new - step(old, ZETA, SIGMA, solver).scores for old, new in pairwise(steps)]
    )
    return Comparison({f"scores of {N_STEPS} steps": _largest(np.array(differences))}, ours, theirs)


def compare_codes(X: Floats, order: int = 2, solver: str = DEFAULT_SOLVER) -> Comparison:
    """Check ``feature_line_codes`` on every row of ``X``, against all its explicit projections."""
    refuse_past(
        len(X), MAX_ROWS_FOR_ALL_LINES, what="cvxpy over all lines", alternative="Lower n_rows."
    )
    codes, ours = _timed_once_compiled(
        lambda: feature_line_codes(X, order=order, tol=CODE_GAP, n_jobs=1)
    )
    Z = feature_spaces.in_own_span(X)

    def code(row: int) -> feature_spaces.Code:
        atoms = feature_spaces.projections(Z[row], Z, order, without=row).points
        return feature_spaces.sparse_code(Z[row], atoms, solver=solver)

    optima, theirs = _timed(lambda: [code(row) for row in range(len(Z))])
    variance = Z.var(axis=0).sum()
    objective = np.array([optimum.objective for optimum in optima])
    floor = NEGLIGIBLE_OBJECTIVE * variance
    shift = codes.weights @ Z - [optimum.reconstruction for optimum in optima]
    disagreements = {
        "objective": _largest((codes.objective - objective) / np.maximum(objective, floor)),
        "reconstruction": _largest(np.linalg.norm(shift, axis=1) / np.sqrt(variance)),
    }
    return Comparison(disagreements, ours, theirs)


def _subspace_propagation(problem: Problem, solver: str) -> Comparison:
    X, y, Y, _ = problem
    printed = SANFSP(
        alpha=2 / (2 + MU),
        n_candidates=None,
        matrix="subspace",
        anchor="all",
        balance=False,
        n_jobs=1,
    )
    model, ours = _timed_once_compiled(lambda: printed.fit(X, y))
    regulariser = partial(sanfsp.sum_of_squares, spaces=model.codes_)
    optimum, theirs = _timed(lambda: sanfsp.propagate(regulariser, Y, MU, solver))
    return Comparison({"scores": _largest(model.scores_ - optimum.scores)}, ours, theirs)


EQUATIONS: dict[str, Callable[[Problem, str], Comparison]] = {
    "glr-mcc-5": _glr,
    "glr-mcc-13": _half_quadratic,
    "sanfsp-5": lambda problem, solver: compare_codes(problem.X, solver=solver),
    "sanfsp-13": _subspace_propagation,
}


def cross_check(equation: str, problem: Problem, solver: str = DEFAULT_SOLVER) -> Comparison:
    """Compare sslkit with cvxpy on one of ``EQUATIONS``."""
    require_choice("equation", equation, EQUATIONS)
    refuse_past(len(problem.X), MAX_ROWS, what="A cross-check", alternative="Lower n_rows.")
    return EQUATIONS[equation](problem, solver)
