import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from sslkit.solvers.linear import LinearSystem, method


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("n", "n_features"), [(50, 3), (3_000, 1), (3_000, 8)])
def test_it_recovers_a_known_solution(n, n_features, symmetric):
    rng = np.random.default_rng(0)
    edges = sparse.csr_array(kneighbors_graph(rng.normal(size=(n, n_features)), 12))
    if symmetric:
        edges = edges + edges.T
    matrix = sparse.diags_array(1.01 * edges.sum(axis=1)) - edges
    expected = np.column_stack([rng.normal(size=(n, 2)), np.zeros(n)])
    solution = LinearSystem(matrix, symmetric=symmetric).solve(matrix @ expected)
    np.testing.assert_allclose(solution.values, expected, atol=1e-8)


def test_a_vector_gives_a_vector():
    solution = LinearSystem(np.array([[2.0, 1.0], [0.0, 4.0]])).solve(np.array([3.0, 4.0]))
    np.testing.assert_allclose(solution.values, [1, 1])


@pytest.mark.filterwarnings("ignore")
def test_a_singular_system_raises():
    with pytest.raises(np.linalg.LinAlgError, match="residual"):
        LinearSystem(np.ones((2, 2))).solve(np.array([1.0, 0.0]))


@pytest.mark.parametrize("alpha", [0.5, 0.9, 0.999])
def test_many_sparse_columns_of_a_directed_walk(monkeypatch, alpha):
    monkeypatch.setattr(method, "MAX_DENSE_ROWS", 0)
    points = np.random.default_rng(0).normal(size=(500, 6))
    matrix = sparse.eye_array(500) - alpha * sparse.csr_array(kneighbors_graph(points, 3)) / 3
    expected = np.linalg.inv(matrix.toarray())[:, :20]
    solution = LinearSystem(matrix).solve(np.eye(500, 20))
    np.testing.assert_allclose(solution.values, expected, atol=1e-7)


@pytest.mark.parametrize("symmetric", [False, True])
def test_workers_share_the_columns_without_changing_them(symmetric):
    rng = np.random.default_rng(0)
    edges = sparse.csr_array(kneighbors_graph(rng.normal(size=(6_000, 5)), 6))
    edges = edges + edges.T if symmetric else edges
    matrix, rhs = sparse.diags_array(1.1 * edges.sum(axis=1)) - edges, rng.normal(size=(6_000, 8))
    alone, shared = (LinearSystem(matrix, symmetric=symmetric, n_jobs=n) for n in (1, 2))
    values = shared.solve(rhs).values
    np.testing.assert_array_equal(values, alone.solve(rhs).values)
    np.testing.assert_allclose(matrix @ values, rhs, atol=1e-8)
    if symmetric:
        assert 1e-7 < np.abs(matrix @ shared.solve(rhs, rtol=1e-3).values - rhs).max() < 1e-2
