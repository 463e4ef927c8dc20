"""Each expert and the pool, against a plain computation or another library."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge as LibraryRidge

from sslkit.estimators.robust import forest, kernel_ridge, mixture, pagerank, pool
from sslkit.estimators.robust.code_graph import code_graph
from sslkit.estimators.robust.labels import Labels
from sslkit.graphs.search import NeighbourSearch


def labels_of(classes, weights=None):
    weights = np.ones(len(classes)) if weights is None else weights
    return Labels(np.arange(len(classes)), np.asarray(classes), weights)


def green(graph, leak):
    W = graph.toarray() / graph.sum()
    return leak * np.linalg.inv((1 + leak) * np.diag(W.sum(axis=1)) - W)


@pytest.fixture(scope="module")
def graph():
    points = np.random.default_rng(0).normal(size=(400, 5))
    return code_graph(points, NeighbourSearch(points).query(12))


@pytest.mark.parametrize(("exact_rows", "tolerance"), [(1_000, 1e-8), (10, 1e-2)])
def test_pagerank_applies_the_greens_function(graph, monkeypatch, exact_rows, tolerance):
    monkeypatch.setattr(pagerank, "EXACT_ROWS", exact_rows)
    found = pagerank.PageRank(graph, 0.005).of_classes(labels_of([0, 0, 1], np.array([1.0, 3, 2])))
    expected = green(graph, 0.005)[:, :3] @ [[0.25, 0], [0.75, 0], [0, 1]]
    np.testing.assert_allclose(found, expected, atol=tolerance)


def test_the_diagonal_is_exact_for_few_rows_and_close_for_many(graph):
    ranks, diagonal = pagerank.PageRank(graph, 0.05), green(graph, 0.05).diagonal()
    np.testing.assert_allclose(ranks.diagonal(np.arange(64)), diagonal[:64])
    assert np.median(np.abs(ranks.diagonal(np.arange(400)) / diagonal - 1)) < 0.05


def test_leaving_a_label_out_of_pagerank_equals_solving_again(graph):
    ranks, labels = (
        pagerank.PageRank(graph, 0.01),
        labels_of([0, 0, 0, 1, 1, 1, 2], np.linspace(0.2, 1, 7)),
    )
    scores = ranks.of_classes(labels)[:7]
    held_out = pagerank.leave_one_out(scores, labels, green(graph, 0.01).diagonal()[:7])
    for i in range(6):
        rest = Labels(*(np.delete(part, i) for part in labels))
        np.testing.assert_allclose(held_out[i], ranks.of_classes(rest)[i])
    np.testing.assert_array_equal(held_out[6], scores[6])


@pytest.mark.parametrize("most", [1_000, 8])
def test_kernel_ridge_and_its_held_out_answers_agree_with_scikit_learn(monkeypatch, most):
    monkeypatch.setattr(kernel_ridge, "MOST_LABELS", most)
    points = np.random.default_rng(0).normal(size=(12, 3))
    labels = labels_of(np.arange(12) // 4, np.linspace(0.3, 1, 12))
    model = kernel_ridge.KernelRidge.fit(points, labels, 3.0)
    for i, found in enumerate(model.held_out(points)):
        rest = model.used[model.used != i]
        targets = np.eye(3)[labels.classes[rest]] - labels.shares
        library = LibraryRidge(0.1, kernel="rbf", gamma=1 / 6)
        library.fit(points[rest], targets, labels.weights[rest])
        np.testing.assert_allclose(found, labels.shares + library.predict(points[[i]])[0])


def test_the_forest_agrees_with_scikit_learns():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 300, 6))
    y = (X[:, 0] > 0) + (X[:, 1] > 0.5).astype(int)
    ours = forest.Forest.fit(X, labels_of(y), 3)(new)
    theirs = ExtraTreesClassifier(max_features=3, min_samples_split=3, random_state=0).fit(X, y)
    np.testing.assert_allclose(ours.sum(axis=1), 1)
    assert np.abs(ours - theirs.predict_proba(new)).mean() < 0.03


@pytest.mark.parametrize("most", [2_000, 100])
def test_the_forests_held_out_votes_never_saw_the_label(monkeypatch, most):
    monkeypatch.setattr(forest, "TREE_LABELS", most)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 4)), rng.integers(2, size=300)
    model = forest.Forest.fit(X, labels_of(y), 2)
    assert np.mean(model(X).argmax(axis=1) == y) > 0.8
    assert np.mean(model.held_out(X).argmax(axis=1) == y) < 0.58


def test_a_leaf_of_equal_rows_holds_their_weighted_shares():
    model = forest.Forest.fit(np.ones((3, 2)), labels_of([0, 1, 2], np.array([1.0, 2, 5])), 2)
    np.testing.assert_allclose(model(np.zeros((1, 2))), [[1 / 8, 2 / 8, 5 / 8]])


def test_a_mixture_step_is_bayes_rule_for_gaussians(monkeypatch):
    for name, value in ("STEPS", 1), ("ESTIMATED_SHARE", 1.0), ("SMOOTHING", 1e-300):
        monkeypatch.setattr(mixture, name, value)
    U, evidence = np.random.default_rng(0).normal(size=(2, 50, 3))
    prior, nobody = np.array([0.5, 0.3, 0.2]), labels_of(np.empty(0, int))
    start = softmax(mixture.START_SHARPNESS * evidence + np.log(prior), axis=1)
    covariance = mixture.SCORE_RIDGE * np.eye(3)
    for q in start.T:
        covariance += q.mean() * np.cov(U.T, aweights=q, bias=True)
    joint = np.transpose(
        [q.mean() * multivariate_normal(q @ U / q.sum(), covariance).pdf(U) for q in start.T]
    )
    found = mixture.Mixture.fit(U, np.empty((50, 0)), evidence, nobody, prior)(U, np.empty((50, 0)))
    np.testing.assert_allclose(np.exp(found), joint / joint.sum(axis=1, keepdims=True))


def test_the_pool_maximises_the_posterior_as_written():
    rng = np.random.default_rng(0)
    y, trust = rng.integers(3, size=60), rng.uniform(0.5, 1, 60)
    opinions = rng.normal(size=(60, 3, 3)) + np.eye(3)[y][..., None] * [2, 0, 0.5]
    expected = np.array([0.3, 0.6, 1.0])
    covariance = [[0.45, 0.09, 0], [0.09, 0.45, 0], [0, 0, 0.09]]

    def cost(logs):
        own = softmax(opinions @ np.exp(logs), axis=1)[np.arange(60), y]
        rates = {0.01: 0.6, 0.1: 0.2, 0.25: 0.2}
        data = sum(
            p * np.prod(((1 - e) * own + e * (1 - own) / 2) ** trust) for e, p in rates.items()
        )
        return -np.log(data) - multivariate_normal(np.log(expected), covariance).logpdf(logs)

    best = np.exp(minimize(cost, np.log(expected), method="Nelder-Mead", tol=1e-8).x)
    np.testing.assert_allclose(pool.pool_weights(opinions, y, trust, expected), best, rtol=1e-3)
    assert best[0] > 3 * best[1]


def test_one_contradicted_label_is_doubted_and_an_undecided_one_is_not():
    right = pool.chance_right(np.array([0.999] * 30 + [0.5, 0.0001]), 2)
    assert right[:30].min() > 0.999
    assert right[30] > 0.95
    assert right[31] < 0.01
