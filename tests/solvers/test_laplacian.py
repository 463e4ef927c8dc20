import mpmath
import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

from sslkit import SizeLimitError
from sslkit.solvers.linear import elimination, solve_laplacian


def chain(weights):
    return sparse.diags_array([weights, weights], offsets=[-1, 1]).tocsr()


def held_at_both_ends(weights):
    n = len(weights) + 1
    label_weights, targets = np.zeros(n), np.zeros((n, 1))
    label_weights[[0, -1]], targets[-1] = np.inf, 1
    return solve_laplacian(chain(weights), label_weights, targets).values[:, 0]


def random_problem(n, seed, n_classes=3):
    rng = np.random.default_rng(seed)
    edges = sparse.csr_array(kneighbors_graph(rng.normal(size=(n, 5)), 6))
    edges.data = rng.uniform(0.1, 1, edges.nnz)
    label_weights = np.zeros(n)
    label_weights[: n // 10] = rng.uniform(0.1, 5, n // 10)
    return edges + edges.T, label_weights, np.eye(n_classes)[rng.integers(n_classes, size=n)]


@pytest.mark.parametrize("n", [5, 1_000, 20_000])
def test_a_chain_gives_the_linear_ramp(n):
    np.testing.assert_allclose(held_at_both_ends(np.ones(n - 1)), np.linspace(0, 1, n), atol=1e-7)


@pytest.mark.parametrize("n", [30, 600, 12_000])
def test_a_chain_of_wild_weights_follows_its_resistances(n):
    rng = np.random.default_rng(n)
    weights = 10.0 ** rng.uniform(-200, 0, n - 1)
    weights[rng.choice(n - 1, 4, replace=False)] = [1e-250, 2e-250, 3e-250, 5e-250]
    resistance = np.append(0, np.cumsum(1 / weights))
    np.testing.assert_allclose(held_at_both_ends(weights), resistance / resistance[-1], atol=1e-9)


def test_a_faintly_tied_group_is_not_left_at_its_starting_value():
    weights, _, _ = random_problem(400, 0)
    weights = sparse.block_diag([weights, np.zeros((2, 2))]).tolil()
    weights[0, 400] = weights[400, 0] = 1e-20
    weights[1, 401] = weights[401, 1] = 3e-20
    label_weights, targets = np.append(np.zeros(400), [1, 1]), np.zeros((402, 1))
    targets[401] = 1
    values = solve_laplacian(weights.tocsr(), label_weights, targets).values
    np.testing.assert_allclose(values[:400], 0.75, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_wild_weights_agree_with_700_digit_arithmetic(seed):
    rng = np.random.default_rng(seed)
    n = 14
    upper = np.triu(10.0 ** rng.uniform(-290, 0, (n, n)), 1)
    weights = upper + upper.T
    label_weights = np.append(10.0 ** rng.uniform(-100, 0, 3), np.zeros(n - 3))
    targets = rng.uniform(-1, 1, (n, 1))
    with mpmath.workdps(700):
        system = -mpmath.matrix(weights)
        for row in range(n):
            system[row, row] = mpmath.fsum([*weights[row], label_weights[row]])
        exact = mpmath.lu_solve(system, mpmath.matrix(label_weights * targets[:, 0]))
    values = solve_laplacian(sparse.csr_array(weights), label_weights, targets).values
    np.testing.assert_allclose(values[:, 0], [float(value) for value in exact], atol=1e-12)


@pytest.mark.parametrize("n", [60, 190, 900])
@pytest.mark.parametrize("warm", [False, True])
def test_it_matches_a_dense_solve(n, warm):
    weights, label_weights, targets = random_problem(n, n)
    system = np.diag(label_weights + weights.sum(axis=1)) - weights.toarray()
    expected = np.linalg.solve(system, label_weights[:, None] * targets)
    solution = solve_laplacian(weights, label_weights, targets, targets if warm else None)
    np.testing.assert_allclose(solution.values, expected, atol=1e-7)
    assert solution.residual < 1e-7


def test_rows_that_no_label_reaches_are_zero():
    values = solve_laplacian(chain([1.0, 0.0, 1.0]), np.eye(4)[0], np.ones((4, 1))).values
    np.testing.assert_allclose(values[:, 0], [1, 1, 0, 0])


def test_elimination_refuses_to_fill_memory(monkeypatch):
    monkeypatch.setattr(elimination, "MAX_FILL", 1_000)
    weights, label_weights, targets = random_problem(1_500, 0)
    with pytest.raises(SizeLimitError, match="larger width"):
        elimination.eliminate(weights, np.column_stack([label_weights, targets]))


def test_a_large_graph_is_solved_without_elimination(monkeypatch):
    monkeypatch.setattr(elimination, "MAX_FILL", 0)
    weights, label_weights, targets = random_problem(21_000, 0, n_classes=17)
    values = solve_laplacian(weights, label_weights, targets).values
    pulled = weights @ values + label_weights[:, None] * targets
    np.testing.assert_allclose(
        pulled / (weights.sum(axis=1) + label_weights)[:, None], values, atol=1e-5
    )
    np.testing.assert_allclose(values.sum(axis=1), 1, atol=1e-4)
