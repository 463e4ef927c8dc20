import numpy as np
import pytest
from scipy import sparse

from sslkit.solvers.fixed_point import DivergenceError, iterate, spectral_radius

# Two points that code each other: the eigenvalues are 1 and -3.
M = sparse.csr_array([[-1.0, 2.0], [2.0, -1.0]])
Y = np.eye(2)


def limit(alpha):
    return (1 - alpha) * np.linalg.inv(np.eye(2) - alpha * M.toarray())


def test_the_history_runs_from_y_to_the_closed_form():
    history = iterate(M, Y, 0.25, 100)
    np.testing.assert_allclose(history[:2], [Y, [[0.5, 0.5], [0.5, 0.5]]])
    np.testing.assert_allclose(history[-1], limit(0.25))


@pytest.mark.parametrize("n_steps", [1, 100])
def test_divergence_is_refused_however_few_the_steps(n_steps):
    with pytest.raises(DivergenceError, match="1.02"):
        iterate(M, Y, 0.34, n_steps)


def test_damping_keeps_the_limit():
    np.testing.assert_allclose(iterate(M, Y, 0.9, 800, damping=0.4)[-1], limit(0.9))


def test_the_radius_of_a_large_matrix():
    large = sparse.random_array((400, 400), density=0.02, rng=0).tocsr()
    assert spectral_radius(-large) == pytest.approx(abs(np.linalg.eigvals(large.toarray())).max())
