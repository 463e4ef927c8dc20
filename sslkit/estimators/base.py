"""What every estimator shares: validation, labels, unreached rows and prediction."""

import warnings
from collections.abc import Callable, Hashable
from copy import copy
from inspect import signature
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.cache import GraphCache
from sslkit.estimators.encoding import TableEncoder
from sslkit.estimators.labels import given_labels, refuse_signs
from sslkit.estimators.networks import is_networkx, labels_by_node, read_network, read_weights
from sslkit.estimators.ordering import canonical_order
from sslkit.estimators.parameters import (
    require_choice,
    require_count,
    require_graph,
    require_workers,
)
from sslkit.estimators.probabilities import balancing_factors, read_prior, to_probabilities
from sslkit.estimators.rows import METRICS, column_medians, in_metric, needs_encoding
from sslkit.graphs.affinity import balanced, self_tuning, symmetrise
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

    This is the base class of all the estimators, and of yours. It reads X and y, builds a neighbour
    graph, fills unreached rows and predicts. A subclass defines :meth:`solve`, and may replace
    :meth:`build_graph`, :meth:`extend` and :meth:`check_parameters`. These hooks see the rows in
    the order that ``fit`` was given. The subclass's constructor lists its own parameters and any of
    those below; the others keep their defaults. The built-in estimators can be subclassed alike.

    Parameters
    ----------
    graph : {"knn", "precomputed"} or callable
        Join each row to its nearest rows, or take X as the weights, or call ``graph(X)`` for them.
    n_neighbors : int
        Neighbours of each row, and of each new row in ``predict``.
    metric : {"euclidean", "cosine"}
    class_prior : array-like, dict or Series, optional
    unlabelled : object
    n_jobs : int, optional
    verbose : int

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

    Examples
    --------
    >>> from sslkit import GraphClassifier
    >>> class Vote(GraphClassifier):
    ...     def solve(self, graph, targets, labelled):
    ...         return targets + graph @ targets
    >>> Vote(n_neighbors=2).fit_predict([[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1])
    array([0, 0, 0, 1, 1, 1])
    """

    #: The parameters that ``with_labels`` may not change. A subclass that replaces
    #: :meth:`build_graph` has all its new parameters added, unless it sets this itself.
    graph_parameters: ClassVar[tuple[str, ...]] = ("graph", "n_neighbors", "metric")
    #: Set this in a subclass to keep a precomputed or callable graph as it is, unsymmetrised.
    directed: ClassVar[bool] = False

    # Defaults for subclasses that leave a parameter out, and for models stored before it existed.
    graph: Any = "knn"
    n_neighbors: int = 10
    metric: str = "euclidean"
    class_prior: Any = None
    unlabelled: Any = -1
    n_jobs: int | None = -1
    verbose: int = 0
    encoder_: TableEncoder | None = None
    _medians: pd.Series | None = None
    _graph: Sparse
    _shared: GraphCache

    def __init__(
        self,
        *,
        graph: Any = "knn",
        n_neighbors: int = 10,
        metric: str = "euclidean",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.graph = graph
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "build_graph" in vars(cls) and "graph_parameters" not in vars(cls):
            inherited = signature(super(cls, cls).__init__).parameters
            own = signature(cls.__init__).parameters
            cls.graph_parameters += tuple(name for name in own if name not in inherited)

    def solve(self, graph: Sparse, targets: Floats, labelled: Mask) -> Floats:
        """Hook: return the scores F, of shape (n_rows, n_classes). It runs for each set of labels.

        Leave zeros in the rows that no label reaches. Attributes that you set here become the
        model's. Under a built-in estimator, ``super().solve`` runs its method on any graph.

        Parameters
        ----------
        graph : sparse array of shape (n_rows, n_rows)
            A copy of ``graph_``.
        targets : ndarray of shape (n_rows, n_classes)
            Y: one-hot labels, with zeros in the unlabelled rows.
        labelled : ndarray of shape (n_rows,)
        """
        order, own = self._order, (self._graph, self._shared)
        graph = self._adopted(graph)
        self._check_graph(graph)
        if (graph - self._graph).count_nonzero():
            self._graph, self._shared = graph, GraphCache(len(order))
        try:
            return self._in_user_order(self._propagate(targets[order], labelled[order]))
        finally:
            self._graph, self._shared = own

    def build_graph(self, X: Any) -> Sparse:
        """Hook: return the weights between the rows of X. It runs once, without the labels.

        The result may be dense, directed or signed, and becomes ``graph_`` as it is.
        ``super().build_graph(X)`` gives the graph that the parameters describe.
        """
        model = self
        if X is not vars(self).get("_hook_rows"):
            model = copy(self)
            model._take_rows(model._read(X, reset=True), None)
            model._prepare()
        return model._between_user_rows(model._described_graph(X))

    def extend(self, X: Any) -> Floats:
        """Hook: return the scores of new rows, of shape (n_new, n_classes).

        By default they are the weighted mean of ``scores_`` over each row's nearest fitted rows.
        """
        return X @ self._scores if self._precomputed else self._extend(in_metric(X, self.metric))

    def check_parameters(self) -> None:
        """Hook: raise ValueError for a bad constructor argument. Call ``super()``'s too."""
        require_workers(self.n_jobs)
        require_choice("metric", self.metric, METRICS)
        self._check_parameters()

    def cached(self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        """For hooks: call ``build()`` once for all the models that share this graph.

        If the value depends on parameters, make ``key`` a tuple that holds them, as in
        ``("factors", self.alpha)``. Only a bounded number of those are kept, and none is pickled.
        """
        return self._shared.get(key, build)

    _cached = cached

    # The built-in estimators fill in the private steps below, which see the rows in canonical
    # order. That keeps neighbours near in memory, and breaks ties alike for any given order.

    def _check_parameters(self) -> None:
        require_graph(self.graph, ("knn", "precomputed"))
        require_count("n_neighbors", self.n_neighbors)

    def _check_graph(self, graph: Sparse) -> None:
        """Refuse a subclass's graph that ``_propagate`` cannot work on."""

    def _take_extras(self) -> None:
        """Keep the further arguments of a ``fit`` that has any. ``self._order`` is set."""

    def _prepare(self) -> None:
        """Do the work on ``self._X`` that needs no labels, whichever graph is then used."""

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
        """The method's own graph on ``self._X``."""
        neighbours = self._search.query(self.n_neighbors)
        return balanced(neighbours.matrix(self_tuning(neighbours), len(self._order)))

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        """Return F, given one-hot targets with zero rows for the unlabelled."""
        raise NotImplementedError("A subclass of GraphClassifier must define solve.")

    def _reached(self, labelled: Mask) -> Mask:
        """Mark the rows that a label can influence: by default, along a symmetric graph."""
        return reached_from(self._graph, labelled)

    def _informed(self, labelled: Mask) -> Mask:
        """The same where scores flow one way, from a row to the rows that it helps to rebuild."""
        return reached_from(self._cached("informs", self._graph.T.tocsr), labelled)

    def _extend(self, X: Floats) -> Floats:
        """Score new rows: by default, as a weighted mean over their nearest fitted rows."""
        neighbours = self._search.query(self.n_neighbors, X)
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
        return self._fit_safely(X, y)._announce_unreached()

    def _fit_safely(self, X: Any, y: Any, **extras: Any) -> Self:
        # Fitting a copy leaves this model whole if the input is bad or the user interrupts.
        self.__dict__ = copy(self)._fit(X, y, **extras).__dict__
        return self

    def _fit(self, X: Any, y: Any, **extras: Any) -> Self:
        self.check_parameters()
        if len(shape := getattr(X, "shape", ())) == 2 and not self._precomputed:
            self._check_size(*shape)
        if self._precomputed and y is not None:
            y = labels_by_node(X, y)
            named = isinstance(y, pd.Series) and not is_networkx(X)
            X = read_network(X, y.index if named and y.index.is_unique else len(np.asarray(y)))
        rows = self._read(X, reset=True)
        self._check_size(*rows.shape)
        codes = self._encode(y, rows.shape[0])
        self._take_rows(rows, codes)
        self._take_extras(**extras)
        self._prepare()
        if self._replaces("build_graph"):
            self._hook_rows = rows
            self._graph = self._adopted(self.build_graph(rows))
            del self._hook_rows
        else:
            self._graph = self._described_graph(rows)
        if (self.directed or self._replaces("build_graph")) and not self._replaces("solve"):
            self._check_graph(self._graph)
        self._built_with = self._graph_settings()
        return self._spread_labels(codes)

    def _take_rows(self, rows: Any, codes: Ints | None) -> None:
        n_rows = rows.shape[0]
        self._shared = GraphCache(n_rows)
        self._order: Ints = np.arange(n_rows)
        if not self._precomputed:
            rows = in_metric(rows, self.metric)
            self._order = canonical_order(rows, np.zeros(n_rows, int) if codes is None else codes)
            self._X: Floats = rows[self._order]

    def _described_graph(self, rows: Any) -> Sparse:
        """The graph that ``graph=`` asks for."""
        if self._precomputed:
            given = read_network(rows)
        elif callable(self.graph):
            # In the user's order, since the function may know more about the rows than X holds.
            given = self._adopted(read_network(self.graph(rows), rows.shape[0]))
        else:
            return self._build_graph()
        return given if self.directed else symmetrise(given)

    def _adopted(self, graph: Any) -> Sparse:
        """A user's weights between the rows, in canonical order."""
        weights, n_rows = read_weights(graph, signed=True), len(self._order)
        if weights.shape != (n_rows, n_rows):
            raise ValueError(f"The graph needs the shape {(n_rows, n_rows)}, got {weights.shape}.")
        weights.eliminate_zeros()
        return weights[self._order][:, self._order]

    def _replaces(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(GraphClassifier, hook)

    def _graph_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.graph_parameters}

    def _require_same_graph(self) -> None:
        now = self._graph_settings()
        changed = [k for k, old in self._built_with.items() if not np.array_equal(old, now[k])]
        if changed:
            raise ValueError(f"The graph depends on {changed}: call fit to change them.")

    def _solved(self, targets: Floats, labelled: Mask) -> Floats:
        """F from the subclass's ``solve`` if it has one, and otherwise from ``_propagate``."""
        if not self._replaces("solve"):
            return self._propagate(targets, labelled)
        graph = self.cached("graph_", lambda: self.graph_).copy()
        given = self._in_user_order(targets), self._in_user_order(labelled)
        scores = np.asarray(self.solve(graph, *given), dtype=float)
        if scores.shape != targets.shape or not np.isfinite(scores).all():
            raise ValueError(
                f"{type(self).__name__}.solve must return finite scores of shape {targets.shape}, "
                f"got shape {scores.shape} with {np.sum(~np.isfinite(scores))} that are not finite."
            )
        return scores[self._order]

    def with_labels(self, y: ArrayLike, **params: Any) -> Self:
        """Return a copy fitted to other labels of the same rows, without building the graph again.

        ``params`` may change any parameter that the graph does not depend on.
        """
        check_is_fitted(self)
        model = self._twin().set_params(**params)
        model._require_same_graph()
        model.check_parameters()
        return model._spread_labels(model._encode(y, len(self._order)))._announce_unreached()

    def propagate(self, targets: ArrayLike) -> Floats:
        """Return the raw scores F for soft labels on the fitted rows. The model is unchanged.

        ``targets`` has shape (n_rows, n_classes), with a row of zeros for each unlabelled row.
        RobustPropagation weighs whole labels, and takes each row's largest entry as its class.
        """
        check_is_fitted(self)
        self._require_same_graph()
        rows = check_array(targets, dtype=np.float64, input_name="targets")
        if rows.shape != self.scores_.shape or not rows.any():
            raise ValueError(f"targets needs the shape {self.scores_.shape} and a labelled row.")
        rows = rows[self._order]
        return self._in_user_order(self._twin()._solved(rows, rows.any(axis=1)))

    def fit_predict(self, X: ArrayLike, y: ArrayLike) -> NDArray[Any]:
        """Fit, and return the class of every row."""
        return self.fit(X, y).transduction_

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Class probabilities of new rows, of shape (n_new, n_classes).

        With ``graph="precomputed"``, X holds their affinities to the fitted rows.
        """
        check_is_fitted(self)
        return self._probabilities(self.extend(self._read(X, reset=False)))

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
        return self._between_user_rows(self._graph)

    def _between_user_rows(self, matrix: Sparse) -> Sparse:
        position = self._in_user_order(np.arange(len(self._order)))
        return matrix[position][:, position]

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.graph, str) and self.graph == "precomputed"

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

    def _in_user_order(self, rows: NDArray[Any]) -> NDArray[Any]:
        restored = np.empty_like(rows)
        restored[self._order] = rows
        return restored

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """New rows, ready to compare with ``self._X``."""
        return in_metric(self._read(X, reset=reset), self.metric)

    def _read(self, X: Any, *, reset: bool) -> Any:
        """Dense float64 rows, or a sparse array of affinities."""
        if self._precomputed:
            return read_weights(validate_data(self, X, reset=reset, accept_sparse="csr"))
        if reset:
            self.encoder_ = TableEncoder() if needs_encoding(X) else None
        if self.encoder_ is None:
            if not reset and self._medians is not None and needs_encoding(X):
                X = X.convert_dtypes(convert_integer=False).fillna(self._medians)
            rows = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
            if reset:
                self._medians = column_medians(X)
        else:
            validate_data(self, X, reset=reset, skip_check_array=True)
            rows = self.encoder_.fit_transform(X) if reset else self.encoder_.transform(X)
        refuse_extreme(rows, queries=not reset)
        return np.ascontiguousarray(rows) if isinstance(rows, np.ndarray) else rows.toarray()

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
        self._scores = self._solved(targets, labelled)
        unreached = np.asarray(~self._scores.any(axis=1))
        if not self._replaces("solve"):
            unreached |= ~self._reached(labelled)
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
        return hasattr(self, "_order")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_shared", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_order" in state:
            self._shared = GraphCache(len(self._order))
            if "_built_with" not in state:
                self._built_with = self._graph_settings()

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
