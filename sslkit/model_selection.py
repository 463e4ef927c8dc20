"""Cross-validation for partly labelled data."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import _safe_indexing

from sslkit.arrays import Ints
from sslkit.estimators.base import GraphClassifier, UnreachedRowsWarning
from sslkit.estimators.labels import given_labels, require_same_length
from sslkit.estimators.networks import is_networkx, labels_by_node
from sslkit.estimators.parameters import require_count


class LabelledKFold(BaseCrossValidator):
    """Stratified folds of the labelled rows. Unlabelled rows are in every training set.

    A class with a single label stays in training too, since no model could predict it otherwise.

    Given ``groups``, each fold tests whole groups, and none of their rows, labelled or not, is in
    its training set. A group that holds all the labels of some class is never tested.

    Parameters
    ----------
    n_splits : int
    unlabelled : object
        The value of y that marks an unlabelled row, as in the estimator.
    random_state : int, optional
        Seeds the shuffle within each class.

    Examples
    --------
    >>> from sslkit import LabelledKFold
    >>> y = [0, 0, 1, 1, -1, -1]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    __metadata_request__split = {"groups": True}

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
        codes = np.unique(given, return_inverse=True)[1]
        group = np.arange(len(labelled))
        if groups is not None:
            group = pd.factorize(pd.Series(list(groups)))[0]
            if len(group) != len(labelled) or group.min() < 0:
                raise ValueError(f"groups needs a value for each of the {len(labelled)} rows.")
        names, classes = _testable_groups(group[labelled], codes)
        if not 2 <= self.n_splits <= len(names):
            what = "labels in classes that have" if groups is None else "groups whose classes span"
            raise ValueError(
                f"n_splits={self.n_splits} must be between 2 and the number of {what} at least "
                f"two, which is {len(names)}."
            )
        shuffled = np.random.default_rng(self.random_state).permutation(len(names))
        by_class = names[shuffled[np.argsort(classes[shuffled], kind="stable")]]
        for fold in range(self.n_splits):
            apart = np.isin(group, by_class[fold :: self.n_splits])
            yield np.flatnonzero(~apart), np.flatnonzero(apart & labelled)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits


def _testable_groups(group: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """The groups that may be held out, and the rarest class of each, to stratify by."""
    pair_group, pair_class = np.unique(np.stack([group, codes]), axis=1)
    n_groups = np.bincount(pair_class)[pair_class]
    order = np.lexsort((n_groups, pair_group))
    rarest = order[np.unique(pair_group[order], return_index=True)[1]]
    rarest = rarest[n_groups[rarest] > 1]
    return pair_group[rarest], pair_class[rarest]


def held_out_probabilities(
    estimator: Any, X: Any, y: Any, *, cv: Any = 5, groups: Any = None
) -> pd.DataFrame:
    """Each labelled row's class probabilities, from a fit that did not see its label.

    This takes the place of ``cross_val_predict``, which refuses folds that leave rows untested. One
    of sslkit's estimators builds its graph once, on all rows, and each fold only hides its labels.
    A pipeline, or any estimator given ``groups``, is fitted afresh without the fold's rows.

    Parameters
    ----------
    estimator : estimator
        It must read the unlabelled rows of y as such. It is left as it is.
    X, y
        As for ``fit``.
    cv : int or LabelledKFold
    groups : array-like of shape (n_rows,), optional
        Rows of one group are held out together. A precomputed graph keeps them as unlabelled nodes.

    Returns
    -------
    DataFrame
        A column for each class, and a row for each tested row, whose position is the index.

    Examples
    --------
    >>> from sslkit import GFHF, held_out_probabilities
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["ash", None, "ash", "oak", None, "oak"]
    >>> held_out_probabilities(GFHF(n_neighbors=2), X, y, cv=2).idxmax(axis=1).to_dict()
    {0: 'ash', 2: 'ash', 3: 'oak', 5: 'oak'}
    """
    last = estimator[-1] if hasattr(estimator, "steps") else estimator
    if isinstance(cv, int | np.integer):
        cv = LabelledKFold(int(cv), unlabelled=getattr(last, "unlabelled", -1))
    whole, parts = None, []
    precomputed = getattr(estimator, "graph", None) == "precomputed"
    if isinstance(estimator, GraphClassifier) and (groups is None or precomputed):
        whole = clone(estimator).fit(X, y)
        y = labels_by_node(y, pd.Index(list(X), tupleize_cols=False) if is_networkx(X) else None)
    given, labelled = given_labels(y, cv.unlabelled)
    labels = np.full(len(labelled), None)
    labels[labelled] = given
    for train, test in cv.split(X, y, groups):
        # Hiding a label may cut some rows off. Their guesses count like any other.
        with warnings.catch_warnings(action="ignore", category=UnreachedRowsWarning):
            if whole is None:
                require_same_length(np.shape(X)[0], len(labels))
                model = clone(estimator).fit(_safe_indexing(X, train), _safe_indexing(y, train))
                probabilities = model.predict_proba(_safe_indexing(X, test))
            else:
                hidden = labels.copy()
                hidden[test] = None
                model = whole.with_labels(hidden)
                probabilities = model.label_distributions_[test]
        parts.append(pd.DataFrame(probabilities, test, model.classes_))
    return pd.concat(parts).reindex(columns=np.unique(given)).fillna(0.0).sort_index()
