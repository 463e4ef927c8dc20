"""Solve one of the papers' problems twice, with a solver and with cvxpy, and compare."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from sslkit.checking.result import CrossCheck, Disagreement
from sslkit.estimators.labels import given_labels
from sslkit.estimators.parameters import require_choice, require_positive
from sslkit.limits import refuse_extreme, refuse_past

__all__ = ["MAX_ROWS", "CrossCheck", "Disagreement", "cross_check"]

# For sanfsp-5, cvxpy is given every projection of every row: their number grows as the cube.
MAX_ROWS = {"glr-mcc-5": 1_000, "glr-mcc-13": 1_000, "sanfsp-5": 120, "sanfsp-13": 1_000}


def cross_check(
    equation: str,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    candidate: Callable[..., Any] | None = None,
    zeta: float = 0.2,
    sigma: float = 1.0,
    alpha: float = 0.9,
    tolerance: float = 1e-6,
    solver: str = "CLARABEL",
) -> CrossCheck:
    """Compare a solver of one of the papers' problems with cvxpy, on your data.

    cvxpy is given the problem term by term, by :mod:`sslkit.reference`. It must be installed.

    Parameters
    ----------
    equation : {"glr-mcc-5", "glr-mcc-13", "sanfsp-5", "sanfsp-13"}
        The paper and its equation: GLR's solution, the half-quadratic step, the feature-line
        codes, or propagation under the penalty that squares each line's residual.
    X : array of shape (n_rows, n_features)
        Numbers, dense or sparse. At most 1,000 rows, or 120 for "sanfsp-5".
    y : array of shape (n_rows,), optional
        Classes, with -1 or a missing value for no label. "sanfsp-5" needs none.
    candidate : callable, optional
        Your solver. By default, sslkit's own is checked. Below, ``Y`` holds one-hot labels, with
        zeros for an unlabelled row, and the scores ``F`` have its shape.

        For "glr-mcc-5" and "glr-mcc-13", ``candidate(W, Y, label_weights, zeta) -> F``
            Solves (J + ζL)F = JY, where J = diag(label_weights) and L is the Laplacian of the
            dense, symmetric ``W``. Eq. 5 passes GLR's default graph, and label weights of 0 and
            1. Eq. 13 passes the edge weights -qw and the label weights -p of five steps.
        For "sanfsp-5", ``candidate(X) -> A``
            Returns the codes over all lines, folded into (n_rows, n_rows) weights, dense or
            sparse, so that ``A @ X`` holds the reconstructions.
        For "sanfsp-13", ``candidate(codes, Y, alpha) -> F``
            Minimises α × Eq. 13 + (1 - α)‖F - Y‖², which is Eq. 14 at μ = 2(1 - α)/α. ``codes``
            is a :class:`~sslkit.graphs.feature_lines.FeatureLineCodes`.
    zeta : float
        The weight of smoothness in paper 1, with each edge counted once, as in :class:`GLR`.
    sigma : float
        The width of the correntropy kernel, as in :class:`GLRMCC`.
    alpha : float
        As in :class:`SANFSP`.
    tolerance : float
        The largest difference allowed. :class:`CrossCheck` says how each is measured.
    solver : {"CLARABEL", "SCS", "HIGHS"}
        cvxpy's solver.

    Returns
    -------
    CrossCheck

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from sslkit import cross_check
    >>> X, species = load_iris(return_X_y=True)
    >>> y = np.where(np.arange(150) % 5 == 0, species, -1)
    >>> def solve(W, Y, label_weights, zeta):
    ...     J, L = np.diag(label_weights), np.diag(W.sum(axis=1)) - W
    ...     return np.linalg.solve(J + zeta * L, J @ Y)
    >>> cross_check("glr-mcc-13", X, y, candidate=solve).agrees
    True
    >>> def twice_as_smooth(W, Y, label_weights, zeta):
    ...     return solve(W, Y, label_weights, 2 * zeta)
    >>> result = cross_check("glr-mcc-5", X, y, candidate=twice_as_smooth)
    >>> result.verdict, result.disagreements[0].quantity
    ('disagrees', 'scores')
    """
    require_choice("equation", equation, MAX_ROWS)
    for name, value in {"zeta": zeta, "sigma": sigma, "tolerance": tolerance}.items():
        require_positive(name, value)
    require_positive("alpha", alpha, below=1)
    if candidate is not None and not callable(candidate):
        raise TypeError(f"candidate must be a function, got {type(candidate).__name__}.")
    rows = check_array(X, accept_sparse=True, dtype=float, ensure_min_samples=3, input_name="X")
    what, alternative = f"The cross-check of {equation}", "Pass a sample of the rows."
    refuse_past(rows.shape[0], MAX_ROWS[equation], what=what, alternative=alternative)
    rows = rows if isinstance(rows, np.ndarray) else rows.toarray()
    refuse_extreme(rows)

    # These import cvxpy, which is optional and slow to load.
    from sslkit.checking import codes, scores
    from sslkit.checking.comparison import Comparison

    comparison = Comparison(equation, candidate, tolerance, solver)
    if equation == "sanfsp-5":
        codes.compare_codes(comparison, rows)
        return comparison.result()
    if y is None:
        raise ValueError(f"{equation} needs labels: pass y, with -1 for each unlabelled row.")
    given, labelled = given_labels(y, -1)
    check_consistent_length(rows, labelled)
    classes = np.full(len(rows), -1)
    classes[labelled] = np.unique(given, return_inverse=True)[1]
    if classes.max() == 0:
        raise ValueError("y must label two classes or more; -1 marks an unlabelled row.")
    if equation == "glr-mcc-5":
        scores.compare_glr(comparison, rows, classes, zeta)
    elif equation == "glr-mcc-13":
        scores.compare_half_quadratic(comparison, rows, classes, zeta, sigma)
    else:
        scores.compare_propagation(comparison, rows, classes, alpha)
    return comparison.result()
