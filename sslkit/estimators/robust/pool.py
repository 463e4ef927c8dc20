"""A logarithmic opinion pool, p(k | x) ∝ exp Σ_e w_e s_ek(x), fitted to held-out labels.

The weights w are stacked on opinions that did not see the label which they are scored on. Any
label may be wrong, at one of a few rates.

References
----------
Genest and Zidek (1986). Combining probability distributions. Statistical Science 1.
Wolpert (1992). Stacked generalization. Neural Networks 5.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from sslkit.arrays import Floats, Ints

# The share of wrong labels is one of these rates, with these prior probabilities.
NOISE_RATES, NOISE_PRIOR = np.array([0.01, 0.1, 0.25]), np.array([0.6, 0.2, 0.2])
# The prior's standard deviations of log w: each expert's own, one that they share, and that of
# the last opinion, which is the class prior.
OWN_SPREAD, SHARED_SPREAD, PRIOR_SPREAD = 0.6, 0.3, 0.3


def pool_weights(
    held_out: Floats, classes: Ints, trust: Floats, expected: Floats, freedom: float = 1.0
) -> Floats:
    """The most probable weights, under a log-normal prior around ``expected``.

    Parameters
    ----------
    held_out : ndarray of shape (n_labels, n_classes, n_opinions)
    classes, trust : ndarray of shape (n_labels,)
    expected : ndarray of shape (n_opinions,)
    freedom : float
        Scales the prior's standard deviations.
    """
    m, c, count = held_out.shape
    if m == 0 or c == 1:
        return expected
    covariance = np.diag([OWN_SPREAD**2] * (count - 1) + [PRIOR_SPREAD**2])
    covariance[:-1, :-1] += SHARED_SPREAD**2
    root, labelled = freedom * np.linalg.cholesky(covariance), (np.arange(m), classes)
    flat = held_out.reshape(-1, count)

    def cost(steps: Floats) -> tuple[float, Floats]:
        weights = expected * np.exp(root @ steps)
        beliefs = softmax((flat @ weights).reshape(m, c), axis=1)
        own = beliefs[labelled]
        likelihoods = label_likelihoods(own, c)
        logs = np.log(likelihoods) @ trust + np.log(NOISE_PRIOR)
        pulls = softmax(logs) @ ((1 - NOISE_RATES * c / (c - 1))[:, None] * own / likelihoods)
        beliefs[labelled] -= 1
        slopes = (beliefs * (pulls * trust)[:, None]).ravel() @ flat * weights
        return steps @ steps / 2 - np.logaddexp.reduce(logs), steps + root.T @ slopes

    found = minimize(cost, np.zeros(count), jac=True, method="L-BFGS-B", bounds=[(-8, 8)] * count)
    return expected * np.exp(root @ found.x)


def label_likelihoods(own: Floats, n_classes: int) -> Floats:
    """At each noise rate, the chance of each label, if its class has the probability ``own``."""
    rates = NOISE_RATES[:, None]
    return (1 - rates) * own + rates * (1 - own) / (n_classes - 1)


def chance_right(own: Floats, n_classes: int) -> Floats:
    """The posterior probability that each label is right, averaged over the noise rates."""
    likelihoods = label_likelihoods(own, n_classes)
    posterior = softmax(np.log(likelihoods).sum(axis=1) + np.log(NOISE_PRIOR))
    return posterior @ ((1 - NOISE_RATES[:, None]) * own / likelihoods)
