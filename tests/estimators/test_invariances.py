"""Defaults do not depend on units, offset, dtype or row order."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs

from sslkit import GLRMCC, RobustPropagation

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


def sample(kind, rng):
    """Continuous rows, rows with tied distances, or rows with many repeats."""
    truth = np.arange(150) % 3
    if kind == "iris":
        X, truth = load_iris(return_X_y=True)
    elif kind == "grid":
        X = rng.integers(4, size=(150, 3)) + 2.0 * np.eye(3)[truth]
    else:
        X = rng.normal(size=(150, kind)) + 2.5 * rng.normal(size=(3, kind))[truth] / kind**0.25
    return X, np.where(rng.random(150) < 0.15, truth, -1)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate([2, 8, 200, "iris", "grid"])))
def test_defaults_are_invariant(estimator, seed, kind):
    rng = np.random.default_rng(seed)
    X, y = sample(kind, rng)
    new = X[:10] + rng.normal(size=X[:10].shape) / 7
    plain = estimator().fit(X, y)
    for scale, offset in [(1e-6, 0), (3e5, 0), (1, rng.normal(size=X.shape[1]) * 1e3)]:
        model = estimator().fit(X * scale + offset, y)
        np.testing.assert_allclose(
            model.label_distributions_, plain.label_distributions_, atol=5e-3
        )
        np.testing.assert_allclose(
            model.predict_proba(new * scale + offset), plain.predict_proba(new), atol=5e-3
        )
    single = estimator().fit(X.astype(np.float32), y)
    np.testing.assert_array_equal(single.transduction_, plain.transduction_)

    order = rng.permutation(len(X))
    shuffled = estimator().fit(X[order], y[order])
    np.testing.assert_array_equal(shuffled.transduction_, plain.transduction_[order])
    np.testing.assert_array_equal(shuffled.predict(new), plain.predict(new))


def test_renaming_the_classes_renames_the_result(estimator, blobs):
    X, _, y = blobs
    names = np.array([7, 2, 5, -1])
    np.testing.assert_array_equal(
        estimator().fit_predict(X, names[y]), names[estimator().fit_predict(X, y)]
    )


def test_workers_do_not_change_the_result(estimator, blobs):
    X, _, y = blobs
    alone, together = (estimator(n_jobs=n_jobs).fit(X, y).scores_ for n_jobs in (1, 2))
    np.testing.assert_allclose(alone, together, atol=1e-9)


@pytest.mark.parametrize("method", [GLRMCC, RobustPropagation])
def test_the_size_of_a_block_does_not_change_the_result(monkeypatch, method):
    X, truth = make_blobs(400, 5, cluster_std=5.0, random_state=0)
    y = np.where(np.arange(400) < 30, truth, -1)
    whole = method().fit(X, y).scores_
    for part in (
        "graphs.affinity",
        "solvers.half_quadratic",
        "estimators.robust.model",
    ):
        monkeypatch.setattr(f"sslkit.{part}.BLOCK_ROWS", 7)
    np.testing.assert_allclose(method().fit(X, y).scores_, whole, atol=1e-9)


@pytest.mark.parametrize("scale", [1e-120, 1e9])
def test_a_graph_may_have_any_scale(graph_estimator, scale):
    graph = np.random.default_rng(0).random((30, 30)) ** 8
    y = [0, 1, 2] * 2 + [-1] * 24
    model = graph_estimator(graph="precomputed")
    expected = model.fit(graph, y).label_distributions_
    np.testing.assert_allclose(
        model.fit(graph * scale, y).label_distributions_, expected, atol=1e-6
    )
