"""The clusters' opinion: a Gaussian mixture with one covariance, fitted to unlabelled rows too.

References
----------
McLachlan (1975). Iterative reclassification procedure for constructing an asymptotically optimal
rule of allocation in discriminant analysis. Journal of the American Statistical Association 70.
Nigam, McCallum, Thrun and Mitchell (2000). Text classification from labeled and unlabeled
documents using EM. Machine Learning 39, for the lower weight of the unlabelled rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from sslkit.arrays import Floats
from sslkit.estimators.robust.labels import Labels

STEPS = 10
N_COORDINATES = 30
START_SHARPNESS = 2.0
# Added to the variance of each block of features, whose own total variance is about 1.
SCORE_RIDGE, COORDINATE_RIDGE = 0.3, 0.1
# The estimated class sizes are averaged, on a log scale, with the prior.
ESTIMATED_SHARE = 0.5
# With this many labels a class, the labelled rows count as much as all rows together.
AMPLE_LABELS = 15
ANCHOR = 1.0
SMOOTHING = 0.01


class Mixture(NamedTuple):
    """The linear discriminant of the fitted mixture, and its verdicts on the labelled rows."""

    slopes: Floats
    offsets: Floats
    left_out: Floats

    @classmethod
    def fit(
        cls, contrasts: Floats, points: Floats, evidence: Floats, labels: Labels, prior: Floats
    ) -> Mixture:
        """Expectation-maximisation. The other experts' ``evidence`` is each row's prior."""
        n, n_classes = contrasts.shape
        counts = np.ones(n)
        counts[labels.rows] += labels.weights * n / max(len(labels.rows), AMPLE_LABELS * n_classes)
        counts /= counts.sum()
        features = _features(contrasts, points)
        centre = counts @ features
        features -= centre
        coordinates = features[:, n_classes:]
        ridge = np.full(features.shape[1], SCORE_RIDGE)
        if coordinates.size:
            ridge[n_classes:] = COORDINATE_RIDGE * (coordinates.var(axis=0).mean() or 1.0)
        total = (features.T * counts) @ features + np.diag(ridge)
        beliefs = softmax(START_SHARPNESS * evidence + np.log(prior), axis=1)
        for _ in range(STEPS):
            masses = labels.imposed_on(beliefs) * counts[:, None]
            sizes = masses.sum(axis=0)
            means = masses.T @ features / sizes[:, None]
            within = total - (means.T * sizes) @ means
            slopes = np.linalg.solve(within, means.T)
            offsets = ESTIMATED_SHARE * np.log(sizes) + (1 - ESTIMATED_SHARE) * np.log(prior)
            offsets -= np.einsum("ij,ji->i", means, slopes) / 2
            logits = features @ slopes + offsets
            beliefs = softmax(logits + ANCHOR * evidence, axis=1)

        # Take each label's mass out of its class's mean and, by Sherman and Morrison, the scatter.
        steps = features[labels.rows] - means[labels.classes]
        distances = np.einsum("ij,ji->i", steps, np.linalg.solve(within, steps.T))
        own = masses[labels.rows, labels.classes]
        rest = np.maximum(1 - own / sizes[labels.classes], 0.1)
        growth = 1 / rest**2 / np.maximum(1 - own * distances / rest, 0.1)
        left_out = logits[labels.rows]
        left_out[np.arange(len(own)), labels.classes] -= distances * (growth - 1) / 2
        return cls(slopes, offsets - centre @ slopes, _bounded(left_out))

    def __call__(self, contrasts: Floats, points: Floats) -> Floats:
        """Log probabilities, bounded below: a Gaussian's tails are not to be believed."""
        return _bounded(_features(contrasts, points) @ self.slopes + self.offsets)


def _features(contrasts: Floats, points: Floats) -> Floats:
    return np.hstack([contrasts, points[:, :N_COORDINATES]])


def _bounded(logits: Floats) -> Floats:
    return np.logaddexp(log_softmax(logits, axis=1), np.log(SMOOTHING / logits.shape[1]))
