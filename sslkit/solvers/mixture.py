"""Decide classes, and estimate their sizes, with a Gaussian mixture that the labels anchor."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from sslkit.arrays import Floats, Ints
from sslkit.parallel import BLOCK_ROWS, row_blocks

STEPS = 10
START_SHARPNESS = 3.0
# Added to the variance of each block of features, whose own total variance is about 1.
SCORE_RIDGE, COORDINATE_RIDGE = 0.3, 0.1
# The estimated class sizes are averaged, on a log scale, with the labels' own shares.
ESTIMATED_SHARE = 0.75
# With this many labels a class, the labelled rows count as much as all rows together.
AMPLE_LABELS = 15


class Labels(NamedTuple):
    """The labelled ``rows``, their ``classes``, and the trust in each."""

    rows: Ints
    classes: Ints
    weights: Floats

    def imposed_on(self, beliefs: Floats) -> Floats:
        """Move each labelled row's belief towards its label, as far as the label is trusted."""
        beliefs[self.rows] *= 1 - self.weights[:, None]
        beliefs[self.rows, self.classes] += self.weights
        return beliefs


def first_beliefs(contrasts: Floats, prior: Floats) -> Floats:
    """Class probabilities from the graph's scores alone."""
    return softmax(START_SHARPNESS * contrasts + np.log(prior), axis=1)


def mixture_beliefs(
    contrasts: Floats, coordinates: Floats, labels: Labels, prior: Floats
) -> Floats:
    """Each row's class probabilities, before its own label is imposed.

    The classes are Gaussians with one covariance, over the graph's scores ``contrasts`` and the
    rows' ``coordinates``. Whichever of the two separates them more cleanly then decides.
    """
    n, n_classes = contrasts.shape
    counts = np.ones(n)
    counts[labels.rows] += n / max(len(labels.rows), AMPLE_LABELS * n_classes)
    counts /= counts.sum()
    features, ridge = _features(contrasts, coordinates)
    features -= counts @ features
    blocks = row_blocks(n, BLOCK_ROWS)
    total = sum(((features[r].T * counts[r]) @ features[r] for r in blocks), np.diag(ridge))
    beliefs = first_beliefs(contrasts, prior)
    for _ in range(STEPS):
        masses = labels.imposed_on(beliefs)
        masses *= counts[:, None]
        sizes = masses.sum(axis=0)
        means = masses.T @ features / sizes[:, None]
        slopes = solve(total - (means.T * sizes) @ means, means.T, assume_a="pos")
        offsets = ESTIMATED_SHARE * np.log(sizes) + (1 - ESTIMATED_SHARE) * np.log(prior)
        offsets -= np.einsum("ij,ji->i", means, slopes) / 2
        for rows in blocks:
            beliefs[rows] = softmax(features[rows] @ slopes + offsets, axis=1)
    return beliefs


def _features(contrasts: Floats, coordinates: Floats) -> tuple[Floats, Floats]:
    n_classes, n_coordinates = contrasts.shape[1], coordinates.shape[1]
    ridges = [SCORE_RIDGE / n_classes, COORDINATE_RIDGE / max(n_coordinates, 1)]
    size = np.sqrt(coordinates.var(axis=0).sum()) or 1.0
    features = np.hstack([contrasts, coordinates])
    features /= np.repeat([np.sqrt(n_classes), size], [n_classes, n_coordinates])
    return features, np.repeat(ridges, [n_classes, n_coordinates])
