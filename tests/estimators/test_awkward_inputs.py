"""Inputs that break label propagation tools, tried on every estimator."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.metrics import pairwise_distances_argmin

from sslkit import GFHF, SizeLimitError, UnreachedRowsWarning

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


def assert_probabilities(rows):
    assert (rows >= 0).all()
    np.testing.assert_allclose(rows.sum(axis=1), 1)


@pytest.mark.parametrize("n_features", [2, 4, 30])
def test_a_blob_without_labels_is_unreached(estimator, n_features):
    rng = np.random.default_rng(0)
    near = rng.normal(size=(60, n_features))
    X = np.vstack([near, rng.normal(size=(50, n_features)) + 1_000])
    y = np.full(110, -1)
    by_side = np.argsort(near.sum(axis=1))
    y[by_side[:3]], y[by_side[-3:]] = 0, 1
    with pytest.warns(UnreachedRowsWarning, match="50 of 110"):
        model = estimator().fit(X, y)
    np.testing.assert_array_equal(model.unreached_, np.arange(110) >= 60)
    np.testing.assert_array_equal(model.scores_[60:], model.scores_[[by_side[-1]] * 50])
    np.testing.assert_array_equal(model.transduction_[60:], model.transduction_[by_side[-1]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_search_in_parts_finds_the_nearest_reached_rows(monkeypatch, form):
    monkeypatch.setattr("sslkit.estimators.graph_model.LARGE_VALUES", 0)
    rng = np.random.default_rng(0)
    X = np.pad(rng.normal(size=(400, 8)), [(0, 0), (0, 50)])
    X[100:, 8] = 10
    model = GFHF().fit(form(X), [0, 1, 2] * 3 + [-1] * 391)
    nearest = pairwise_distances_argmin(X[100:], X[:100])
    np.testing.assert_array_equal(model.scores_[100:], model.scores_[nearest])


def test_unreached_rows_of_a_graph_take_the_prior(graph_estimator):
    graph = np.kron(np.eye(2), np.ones((6, 6)))
    with pytest.warns(UnreachedRowsWarning, match="6 of 12"):
        model = graph_estimator(graph="precomputed").fit(graph, [0, 1, 1, 1] + [-1] * 8)
    np.testing.assert_allclose(model.label_distributions_[6:], [[0.25, 0.75]] * 6)
    np.testing.assert_allclose(model.predict_proba(np.zeros((1, 12))), [[0.25, 0.75]])


@pytest.mark.parametrize("distance", [1e6, 1e30])
def test_a_far_query_gets_probabilities(estimator, blobs, distance):
    X, _, y = blobs
    assert_probabilities(estimator().fit(X, y).predict_proba(np.full((1, 4), distance)))


def test_gfhf_draws_a_ramp_along_a_chain():
    chain = sparse.diags_array([np.ones(999)] * 2, offsets=[-1, 1])
    model = GFHF(graph="precomputed").fit(chain, [0] + [-1] * 998 + [1])
    np.testing.assert_allclose(model.scores_[:, 1], np.linspace(0, 1, 1_000), atol=1e-7)


def test_pixels_give_the_same_labels_in_either_range(estimator):
    X, truth = load_digits(return_X_y=True)
    X, y = X[:200] * 15, np.where(np.arange(200) < 30, truth[:200], -1)
    labels = estimator().fit_predict(X.astype(np.uint8), y)
    np.testing.assert_array_equal(estimator().fit_predict(X / 255, y), labels)
    assert (labels == truth[:200]).mean() > 0.85


@pytest.mark.parametrize(
    "spell",
    [
        lambda names: [name or -1 for name in names],
        lambda names: np.array([name or -1 for name in names], dtype=object),
        lambda names: np.array([name or -1 for name in names]),
        lambda names: np.array([name or -1.0 for name in names]),
        lambda names: np.array([name or np.nan for name in names]),
        lambda names: np.array([name or "-1" for name in names], dtype=bytes),
        lambda names: np.array([name or "-1" for name in names], dtype=np.dtypes.StringDType()),
        lambda names: np.ma.masked_equal([name or "z" for name in names], "z"),
        lambda names: tuple(name or np.nan for name in names),
        lambda names: pd.Series(names),
        lambda names: pd.Series(names, dtype="string"),
        lambda names: pd.Series(names, dtype="category"),
    ],
)
def test_text_labels(estimator, blobs, spell):
    X, _, y = blobs
    model = estimator().fit(X, spell([["a", "b", "c", None][code] for code in y]))
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.transduction_.tolist() == ["abc"[code] for code in estimator().fit_predict(X, y)]


@pytest.mark.parametrize("dtype", ["float", "Int64"])
def test_missing_numbers_are_unlabelled(estimator, blobs, dtype):
    X, _, y = blobs
    column = pd.Series(y, dtype=dtype).mask(y < 0)
    np.testing.assert_array_equal(estimator().fit_predict(X, column), estimator().fit_predict(X, y))


@pytest.mark.parametrize("dtype", ["Int64", "category"])
def test_whole_numbers_with_gaps_stay_whole(blobs, dtype):
    X, _, y = blobs
    column = pd.Series(y + 2**60, dtype=dtype).mask(y < 0)
    assert (GFHF(unlabelled=pd.NA).fit(X, column).classes_ - 2**60).tolist() == [0, 1, 2]


@pytest.mark.parametrize("signs", [(-1.0, 1.0), ("-1", "1"), ("-1", "+1"), ("-1.0", "1.0")])
def test_signs_are_refused_however_they_are_written(blobs, signs):
    X, truth, _ = blobs
    with pytest.raises(ValueError, match="-1 marks unlabelled"):
        GFHF().fit(X, np.where(truth == 0, *signs))


def test_signs_are_refused_until_another_marker_is_chosen(estimator, blobs):
    X, truth, _ = blobs
    signs = np.where(truth == 0, -1, 1)
    with pytest.raises(ValueError, match="-1 marks unlabelled.*unlabelled=0"):
        estimator().fit(X, signs)
    signs[30:] = 0
    assert estimator(unlabelled=0).fit(X, signs).classes_.tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda X, y: (X, np.full(len(y), -1)), "no labelled row"),
        (lambda X, y: (np.where(X > 3, np.nan, X), y), "NaN"),
        (lambda X, y: (np.where(X > 3, np.inf, X), y), "infinity"),
        (lambda X, y: (X, y[:-1]), "120 rows and 119 labels"),
        (lambda X, y: (X, ["a", 1] * 60), "mixes text and numbers"),
        (lambda X, y: (X * 1e200, y), "Rescale"),
        (lambda X, y: (X * 1e-200, y), "Rescale"),
    ],
)
def test_bad_input_names_its_cause(estimator, blobs, damage, cause):
    X, _, y = blobs
    with pytest.raises(ValueError, match=cause):
        estimator().fit(*damage(X, y))


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "container", [sparse.csr_matrix, np.float32, pd.DataFrame, read_only, np.asfortranarray]
)
def test_containers_agree_and_stay_untouched(estimator, blobs, container):
    X, _, y = blobs
    given, labels = container(X), y.copy()
    model, plain = estimator().fit(given, labels), estimator().fit(X, y)
    np.testing.assert_array_equal(model.transduction_, plain.transduction_)
    np.testing.assert_array_equal(model.predict(given), plain.predict(X))
    assert not (sparse.csr_array(given) != sparse.csr_array(container(X))).nnz
    np.testing.assert_array_equal(labels, y)


def test_fewer_rows_than_neighbours(estimator):
    X = np.array([[0, 0], [0.1, 0.2], [5, 5], [5.2, 5.1]])
    model = estimator().fit(X, [0, -1, 1, -1])
    assert model.transduction_.tolist() == [0, 0, 1, 1]
    assert estimator().fit(X[[0, 2]], [0, 1]).predict_proba(X).shape == (4, 2)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("copies", [2, 15])
def test_repeated_rows(estimator, blobs, copies):
    X, truth, y = (np.concatenate([part[:45]] * copies) for part in blobs)
    y[45:] = -1
    model = estimator().fit(X, y)
    assert not model.graph_.diagonal().any()
    assert_probabilities(model.label_distributions_)
    assert (model.transduction_ == truth).mean() > 0.85


def test_rows_that_are_all_equal(estimator):
    assert_probabilities(estimator().fit(np.ones((20, 3)), [0, 1] + [-1] * 18).label_distributions_)


def test_a_labelled_outlier_has_edges(estimator, blobs):
    X, _, y = blobs
    X[0] = 500
    model = estimator().fit(X, y)
    assert abs(model.graph_[[0]]).sum() > 0
    assert not model.unreached_[0]


def test_an_asymmetric_graph_keeps_the_larger_weight(graph_estimator):
    graph = np.random.default_rng(0).random((12, 12))
    y = [0, 1] + [-1] * 10
    model = graph_estimator(graph="precomputed").fit(graph, y)
    expected = np.maximum(graph, graph.T) * (1 - np.eye(12))
    np.testing.assert_allclose(model.graph_.toarray(), expected)
    with pytest.raises(ValueError, match="negative weight"):
        model.fit(graph - 0.1, y)


@pytest.mark.parametrize("n_features", [2, 10])
@pytest.mark.parametrize("prior", [None, {0: 9, 1: 1}])
def test_unequal_classes_beat_guessing(estimator, n_features, prior):
    truth = (np.arange(500) % 10 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(500, n_features))
    X[:, 0] += 4.5 * truth
    labels = estimator(class_prior=prior).fit_predict(X, np.where(np.arange(500) < 50, truth, -1))
    assert (labels == truth)[50:].mean() > 0.93


def test_a_prior_sets_the_shares_of_the_predictions(estimator):
    X = np.random.default_rng(0).uniform(size=(300, 2))
    y = np.full(300, -1)
    by_side = np.argsort(X[:, 0])
    y[by_side[:4]], y[by_side[-4:]] = 0, 1
    model = estimator(class_prior=[0.7, 0.3]).fit(X, y)
    assert model.transduction_.mean() == pytest.approx(0.3, abs=0.03)
    with pytest.raises(ValueError, match="class_prior"):
        model.with_labels(y, class_prior=[1.0])


def test_a_series_of_shares_is_read_by_its_index(blobs):
    X, _, y = blobs
    counts = pd.Series([2] * 6 + [0] * 3 + [1]).value_counts()
    labels = GFHF(class_prior=counts).fit_predict(X, y)
    np.testing.assert_allclose(np.bincount(labels) / len(y), [0.3, 0.1, 0.6], atol=0.02)
    with pytest.raises(ValueError, match="class_prior"):
        GFHF(class_prior="uniform").fit(X, y)


def test_input_past_every_limit_is_refused_before_it_is_read(estimator):
    X = np.broadcast_to(np.nan, (20_000_000, 15))
    with pytest.raises(SizeLimitError, match="at most"):
        estimator().fit(X, np.broadcast_to(0, len(X)))


@pytest.mark.parametrize("bad", [0, "all", 1.5, True])
def test_a_bad_number_of_workers_is_refused_on_small_data_too(estimator, blobs, bad):
    X, _, y = blobs
    with pytest.raises(ValueError, match="n_jobs"):
        estimator(n_jobs=bad).fit(X, y)


def test_true_is_not_a_count(blobs):
    X, _, y = blobs
    with pytest.raises(ValueError, match="n_neighbors"):
        GFHF(n_neighbors=True).fit(X, y)
