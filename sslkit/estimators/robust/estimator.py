"""The estimator: it reads the arguments, builds the graph, and hands the labels to the model."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.networks import require_undirected
from sslkit.estimators.parameters import require_choice, require_count, require_graph
from sslkit.estimators.robust import model
from sslkit.estimators.robust.arguments import read_edges, read_trust, require_within
from sslkit.estimators.robust.code_graph import ridge_codes
from sslkit.estimators.robust.labels import Labels
from sslkit.estimators.robust.model import Committee, Features, Problem
from sslkit.estimators.robust.network import joined, smoothed_points
from sslkit.estimators.robust.pagerank import PageRank, default_leak
from sslkit.estimators.robust.placing import learn_metric, link, place
from sslkit.estimators.robust.trust import hedged
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.search import Neighbours, NeighbourSearch
from sslkit.limits import refuse_past

MAX_CLASSES = 2_000
MAX_NEIGHBOURS = 500
SIGMA_RANGE, LEAK_RANGE = (1e-3, 1e6), (1e-9, 1e6)
EXPERTS = ("graph", "forest", "kernel")
# Points are unit vectors, so two this near are one row, projected with different rounding.
SAME_POINT = 1e-22


@with_shared_parameters
class RobustPropagation(GraphClassifier):
    """Pool a graph of sparse codes with three other experts, and discount doubtful labels.

    The experts are personalised PageRank on the graph, a forest, kernel ridge regression and a
    Gaussian mixture. Their opinions of each label, made without that label, set their weights, the
    confidence, and the trust in the label. A metric is learned, so features need no scaling.

    Memory grows with rows x (features + neighbours + classes), and time a little faster than that.
    Sparse rows stay sparse. It takes up to 2,000 classes; the other limits are those of
    :class:`GLR`.

    Parameters
    ----------
    n_neighbors : int
        The number of near rows from which each row's code may choose, at most 500.
    sigma : float or None
        The width of the correntropy kernel, from 0.001 to 1,000,000. At 4, a label's weight is the
        probability that it is right. Smaller is more suspicious; None trusts every label.
    leak : float or None
        Labels spread for about 1 / leak steps, with leak from 1e-9 to 1e6. By default that is 200
        steps: more where some rows are many hops from any label, and fewer with many labels.
    experts : tuple of {"graph", "forest", "kernel"}
        The experts to pool, at least one. A precomputed graph has no features, and only the first.
    mixture : bool
        Whether the Gaussian mixture joins them. It starts from their pooled opinion.
    graph : {"codes", "precomputed"} or callable
        Link the rows that reconstruct each other in the learned metric, or take X as the weights,
        or call ``graph(X)`` for them. Each pair gets the larger of its two given weights.

    Attributes
    ----------
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Calibrated probabilities. They flatten for rows that are far from every label.
    label_weights_ : ndarray of shape (n_rows,)
        The trust in each label, in [0, 1]; 0 for an unlabelled row. Check the lowest first.
    expert_weights_ : dict
        The weight of each expert in the pool, and of the class prior.
    spread_ : ndarray of shape (n_rows, n_classes)
        The weighted labels after spreading over the graph.
    leak_ : float
        The leak that was used.

    Examples
    --------
    >>> from sslkit import RobustPropagation
    >>> X = [[0], [1], [2], [3], [4], [5], [20], [21], [22], [23], [24], [25]]
    >>> model = RobustPropagation().fit(X, [0, 0, 1, 0, 0, -1, -1, 1, 1, 1, 1, 1])
    >>> model.transduction_
    array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    >>> int(model.label_weights_[:5].argmin())
    2
    """

    graph_parameters = ("graph", "n_neighbors", "metric")

    # What a model that was stored before these existed goes by.
    experts: tuple[str, ...] = EXPERTS
    _committee: Committee | None = None
    _columns: Floats | None = None
    _edges: Sparse | None = None
    _smoothed: Floats | None = None
    _reach: float = np.inf
    _trust: Floats | None = None

    def __init__(
        self,
        n_neighbors: int = 24,
        *,
        sigma: float | None = 4.0,
        leak: float | None = None,
        experts: tuple[str, ...] = EXPERTS,
        mixture: bool = True,
        graph: Any = "codes",
        metric: str = "euclidean",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.leak = leak
        self.experts = experts
        self.mixture = mixture
        self.graph = graph
        self.metric = metric
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, edges: Any = None
    ) -> Self:
        """Build the graph, and label every row.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix of shape (n_rows, n_features)
            With ``graph="precomputed"``, a networkx graph or affinities of shape (n_rows, n_rows).
        y : array-like of shape (n_rows,)
            Classes, with ``unlabelled`` (-1 by default) or a missing value for the other rows.
        sample_weight : array-like of shape (n_rows,), optional
            Your trust in each label, relative to the most trusted. A weight of 0 removes the label
            and keeps the row. The entries of unlabelled rows are ignored.
        edges : networkx graph, edge list or sparse matrix, optional
            A network among the rows, whose linked rows tend to share a class. Nodes are row
            numbers or the index of X. Other nodes stand for the rows in the graph's own order.
        """
        return self._fit_safely(
            X, y, sample_weight=sample_weight, edges=edges
        )._announce_unreached()

    def fit_predict(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, edges: Any = None
    ) -> NDArray[Any]:
        """Fit, and return the class of every row."""
        return self.fit(X, y, sample_weight, edges).transduction_

    def with_labels(
        self, y: ArrayLike, sample_weight: ArrayLike | None = None, **params: Any
    ) -> Self:
        """Return a copy fitted to other labels of the same rows, without building the graph again.

        It keeps the edges. Trust belongs to labels, so the old ``sample_weight`` is not kept.
        ``params`` may change any parameter that the graph does not depend on.
        """
        twin = self._twin() if self.__sklearn_is_fitted__() else self
        twin._sample_weight = sample_weight
        return GraphClassifier.with_labels(twin, y, **params)

    def _fit(self, X: Any, y: Any, **extras: Any) -> Self:
        self._sample_weight = extras["sample_weight"]
        return super()._fit(X, y, edges=extras["edges"], source=X)

    def _check_parameters(self) -> None:
        require_count("n_neighbors", self.n_neighbors)
        refuse_past(
            self.n_neighbors,
            MAX_NEIGHBOURS,
            what=type(self).__name__,
            unit="neighbours",
            alternative="Lower n_neighbors.",
        )
        require_within("sigma", self.sigma, *SIGMA_RANGE)
        require_within("leak", self.leak, *LEAK_RANGE)
        require_choice("mixture", self.mixture, (False, True))
        require_graph(self.graph, ("codes", "precomputed"))
        allowed = EXPERTS[:1] if self._precomputed else EXPERTS
        chosen = list(self.experts) if isinstance(self.experts, tuple | list) else [None]
        if not (all(name in EXPERTS for name in chosen) and set(chosen) & set(allowed)):
            raise ValueError(
                f"experts must be a tuple with some of {allowed}, got {self.experts!r}."
            )

    def _check_graph(self, graph: Sparse) -> None:
        require_undirected(graph, type(self).__name__)

    def _encode(self, y: Any, n_rows: int) -> Ints:
        codes, self._trust = super()._encode(y, n_rows), None
        if (weights := self.__dict__.pop("_sample_weight", None)) is not None:
            self._trust = read_trust(weights, codes >= 0)
            if not self._trust[codes >= 0].all():
                kept = self.classes_[codes].astype(object)
                kept[(codes < 0) | (self._trust == 0)] = None
                codes = super()._encode(kept, n_rows)
        refuse_past(
            len(self.classes_),
            MAX_CLASSES,
            what=type(self).__name__,
            unit="classes",
            alternative="Merge classes, or use GLR.",
        )
        return codes

    def _take_extras(self, edges: Any = None, source: Any = None) -> None:
        self._edges = self._smoothed = None
        if edges is not None:
            if self._precomputed:
                raise ValueError(
                    "edges go beside features. A precomputed graph is itself the edges."
                )
            self._edges = read_edges(edges, source, len(self._order))[self._order][:, self._order]

    def _prepare(self) -> None:
        if self._precomputed:
            return
        self._copies = Duplicates.of(self._X)
        distinct = self._copies.representatives
        self._metric = learn_metric(self._X, distinct, self.n_neighbors, self.n_jobs)
        self._points = place(self._X, distinct, self._metric, self.n_jobs)
        # These two are all that is read of the rows from here on, so their copy is let go.
        self._columns = self._metric.single_features(self._X, np.arange(len(self._order)))
        self._X = self._copies.repeated(self._points)
        probes = self._points[:: 1 + len(self._points) // 200]
        self._reach = float(self._search.query(self.n_neighbors, probes).squared_distances.max())
        if self._edges is not None:
            self._smoothed = smoothed_points(self._X, self._edges)

    def _build_graph(self) -> Sparse:
        if self._edges is None or self._smoothed is None:
            continuous = self._metric.is_table and not self._metric.has_ties
            return self._copies.linked(link(self._search, self.n_neighbors, by_density=continuous))
        search = NeighbourSearch(self._smoothed, n_jobs=self.n_jobs, verbose=self.verbose)
        return joined(link(search, self.n_neighbors), self._edges)

    @property
    def _search(self) -> NeighbourSearch:
        return self._cached(
            "search",
            lambda: NeighbourSearch(self._points, n_jobs=self.n_jobs, verbose=self.verbose),
        )

    def _features(self, rows: Ints) -> Features:
        if self._precomputed:
            return Features(np.empty((len(rows), 0)), np.empty((len(rows), 0)))
        columns = np.empty((len(rows), 0)) if self._columns is None else self._columns[rows]
        if self._smoothed is not None:
            return Features(self._smoothed[rows], columns)
        groups = np.searchsorted(self._copies.representatives, rows, side="right") - 1
        return Features(self._points[groups], columns)

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        n, first = len(targets), None
        if not self._precomputed:
            first = self._copies.repeated(self._points[:, 0])
        trust = np.ones(n) if self._trust is None else self._trust[self._order]
        labels = Labels.of(targets, labelled, trust, first)
        self.leak_ = self.leak or default_leak(self._graph, labels.rows, len(self.classes_))
        problem = Problem(
            self._graph,
            self._cached(
                ("pagerank", self.leak_),
                lambda: PageRank(self._graph, self.leak_, self.n_jobs, self.verbose),
            ),
            self._features,
            first,
            not self._precomputed and self._metric.is_table,
            not self._precomputed and self._metric.has_ties,
            {*(EXPERTS[:1] if self._precomputed else self.experts), *["mixture"] * self.mixture},
            None if self.class_prior is None else self._prior,
        )
        committee, labels, self._spread, beliefs = model.fit(
            problem, labels, self.sigma, self.n_jobs
        )
        self._committee = committee
        self.spread_ = self._in_user_order(self._spread)
        self.label_weights_ = self._in_user_order(np.bincount(labels.rows, labels.weights, n))
        names = [*committee.experts, "prior"]
        self.expert_weights_ = dict(zip(names, committee.weights.tolist(), strict=True))
        if self._precomputed or self._edges is not None:
            return beliefs
        return self._copies.equalised(beliefs, labelled)

    def _class_centres(self, codes: Ints) -> None:
        """The pool gives no class a probability of zero, so a prior needs no centres."""

    def _fit_decision(self, codes: Ints, unreached: Mask) -> Floats:
        beliefs = super()._fit_decision(codes, unreached)
        if not self._precomputed:  # The nearest reached row lends its class, but no confidence.
            beliefs[unreached] = hedged(beliefs[unreached], np.zeros(unreached.sum()))
        return beliefs

    def _extend(self, X: Any) -> Floats:
        rows = np.arange(X.shape[0])
        points = place(X, rows, self._metric, self.n_jobs)
        near = self._search.query(self.n_neighbors, points)
        codes = ridge_codes(self._points, near, points, n_jobs=self.n_jobs)
        fitted = Neighbours(self._copies.representatives[near.indices], near.squared_distances)
        average, nearest = fitted.matrix(codes, len(self._scores)), near.squared_distances[:, 0]
        if self._committee is None or self._edges is not None:
            # A new row has no edges, so it cannot be placed where the experts were fitted.
            beliefs = average @ self._scores
        else:
            features = Features(points, self._metric.single_features(X, rows))
            beliefs = self._committee.judge(rows, average @ self._spread, features.at, self.n_jobs)
        if self._committee is None:
            return beliefs
        same = nearest <= SAME_POINT
        beliefs[same] = self._scores[fitted.indices[same, 0]]
        familiarity = np.exp(np.minimum(1 - nearest / (self._reach + SAME_POINT), 0.0))
        return hedged(beliefs, familiarity * ~self.unreached_[self._order[fitted.indices[:, 0]]])
