"""Put features on a common scale. What that takes depends on their kind.

The columns of a table have units of their own. Signals, such as pixels and embeddings, share one.
So do word counts, in which the rare words must not be amplified.
"""

from typing import Any

import numpy as np
from sklearn.utils.extmath import row_norms

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.estimators.robust.components import is_sparse, principal_axes

# The constants were chosen on the development sets of benchmarks/wide and the papers' images.
# A table has few columns of many values, or up to twice as many that share no unit.
TABLE_COLUMNS, TABLE_MEASUREMENTS = 500, 50
# A column of few values counts for less, or its steps would cut the graph into islands.
FEW_VALUES, DISCRETE_WEIGHT, TIED_SHARE = 4, 0.5, 0.2
# A table's values are linear up to about this many mean deviations, and logarithmic beyond.
LINEAR_RANGE = 4.0
# Features are taken to share a unit if their ranges are within this ratio. Among many features,
# a share may be narrower, as the pixels at an image's edge are.
SHARED_UNIT_RATIO, NARROW_SHARE = 6.0, 0.25
WIDE_GAP = 0.15
UNCORRELATED_FEATURES, NOISE_MARGIN = 20, 1.05
MOSTLY_ZERO, MOST_WORDS = 0.1, 50_000
# No column among word counts, such as a number beside a text, gets more of the words' variance.
WORD_SHARE = 0.03
SIGNAL_COLUMNS = 16
WILD_RATIO = 100.0
_ROUNDING = 1e-13


def dense(X: Any) -> Floats:
    """X as an array."""
    return X.toarray() if is_sparse(X) else X


def without_wild_rows(X: Any) -> Any:
    """Drop the rows so far out, like codes for missing values, that they alone would set scales."""
    distances = row_norms(X if is_sparse(X) else X - np.median(X[:15], axis=0))
    limit = WILD_RATIO * np.quantile(distances, 0.95, method="higher")
    return X[distances <= limit] if 0 < limit < distances.max() else X


def is_word_counts(X: Any) -> bool:
    """Whether X is wide and mostly zero, however it is stored."""
    filled = X.count_nonzero() if is_sparse(X) else np.count_nonzero(X)
    return bool(X.shape[1] > TABLE_COLUMNS and 0 < filled < MOSTLY_ZERO * X.shape[0] * X.shape[1])


def common_words(X: Sparse) -> Ints:
    """The columns that two rows share, or else all that are used. Others relate no rows."""
    used, counts = np.unique(X.indices, return_counts=True)
    most = min(np.count_nonzero(counts > 1) or len(used), MOST_WORDS)
    return np.sort(used[np.argsort(-counts, kind="stable")[:most]])


def word_scales(X: Sparse) -> Floats:
    """One factor for all words, and a smaller one for any column that would swamp them."""
    variances = _variances(X)
    rare = np.bincount(X.indices, minlength=X.shape[1]) < MOSTLY_ZERO * X.shape[0]
    total = variances[rare].sum() or variances.sum() or 1.0
    return 1 / np.sqrt(np.maximum(total, variances / WORD_SHARE))


def is_table(X: Floats) -> bool:
    """Whether the columns are few enough, or unlike enough, to be those of a table."""
    if X.shape[1] > TABLE_COLUMNS:
        return False
    measured = _value_counts(X) > 2
    if not TABLE_MEASUREMENTS <= measured.sum() <= 2 * TABLE_MEASUREMENTS:
        return bool(measured.sum() < TABLE_MEASUREMENTS)
    deviations = X[:, measured].std(axis=0)
    standardised = np.median(np.abs(np.log(deviations / np.median(deviations)))) < 0.02
    return bool(standardised) or not _are_alike(_ranges(X)[measured])


def has_ties(X: Floats) -> bool:
    """Whether one value fills much of some column. The graph then has islands that mean little."""
    ordered, run = np.sort(X, axis=0), max(int(TIED_SHARE * len(X)), 2)
    return bool((ordered[run:] == ordered[:-run]).any())


def tails_of(X: Floats) -> tuple[Floats, Floats]:
    """Each column's median and width, for :func:`soften`."""
    medians = np.median(X, axis=0)
    widths = LINEAR_RANGE * np.abs(X - medians).mean(axis=0)
    return medians, np.where(widths > 0, widths, 1.0)


def soften(X: Floats, medians: Floats, widths: Floats) -> Floats:
    """w asinh((x - median) / w), which draws in the long tails of counts and amounts."""
    return widths * np.arcsinh((X - medians) / widths)


def table_scales(X: Floats, softened: Floats) -> Floats:
    """Factors that give measurements a mean variance of 1, and two values a step of 1."""
    counts, varies = _value_counts(X), _ranges(X) > 0
    inverse = np.zeros(X.shape[1])
    measured, binary = varies & (counts > 2), varies & (counts == 2)
    inverse[binary] = 1 / np.ptp(softened[:, binary], axis=0)
    if measured.any():
        scales = signal_scales(softened[:, measured])
        if _are_alike(_occupied_ranges(softened[:, measured])):
            scales = np.full(len(scales), scales.min())
        inverse[measured] = scales / np.sqrt(np.mean((softened[:, measured] * scales).var(axis=0)))
    return np.where(counts <= FEW_VALUES, DISCRETE_WEIGHT * inverse, inverse)


def signal_scales(X: Floats) -> Floats:
    """One factor if the features share a unit, else one for each, and 0 for a constant."""
    ranges = _ranges(X)
    varies, inverse = ranges > 0, np.zeros(X.shape[1])
    if not varies.any():
        return inverse
    if _are_alike(ranges[varies]) or _are_uncorrelated(X[:, varies]):
        inverse[varies] = 1 / ranges.max()
    else:
        inverse[varies] = 1 / X.std(axis=0)[varies]
    return inverse


def widest_columns(X: Any) -> Ints:
    """The SIGNAL_COLUMNS of greatest variance. Rounding does not break their ties."""
    variances = _variances(X)
    shares = np.round(variances / (variances.max() or 1.0), 6)
    return np.argsort(-shares, kind="stable")[:SIGNAL_COLUMNS]


def _value_counts(X: Floats) -> Ints:
    return 1 + np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0)


def _ranges(X: Floats) -> Floats:
    """Each column's range, or 0 where that is only rounding."""
    low, high = X.min(axis=0), X.max(axis=0)
    return np.where(high - low > _ROUNDING * np.maximum(-low, high), high - low, 0.0)


def _occupied_ranges(X: Floats) -> Floats:
    """The ranges without their wide gaps. A column is not noisy for having clusters far apart."""
    gaps = np.diff(np.sort(X, axis=0), axis=0)
    occupied = np.sum(gaps, axis=0, where=gaps < WIDE_GAP * np.ptp(X, axis=0))
    return np.where(occupied > 0, occupied, np.ptp(X, axis=0))


def _variances(X: Any) -> Floats:
    if is_sparse(X):
        return np.maximum((X * X).mean(axis=0) - X.mean(axis=0) ** 2, 0.0)
    return X.var(axis=0)


def _are_alike(ranges: Floats) -> bool:
    exempt = NARROW_SHARE if len(ranges) >= TABLE_MEASUREMENTS else 0.0
    return bool(ranges.max() <= SHARED_UNIT_RATIO * np.quantile(ranges, exempt))


def _are_uncorrelated(X: Floats) -> bool:
    """Whether standardising would leave mere noise, as of principal components or a wide table.

    The columns' scales are then the only sign of which ones matter. Independent columns have no
    singular value much past √rows + √columns.
    """
    if X.shape[1] < UNCORRELATED_FEATURES:
        return False
    standardised = (X - X.mean(axis=0)) / X.std(axis=0)
    largest = np.linalg.norm(standardised @ principal_axes(standardised)[:, 0])
    return bool(largest <= NOISE_MARGIN * np.sqrt(X.shape).sum())
