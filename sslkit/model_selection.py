"""Cross-validation for partly labelled data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from sslkit.arrays import Ints
from sslkit.estimators.labels import given_labels
from sslkit.estimators.parameters import require_count


class LabelledKFold(BaseCrossValidator):
    """Stratified folds of the labelled rows. Unlabelled rows are in every training set.

    A class with a single label stays in training too, since no model could predict it otherwise.

    Examples
    --------
    >>> from sslkit import LabelledKFold
    >>> y = [0, 0, 1, 1, -1, -1]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(
        self, n_splits: int = 5, *, unlabelled: Any = -1, random_state: int | None = 0
    ) -> None:
        self.n_splits = n_splits
        self.unlabelled = unlabelled
        self.random_state = random_state

    def split(
        self, X: Any, y: ArrayLike | None = None, groups: Any = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training rows and the test rows of each fold."""
        require_count("n_splits", self.n_splits)
        given, labelled = given_labels(y, self.unlabelled)
        _, codes, counts = np.unique(given, return_inverse=True, return_counts=True)
        testable = np.flatnonzero(counts[codes] > 1)
        if not 2 <= self.n_splits <= len(testable):
            raise ValueError(
                f"n_splits={self.n_splits} must be between 2 and the number of labels in classes "
                f"that have at least two, which is {len(testable)}."
            )
        shuffled = np.random.default_rng(self.random_state).permutation(testable)
        by_class = np.flatnonzero(labelled)[shuffled[np.argsort(codes[shuffled], kind="stable")]]
        for fold in range(self.n_splits):
            test = np.sort(by_class[fold :: self.n_splits])
            yield np.delete(np.arange(len(labelled)), test), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits
