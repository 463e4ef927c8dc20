"""Undo the bias of scores that have flattened towards one guess.

With few labels, a random walk forgets where it began before it meets one. Every row of F is then
nearly the same vector, whose largest entry goes to the class with the most, or the best connected,
labels (Nadler, Srebro and Zhou 2009). The small departures from that vector still tell the classes
apart. Dividing each column by its level recovers them: that is class mass normalisation (Zhu,
Ghahramani and Lafferty 2003). But it also splits a large class beside a small one, so it is kept
only where it lowers the normalised cut (Shi and Malik 2000) of the predicted classes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.probabilities import SMALLEST_PROBABILITY
from sslkit.parallel import BLOCK_ROWS, row_blocks

# These came from 15 development sets with 1 label a class to a tenth of the rows. No set gained
# above a contrast of about 0.35. Stretching to 0.05 or to 0.2 moved the mean by 0.2 points at most.
FLAT_CONTRAST, STRETCHED_CONTRAST = 0.5, 0.1
# Departures this small are rounding, not evidence.
NO_CONTRAST = 1e-20
# Cuts nearer than this differ by rounding alone, and the plain rule is kept.
CUT_TIE = 1e-12
SIGNIFICANCE = 0.05
SAMPLE_ROWS = 20_000


class Correction(NamedTuple):
    """Probabilities p become proportional to (factors * p) ** power."""

    factors: Floats
    power: float


def flatness_correction(
    probabilities: Floats, codes: Ints, counted: Mask, graph: Sparse
) -> Correction | None:
    """The correction whose classes best follow the graph on the ``counted`` rows, if any."""
    rows = np.flatnonzero(counted & (codes < 0))
    if len(rows) < 2:
        return None
    sample = probabilities[rows[:: 1 + len(rows) // SAMPLE_ROWS]]
    mean = np.maximum(sample.mean(axis=0), SMALLEST_PROBABILITY)
    # 0 if all rows are alike, and 1 if each is sure of its class.
    contrast = sample.var(axis=0).sum() / max(1 - mean @ mean, SMALLEST_PROBABILITY)
    if not NO_CONTRAST < contrast < FLAT_CONTRAST:
        return None
    power = max(1.0, float(np.sqrt(STRETCHED_CONTRAST / contrast)))
    counts = np.bincount(codes[codes >= 0])
    trust = _trust_in_shares(counts)

    def cut(factors: Floats) -> float:
        blocks = row_blocks(len(codes), BLOCK_ROWS)
        classes = np.concatenate([(probabilities[b] * factors).argmax(axis=1) for b in blocks])
        return _normalised_cut(graph, np.where(codes < 0, classes, codes), counted)

    best, least = None, cut(np.ones(len(counts)))
    # On a graph with hubs, the few rows beside a label shift the mean but not the median.
    for level in mean, np.maximum(np.median(sample, axis=0), SMALLEST_PROBABILITY):
        factors = counts ** (trust / power) / (level ** (1 - trust) * mean**trust)
        if (value := cut(factors)) < least - CUT_TIE:
            best, least = Correction(factors / factors.max(), power), value
    return best


def _trust_in_shares(counts: Ints) -> float:
    """0 if equal classes could have given these counts, by Pearson's χ², and otherwise up to 1."""
    statistic = np.square(counts - counts.mean()).sum() / counts.mean()
    critical = chdtri(len(counts) - 1, SIGNIFICANCE)
    return float(1 - critical / max(statistic, critical))


def _normalised_cut(graph: Sparse, classes: Ints, counted: Mask) -> float:
    """The sum over the classes of the share of their edges' weight that leaves them."""
    volumes, cuts = np.zeros((2, classes.max() + 1))
    for rows in row_blocks(len(classes), BLOCK_ROWS):
        edges = graph[rows].tocoo()
        own = classes[rows][edges.row]
        weights = np.abs(edges.data) * (counted[rows][edges.row] & counted[edges.col])
        volumes += np.bincount(own, weights, len(volumes))
        cuts += np.bincount(own, weights * (own != classes[edges.col]), len(volumes))
    return float(np.divide(cuts, volumes, out=np.ones_like(cuts), where=volumes > 0).sum())
