"""What every estimator shares: validation, labels, unreached rows and prediction."""

import warnings
from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.labels import given_labels, refuse_signs
from sslkit.estimators.ordering import canonical_order
from sslkit.estimators.parameters import require_workers
from sslkit.estimators.probabilities import balancing_factors, read_prior, to_probabilities
from sslkit.graphs.affinity import self_tuning, symmetrise
from sslkit.graphs.search import Neighbours, NeighbourSearch
from sslkit.limits import refuse_extreme, refuse_past
from sslkit.solvers.traversal import reached_from

Shared = TypeVar("Shared")

MAX_ROWS = 10_000_000
MAX_VALUES = 1_000_000_000
MAX_SCORES = 200_000_000


class UnreachedRowsWarning(UserWarning):
    """Some rows have no path in the graph to any label."""


class GraphClassifier(ClassifierMixin, BaseEstimator):
    """Spreads the labels of some rows to the others, over a graph of all rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        The class of each row given to ``fit``.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Each row's scores as probabilities.
    scores_ : ndarray of shape (n_rows, n_classes)
        The method's raw solution F.
    unreached_ : ndarray of shape (n_rows,)
        Marks the rows that no label reaches. They take the scores of the nearest reached row or,
        on a precomputed graph, the class prior.
    """

    # A subclass supplies _build_graph and _propagate. Both see the rows in canonical order.
    _graph_parameters: ClassVar[tuple[str, ...]] = ()
    class_prior: Any
    unlabelled: Any
    n_jobs: int | None
    verbose: int

    def _check_parameters(self) -> None:
        """Raise ValueError for a bad constructor argument."""

    def _check_size(self, n_rows: int, n_features: int) -> None:
        """Refuse data past the method's limit. Runs before anything is copied."""
        name = type(self).__name__
        refuse_past(n_rows, MAX_ROWS, what=name, alternative="Fit a sample, and predict the rest.")
        if not self._precomputed:
            refuse_past(
                n_rows * n_features,
                MAX_VALUES,
                what=name,
                unit="values (rows x features, zeros included)",
                alternative="Reduce the features first, as with TruncatedSVD.",
            )

    def _build_graph(self) -> Sparse:
        """Do all the work that needs no labels, on ``self._X``."""
        raise NotImplementedError

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        """Return F, given one-hot targets with zero rows for the unlabelled."""
        raise NotImplementedError

    def _reached(self, labelled: Mask) -> Mask:
        """Mark the rows that a label can influence: by default, along a symmetric graph."""
        return reached_from(self._graph, labelled)

    def _informed(self, labelled: Mask) -> Mask:
        """The same where scores flow one way, from a row to the rows that it helps to rebuild."""
        return reached_from(self._cached("informs", self._graph.T.tocsr), labelled)

    def _extend(self, X: Floats) -> Floats:
        """Score new rows: by default, as a weighted mean over their nearest fitted rows."""
        neighbours = self._search.query(getattr(self, "n_neighbors", None) or 10, X)
        weights = self._neighbour_weights(X, neighbours)
        # A row that was fitted keeps the scores that it has.
        equal = neighbours.squared_distances == 0
        weights = np.where(equal[:, :1], equal, weights)
        weights /= weights.sum(axis=1, keepdims=True)
        return neighbours.matrix(weights, len(self._scores)) @ self._scores

    def _neighbour_weights(self, X: Floats, neighbours: Neighbours) -> Floats:
        return self_tuning(neighbours)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Build the graph, and spread the labels over it.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            With ``graph="precomputed"``, non-negative affinities of shape (n_rows, n_rows).
        y : array-like of shape (n_rows,)
            Classes, with ``unlabelled`` (-1 by default) or a missing value for the other rows.
        """
        # Fitting a copy leaves this model whole if the input is bad or the user interrupts.
        self.__dict__ = copy(self)._fit(X, y).__dict__
        return self._announce_unreached()

    def _fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_workers(self.n_jobs)
        self._check_parameters()
        if len(shape := getattr(X, "shape", ())) == 2:
            self._check_size(*shape)
        rows = self._validated(X, reset=True)
        self._check_size(*rows.shape)
        codes = self._encode(y, rows.shape[0])
        self._shared: dict[Hashable, Any] = {}
        if self._precomputed:
            if rows.shape[0] != rows.shape[1]:
                raise ValueError(f"A precomputed graph must be square, got shape {rows.shape}.")
            self._order: Ints = np.arange(rows.shape[0])
            self._graph = symmetrise(rows)
        else:
            self._order = canonical_order(rows, codes)
            self._X: Floats = rows[self._order]
            self._graph = self._build_graph()
        return self._spread_labels(codes)

    def with_labels(self, y: ArrayLike, **params: Any) -> Self:
        """Return a copy fitted to other labels of the same rows, without building the graph again.

        ``params`` may change any parameter that the graph does not depend on.
        """
        check_is_fitted(self)
        if fixed := sorted(set(params) & set(self._graph_parameters)):
            raise ValueError(f"The graph depends on {fixed}: call fit to change them.")
        model = self._twin().set_params(**params)
        model._check_parameters()
        return model._spread_labels(model._encode(y, len(self._order)))._announce_unreached()

    def propagate(self, targets: ArrayLike) -> Floats:
        """Return the raw scores F for soft labels on the fitted rows. The model is unchanged.

        ``targets`` has shape (n_rows, n_classes), with a row of zeros for each unlabelled row.
        RobustPropagation weighs whole labels, and takes each row's largest entry as its class.
        """
        check_is_fitted(self)
        rows = check_array(targets, dtype=np.float64, input_name="targets")
        if rows.shape != self.scores_.shape or not rows.any():
            raise ValueError(f"targets needs the shape {self.scores_.shape} and a labelled row.")
        rows = rows[self._order]
        return self._in_user_order(self._twin()._propagate(rows, rows.any(axis=1)))

    def fit_predict(self, X: ArrayLike, y: ArrayLike) -> NDArray[Any]:
        """Fit, and return the class of every row."""
        return self.fit(X, y).transduction_

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Class probabilities of new rows, of shape (n_new, n_classes).

        With ``graph="precomputed"``, X holds their affinities to the fitted rows.
        """
        check_is_fitted(self)
        rows = self._validated(X, reset=False)
        return self._probabilities(rows @ self._scores if self._precomputed else self._extend(rows))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each new row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on the labelled rows of y."""
        given, labelled = given_labels(y, self.unlabelled)
        predicted = self.predict(X)
        _require_same_length(len(predicted), len(labelled))
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(given, predicted[labelled], sample_weight=weights))

    @property
    def graph_(self) -> Sparse:
        """The sparse weights between the fitted rows, of shape (n_rows, n_rows)."""
        check_is_fitted(self)
        position = self._in_user_order(np.arange(len(self._order)))
        return self._graph[position][:, position]

    @property
    def _precomputed(self) -> bool:
        return getattr(self, "graph", None) == "precomputed"

    @property
    def _search(self) -> NeighbourSearch:
        return self._cached(
            "search", lambda: NeighbourSearch(self._X, n_jobs=self.n_jobs, verbose=self.verbose)
        )

    def _twin(self) -> Self:
        """A shallow copy that shares the graph and all that is cached with it."""
        twin = copy(self)
        twin._shared = self._shared
        return twin

    def _cached(self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        """Build something once for all label sets on this graph. It is not pickled."""
        if key not in self._shared:
            self._shared[key] = build()
        return self._shared[key]

    def _in_user_order(self, rows: NDArray[Any]) -> NDArray[Any]:
        restored = np.empty_like(rows)
        restored[self._order] = rows
        return restored

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """Dense float64 rows, or a sparse array of affinities."""
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        if not self._precomputed:
            refuse_extreme(X, queries=not reset)
            return np.ascontiguousarray(X) if isinstance(X, np.ndarray) else X.toarray()
        affinities = sparse.csr_array(X, copy=True)
        if affinities.data.min(initial=0.0) < 0:
            raise ValueError(
                "Negative values in data: a precomputed graph holds affinities, and a negative "
                "weight would reward neighbours for disagreeing. Clip them at zero."
            )
        return affinities

    def _encode(self, y: ArrayLike, n_rows: int) -> Ints:
        """Set ``classes_``, and return each row's position in it, or -1."""
        given, labelled = given_labels(y, self.unlabelled)
        _require_same_length(n_rows, len(labelled))
        refuse_signs(given, y, self.unlabelled)
        codes = np.full(n_rows, -1)
        self.classes_, codes[labelled] = np.unique(given, return_inverse=True)
        refuse_past(
            n_rows * len(self.classes_),
            MAX_SCORES,
            what=type(self).__name__,
            unit="scores (rows x classes)",
            alternative="Merge classes, or fit a sample and predict the rest.",
        )
        shares = np.bincount(codes[labelled]) if self.class_prior is None else self.class_prior
        self._prior = read_prior(shares, self.classes_)
        return codes

    def _spread_labels(self, codes: Ints) -> Self:
        codes = codes[self._order]
        labelled = codes >= 0
        targets = np.zeros((len(codes), len(self.classes_)))
        targets[labelled, codes[labelled]] = 1.0
        self._scores = self._propagate(targets, labelled)
        unreached = ~(self._reached(labelled) & self._scores.any(axis=1))
        if unreached.any():
            self._fill(unreached)
        self._class_factors = None
        if self.class_prior is not None:
            self._class_factors = balancing_factors(self._probabilities(self._scores), self._prior)
        self.scores_ = self._in_user_order(self._scores)
        self.unreached_ = self._in_user_order(unreached)
        self.label_distributions_ = self._probabilities(self.scores_)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _fill(self, unreached: Mask) -> None:
        if self._precomputed or unreached.all():
            self._scores[unreached] = self._prior
        else:
            search = NeighbourSearch(self._X[~unreached], n_jobs=self.n_jobs)
            nearest = search.nearest_once(self._X[unreached])
            self._scores[unreached] = self._scores[~unreached][nearest]

    def _announce_unreached(self) -> Self:
        if count := self.unreached_.sum():
            source = "the class prior" if self._precomputed else "the nearest reached row's scores"
            warnings.warn(
                f"{count} of {len(self.unreached_)} rows are unreached: no path in the graph leads "
                f"from a label to them. They take {source}, and unreached_ marks them.",
                UnreachedRowsWarning,
                stacklevel=3,
            )
        return self

    def _probabilities(self, scores: Floats) -> Floats:
        probabilities = to_probabilities(scores, self._prior)
        if self._class_factors is None:
            return probabilities
        return to_probabilities(probabilities * self._class_factors, self._prior)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "transduction_")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_shared" in state:
            state["_shared"] = {}
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._precomputed
        return tags


def _require_same_length(n_rows: int, n_labels: int) -> None:
    if n_rows != n_labels:
        raise ValueError(
            f"X and y have inconsistent lengths: {n_rows} rows and {n_labels} labels. "
            "y needs an entry for each row, labelled or not."
        )
