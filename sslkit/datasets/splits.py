"""Choose rows class by class, hide the labels of the others, and score a guess of those."""

import numpy as np

from sslkit.arrays import Ints, Mask


def choose_per_class(y: Ints, amount: float, rng: np.random.Generator) -> Mask:
    """Random rows of each class: ``amount`` of them, or that share if it is below 1.

    A share is rounded to the nearest count, and takes at least one row.
    """
    if amount <= 0 or (amount >= 1 and amount != int(amount)):
        raise ValueError(f"Expected a share between 0 and 1 or a whole count, got {amount}.")
    chosen = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = np.flatnonzero(y == label)
        count = int(amount) if amount >= 1 else max(1, round(amount * len(rows)))
        if count > len(rows):
            raise ValueError(f"Cannot choose {count} rows of class {label}: it has {len(rows)}.")
        chosen[rng.permutation(rows)[:count]] = True
    return chosen


def first_per_class(y: Ints, count: int, skip: int = 0) -> Mask:
    """The first ``count`` rows of each class, after the first ``skip``."""
    chosen = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        chosen[np.flatnonzero(y == label)[skip : skip + count]] = True
    return chosen


def hide_labels(y: Ints, labelled: Mask) -> Ints:
    """``y`` as an estimator takes it: -1 outside ``labelled``."""
    return np.where(labelled, y, -1)


def unlabelled_accuracy(predicted: Ints, truth: Ints, given: Ints) -> float:
    """The percentage of unlabelled rows (-1 in ``given``) that are predicted correctly."""
    return 100 * float(np.mean((predicted == truth)[given == -1]))
