"""The public base class: its hooks, and the way from labels to scores and predictions."""

import warnings
from collections.abc import Callable, Hashable
from copy import copy
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_array, check_is_fitted

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.cache import GraphCache
from sslkit.estimators.decision import flatness_correction
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.duplicates import voting_order
from sslkit.estimators.encoding import TableEncoder
from sslkit.estimators.graph_model import GraphModel
from sslkit.estimators.labels import given_labels, require_same_length
from sslkit.estimators.networks import labels_by_node
from sslkit.estimators.parameters import (
    require_choice,
    require_count,
    require_graph,
    require_workers,
)
from sslkit.estimators.probabilities import (
    balancing_factors,
    class_centres,
    rescaled,
    to_probabilities,
    without_zeros,
)
from sslkit.estimators.rows import METRICS, in_metric


class UnreachedRowsWarning(UserWarning):
    """Some rows have no path in the graph to any label."""


@with_shared_parameters
class GraphClassifier(ClassifierMixin, GraphModel):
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

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted. Columns of scores and probabilities follow this order.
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
    #: Set this to True in a subclass to keep a precomputed or callable graph unsymmetrised.
    directed: ClassVar[bool] = False

    decision: str = "argmax"
    # What turns scores into probabilities, beside their normalisation.
    _class_factors: Floats | None = None
    _power = 1.0
    _centres: Any = None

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
            True for the rows that have a label.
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
            X = model._read(X, reset=True)
            model._take_rows(X, np.zeros(X.shape[0], dtype=int))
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
        require_choice("decision", self.decision, ("auto", "argmax"))
        self._check_parameters()

    def cached[Shared](self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        """For hooks: call ``build()`` once for all the models that share this graph.

        If the value depends on parameters, make ``key`` a tuple that holds them, as in
        ``("factors", self.alpha)``. Only a bounded number of those are kept, and none is pickled.
        """
        return self._cached(key, build)

    def _check_parameters(self) -> None:
        require_graph(self.graph, ("knn", "precomputed"))
        require_count("n_neighbors", self.n_neighbors)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        """Return F, given one-hot targets with zero rows for the unlabelled."""
        raise NotImplementedError("A subclass of GraphClassifier must define solve.")

    def _extend(self, X: Any) -> Floats:
        return self._interpolation(X) @ self._scores

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Build the graph, and spread the labels over it.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_rows, n_features)
            A DataFrame may hold categories, dates, text and gaps. With ``graph="precomputed"``, X
            is a square matrix of non-negative affinities, a networkx graph or a list of edges.
        y : array-like of shape (n_rows,)
            Classes, with ``unlabelled`` (-1 by default) or a missing value for the other rows.
            For a network it may be a dict or a Series from node to class.
        """
        return self._fit_safely(X, y)._announce_unreached()

    def _fit_safely(self, X: Any, y: Any, **extras: Any) -> Self:
        # Fitting a copy leaves this model whole if the input is bad or the user interrupts.
        self.__dict__ = copy(self)._fit(X, y, **extras).__dict__
        return self

    def _fit(self, X: Any, y: Any, **extras: Any) -> Self:
        self.check_parameters()
        rows, codes = self._read_training(X, y)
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

    def _replaces(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(GraphClassifier, hook)

    def _solved(self, targets: Floats, labelled: Mask) -> Floats:
        """F from the subclass's ``solve`` if it has one, and otherwise from ``_propagate``."""
        if not self._replaces("solve"):
            return self._propagate(targets, labelled)
        graph = self._cached("graph_", lambda: self.graph_).copy()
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
        rows = self._read(X, reset=False)
        scores = self.extend(rows)
        points = None if self._centres is None else in_metric(rows, self.metric)
        return self._decided(self._plain(scores, points), np.asarray(~scores.any(axis=1)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each new row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on the labelled rows of y."""
        predicted, y = self.predict(X), labels_by_node(y, self._nodes)
        given, labelled = given_labels(y, self.unlabelled, self.classes_)
        require_same_length(len(predicted), len(labelled))
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(given, predicted[labelled], sample_weight=weights))

    @property
    def graph_(self) -> Sparse:
        """The sparse weights between the fitted rows, of shape (n_rows, n_rows)."""
        check_is_fitted(self)
        return self._between_user_rows(self._graph)

    @property
    def encoder_(self) -> TableEncoder | None:
        """What turned a DataFrame with gaps or other than numbers into rows; otherwise None."""
        check_is_fitted(self)
        return self._encoder

    def _spread_labels(self, codes: Ints) -> Self:
        # A subclass's hooks may have told equal rows apart, which must then keep their places.
        if self._merged is not None and not any(map(self._replaces, ["build_graph", "solve"])):
            self._order = self._order[voting_order(self._merged, codes[self._order])]
        codes = codes[self._order]
        labelled = codes >= 0
        targets = np.zeros((len(codes), len(self.classes_)))
        targets[labelled, codes[labelled]] = 1.0
        self._scores = self._solved(targets, labelled)
        del targets
        unreached = np.asarray(~self._scores.any(axis=1))
        if not self._replaces("solve"):
            unreached |= ~self._reached(labelled)
        if unreached.any():
            self._fill(unreached)
        self.label_distributions_ = self._in_user_order(self._fit_decision(codes, unreached))
        self.scores_ = self._in_user_order(self._scores)
        self.unreached_ = self._in_user_order(unreached)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _fit_decision(self, codes: Ints, unreached: Mask) -> Floats:
        """Choose how scores become probabilities, and return those of the fitted rows."""
        self._class_factors, self._power, self._centres = None, 1.0, None
        if self.class_prior is not None and not self._precomputed:
            self._centres = self._class_centres(codes)
        plain = self._plain(self._scores, None if self._centres is None else self._X)
        if self.class_prior is not None:
            self._class_factors = balancing_factors(plain, self._prior)
        elif self.decision == "auto":
            counted = ~unreached
            if self._merged is not None:  # A group's own edges would make it look like a class.
                counted &= np.isin(np.arange(len(codes)), self._merged.representatives)
            correction = flatness_correction(plain, codes, counted, self._graph)
            self._class_factors, self._power = correction or (None, 1.0)
        return self._decided(plain, unreached & self._precomputed)

    def _class_centres(self, codes: Ints) -> Any:
        return class_centres(self._X, codes)

    def _plain(self, scores: Floats, points: Any) -> Floats:
        probabilities = to_probabilities(scores, self._prior)
        if self._centres is not None:
            return without_zeros(probabilities, points, self._centres)
        return probabilities

    def _decided(self, plain: Floats, uninformed: Mask) -> Floats:
        if self._class_factors is None:
            return plain
        probabilities = rescaled(plain, self._class_factors, self._power)
        if self.class_prior is None:
            probabilities[uninformed] = self._prior
        return probabilities

    def _fill(self, unreached: Mask) -> None:
        if self._precomputed or unreached.all():
            self._scores[unreached] = self._prior
        else:
            self._scores[unreached] = self._scores[self._nearest_outside(unreached)]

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
