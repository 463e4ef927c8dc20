"""LapRLS and S-RLSC against their printed systems, solved densely."""

import gc
import weakref

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_moons
from sklearn.neighbors import kneighbors_graph

from sslkit import SRLSC, LapRLS, SizeLimitError

SETTINGS = {"smoothing": 30.0, "gamma_ambient": 1e-3, "kernel_width": 3.0}


def kernel(A, B):
    return np.exp(-cdist(A, B, "sqeuclidean") / SETTINGS["kernel_width"] ** 2)


def coefficients(X, y, L):
    n, n_labels, K = len(X), (y >= 0).sum(), kernel(X, X)
    ambient = SETTINGS["gamma_ambient"]
    intrinsic = SETTINGS["smoothing"] * ambient * n**2
    system = (y >= 0)[:, None] * K + n_labels * (ambient * np.eye(n) + intrinsic / n**2 * L @ K)
    return np.linalg.solve(system, y[:, None] == np.arange(3))


def test_laprls_solves_its_system_for_each_set_of_labels(blobs):
    X, truth, y = blobs
    W = kneighbors_graph(X, 6).toarray() * np.exp(-cdist(X, X, "sqeuclidean") / 4)
    W = np.maximum(W, W.T)
    model = LapRLS(n_neighbors=6, width=2.0, **SETTINGS).fit(X, y)
    other = np.where(np.arange(len(y)) % 7 == 0, truth, -1)
    for fitted, labels in ((model, y), (model.with_labels(other), other)):
        a = coefficients(X, labels, np.diag(W.sum(axis=1)) - W)
        np.testing.assert_allclose(fitted.scores_, kernel(X, X) @ a, atol=1e-9)
        scores = np.maximum(kernel(X + 0.3, X) @ a, 0)
        expected = scores / scores.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(fitted.predict_proba(X + 0.3), expected, atol=1e-8)


@pytest.mark.parametrize("coding", ["linear", "kernel"])
def test_srlsc_solves_its_system(blobs, coding):
    X, _, y = blobs
    model = SRLSC(coding=coding, **SETTINGS).fit(X, y)
    misfit = np.eye(len(X)) - model.graph_.toarray()
    expected = kernel(X, X) @ coefficients(X, y, misfit.T @ misfit)
    np.testing.assert_allclose(model.scores_, expected, atol=1e-9)


@pytest.mark.parametrize("kind", [LapRLS, SRLSC])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_defaults_follow_two_moons(kind, noise):
    X, truth = make_moons(200, noise=noise, shuffle=False, random_state=0)
    model = kind().fit(X, np.where(np.isin(np.arange(200), [20, 170]), truth, -1))
    assert (model.transduction_ == truth).mean() > 0.97
    np.testing.assert_allclose(model.predict_proba(X), model.label_distributions_, atol=1e-4)


@pytest.mark.parametrize("kind", [LapRLS, SRLSC])
def test_the_limit_names_an_alternative(kind):
    with pytest.raises(SizeLimitError, match="12,000 rows.*GLR"):
        kind().fit(np.broadcast_to(np.nan, (12_001, 2)), np.zeros(12_001))


def test_a_dropped_model_frees_its_matrices_at_once(blobs):
    X, _, y = blobs
    gc.disable()
    try:
        model = weakref.ref(LapRLS().fit(X, y))
        assert model() is None
    finally:
        gc.enable()
