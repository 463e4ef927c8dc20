"""Sparse codes for the graph, and correntropy of leave-one-out residuals for the labels."""

from typing import Any

import numpy as np

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.docstrings import with_shared_parameters
from sslkit.estimators.parameters import require_choice, require_count, require_positive
from sslkit.graphs.code_graph import code_graph, ridge_codes
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.metric import Metric, without_wild_rows
from sslkit.graphs.search import NeighbourSearch
from sslkit.limits import refuse_past
from sslkit.parallel import row_blocks, spread_rows
from sslkit.solvers.leave_one_out import class_sources, contrasts, label_weights, leave_own_out
from sslkit.solvers.mixture import Labels, first_beliefs, mixture_beliefs
from sslkit.solvers.spreading import Spreading
from sslkit.solvers.traversal import hops_from

MAX_CLASSES = 2_000
MAX_NEIGHBOURS = 500
METRIC_ROWS = 4_000
N_COORDINATES = 30
BASE_LEAK, MIXED_HOPS = 0.005, 0.7
LEAK_PER_LABEL, FEW_LABELS = 0.2, 5


@with_shared_parameters
class RobustPropagation(GraphClassifier):
    """Spread labels over a graph of sparse codes, and discount those that the others contradict.

    It learns a metric without labels, so features need no scaling. Each label is weighed by what
    the other labels say about its row, and a mixture model then estimates the classes' sizes.

    Memory grows with rows x (features + neighbours + classes), and time a little faster than that;
    neither grows with the number of labels. It takes up to 2,000 classes. The other limits are
    those of :class:`GLR`.

    Parameters
    ----------
    n_neighbors : int
        The number of near rows from which each row's code may choose, at most 500.
    sigma : float or None
        The width of the correntropy kernel. Smaller is more suspicious; None trusts every label.
    leak : float or None
        Labels spread for about 1 / leak steps. By default that is 200: more where some rows are
        many hops from any label, and fewer as labels become plentiful.
    mixture : bool
        Whether to finish with the mixture model. Without it the graph alone decides.
    graph : {"codes", "precomputed"}
        A precomputed graph is symmetrised as for GLR.

    Attributes
    ----------
    label_weights_ : ndarray of shape (n_rows,)
        The trust in each label, in [0, 1]; 0 for an unlabelled row. Check the lowest first.
    spread_ : ndarray of shape (n_rows, n_classes)
        The weighted labels after spreading, from which ``scores_`` are decided.
    leak_ : float

    Examples
    --------
    >>> from sslkit import RobustPropagation
    >>> X = [[0], [1], [2], [3], [4], [5], [20], [21], [22], [23], [24], [25]]
    >>> model = RobustPropagation().fit(X, [0, 0, 1, 0, 0, -1, -1, 1, 1, 1, 1, 1])
    >>> model.transduction_
    array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    >>> bool(model.label_weights_[2] < 0.1)
    True
    """

    _keeps_rows = False
    graph_parameters = ("graph", "n_neighbors")

    def __init__(
        self,
        n_neighbors: int = 24,
        *,
        sigma: float | None = 4.0,
        leak: float | None = None,
        mixture: bool = True,
        graph: str = "codes",
        class_prior: Any = None,
        unlabelled: Any = -1,
        n_jobs: int | None = -1,
        verbose: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.leak = leak
        self.mixture = mixture
        self.graph = graph
        self.class_prior = class_prior
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        require_count("n_neighbors", self.n_neighbors)
        refuse_past(
            self.n_neighbors,
            MAX_NEIGHBOURS,
            what=type(self).__name__,
            unit="neighbours",
            alternative="Lower n_neighbors.",
        )
        require_positive("sigma", self.sigma, optional=True)
        require_positive("leak", self.leak, optional=True)
        require_choice("mixture", self.mixture, (False, True))
        require_choice("graph", self.graph, ("codes", "precomputed"))

    def _encode(self, y: Any, n_rows: int) -> Ints:
        codes = super()._encode(y, n_rows)
        refuse_past(
            len(self.classes_),
            MAX_CLASSES,
            what=type(self).__name__,
            unit="classes",
            alternative="Merge classes, or use GLR.",
        )
        return codes

    def _build_graph(self) -> Sparse:
        self._copies = Duplicates.of(self._X)
        self._metric = self._learn_metric()
        representatives = self._copies.representatives
        blocks, shared = (
            row_blocks(len(representatives), 2_000),
            (self._X, representatives, self._metric),
        )
        self._points = spread_rows(_placed, blocks, *shared, n_jobs=self.n_jobs)
        return self._copies.linked(self._link(self._search))

    def _learn_metric(self) -> Metric:
        chosen = np.random.default_rng(0).permutation(self._copies.representatives)[:METRIC_ROWS]
        sample = without_wild_rows(self._X[chosen])
        metric = Metric.of(sample)
        pilot = self._link(NeighbourSearch(metric(sample), n_jobs=self.n_jobs))
        return metric.whitened(sample, pilot)

    def _link(self, search: NeighbourSearch) -> Sparse:
        neighbours = search.query(self.n_neighbors)
        return code_graph(search.points, neighbours, n_jobs=self.n_jobs, verbose=search.verbose)

    @property
    def _search(self) -> NeighbourSearch:
        return self._cached(
            "search",
            lambda: NeighbourSearch(self._points, n_jobs=self.n_jobs, verbose=self.verbose),
        )

    def _propagate(self, targets: Floats, labelled: Mask) -> Floats:
        n = len(targets)
        rows, classes = _by_class(targets, labelled)
        self.leak_ = self.leak or default_leak(self._graph, rows, len(self.classes_))
        spreading = self._cached(
            ("spread", self.leak_), lambda: Spreading(self._graph, self.leak_, self.verbose)
        )
        weights: Floats = np.ones(len(rows))
        scores = spreading(class_sources(n, rows, classes, weights))
        testable = len(rows) > len(self.classes_)
        echoes = spreading.echoes(rows) if testable else np.zeros(len(rows))
        if testable and self.sigma is not None:
            held_out = leave_own_out(scores[rows], classes, weights, echoes)
            weights = label_weights(held_out, classes, self.sigma)
            scores = spreading(class_sources(n, rows, classes, weights))
        self.spread_ = self._in_user_order(scores)
        self.label_weights_ = self._in_user_order(np.bincount(rows, weights, minlength=n))
        scores[rows] = leave_own_out(scores[rows], classes, weights, echoes)
        labels = Labels(rows, classes, weights)
        beliefs = labels.imposed_on(self._decide(contrasts(scores), labels))
        return beliefs if self._precomputed else self._copies.equalised(beliefs, labelled)

    def _decide(self, evidence: Floats, labels: Labels) -> Floats:
        if not self.mixture:
            return first_beliefs(evidence, self._prior)
        coordinates = np.empty((len(evidence), 0))
        if not self._precomputed:
            coordinates = self._copies.repeated(self._points[:, :-1][:, :N_COORDINATES])
        return mixture_beliefs(evidence, coordinates, labels, self._prior)

    def _extend(self, X: Floats) -> Floats:
        points = self._metric(X)
        neighbours = self._search.query(self.n_neighbors, points)
        codes = ridge_codes(self._points, neighbours, points, n_jobs=self.n_jobs)
        fitted = neighbours._replace(indices=self._copies.representatives[neighbours.indices])
        return fitted.matrix(codes, len(self._scores)) @ self._scores


def default_leak(graph: Sparse, rows: Ints, n_classes: int) -> float:
    """A walk must be long enough to reach every row, and no longer than it takes to meet labels.

    A well-mixed graph is about log n hops wide. A thinner one takes about h² steps for its h hops.
    Powers of two let similar label sets share one system.
    """
    n = graph.shape[0]
    thinness = max(hops_from(graph, rows).max() / (MIXED_HOPS * np.log(n + 1)), 1.0)
    spare_labels = max(len(rows) - FEW_LABELS * n_classes, 0)
    leak = BASE_LEAK / thinness**2 + LEAK_PER_LABEL * spare_labels / n
    return BASE_LEAK * 2.0 ** round(np.log2(leak / BASE_LEAK))


def _placed(block: slice, X: Floats, rows: Ints, metric: Metric) -> Floats:
    return metric(X[rows[block]])


def _by_class(targets: Floats, labelled: Mask) -> tuple[Ints, Ints]:
    """The labelled rows and their classes, class by class in an order that ignores their names."""
    rows = np.flatnonzero(labelled)
    classes = targets[rows].argmax(axis=1)
    if not np.bincount(classes, minlength=targets.shape[1]).all():
        raise ValueError(
            "RobustPropagation takes each row's largest target as its label, and every class "
            "needs a label."
        )
    order = np.argsort(np.unique(classes, return_index=True)[1][classes], kind="stable")
    return rows[order], classes[order]
