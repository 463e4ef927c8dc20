import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from sslkit.estimators.robust import code_graph as codes
from sslkit.estimators.robust import components
from sslkit.estimators.robust.metric import SHRINKAGE, Metric
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.search import NeighbourSearch
from sslkit.reference import robust as reference


def graph_of(points, k=12):
    return codes.code_graph(points, NeighbourSearch(points).query(k))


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


def test_equal_rows_take_the_mean_of_the_trusted_or_else_of_all():
    copies = Duplicates.of(np.array([[0.0], [-0.0], [0.0], [1], [1], [2]]))
    values = copies.equalised(np.array([[1.0], [9], [3], [4], [6], [7]]), np.isin(range(6), [0, 2]))
    assert values.ravel().tolist() == [2, 2, 2, 5, 5, 7]


def assert_proportional(first, second):
    np.testing.assert_allclose(first / second, first[0] / second[0], rtol=1e-6)


def test_whitening_gives_the_mahalanobis_distance_of_the_edges():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 120)) @ (np.eye(120) + 0.3)
    graph, metric = graph_of(X), Metric.of(X)
    edges = sparse.triu(graph).tocoo()
    steps = X[edges.row] - X[edges.col]
    C = (steps.T * edges.data) @ steps
    inverse = np.linalg.inv(C + SHRINKAGE * np.trace(C @ C) / np.trace(C) * np.eye(120))
    whitened = metric.whitened(metric.flat(X), graph)
    assert_proportional(pdist(whitened.flat(X)), pdist(X, "mahalanobis", VI=inverse))


def test_pixels_keep_one_unit():
    X = np.random.default_rng(0).uniform(size=(100, 60)) * np.linspace(0.5, 1, 60)
    X[:, :5] /= 100
    assert not Metric.of(X).is_table
    assert_proportional(pdist(Metric.of(X).flat(X)), pdist(X))


def test_a_table_is_softened_and_standardised_and_a_flag_counts_half():
    rng = np.random.default_rng(0)
    X = np.c_[rng.lognormal(size=(100, 2)) * [1, 1_000], 7 * (rng.random(100) < 0.1)]
    offsets = X[:, :2] - np.median(X[:, :2], axis=0)
    soft = np.arcsinh(offsets / (4 * np.abs(offsets).mean(axis=0)))
    expected = np.c_[soft / soft.std(axis=0), X[:, 2] / 14]
    assert_proportional(pdist(Metric.of(X).flat(X)), pdist(expected))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(400, 30), (30, 400), (400, 500)])
def test_every_route_to_the_principal_axes_agrees_with_the_svd(monkeypatch, form, shape):
    monkeypatch.setattr(components, "EXACT_SIDE", 100)
    rng = np.random.default_rng(0)
    X = 3 + (rng.normal(size=(shape[0], 8)) * np.arange(1, 9)) @ rng.normal(size=(8, shape[1]))
    axes = components.principal_axes(form(X))
    expected = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:8]
    np.testing.assert_allclose(np.abs(expected @ axes), np.eye(8), atol=1e-6)
