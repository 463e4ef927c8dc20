"""The descriptions of parameters that several estimators share, written once."""

import re
from inspect import cleandoc, signature

SHARED = """
graph : {"knn", "radius", "precomputed"} or callable
    Join each row to its nearest rows, or to all within a radius; or take X as the weights; or call
    ``graph(X)`` for them. Of given weights, a pair gets the larger of its two, and self-loops are
    dropped.
weights : {"auto", "gaussian", "inverse", "linear"}
    The last three are exp(-d² / width²), 1 / d, and the non-negative weights that best reconstruct
    the row; a pair gets the larger of its two. "auto" is "gaussian", but on a "knn" graph with no
    ``width`` a pair gets the sum of its two, scaled so that every row's degree is near 1.
n_neighbors : int
    The number of neighbours of each row, and of each new row in ``predict``.
radius : float, optional
    By default, the distance within which 90% of the rows have ``n_neighbors`` neighbours.
width : float, optional
    The width of the Gaussian weights. By default each row has its own: half the distance to its
    farthest neighbour, or half the radius.
gamma_ambient : float
    γ_A, the weight of the kernel norm: the larger, the more loosely the labels are fitted.
kernel_width : float, optional
    The kernel is exp(-d² / kernel_width²). By default it is 1.5 times the median distance to a
    row's tenth neighbour, or to a nearer one in a set of under 90 rows.
metric : {"euclidean", "cosine"}
    "cosine" scales each row to unit length first, so that d² = 2 - 2 cos. Widths and radii are
    then in those units.
decision : {"auto", "argmax"}
    "argmax" gives each row the class of its largest score, as the papers do. "auto" first removes
    the bias between classes if the scores have flattened towards one guess. ``scores_`` is the
    same under both, and a ``class_prior`` takes the place of either.
class_prior : array-like, dict or Series, optional
    The classes' shares of the rows. Probabilities are rescaled until predictions match them.
unlabelled : object
    The value of y that marks an unlabelled row. Missing values always do.
n_jobs : int, optional
    The number of workers; -1 uses every core. The result does not depend on it.
verbose : int
    Show progress if positive.
"""
HEADING = "Parameters\n----------\n"


def with_shared_parameters[Documented: type](estimator: Documented) -> Documented:
    """Complete a class's "Parameters" section from ``SHARED``, in its constructor's order."""
    if estimator.__doc__ is None:  # Under python -OO.
        return estimator
    before, _, rest = cleandoc(estimator.__doc__).partition(HEADING)
    own, _, after = rest.partition("\n\n")
    entries = _entries(SHARED) | _entries(own)
    listed = "\n".join(entries[name] for name in signature(estimator).parameters)
    estimator.__doc__ = f"{before}{HEADING}{listed}\n\n{after}"
    return estimator


def _entries(section: str) -> dict[str, str]:
    return {entry.split()[0]: entry for entry in re.split(r"\n(?=\w)", section.strip())}
