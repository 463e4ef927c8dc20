import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import multivariate_normal

from sslkit.graphs import code_graph as codes
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.metric import SHRINKAGE, Metric
from sslkit.graphs.search import NeighbourSearch
from sslkit.reference import robust as reference
from sslkit.solvers import mixture, spreading
from sslkit.solvers.leave_one_out import class_sources, label_weights, leave_own_out


def graph_of(points, k=12):
    return codes.code_graph(points, NeighbourSearch(points).query(k))


def green(graph, leak):
    W = graph.toarray() / graph.sum()
    return leak * np.linalg.inv((1 + leak) * np.diag(W.sum(axis=1)) - W)


@pytest.fixture(scope="module")
def graph():
    return graph_of(np.random.default_rng(0).normal(size=(400, 5)))


@pytest.mark.parametrize("n_features", [1, 3, 40])
def test_codes_agree_with_cvxpy(n_features):
    points = np.random.default_rng(n_features).normal(size=(40, n_features))
    points[1] = points[0] + 1e-6
    near = NeighbourSearch(points).query(8)
    ours = codes.ridge_codes(points, near)
    for i in range(4):
        least = codes.NEAR_COPY_SHARE * near.squared_distances[i, codes.NEAR_COPY_RANK - 1]
        theirs = reference.ridge_code(points[i], points[near.indices[i]], codes.RIDGE, least)
        np.testing.assert_allclose(ours[i], theirs, atol=1e-6)


def test_edges_are_cubed_paths_of_one_and_two_steps(monkeypatch):
    monkeypatch.setattr(codes, "_BLOCK_ROWS", 7)
    points = np.random.default_rng(0).normal(size=(20, 6))
    near = NeighbourSearch(points).query(19)
    A = near.matrix(codes.ridge_codes(points, near), 20).toarray()
    expected = (A + A.T + (A + A.T) @ (A + A.T)) ** 3 * (1 - np.eye(20))
    found = codes.code_graph(points, near).toarray()
    np.testing.assert_allclose(found, expected, atol=codes.FAINT_EDGE * expected.max())


def test_copies_hang_on_their_leader():
    graph = Duplicates.of(np.array([[1], [1], [1], [2]])).linked(
        sparse.csr_array([[0, 3.0], [3.0, 0]])
    )
    expected = [[0, 1, 1, 3], [1, 0, 0, 0], [1, 0, 0, 0], [3, 0, 0, 0]]
    np.testing.assert_array_equal(graph.toarray(), expected)


def test_whitening_gives_the_mahalanobis_distance_of_the_edges():
    X = np.random.default_rng(0).normal(size=(30, 3)) @ [[1, 0.5, 0], [0, 1, 0.8], [0, 0, 1]]
    graph = graph_of(X)
    edges = sparse.triu(graph).tocoo()
    steps = X[edges.row] - X[edges.col]
    C = (steps.T * edges.data) @ steps
    inverse = np.linalg.inv(C + SHRINKAGE * np.trace(C @ C) / np.trace(C) * np.eye(3))
    ratios = pdist(Metric.of(X).whitened(X, graph).flat(X)) / pdist(X, "mahalanobis", VI=inverse)
    np.testing.assert_allclose(ratios, ratios[0])


def test_pixels_keep_one_unit_and_a_table_is_standardised():
    X = np.random.default_rng(0).uniform(size=(100, 60))
    X[:, :5] /= 100
    for rows, expected in [(X, X), (X[:, :10], X[:, :10] / X[:, :10].std(axis=0))]:
        ratios = pdist(Metric.of(rows).flat(rows)) / pdist(expected)
        np.testing.assert_allclose(ratios, ratios[0])


@pytest.mark.parametrize(("direct_rows", "tolerance"), [(1_000, 1e-8), (10, 1e-2)])
def test_spreading_applies_the_greens_function(graph, monkeypatch, direct_rows, tolerance):
    monkeypatch.setattr(spreading, "DIRECT_ROWS", direct_rows)
    sources = class_sources(400, np.arange(6), np.arange(6) % 2, np.arange(1.0, 7))
    found = spreading.Spreading(graph, 0.005)(sources)
    np.testing.assert_allclose(found, green(graph, 0.005) @ sources, atol=tolerance)


def test_an_unfinished_solve_is_an_error(graph, monkeypatch):
    monkeypatch.setattr(spreading, "DIRECT_ROWS", 10)
    monkeypatch.setattr("sslkit.solvers.linear.method.MAX_DENSE_ROWS", 10)
    monkeypatch.setattr("sslkit.solvers.linear.system.MAX_ITERATIONS", 2)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        spreading.Spreading(graph, 0.005)(np.eye(400, 1))


def test_echoes_are_exact_for_few_rows_and_close_for_many(graph):
    spread, diagonal = spreading.Spreading(graph, 0.05), green(graph, 0.05).diagonal()
    np.testing.assert_allclose(spread.echoes(np.arange(64)), diagonal[:64])
    assert np.median(np.abs(spread.echoes(np.arange(400)) / diagonal - 1)) < 0.05


def test_leaving_out_equals_solving_again(graph):
    G, rows = green(graph, 0.01), np.arange(7)
    classes, weights = np.array([0, 0, 0, 1, 1, 1, 2]), np.linspace(0.2, 1, 7)
    scores = (G @ class_sources(400, rows, classes, weights))[rows]
    held_out = leave_own_out(scores, classes, weights, G.diagonal()[rows])
    for i in range(6):
        rest = rows != i
        again = G[i] @ class_sources(400, rows[rest], classes[rest], weights[rest])
        np.testing.assert_allclose(held_out[i], again)
    np.testing.assert_array_equal(held_out[6], scores[6])


def test_weights_fall_as_a_rival_leads_but_a_lone_label_keeps_its_own():
    held_out = np.array([[3, 0, 0], [3, 0.1, 0], [3, 0.2, 0], [2, 1, 0], [0, 3, 0], [3, 0, 0]])
    weights = label_weights(held_out, np.array([0, 0, 0, 0, 0, 2]), 4.0)
    assert (np.diff(weights[:5]) < 0).all()
    assert weights[0] > 0.99 > 0.01 > weights[4] > 0
    assert weights[5] == 1


def test_a_mixture_step_is_bayes_rule_for_gaussians(monkeypatch):
    monkeypatch.setattr(mixture, "STEPS", 1)
    monkeypatch.setattr(mixture, "ESTIMATED_SHARE", 1.0)
    contrasts, prior = np.random.default_rng(0).normal(size=(50, 3)), np.array([0.5, 0.3, 0.2])
    nobody = mixture.Labels(np.empty(0, int), np.empty(0, int), np.empty(0))
    start, U = mixture.first_beliefs(contrasts, prior), contrasts / np.sqrt(3)
    covariance = mixture.SCORE_RIDGE / 3 * np.eye(3)
    for q in start.T:
        covariance += q.mean() * np.cov(U.T, aweights=q, bias=True)
    joint = np.transpose(
        [q.mean() * multivariate_normal(q @ U / q.sum(), covariance).pdf(U) for q in start.T]
    )
    found = mixture.mixture_beliefs(contrasts, np.empty((50, 0)), nobody, prior)
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True))


def test_equal_rows_take_the_mean_of_the_trusted_or_else_of_all():
    copies = Duplicates.of(np.array([[0.0], [-0.0], [0.0], [1], [1], [2]]))
    values = copies.equalised(np.array([[1.0], [9], [3], [4], [6], [7]]), np.isin(range(6), [0, 2]))
    assert values.ravel().tolist() == [2, 2, 2, 5, 5, 7]
