"""A reader's own graph, metric or method, written with public names only."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.preprocessing import normalize

from sslkit import (
    GFHF,
    GLR,
    GLRMCC,
    LNP,
    SANFSP,
    SRLSC,
    GraphClassifier,
    LapRLS,
    solve_glr,
)

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")

SEVEN = [GFHF, GLR, GLRMCC, LNP, LapRLS, SANFSP, SRLSC]


class HuberGLR(GraphClassifier):
    def __init__(self, zeta=1.0, delta=0.3, graph="knn"):
        self.zeta, self.delta, self.graph = zeta, delta, graph

    def solve(self, graph, targets, labelled):
        self.trust_ = labelled * 1.0
        for _ in range(60):
            scores = solve_glr(graph, targets, self.trust_, self.zeta)
            misfit = np.linalg.norm(scores - targets, axis=1)
            self.trust_ = labelled * self.delta / np.maximum(misfit, self.delta)
        return scores


def one_hot(y):
    return (y[:, None] == np.arange(y.max() + 1)) * 1.0


def laplacian(W):
    return np.diag(W.sum(axis=1)) - W


def test_a_subclass_minimises_its_loss_on_the_default_graph_in_the_given_order(blobs):
    X, y = blobs[0][:40], blobs[2][:40]
    y[4] = 0
    model = HuberGLR().fit(X, y)
    np.testing.assert_array_equal(model.graph_.toarray(), GLR().fit(X, y).graph_.toarray())
    L = laplacian(model.graph_.toarray())

    def loss(flat):
        F = flat.reshape(40, 3)
        misfit = np.linalg.norm((F - one_hot(y))[y >= 0], axis=1)
        return np.where(misfit < 0.3, misfit**2, 0.6 * misfit - 0.09).sum() + np.sum(F * (L @ F))

    best = minimize(loss, np.zeros(120), method="BFGS").x
    np.testing.assert_allclose(model.scores_.ravel(), best, atol=1e-3)
    assert model.trust_[:15].argmin() == 4


def test_a_subclass_clones_pickles_and_shares_its_graph(blobs):
    X, truth, y = blobs
    calls = []
    model = HuberGLR(graph=lambda rows: calls.append(1) or rbf_kernel(rows)).fit(X, y)
    other = model.with_labels(y, delta=9.0)
    assert len(calls) == 1
    expected = GLR(1.0, graph="precomputed").fit(rbf_kernel(X), y).scores_
    np.testing.assert_allclose(other.scores_, expected, atol=1e-6)
    np.testing.assert_allclose(other.propagate(one_hot(y)), expected, atol=1e-6)
    stored = pickle.loads(pickle.dumps(clone(HuberGLR()).fit(X, y)))
    assert stored.score(X + 0.01, truth) > 0.9


@pytest.mark.parametrize("method", [GFHF, GLR, GLRMCC, LNP])
def test_a_callable_sees_the_given_order_and_equals_its_precomputed_graph(method, blobs):
    X, _, y = blobs
    W = rbf_kernel(X) * np.random.default_rng(0).random((120, 120))

    def known(rows):
        np.testing.assert_array_equal(rows, X)
        return sparse.coo_matrix(W)

    model, expected = method(graph=known).fit(X, y), method(graph="precomputed").fit(W, y)
    np.testing.assert_allclose(model.scores_, expected.scores_, atol=1e-6)
    np.testing.assert_array_equal(model.predict(X), model.transduction_)


def test_laprls_takes_a_callable(blobs):
    X, _, y = blobs
    own = LapRLS(n_neighbors=3).fit(X, y)
    np.testing.assert_allclose(LapRLS(graph=lambda _: own.graph_).fit(X, y).scores_, own.scores_)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (lambda X: np.ones((5, 5)), "5 nodes"),
        (lambda X: X @ X.T, "negative weight"),
        (lambda X: np.full((120, 120), np.nan), "NaN"),
        (np.ones((120, 120)), "function from rows to weights"),
    ],
)
def test_a_bad_graph_names_its_cause(blobs, graph, cause):
    with pytest.raises(ValueError, match=cause):
        GLR(graph=graph).fit(blobs[0], blobs[2])


@pytest.mark.parametrize("method", SEVEN)
def test_cosine_is_the_fit_to_rows_of_unit_length(method, blobs):
    X, _, y = blobs
    lengths = 10.0 ** np.random.default_rng(0).uniform(-20, 3, (120, 1))
    model, unit = method(metric="cosine").fit(X * lengths, y), method().fit(normalize(X), y)
    np.testing.assert_allclose(model.scores_, unit.scores_, atol=1e-4)
    np.testing.assert_array_equal(model.predict(7 * (X + 0.1)), unit.predict(normalize(X + 0.1)))


def test_an_empty_row_is_no_hub_under_cosine():
    X = np.vstack([np.random.default_rng(0).normal(size=(99, 200)), np.zeros(200)])
    model = LNP(3, nonnegative=False, metric="cosine").fit(X, np.arange(100) % 2)
    nearest = np.argsort(-cosine_similarity(X[:99]), axis=1)[:, 1:4]
    found = np.nonzero(model.graph_.toarray()[:99])[1].reshape(99, 3)
    np.testing.assert_array_equal(found, np.sort(nearest))


class Directed(GLR):
    directed = True

    def solve(self, graph, targets, labelled):
        return np.linalg.solve(np.diag(labelled) + self.zeta * laplacian(graph.toarray()), targets)


def test_directed_weights_reach_solve_unsymmetrised(blobs):
    X, _, y = blobs
    W = LNP(30).fit(X, y).graph_
    expected = np.linalg.solve(np.diag(y >= 0) + 0.1 * laplacian(W.toarray()), one_hot(y))
    for graph, given in [("precomputed", W), (lambda _: W, X)]:
        np.testing.assert_allclose(Directed(0.1, graph=graph).fit(given, y).scores_, expected)


def test_a_solver_for_undirected_graphs_refuses_a_directed_one(blobs):
    class Lopsided(GLR):
        def build_graph(self, X):
            return sparse.triu(super().build_graph(X))

    with pytest.raises(ValueError, match="needs symmetric"):
        Lopsided().fit(blobs[0], blobs[2])


@pytest.mark.parametrize("method", SEVEN)
def test_hooks_that_only_call_super_change_nothing(method, blobs):
    class Same(method):
        def build_graph(self, X):
            return super().build_graph(X)

        def solve(self, graph, targets, labelled):
            return super().solve(graph, targets, labelled)

    X, truth, y = blobs
    model, plain = Same().fit(X, y), method().fit(X, y)
    np.testing.assert_allclose(model.scores_, plain.scores_, atol=1e-6)
    assert model.score(X + 0.01, truth) > 0.9


def test_super_works_on_other_rows_and_other_graphs(blobs):
    class FirstTwo(GLR):
        def build_graph(self, X):
            return super().build_graph(X[:, :2])

        def solve(self, graph, targets, labelled):
            return super().solve(3 * graph, targets, labelled)

    X, _, y = blobs
    expected = GLR(0.3).fit(X[:, :2], y).scores_
    np.testing.assert_allclose(FirstTwo(0.1).fit(X, y).scores_, expected, atol=1e-6)


def test_a_subclass_of_sanfsp_reads_its_codes(blobs):
    class OneStep(SANFSP):
        def solve(self, graph, targets, labelled):
            return targets + self.cached("codes", lambda: self.codes_).weights @ targets

    X, _, y = blobs
    model = OneStep().fit(X, y)
    expected = one_hot(y) + SANFSP().fit(X, y).graph_ @ one_hot(y)
    reached = expected.any(axis=1)
    np.testing.assert_array_equal(model.unreached_, ~reached)
    np.testing.assert_allclose(model.scores_[reached], expected[reached])
    assert model.predict(X[:3] + 0.01).shape == (3,)


def test_a_new_parameter_of_a_new_graph_cannot_change_without_it(blobs):
    class Dense(GLR):
        def __init__(self, zeta=None, gamma=1.0):
            super().__init__(zeta)
            self.gamma = gamma

        def build_graph(self, X):
            return rbf_kernel(X, gamma=self.gamma) - np.eye(len(X))

    X, _, y = blobs
    model = Dense().fit(X, y).with_labels(y, zeta=0.1)
    with pytest.raises(ValueError, match="gamma"):
        model.with_labels(y, gamma=2.0)


@pytest.mark.parametrize("wrong", [lambda Y: Y[:, 0], lambda Y: Y * np.nan])
def test_scores_of_the_wrong_shape_or_not_finite_are_refused(blobs, wrong):
    class Broken(GraphClassifier):
        def solve(self, graph, targets, labelled):
            return wrong(targets)

    with pytest.raises(ValueError, match="finite scores of shape"):
        Broken().fit(blobs[0], blobs[2])
