"""Few labels, hubs and repeated rows do not hand every row to one class."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import KNeighborsClassifier

from sslkit import GFHF, GLR, GLRMCC, LNP, SANFSP, LapRLS
from sslkit.estimators.probabilities import balancing_factors

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")

THREE = [GLR, GFHF, GLRMCC]


def first_labels(truth, counts):
    y = np.full(len(truth), -1)
    for label, count in enumerate(counts):
        y[np.flatnonzero(truth == label)[:count]] = label
    return y


def accuracy(model, truth):
    return (model.transduction_ == truth).mean()


def nearest_label_accuracy(X, y, truth):
    return KNeighborsClassifier(1).fit(X[y >= 0], y[y >= 0]).score(X, truth)


@pytest.fixture(scope="module")
def digits():
    return load_digits(return_X_y=True)


@pytest.mark.parametrize(
    "model", [GLR(), GFHF(), GLRMCC(), SANFSP(), LNP(alpha=0.9999)], ids=lambda m: type(m).__name__
)
def test_uneven_labels_beat_the_nearest_label_and_leave_the_scores_alone(model, digits):
    X, truth = digits
    y = first_labels(truth, [1, 5] * 5)
    plain = model.fit(X, y).with_labels(y, decision="argmax")
    assert accuracy(model, truth) > nearest_label_accuracy(X, y, truth)
    assert accuracy(model, truth) > accuracy(plain, truth)
    np.testing.assert_array_equal(model.scores_, plain.scores_)
    np.testing.assert_array_equal(plain.transduction_, plain.scores_.argmax(axis=1))
    assert (model.predict(X + 0.01) == model.transduction_).mean() > 0.93


@pytest.mark.parametrize("method", THREE)
def test_dense_cosine_affinities(method, digits):
    X, truth = digits[0][:400], digits[1][:400]
    W = cosine_similarity(X)
    model = method(graph="precomputed").fit(W, first_labels(truth, [5] * 10))
    assert accuracy(model, truth) > 0.8
    assert accuracy(model, model.predict(W)) > 0.9


@pytest.mark.parametrize("method", THREE)
def test_a_graph_with_hubs(method):
    rng = np.random.default_rng(0)
    truth, pull = np.arange(4_000) % 2, rng.pareto(1.5, 4_000) + 1
    sources, targets = rng.choice(4_000, (2, 50_000), p=pull / pull.sum())
    kept = (truth[sources] == truth[targets]) | (rng.random(50_000) < 0.15)
    edges = np.column_stack([sources, targets])[kept]
    model = method(graph="precomputed").fit(edges, first_labels(truth, [3, 3]))
    assert accuracy(model, truth) > 0.9


@pytest.mark.parametrize("method", THREE)
@pytest.mark.parametrize(("apart", "counts"), [(7, [5, 5]), (2.5, [95, 5])])
def test_a_large_class_is_not_split_to_match_a_small_one(method, apart, counts):
    X, truth = make_blobs([950, 50], centers=[[0, 0], [apart, 0]], random_state=0)
    assert accuracy(method().fit(X, first_labels(truth, counts)), truth) > 0.95


@pytest.fixture(scope="module")
def answers():
    """Eight yes/no answers from two kinds of people: at most 256 different rows among 6,000."""
    rng, truth = np.random.default_rng(0), np.arange(6_000) % 2
    return rng.random((6_000, 8)) < np.where(truth[:, None] == np.arange(8) % 2, 0.9, 0.1), truth


@pytest.mark.parametrize(
    "model",
    [GLR(), GFHF(), GLRMCC(), LNP(), SANFSP(), GLR(weights="inverse"), GFHF(graph="radius")],
    ids=repr,
)
def test_repeated_rows_do_not_split_the_graph(model, answers):
    X, truth = answers
    y = first_labels(truth, [10, 10])
    model.fit(X, y)
    assert model.unreached_.mean() < 0.01
    assert accuracy(model, truth) > 0.98
    np.testing.assert_array_equal(model.predict(X)[y < 0], model.transduction_[y < 0])


def test_laprls_joins_repeated_rows_too(answers):
    X, truth = answers[0][:600], answers[1][:600]
    graph = LapRLS().fit(X, first_labels(truth, [3, 3])).graph_
    assert sparse.csgraph.connected_components(graph)[0] == 1


def test_the_scores_solve_the_papers_system_on_repeated_rows(answers):
    X, truth = answers
    y = first_labels(truth, [40, 40])
    model = GLR(0.5).fit(X, first_labels(truth[::-1], [3, 3])).with_labels(y)
    F, Y = model.scores_, y[:, None] == np.arange(2)
    np.testing.assert_allclose(
        (y >= 0)[:, None] * F + 0.5 * laplacian(model.graph_) @ F, Y, atol=1e-4
    )
    np.testing.assert_allclose(F, GLR(0.5).fit(X, y).scores_, atol=1e-6)


@pytest.mark.parametrize("method", [*THREE, LNP])
@pytest.mark.parametrize("lone", [0, 1])
def test_labels_on_equal_rows_vote(method, lone):
    X = np.repeat(np.arange(6.0), 12)[:, None]
    y = np.r_[lone, [1 - lone] * 9, [-1] * 61, lone]
    assert method().fit_predict(X, y)[10:12].tolist() == [1 - lone] * 2


@pytest.mark.parametrize("prior", [[0.6, 0.2, 0.2], [0.2, 0.4, 0.4]])
def test_a_prior_holds_across_parts_of_the_graph(estimator, prior):
    X, truth = load_iris(return_X_y=True)
    model = estimator(class_prior=prior).fit(X, np.where(np.arange(150) % 10 == 0, truth, -1))
    np.testing.assert_allclose(np.bincount(model.transduction_) / 150, prior, atol=0.02)
    np.testing.assert_allclose(np.bincount(model.predict(X)) / 150, prior, atol=0.12)


def test_balancing_reaches_the_shares_of_many_classes():
    rng = np.random.default_rng(0)
    probabilities, prior = rng.dirichlet(np.ones(40), 4_000), rng.dirichlet(np.full(40, 5))
    classes = (probabilities * balancing_factors(probabilities, prior)).argmax(axis=1)
    np.testing.assert_allclose(np.bincount(classes), 4_000 * prior, atol=3)
