"""The labels of each trial, and the measures of a method's answer."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.datasets import choose_per_class, hide_labels, mislabel
from sslkit.experiments.robust.summaries import WIDE_CLEAN
from sslkit.experiments.robust.summaries import WIDE_EQUAL as EQUAL
from sslkit.experiments.robust.summaries import WIDE_NOISY as NOISY

N_TRIALS = 5
RANDOM = dict(zip([*WIDE_CLEAN, NOISY], (3, 10, 50, 20), strict=True))
WRONG_SHARE = 0.2
N_BINS = 10


def random_rows(y: Ints, count: int, rng: np.random.Generator) -> Ints:
    """``count`` rows at random. A class that they miss takes the place of the last spare one."""
    order = rng.permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1]
    return np.concatenate([order[firsts], np.delete(order, firsts)[: count - len(firsts)]])


def label_sets(name: str, y: Ints, trial: int) -> Iterator[tuple[str, Ints]]:
    """Each case that leaves about half of the rows or more unlabelled, with its labels."""
    rng = np.random.default_rng([crc32(name.encode()), trial])
    for case, per_class in RANDOM.items():
        count = per_class * (y.max() + 1)
        if 2 * count <= len(y) + 50:
            rows = random_rows(y, count, rng)
            given = np.full(len(y), -1)
            given[rows] = y[rows]
            yield case, mislabel(given, round(WRONG_SHARE * count), rng) if case == NOISY else given
    if np.bincount(y).min() >= 10:
        yield EQUAL, hide_labels(y, choose_per_class(y, 5, rng))


def calibration_error(confidence: Floats, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, in points, over ten bins of equal width."""
    bins = np.minimum((N_BINS * confidence).astype(int), N_BINS - 1)
    return float(100 * np.abs(np.bincount(bins, confidence - right)).sum() / len(right))
