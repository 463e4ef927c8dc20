"""Score each labelled row without its own label, and weigh the label by how well it agrees."""

import numpy as np

from sslkit.arrays import Floats, Ints

# The share of a row's own length in the length by which its scores are divided.
OWN_LENGTH = 0.75
FAINT_SCORE = 1e-3
LEAST_WEIGHT = 1e-4
LEAST_SPREAD = 0.1


def class_sources(n_rows: int, rows: Ints, classes: Ints, weights: Floats) -> Floats:
    """One unit of mass for each class, shared among its labels in proportion to ``weights``."""
    masses = np.bincount(classes, weights)
    sources = np.zeros((n_rows, len(masses)))
    sources[rows, classes] = weights / masses[classes]
    return sources


def leave_own_out(scores: Floats, classes: Ints, weights: Floats, echoes: Floats) -> Floats:
    """The labelled rows' scores, each as a solve without that row's label would give it.

    Scores are linear in the sources, so only the own class's changes. A class's only label stays.
    """
    masses = np.bincount(classes, weights)[classes]
    rows = np.flatnonzero(np.bincount(classes)[classes] > 1)
    own = classes[rows]
    held_out = scores.copy()
    held_out[rows, own] = masses[rows] * scores[rows, own] - (weights * echoes)[rows]
    held_out[rows, own] /= (masses - weights)[rows]
    return held_out


def contrasts(scores: Floats) -> Floats:
    """How far each class stands out in its row, with the rows brought to about unit size."""
    means = scores.mean(axis=1, keepdims=True)
    centred = (scores - means) / (np.maximum(means, 0.0) + FAINT_SCORE)
    squares = np.mean(centred**2, axis=1, keepdims=True)
    # A row's length is one of its c - 1 degrees of freedom: with two classes, the only one.
    own = OWN_LENGTH * (1 - 1 / max(scores.shape[1] - 1, 1))
    sizes = np.sqrt(own * squares + (1 - own) * squares.mean())
    return centred / np.where(sizes > 0, sizes, 1.0)


def label_weights(held_out: Floats, classes: Ints, sigma: float) -> Floats:
    """exp(-r²/σ²), where r is a smooth measure of how far another class leads the label's own.

    The lead is counted in units of the spread of all labels' leads, so that a contradiction costs
    more where the labels otherwise agree. A class's only label cannot be tested, and weighs 1.
    """
    tested = np.bincount(classes)[classes] > 1
    if held_out.shape[1] == 1 or not tested.any():
        return np.ones(len(classes))
    rivals = contrasts(held_out)
    own = rivals[np.arange(len(classes)), classes]
    rivals[np.arange(len(classes)), classes] = -np.inf
    leads = rivals.max(axis=1) - own
    spread = max(np.median(np.abs(leads[tested] - np.median(leads[tested]))), LEAST_SPREAD)
    residuals = np.logaddexp(0.0, leads / spread)
    # The floor keeps a class whose labels all fail, and adding it keeps the labels' ranking.
    kernel = np.exp(-((residuals / sigma) ** 2))
    return np.where(tested, LEAST_WEIGHT + (1 - LEAST_WEIGHT) * kernel, 1.0)
