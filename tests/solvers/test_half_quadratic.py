from itertools import combinations, islice

import numpy as np
import pytest
from scipy.sparse import csr_array

from sslkit import GLR, GLRMCC
from sslkit.solvers import half_quadratic
from sslkit.solvers.half_quadratic import iterates, objective
from sslkit.solvers.rounding import round_greedily


def small_problem(seed, n=9):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.uniform(0, 3, (n, n)) * (rng.random((n, n)) < 0.4), 1)
    upper[np.arange(n - 1), np.arange(1, n)] += 0.1
    y = np.append([0, 1, 2], rng.integers(-1, 3, n - 3))
    return upper + upper.T, y, rng.uniform(0.05, 2), rng.uniform(0.3, 2)


def by_the_definition(weights, y, values, zeta, sigma):
    def kernel(difference):
        return np.exp(-np.sum(difference**2) / sigma**2)

    fit = sum(kernel(values[i] - np.eye(3)[y[i]]) for i in np.flatnonzero(y >= 0))
    pairs = combinations(range(len(y)), 2)
    return fit + zeta * sum(weights[i, j] * kernel(values[i] - values[j]) for i, j in pairs)


@pytest.mark.parametrize("discrete", [False, True])
def test_the_objective_never_falls(discrete):
    for seed in range(40):
        weights, y, zeta, sigma = small_problem(seed)
        graph, targets = csr_array(weights), np.eye(3)[y] * (y >= 0)[:, None]
        steps = iterates(graph, targets, y >= 0, zeta=zeta, sigma=sigma, discrete=discrete)
        history = []
        for values in islice(steps, 5):
            history.append(by_the_definition(weights, y, values, zeta, sigma))
        assert objective(graph, targets, y >= 0, values, zeta, sigma) == pytest.approx(history[-1])
        assert np.diff(history).min() > -1e-12
        assert set(values.ravel()) == {0, 1} if discrete else history[-1] > history[0]


@pytest.mark.parametrize("seed", range(5))
def test_rounding_accepts_exactly_the_changes_that_raise_the_objective(seed):
    weights, y, zeta, sigma = small_problem(seed)
    labels, proposed = np.random.default_rng(seed).integers(3, size=(2, len(y)))
    expected = labels
    for row in range(len(y)):
        changed = np.where(np.arange(len(y)) == row, proposed, expected)
        before, after = (
            by_the_definition(weights, y, np.eye(3)[c], zeta, sigma) for c in (expected, changed)
        )
        expected = changed if after > before else expected
    targets = np.eye(3)[y] * (y >= 0)[:, None]
    rounded = round_greedily(csr_array(zeta * weights), targets, labels, proposed)
    np.testing.assert_array_equal(rounded, expected)


def test_the_limit_is_a_stationary_point():
    weights, y, zeta, sigma = small_problem(1)
    model = GLRMCC(zeta, sigma=sigma, graph="precomputed", tol=1e-11, max_iter=2_000)
    values = model.fit(weights, y).scores_
    nudge = 1e-5 * np.random.default_rng(0).normal(size=values.shape)
    above, below = (by_the_definition(weights, y, values + s * nudge, zeta, sigma) for s in (1, -1))
    assert model.converged_
    assert abs(above - below) < 1e-11
    assert model.objective_history_[-1] == pytest.approx(above)


def test_a_wide_kernel_gives_glr():
    weights, y, zeta, _ = small_problem(2)
    robust = GLRMCC(zeta, sigma=1e5, graph="precomputed").fit(weights, y)
    plain = GLR(zeta, graph="precomputed").fit(weights, y)
    np.testing.assert_allclose(robust.scores_, plain.scores_, atol=1e-8)


def test_a_narrow_kernel_leaves_every_row_reached():
    weights, y, zeta, _ = small_problem(3)
    model = GLRMCC(zeta, sigma=1e-3, graph="precomputed").fit(weights, y)
    np.testing.assert_allclose(model.scores_.sum(axis=1), 1)


def test_rounding_takes_one_of_two_swaps_that_would_undo_each_other():
    pair = csr_array([[0.0, 1.0], [1.0, 0.0]])
    labels = round_greedily(pair, np.zeros((2, 2)), np.array([0, 1]), np.array([1, 0]))
    assert labels.tolist() == [1, 1]


def test_a_wrong_label_gets_the_least_weight_and_is_corrected():
    X = np.random.default_rng(0).normal(size=(80, 2)) + np.repeat([0, 6], 40)[:, None]
    y = np.repeat([0, 1], 40)
    y[1::2], y[4] = -1, 1
    model = GLRMCC(zeta=2).fit(X, y)
    assert model.transduction_[4] == 0
    assert model.label_weights_[4] < 0.5 < np.delete(model.label_weights_[::2], 2).min()
    assert not model.label_weights_[1::2].any()


def test_rough_steps_on_a_large_graph_reach_the_same_point(monkeypatch):
    X = np.random.default_rng(0).normal(size=(700, 5))
    y = np.where(np.arange(700) < 100, X[:, :3].argmax(axis=1), -1)
    exact = GLRMCC(tol=1e-6).fit(X, y)
    monkeypatch.setattr(half_quadratic, "ROUGH_STEP_ROWS", 100)
    rough = exact.with_labels(y)
    assert rough.converged_
    assert np.diff(rough.objective_history_).min() > -1e-10
    assert rough.objective_history_[1] != exact.objective_history_[1]
    np.testing.assert_allclose(rough.scores_, exact.scores_, atol=1e-5)
