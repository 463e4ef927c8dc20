"""The smooth opinion: kernel ridge regression of the one-hot labels, with a Gaussian kernel.

References
----------
Rasmussen and Williams (2006). Gaussian Processes for Machine Learning, section 5.4.2, which gives
the leave-one-out predictions in closed form.
"""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import row_norms

from sslkit.arrays import Floats, Ints
from sslkit.estimators.robust.labels import Labels

RIDGE = 0.1
# The solve is cubic, so with more labels an even sample of them is used.
MOST_LABELS = 1_000


class KernelRidge(NamedTuple):
    """The labels' ``shares``, plus ``coefficients`` times a kernel on each of the ``centres``."""

    centres: Floats
    variance: float
    coefficients: Floats
    shares: Floats
    used: Ints
    left_out: Floats

    @classmethod
    def fit(cls, points: Floats, labels: Labels, variance: float) -> KernelRidge:
        """Fit to the labelled ``points``. ``variance`` is the total variance of all points."""
        used = labels.evenly(MOST_LABELS)
        targets = np.tile(-labels.shares, (len(used), 1))
        targets[np.arange(len(used)), labels.classes[used]] += 1
        gram = _gaussian(points[used], points[used], variance)
        inverse = np.linalg.inv(gram + np.diag(RIDGE / labels.weights[used]))
        coefficients = inverse @ targets
        left_out = labels.shares + targets - coefficients / inverse.diagonal()[:, None]
        return cls(points[used], variance, coefficients, labels.shares, used, left_out)

    def __call__(self, points: Floats) -> Floats:
        """Estimates of the class probabilities, which may stray outside [0, 1]."""
        return self.shares + _gaussian(points, self.centres, self.variance) @ self.coefficients

    def held_out(self, points: Floats) -> Floats:
        """The same for the labelled points, each from a fit without its own label."""
        estimates = np.vstack(
            [self(block) for block in np.array_split(points, 1 + len(points) // 4096)]
        )
        estimates[self.used] = self.left_out
        return estimates


def _gaussian(points: Floats, centres: Floats, variance: float) -> Floats:
    exponents = points @ (centres.T / variance)
    exponents -= row_norms(points, squared=True)[:, None] / (2 * variance)
    exponents -= row_norms(centres, squared=True) / (2 * variance)
    return np.exp(np.minimum(exponents, 0.0, out=exponents), out=exponents)
