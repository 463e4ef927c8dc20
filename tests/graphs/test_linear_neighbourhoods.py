import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sslkit.graphs.linear_neighbourhoods import reconstruction_weights


@pytest.mark.parametrize(("nonnegative", "expected"), [(True, [0, 1]), (False, [-2, 3])])
def test_a_point_beyond_a_segment(nonnegative, expected):
    X, query = np.array([[0.0, 0], [1, 0]]), np.array([[3.0, 2]])
    weights = reconstruction_weights(X, np.array([[0, 1]]), query, nonnegative)
    np.testing.assert_allclose(weights, [expected], atol=1e-12)


@pytest.mark.parametrize("nonnegative", [True, False])
@pytest.mark.parametrize(("n_features", "ridge_used"), [(3, 1e-2), (12, 0)])
def test_weights_agree_with_cvxpy(nonnegative, n_features, ridge_used):
    X = np.random.default_rng(0).normal(size=(40, n_features))
    indices = np.argsort(cdist(X, X), axis=1)[:, 1:11]
    weights = reconstruction_weights(X * 1e-8, indices, nonnegative=nonnegative, ridge=1e-2)
    for i in range(3):
        offsets, w = X[indices[i]] - X[i], cp.Variable(10, nonneg=nonnegative)
        ridge = ridge_used * np.sum(offsets**2) / 10
        cost = cp.sum_squares(w @ offsets) + ridge * cp.sum_squares(w)
        cp.Problem(cp.Minimize(cost), [cp.sum(w) == 1]).solve(
            "CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-11
        )
        np.testing.assert_allclose(weights[i], w.value, atol=1e-5)


@pytest.mark.parametrize("nonnegative", [True, False])
@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_equal_neighbours_share_the_weight(nonnegative, ridge):
    X, indices = np.ones((4, 5)), np.array([[0, 1, 2, 3]])
    weights = reconstruction_weights(X, indices, X[:1], nonnegative, ridge)
    np.testing.assert_allclose(weights, 0.25)


def test_bad_arguments_are_named():
    X, indices = np.eye(2), np.array([[1], [0]])
    with pytest.raises(ValueError, match="ridge"):
        reconstruction_weights(X, indices, ridge=-1)
    with pytest.raises(ValueError, match="indices"):
        reconstruction_weights(X, indices[:1])
