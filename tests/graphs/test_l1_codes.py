import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from sslkit.graphs.l1_codes import l1_codes
from sslkit.solvers import lasso


def objectives(X, S, penalty):
    return ((X - S @ X) ** 2).sum(axis=1) / 2 + penalty * np.abs(S).sum(axis=1)


@pytest.mark.parametrize(
    ("n_features", "penalty"), [(3, 0.01), (20, 0.1), (120, 0.005), (120, 1e-5)]
)
def test_codes_match_coordinate_descent(n_features, penalty):
    X = normalize(np.random.default_rng(n_features).normal(size=(90, n_features)) + 0.5)
    codes = l1_codes(X @ X.T, penalty)
    ours = objectives(X, codes.weights.toarray(), penalty)
    np.testing.assert_allclose(codes.objective, ours, rtol=1e-5)
    assert not codes.weights.diagonal().any()
    assert (codes.gap <= 1e-6 * codes.objective).all()
    for row in (0, 41, 89):
        others = np.delete(X, row, axis=0).T
        peer = Lasso(penalty / n_features, fit_intercept=False, tol=1e-10, max_iter=10**6)
        code = peer.fit(others, X[row]).coef_
        best = ((X[row] - others @ code) ** 2).sum() / 2 + penalty * np.abs(code).sum()
        assert ours[row] == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("penalty", [1e-3, 1e-9])
def test_dense_codes_meet_the_optimality_conditions(monkeypatch, penalty):
    X = normalize(np.random.default_rng(0).normal(size=(150, 200)))
    S = l1_codes(X @ X.T, penalty).weights.toarray()
    correlations = (X - S @ X) @ X.T - 1e-8 * S
    np.fill_diagonal(correlations, 0)
    assert (S != 0).mean() > 0.9 and not S.diagonal().any()
    np.testing.assert_allclose(correlations[S != 0], penalty * np.sign(S[S != 0]), atol=1e-12)
    assert np.abs(correlations).max() <= penalty + 1e-12
    monkeypatch.setattr(lasso, "MAX_PIVOTS", 0)
    np.testing.assert_allclose(l1_codes(X @ X.T, penalty).weights.toarray(), S, atol=1e-3)


def test_two_points_shrink_their_inner_product():
    codes = l1_codes(np.array([[1, -0.6], [-0.6, 1]]), 0.1)
    np.testing.assert_allclose(codes.weights.toarray(), [[0, -0.5], [-0.5, 0]], atol=1e-7)


def test_the_gap_bounds_the_excess_of_an_early_stop():
    X = normalize(np.random.default_rng(0).normal(size=(200, 60)))
    rough, exact = l1_codes(X @ X.T, 0.05, tol=0.7), l1_codes(X @ X.T, 0.05)
    excess = rough.objective - exact.objective
    assert excess.max() > 1e-3
    assert (excess <= rough.gap + 1e-12).all()


def test_repeated_and_empty_rows():
    X = normalize(np.random.default_rng(0).normal(size=(10, 4)))
    X = np.vstack([X, X, X, np.zeros(4)])
    codes = l1_codes(X @ X.T, 0.1)
    np.testing.assert_allclose(codes.weights @ X, 0.9 * X, atol=1e-6)


def test_an_uncertified_code_is_an_error(monkeypatch):
    monkeypatch.setattr(lasso, "MAX_ROUNDS", 1)
    with pytest.raises(ArithmeticError, match="duality gap"):
        l1_codes(np.array([[1, 0.6], [0.6, 1]]), 0.1)
