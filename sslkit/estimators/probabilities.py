"""Turn raw class scores into probabilities, and bend them to a class prior."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sslkit.arrays import Floats

SMALLEST_PROBABILITY = 1e-12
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
    """A factor for each class, after which the classes win about their prior shares of the rows."""
    n, n_classes = probabilities.shape
    logs = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY)).T.copy()
    shifts = np.zeros(n_classes)
    for _ in range(BALANCING_SWEEPS if n_classes > 1 else 0):
        if np.abs(np.bincount(logs.argmax(axis=0), minlength=n_classes) - n * prior).max() <= 1:
            break
        for label in range(n_classes):
            lead = logs[label] - np.delete(logs, label, axis=0).max(axis=0)
            shift = np.quantile(lead, 1 - prior[label])
            logs[label] -= shift
            shifts[label] -= shift
    return np.exp(shifts - shifts.max())
