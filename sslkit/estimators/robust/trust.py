"""How far to trust each label, and how far the labels speak for each row."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats
from sslkit.estimators.robust.labels import Labels
from sslkit.estimators.robust.pool import chance_right

# At this width of the kernel, a label's weight is the probability that it is right.
CALIBRATED_SIGMA = 4.0
LEAST_WEIGHT = 1e-4
# A class's only label is as likely wrong as right among this many labels of another class.
RIVAL_LABELS = 4.0
# A row is familiar if its score is at least this share of this quantile of the labelled rows'.
FAMILIAR_SHARE, FAMILIAR_QUANTILE = 0.7, 0.25


class Familiarity(NamedTuple):
    """From 0, for a row that no label's walk visits, to 1, for one that is like the labelled."""

    level: float

    @classmethod
    def of(cls, held_out: Floats) -> Familiarity:
        """Set the level by the labelled rows' PageRank scores, each without its own label."""
        usual = np.quantile(held_out.max(axis=1), FAMILIAR_QUANTILE) if len(held_out) else 0.0
        return cls(max(FAMILIAR_SHARE * float(usual), 1e-3))

    def __call__(self, scores: Floats) -> Floats:
        """The familiarity of rows with these PageRank scores."""
        return np.clip(scores.max(axis=1) / self.level, 0.0, 1.0)


def hedged(beliefs: Floats, familiarity: Floats) -> Floats:
    """Spread the unfamiliar share of each belief evenly. The best class stays the best."""
    kept = np.maximum(familiarity, 1e-3)[:, None]
    return kept * beliefs + (1 - kept) / beliefs.shape[1]


def label_weights(
    beliefs: Floats, scores: Floats, familiarity: Familiarity, labels: Labels, sigma: float
) -> Floats:
    """The Welsch weight exp(-r²/σ²) of each label, where r² = -16 log P(the label is right).

    ``beliefs`` and ``scores`` are the pool's and the graph's, each without the row's own label.
    """
    tested, n_classes = labels.testable, beliefs.shape[1]
    if n_classes == 1 or not tested.any():
        return np.ones(len(tested))
    own = np.arange(len(tested)), labels.classes
    right = np.empty(len(tested))
    right[tested] = chance_right(hedged(beliefs, familiarity(scores))[own][tested], n_classes)

    # Nothing can confirm a class's only label. It is doubted where it sits among another's.
    others = scores.copy()
    others[own] = 0.0
    rivals = familiarity(others) * np.maximum(labels.masses[others.argmax(axis=1)] - 1, 0.0)
    right[~tested] = 1 / (1 + (rivals[~tested] / RIVAL_LABELS) ** 2)
    # The floor keeps a class whose labels all fail, and adding it keeps the labels' ranking.
    return (
        LEAST_WEIGHT + (1 - LEAST_WEIGHT) * np.minimum(right, 1) ** (CALIBRATED_SIGMA / sigma) ** 2
    )
