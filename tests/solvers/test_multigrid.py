import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve
from sklearn.neighbors import kneighbors_graph

from sslkit.solvers.linear import LaplacianSolver, aggregation, solve_laplacian
from sslkit.solvers.linear.aggregation import SplitMatrix, _sparsified
from sslkit.solvers.linear.conjugate_gradients import conjugate_gradients, reduced_by
from sslkit.solvers.linear.multigrid import Multigrid
from sslkit.solvers.linear.sweeps import table


def cloud(n, n_features):
    rng = np.random.default_rng(n)
    edges = sparse.csr_array(kneighbors_graph(rng.random((n, n_features)), 8))
    edges.data = rng.uniform(0.1, 1, edges.nnz)
    return (edges + edges.T).sorted_indices()


def joined(n, first, second):
    edges = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(n, n))
    return edges + edges.T


def grounded(links, every):
    return SplitMatrix(links.sum(axis=1) + (np.arange(links.shape[0]) % every == 0), links)


def solved(multigrid, rhs, steps=60):
    return conjugate_gradients(multigrid, rhs, reduced_by(1e-12), steps).values


def directly(matrix, rhs):
    return spsolve((sparse.diags_array(matrix.diagonal) - matrix.links).tocsc(), rhs)


@pytest.mark.parametrize("n_features", [1, 2, 10])
def test_the_estimate_is_symmetric_and_near_the_inverse(monkeypatch, n_features):
    monkeypatch.setattr(aggregation, "COARSEST_ROWS", 10)
    n = 1_600
    matrix = SplitMatrix(cloud(n, n_features).sum(axis=1) + 1e-4, cloud(n, n_features))
    multigrid, identity, inverse = Multigrid(matrix), table(n, n), table(n, n)
    np.fill_diagonal(identity, 1.0)
    multigrid.cycle(identity, inverse, {})
    inverse = inverse[:, :n]
    np.testing.assert_allclose(inverse, inverse.T, atol=1e-8)
    order = multigrid.finest.order
    root = np.linalg.cholesky((np.diag(matrix.diagonal) - matrix.links)[order][:, order])
    spectrum = np.linalg.eigvalsh(root.T @ inverse @ root)
    # Sparsified levels overshoot a little. At twice, a W-cycle would lose positive definiteness.
    assert spectrum[0] > 0.1 and spectrum[-1] < 1.5


@pytest.mark.parametrize("n", [2_000, 60_000])
def test_the_steps_hardly_grow_with_a_plane(n):
    # With the diagonal alone as preconditioner, the larger one takes over a thousand.
    rhs = np.random.default_rng(0).normal(size=(n, 2))
    matrix = SplitMatrix(cloud(n, 2).sum(axis=1) + 1 / n, cloud(n, 2))
    values = solved(Multigrid(matrix), rhs, steps=35)
    assert np.abs(matrix.diagonal[:, None] * values - matrix.links @ values - rhs).max() < 1e-6


ROWS = np.arange(2_000)
SHAPES = {
    "star": grounded(joined(2_000, 0 * ROWS[1:], ROWS[1:]), 500),
    "path": grounded(joined(2_000, ROWS[:-1], ROWS[1:]), 500),
    "tree": grounded(joined(2_000, (ROWS[1:] - 1) // 2, ROWS[1:]), 500),
    "pairs": grounded(joined(2_000, ROWS[::2], ROWS[1::2]), 2),
    "mostly lone rows": grounded(joined(2_000, ROWS[:50], ROWS[1:51]), 1),
    "no edges": grounded(joined(2_000, ROWS[:0], ROWS[:0]), 1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_columns", [2, 13])
def test_any_shape_of_graph_is_solved(shape, n_columns):
    rhs = np.random.default_rng(0).normal(size=(2_000, n_columns))
    values = solved(Multigrid(SHAPES[shape]), rhs)
    np.testing.assert_allclose(values, directly(SHAPES[shape], rhs), atol=1e-6)


def test_sparsifying_drops_weak_connections_unless_they_are_most_of_a_row():
    path = joined(300, ROWS[:299], ROWS[1:300])
    thin = _sparsified(grounded(path + 0.001 * joined(300, ROWS[:295], ROWS[5:300]), 7))
    np.testing.assert_array_equal(thin.links.toarray(), path.toarray())
    np.testing.assert_allclose(thin.diagonal, grounded(path, 7).diagonal)
    clique = grounded(sparse.csr_array(1 - np.eye(300)), 7)
    assert _sparsified(clique).links.nnz == clique.links.nnz


def test_a_hierarchy_serves_similar_weights_only():
    links, rhs = cloud(1_500, 3), np.random.default_rng(0).normal(size=(1_500, 2))
    multigrid, similar = Multigrid(grounded(links, 50)), grounded(links.sqrt(), 50)
    assert multigrid.adopt(similar)
    assert not multigrid.adopt(grounded(links.power(5), 50))
    assert not multigrid.adopt(grounded(cloud(1_500, 4), 50))
    np.testing.assert_allclose(solved(multigrid, rhs), directly(similar, rhs), atol=1e-7)


def test_a_solver_carries_nothing_wrong_from_one_problem_to_the_next():
    rng, solver = np.random.default_rng(0), LaplacianSolver()
    islands = sparse.block_diag([cloud(700, 3), cloud(800, 3)], format="csr")
    runs = [(islands, 700, 3), (islands, 1_500, 3), (islands.sqrt(), 1_500, 9)]
    answers = []
    for weights, labelled_below, n_classes in [*runs, (cloud(1_500, 3), 700, 2), runs[0]]:
        labelled = (np.arange(1_500) % 20 == 0) & (np.arange(1_500) < labelled_below)
        problem = weights, labelled.astype(float), rng.random((1_500, n_classes))
        answers.append((solver.solve(*problem).values, solve_laplacian(*problem).values))
    for shared, alone in answers:
        np.testing.assert_allclose(shared, alone, atol=2e-7)
