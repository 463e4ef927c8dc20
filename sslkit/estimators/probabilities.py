"""Turn raw class scores into probabilities, and bend them to a class prior."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import euclidean_distances

from sslkit.arrays import Floats, Ints
from sslkit.graphs.rows import Rows
from sslkit.parallel import BLOCK_ROWS, row_blocks

SMALLEST_PROBABILITY = 1e-12
# Above the solvers' error, which would otherwise decide which rows a prior moves.
TRACE = 1e-5
BALANCING_SWEEPS = 30


def to_probabilities(scores: Floats, fallback: Floats) -> Floats:
    """Drop negative scores and scale each row to sum to 1; the best class stays the best.

    A row with no positive score is raised by its lowest first. A row of zeros gets ``fallback``.
    """
    mass = np.maximum(scores, 0.0)
    empty = np.flatnonzero(mass.sum(axis=1) == 0)
    raised = scores[empty] - scores[empty].min(axis=1, keepdims=True)
    mass[empty] = np.where(raised.any(axis=1, keepdims=True), raised, fallback)
    mass /= mass.sum(axis=1, keepdims=True)
    return mass


def rescaled(probabilities: Floats, factors: Floats, power: float) -> Floats:
    """Probabilities in proportion to (factors * probabilities) ** power."""
    mass = probabilities * factors
    if power != 1:
        mass /= mass.max(axis=1, keepdims=True)
        mass **= power
    mass /= mass.sum(axis=1, keepdims=True)
    return mass


def class_centres(X: Rows, codes: Ints) -> Rows:
    """The mean of each class's labelled rows."""
    rows = np.flatnonzero(codes >= 0)
    shares = (1 / np.bincount(codes[rows]))[codes[rows]].astype(X.dtype)
    means: Any = csr_array((shares, (codes[rows], rows)), shape=(codes.max() + 1, len(codes)))
    return means @ X


def without_zeros(probabilities: Floats, X: Rows, centres: Rows) -> Floats:
    """Raise each class, in place, to a trace that falls with the distance to its centre.

    No factor moves a row to a class of probability zero, as where the graph has several parts. The
    trace lets a prior do so, and makes it take the rows nearest to that class first.
    """
    for rows in row_blocks(len(probabilities), BLOCK_ROWS):
        squared = euclidean_distances(X[rows].astype(float), centres, squared=True)
        squared += squared.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        trace = TRACE * squared.min(axis=1, keepdims=True) / squared
        np.maximum(probabilities[rows], trace, out=probabilities[rows])
    return probabilities


def read_prior(prior: ArrayLike | Mapping[Any, float], classes: NDArray[Any]) -> Floats:
    """Shares that sum to 1, from a mapping or Series by class, or a sequence in class order."""
    if isinstance(prior, Mapping | pd.Series):
        by_class = dict(prior.items())
        prior = [by_class.get(label, np.nan) for label in classes]
    shares = np.asarray(np.nan if isinstance(prior, str) else prior, dtype=float)
    if shares.shape != classes.shape or not (np.isfinite(shares) & (shares > 0)).all():
        raise ValueError(
            f"class_prior needs one positive share for each of the classes {classes.tolist()}."
        )
    return shares / shares.sum()


def balancing_factors(probabilities: Floats, prior: Floats) -> Floats:
    """A factor for each class, after which the classes win about their prior shares of the rows.

    This is coordinate ascent on the dual of the assignment of rows to classes of given sizes.
    """
    n, n_classes = probabilities.shape
    logs = np.log(np.maximum(probabilities.T, SMALLEST_PROBABILITY**2), order="C")
    shifts = np.zeros(n_classes)
    # Keeping each row's two best classes makes a sweep cost rows x classes.
    leaders, heights = _best_two(logs)
    for _ in range(BALANCING_SWEEPS):
        if np.abs(np.bincount(leaders[0], minlength=n_classes) - n * prior).max() <= 1:
            break
        for label in range(n_classes):
            lead = logs[label] - np.where(leaders[0] == label, heights[1], heights[0])
            shift = np.quantile(lead, 1 - prior[label])
            logs[label] -= shift
            shifts[label] -= shift
            stale = np.flatnonzero((leaders == label).any(axis=0) | (logs[label] > heights[1]))
            leaders[:, stale], heights[:, stale] = _best_two(logs[:, stale])
    return np.maximum(np.exp(shifts - shifts.max()), np.finfo(float).tiny)


def _best_two(logs: Floats) -> tuple[Ints, Floats]:
    leaders = np.argpartition(-logs, 1, axis=0)[:2].copy()
    return leaders, np.take_along_axis(logs, leaders, axis=0)
