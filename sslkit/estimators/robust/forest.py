"""The forest's opinion: extremely randomised trees, which find the few columns that matter.

Each tree leaves out one fold of the labels, so that every label has trees that never saw it.
The trees are plain arrays, and a stored model does not depend on another library's version.

References
----------
Geurts, Ernst and Wehenkel (2006). Extremely randomized trees. Machine Learning 63.
"""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel
from sslkit.estimators.robust.labels import Labels

N_TREES, N_FOLDS = 120, 6
# With more labels than this, each tree grows on its own sample of them.
TREE_LABELS = 2_000
# A node with this few labels is not split, so that one wrong label seldom has a leaf to itself.
LEAF_LABELS = 2
_TIE = 1e-9


class Tree(NamedTuple):
    """Node i sends a row to ``children[i]``, or to the next node if it is past the threshold.

    A leaf has the feature -1. Its classes and their shares stand in ``classes`` and ``shares``
    from ``children[i]`` on, up to a class of -1.
    """

    features: Ints
    thresholds: Floats
    children: Ints
    classes: Ints
    shares: Floats


class Forest(NamedTuple):
    """The ``trees``, and each label's fold. Tree t does not see the fold t mod N_FOLDS."""

    trees: list[Tree]
    folds: Ints
    n_classes: int

    @classmethod
    def fit(cls, features: Floats, labels: Labels, n_candidates: int) -> Forest:
        """Grow on the labelled rows' ``features``. A node tries ``n_candidates`` random splits."""
        # A class's only label is in no fold: a tree without it could never name that class.
        folds = np.where(labels.testable, np.arange(len(features)) % N_FOLDS, -1)
        columns, n_classes = np.ascontiguousarray(features.T), len(labels.masses)
        # Values that only rounding sets apart are not split.
        noise = _TIE * np.ptp(columns, axis=1)
        rng, trees = np.random.default_rng(0), []
        for number in range(N_TREES):
            rows = np.flatnonzero(folds != number % N_FOLDS)
            if len(rows) > TREE_LABELS:
                rows = rng.choice(rows, TREE_LABELS, replace=False)
            size = 2 * len(rows)
            whole, real = np.zeros((3, size), np.int32), np.zeros((2, size))
            tree = Tree(whole[0], real[0], whole[1], whole[2], real[1])
            spans, order = np.empty((2, size), np.int32), np.arange(len(columns))
            masses, y, weights = np.zeros((2, n_classes)), labels.classes, labels.weights
            seed = number + 1
            _grow(columns, noise, y, weights, rows, n_candidates, seed, spans, order, masses, *tree)
            trees.append(tree)
        return cls(trees, folds, n_classes)

    def __call__(self, features: Floats, trees: slice = slice(None)) -> Floats:
        """Each row's class shares, averaged over the leaves that it falls in."""
        features = np.ascontiguousarray(features)
        votes = np.zeros((len(features), self.n_classes))
        nodes, active = np.empty((2, len(features)), np.uint32)
        for tree in self.trees[trees]:
            _vote(features, nodes, active, *tree, votes)
        return votes / len(self.trees[trees])

    def held_out(self, features: Floats) -> Floats:
        """The same for the labelled rows, each from the trees that did not see it."""
        votes = np.empty((len(features), self.n_classes))
        for fold in np.unique(self.folds):
            trees = slice(None) if fold < 0 else slice(fold, None, N_FOLDS)
            votes[self.folds == fold] = self(features[self.folds == fold], trees)
        return votes


@kernel(allocates=False)
def _grow(
    columns: Floats,
    noise: Floats,
    y: Ints,
    weights: Floats,
    rows: Ints,
    n_candidates: int,
    seed: int,
    spans: Ints,
    order: Ints,
    masses: Floats,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    classes: Ints,
    shares: Floats,
) -> None:
    """Fill one tree's arrays, breadth first. Node i holds rows[spans[0, i] : spans[1, i]]."""
    spans[0, 0], spans[1, 0] = 0, len(rows)
    state, node, n_nodes, n_entries = seed * 7_919, 0, 1, 0
    while node < n_nodes:
        start, stop = spans[0, node], spans[1, node]
        total, pure = 0.0, True
        for at in range(start, stop):
            masses[0, y[rows[at]]] += weights[rows[at]]
            total += weights[rows[at]]
            pure = pure and y[rows[at]] == y[rows[start]]
        features[node], best, tried, drawn = -1, 0.0, 0, 0
        while (
            not pure and stop - start > LEAF_LABELS and tried < n_candidates and drawn < len(order)
        ):
            # Park and Miller's generator, which compiles faster than NumPy's.
            state = state * 48_271 % 2_147_483_647
            pick = drawn + state % (len(order) - drawn)
            order[drawn], order[pick] = order[pick], order[drawn]
            feature, drawn = order[drawn], drawn + 1
            low = high = columns[feature, rows[start]]
            for at in range(start, stop):
                value = columns[feature, rows[at]]
                low, high = (value if value < low else low), (value if value > high else high)
            state = state * 48_271 % 2_147_483_647
            threshold = low + (high - low) * (state / 2_147_483_647)
            if threshold >= high or high - low <= noise[feature]:
                continue
            left = 0.0
            for at in range(start, stop):
                weight = weights[rows[at]] * (columns[feature, rows[at]] <= threshold)
                masses[1, y[rows[at]]] += weight
                left += weight
            # Gini's impurity is least where the sum of squared masses over each side's is greatest.
            left_squares = right_squares = 0.0
            for label in range(masses.shape[1]):
                left_squares += masses[1, label] * masses[1, label]
                rest = masses[0, label] - masses[1, label]
                right_squares += rest * rest
                masses[1, label] = 0.0
            purity = left_squares / left + right_squares / (total - left + _TIE * total)
            if purity > best * (1 + 1_000 * _TIE):
                features[node], thresholds[node], best = feature, threshold, purity
            tried += 1
        if features[node] >= 0:
            middle = start
            for at in range(start, stop):
                if columns[features[node], rows[at]] <= thresholds[node]:
                    rows[at], rows[middle] = rows[middle], rows[at]
                    middle += 1
            children[node] = n_nodes
            spans[0, n_nodes], spans[1, n_nodes] = start, middle
            spans[0, n_nodes + 1], spans[1, n_nodes + 1] = middle, stop
            n_nodes += 2
        else:
            children[node] = n_entries
            for label in range(masses.shape[1]):
                if masses[0, label] > 0:
                    classes[n_entries], shares[n_entries] = label, masses[0, label] / total
                    n_entries += 1
            classes[n_entries] = -1
            n_entries += 1
        for label in range(masses.shape[1]):
            masses[0, label] = 0.0
        node += 1


@kernel(allocates=False)
def _vote(
    X: Floats,
    nodes: Ints,
    active: Ints,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    classes: Ints,
    shares: Floats,
    votes: Floats,
) -> None:
    """Add one tree's votes. Rows descend a level at a time, so that their reads overlap."""
    n_active = len(X) if features[0] >= 0 else 0
    for row in range(len(X)):
        nodes[row], active[row] = 0, row
    while n_active:
        kept = 0
        for at in range(n_active):
            row = active[at]
            node = nodes[row]
            node = children[node] + (X[row, features[node]] > thresholds[node])
            nodes[row], active[kept] = node, row
            kept += features[node] >= 0
        n_active = kept
    for row in range(len(X)):
        entry = children[nodes[row]]
        while classes[entry] >= 0:
            votes[row, classes[entry]] += shares[entry]
            entry += 1
