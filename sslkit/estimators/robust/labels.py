"""The labels of one fit, and the scale on which the experts give their opinions."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints, Mask

# An expert's probabilities are raised by this much, in all, before their logarithm is taken.
SMOOTHING = 0.1


class Labels(NamedTuple):
    """The labelled ``rows``, class by class, their ``classes``, and the trust in each."""

    rows: Ints
    classes: Ints
    weights: Floats

    @classmethod
    def of(cls, targets: Floats, labelled: Mask, trust: Floats, key: Floats | None) -> Labels:
        """Order the labels by ``key``, so that folds depend on neither class names nor units."""
        rows = np.flatnonzero(labelled)
        if key is not None:
            rows = rows[np.argsort(key[rows].round(5), kind="stable")]
        classes = targets[rows].argmax(axis=1)
        if not np.bincount(classes, minlength=targets.shape[1]).all():
            raise ValueError(
                "RobustPropagation takes each row's largest target as its label, and every class "
                "needs a label."
            )
        order = np.argsort(np.unique(classes, return_index=True)[1][classes], kind="stable")
        return cls(rows[order], classes[order], trust[rows[order]])

    @property
    def masses(self) -> Floats:
        """Each class's total weight."""
        return np.bincount(self.classes, self.weights).astype(np.float64)

    @property
    def shares(self) -> Floats:
        """Each class's share of the weight."""
        return self.masses / self.weights.sum()

    @property
    def testable(self) -> Mask:
        """The labels whose class has another, so that they can be held out."""
        return np.bincount(self.classes)[self.classes] > 1

    def evenly(self, most: int) -> Ints:
        """The positions of at most about ``most`` labels, in the classes' proportions."""
        count = len(self.rows)
        spaced = np.linspace(0, count - 1, min(most, count)).round().astype(int)
        return np.union1d(spaced, np.unique(self.classes, return_index=True)[1])

    def imposed_on(self, beliefs: Floats) -> Floats:
        """Move each labelled row's belief towards its label, as far as the label is trusted."""
        beliefs[self.rows] *= 1 - self.weights[:, None]
        beliefs[self.rows, self.classes] += self.weights
        return beliefs


def log_ratios(probabilities: Floats, shares: Floats) -> Floats:
    """The evidence in an expert's probabilities: their log ratio to the labels' shares."""
    floor = SMOOTHING / len(shares)
    return np.log((np.maximum(probabilities, 0.0) + floor) / (shares + floor))
