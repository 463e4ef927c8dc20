"""One fit to a set of labels, in two rounds.

The first round pools the held-out opinions of the graph, the forest and the kernel, and weighs
each label by them. The second refits those experts with the weights, adds the mixture, and pools
again.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.estimators.robust.forest import Forest
from sslkit.estimators.robust.kernel_ridge import KernelRidge
from sslkit.estimators.robust.labels import Labels, log_ratios
from sslkit.estimators.robust.mixture import Mixture
from sslkit.estimators.robust.pagerank import Contrast, PageRank, leave_one_out
from sslkit.estimators.robust.pool import pool_weights
from sslkit.estimators.robust.pool_prior import (
    Description,
    describe,
    expected_weights,
    relative_cut,
)
from sslkit.estimators.robust.trust import Familiarity, hedged, label_weights
from sslkit.parallel import row_blocks, spread_rows

# The unlabelled rows that the mixture and the descriptors see: this many, or so many a class.
SAMPLE_ROWS, SAMPLE_ROWS_PER_CLASS, SAMPLE_SCORES = 3_000, 50, 10_000_000
DESCRIBED_ROWS, STACKED_LABELS = 250, 2_000
# The mixture's held-out opinions are optimistic until there are about this many labels a class.
HONEST_LABELS = 40
TABLE_AXES, SIGNAL_AXES = 10, 30
BLOCK_ROWS = 2_048
TIED_CUT = 0.4


class Features(NamedTuple):
    """Some rows' ``points`` in the learned metric, and the ``columns`` that the forest splits."""

    points: Floats
    columns: Floats

    def at(self, rows: slice | Ints) -> Features:
        """Some of the rows."""
        return Features(self.points[rows], self.columns[rows])


class Problem(NamedTuple):
    """All that a fit is given. ``features`` maps row numbers to theirs; a graph alone has none."""

    graph: Sparse
    pagerank: PageRank
    features: Callable[[Ints], Features]
    first_coordinate: Floats | None
    is_table: bool
    has_ties: bool
    experts: Collection[str]
    class_prior: Floats | None


@dataclass(frozen=True)
class Committee:
    """The fitted experts, and their weights. It judges fitted and new rows alike."""

    contrast: Contrast
    familiarity: Familiarity
    shares: Floats
    prior: Floats
    counts: Ints
    is_table: bool
    has_graph: bool
    forest: Forest | None = None
    kernel: KernelRidge | None = None
    mixture: Mixture | None = None
    weights: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def experts(self) -> list[str]:
        """The names of those present, in the order of their opinions."""
        fitted = {"forest": self.forest, "kernel": self.kernel, "mixture": self.mixture}
        return ["graph"] * self.has_graph + [name for name in fitted if fitted[name] is not None]

    def opinions(self, scores: Floats, features: Features, *, held_out: bool = False) -> Floats:
        """Shape (n_rows, n_classes, n_experts + 1), from PageRank ``scores`` and ``features``.

        The last opinion is the class prior. ``held_out`` says that the rows are the labelled ones.
        """
        contrasts = self.contrast(scores)
        opinions = [contrasts] * self.has_graph
        if self.forest is not None:
            vote = self.forest.held_out if held_out else self.forest
            opinions.append(log_ratios(vote(_split_on(features, self.is_table)), self.shares))
        if self.kernel is not None:
            estimate = self.kernel.held_out if held_out else self.kernel
            opinions.append(log_ratios(estimate(features.points), self.shares))
        if self.mixture is not None:
            mixture = self.mixture
            opinions.append(mixture.left_out if held_out else mixture(contrasts, features.points))
        return np.stack([*opinions, np.broadcast_to(np.log(self.prior), scores.shape)], axis=-1)

    def beliefs(self, opinions: Floats, scores: Floats) -> Floats:
        """Class probabilities from the ``opinions`` of rows with these PageRank ``scores``."""
        return hedged(softmax(opinions @ self.weights, axis=1), self.familiarity(scores))

    def judge(
        self, rows: Ints, scores: Floats, features: Callable[[Ints], Features], n_jobs: int | None
    ) -> Floats:
        """The class probabilities of ``rows``, whose labels the experts were not given."""
        blocks = row_blocks(len(rows), BLOCK_ROWS)
        return spread_rows(self._judge_block, blocks, rows, scores, features, n_jobs=n_jobs)

    def _judge_block(
        self, block: slice, rows: Ints, scores: Floats, features: Callable[[Ints], Features]
    ) -> Floats:
        own = scores[rows[block]]
        return self.beliefs(self.opinions(own, features(rows[block])), own)


class Round(NamedTuple):
    """A committee, F, and the opinions of ``rows``: the labelled, held out, and then a sample."""

    committee: Committee
    scores: Floats
    rows: Ints
    own_scores: Floats
    opinions: Floats
    cut: float


class Fit(NamedTuple):
    """The ``committee``, the weighted ``labels``, F, and every row's class probabilities."""

    committee: Committee
    labels: Labels
    scores: Floats
    beliefs: Floats


def fit(problem: Problem, given: Labels, sigma: float | None, n_jobs: int | None) -> Fit:
    """Fit the experts to the ``given`` labels, whose weights are the user's trust in them."""
    n, m, labels = problem.graph.shape[0], len(given.rows), given
    sample = _sample(n, given)
    rows = np.concatenate([given.rows, sample])
    features = problem.features(rows)
    diagonal = problem.pagerank.diagonal(given.rows) if given.testable.any() else np.zeros(m)

    # The first round needs the unlabelled rows only to describe the problem.
    few = np.r_[:m, m : len(rows) : 1 + len(sample) // DESCRIBED_ROWS]
    experts = _fit_experts(problem, given, rows, features, diagonal)
    first = _consult(experts, features, few)
    weights = pooled("first", first, given).weights
    if sigma is not None:
        beliefs = softmax(first.opinions[:m] @ weights, axis=1)
        familiarity = first.committee.familiarity
        trust = label_weights(beliefs, first.own_scores[:m], familiarity, given, sigma)
        labels = given._replace(weights=given.weights * trust)
        experts = _fit_experts(problem, labels, rows, features, diagonal)

    second = _consult(experts, features, slice(None))
    committee = replace(second.committee, weights=weights)
    if "mixture" in problem.experts:
        second = _with_mixture(second, weights, features.points, labels)
        learned = weights / prior_weights("first", first)
        committee = pooled("second", second, given, np.insert(learned, -1, 1.0))

    beliefs, rest = np.empty_like(second.scores), np.delete(np.arange(n), rows)
    beliefs[rows] = committee.beliefs(second.opinions, second.own_scores)
    if len(rest):
        beliefs[rest] = committee.judge(rest, second.scores, problem.features, n_jobs)
    return Fit(committee, labels, second.scores, labels.imposed_on(beliefs))


def prior_weights(stage: str, current: Round) -> Floats:
    """The weights to expect of the round's opinions."""
    return expected_weights(stage, current.committee.experts, description(current))


def description(current: Round) -> Description:
    """The descriptors of the round's problem."""
    committee = current.committee
    return describe(committee.is_table, committee.counts, current.opinions[..., :-1], current.cut)


def pooled(stage: str, current: Round, labels: Labels, learned: Floats | None = None) -> Committee:
    """The round's committee, weighted. ``learned`` is what the first round found of each expert."""
    committee, m = current.committee, len(labels.rows)
    expected, freedom = prior_weights(stage, current), 1.0
    if learned is not None:
        expected, freedom = expected * learned, m / (m + HONEST_LABELS * len(committee.prior))
    used = labels.evenly(STACKED_LABELS)
    used = used[labels.testable[used]]
    held_out = current.opinions[used], labels.classes[used], labels.weights[used]
    return replace(committee, weights=pool_weights(*held_out, expected, freedom))


def _sample(n_rows: int, labels: Labels) -> Ints:
    unlabelled = np.delete(np.arange(n_rows), labels.rows)
    n_classes = len(labels.masses)
    most = max(SAMPLE_ROWS, min(SAMPLE_ROWS_PER_CLASS * n_classes, SAMPLE_SCORES // n_classes))
    if len(unlabelled) <= most:
        return unlabelled
    return np.sort(np.random.default_rng(0).choice(unlabelled, most, replace=False))


def _split_on(features: Features, is_table: bool) -> Floats:
    """Single columns, and a few principal components for oblique splits."""
    n_axes = np.clip(features.columns.shape[1] // 3, 1, TABLE_AXES) if is_table else SIGNAL_AXES
    return np.hstack([features.columns, features.points[:, :n_axes]])


def _fit_experts(
    problem: Problem, labels: Labels, rows: Ints, features: Features, diagonal: Floats
) -> Round:
    """Fit the graph, the forest and the kernel. The round has no opinions yet."""
    m = len(labels.rows)
    scores = problem.pagerank.of_classes(labels)
    own_scores = scores[rows]
    own_scores[:m] = leave_one_out(own_scores[:m], labels, diagonal)
    labelled, forest, kernel = features.at(slice(m)), None, None
    if "forest" in problem.experts:
        columns = _split_on(labelled, problem.is_table)
        count = columns.shape[1]
        n_candidates = max(count // 3, 2) if problem.is_table else int(np.sqrt(count))
        forest = Forest.fit(columns, labels, n_candidates)
    if "kernel" in problem.experts:
        variance = float(features.points.var(axis=0).sum())
        kernel = KernelRidge.fit(labelled.points, labels, variance or 1.0)
    committee = Committee(
        Contrast.of(own_scores),
        Familiarity.of(own_scores[:m][labels.testable]),
        labels.shares,
        labels.shares if problem.class_prior is None else problem.class_prior,
        np.bincount(labels.classes),
        problem.is_table,
        "graph" in problem.experts,
        forest,
        kernel,
    )
    cut = relative_cut(problem.graph, rows, scores.argmax(axis=1), problem.first_coordinate)
    if problem.has_ties:
        cut = max(cut, TIED_CUT)
    return Round(committee, scores, rows, own_scores, np.empty(0), cut)


def _consult(experts: Round, features: Features, chosen: Ints | slice) -> Round:
    """The opinions of the ``chosen`` among the round's rows, which include the labelled."""
    committee, scores = experts.committee, experts.own_scores[chosen]
    features, m = features.at(chosen), committee.counts.sum()
    held_out = committee.opinions(scores[:m], features.at(slice(m)), held_out=True)
    opinions = np.concatenate(
        [held_out, committee.opinions(scores[m:], features.at(slice(m, None)))]
    )
    return experts._replace(rows=experts.rows[chosen], own_scores=scores, opinions=opinions)


def _with_mixture(current: Round, weights: Floats, points: Floats, labels: Labels) -> Round:
    """The round with the mixture's opinions too. It starts from the others', under ``weights``."""
    committee, m = current.committee, len(labels.rows)
    evidence = current.opinions[..., :-1] @ weights[:-1]
    contrasts, at_front = committee.contrast(current.own_scores), labels._replace(rows=np.arange(m))
    mixture = Mixture.fit(contrasts, points, evidence, at_front, committee.prior)
    verdicts = np.vstack([mixture.left_out, mixture(contrasts[m:], points[m:])])
    return current._replace(
        committee=replace(committee, mixture=mixture),
        opinions=np.insert(current.opinions, -1, verdicts, axis=-1),
    )
