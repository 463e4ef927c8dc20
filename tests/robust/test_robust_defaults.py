"""Inputs on which a default fit must be right, and honest about where it may not be."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import roc_auc_score

from sslkit import RobustPropagation
from sslkit.datasets import choose_per_class, hide_labels, load_balance_scale, load_tic_tac_toe

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


def few(truth, count, seed=0):
    return hide_labels(truth, choose_per_class(truth, count, np.random.default_rng(seed)))


def accuracies(X, truth, label_sets):
    model = RobustPropagation().fit(X, label_sets[0])
    return np.array([np.mean(model.with_labels(y).transduction_ == truth) for y in label_sets])


@pytest.fixture(scope="module")
def digits():
    X, truth = load_digits(return_X_y=True)
    return RobustPropagation().fit(X, few(truth, 10)), X, truth


def test_clean_moons_stay_right_with_many_rows():
    X, truth = make_moons(50_000, noise=0.08, random_state=0)
    assert accuracies(X, truth, [few(truth, 10, seed) for seed in range(3)]).min() > 0.99


def test_a_label_with_no_evidence_against_it_stands():
    X, blob = make_blobs(
        [100] * 3, centers=[[0, 0], [20, 0], [40, 0]], shuffle=False, random_state=0
    )
    truth, y = np.array([1, 0, 1])[blob], np.full(300, -1)
    rows = [0, 1, 2, 100, 101, 102, 200]
    y[rows] = truth[rows]
    model = RobustPropagation().fit(X, y)
    np.testing.assert_array_equal(model.transduction_, truth)
    assert model.label_weights_[200] > 0.8


def penguins(rng):
    """Three species told apart by four measurements, with a year, a sex and an island beside."""
    truth = np.repeat([0, 1, 2], [150, 70, 120])
    means = np.array([[39, 18.3, 190, 3700], [49, 18.4, 196, 3730], [47.5, 15, 217, 5080]])
    male = rng.integers(2, size=340)
    X = means[truth] + (rng.normal(size=(340, 4)) + 1.8 * male[:, None]) * [2.2, 0.8, 5.5, 300]
    island = np.where(truth == 0, rng.integers(3, size=340), truth)
    return X, rng.integers(2007, 2010, size=340), np.c_[np.eye(3)[island], np.eye(2)[male]], truth


def test_columns_with_few_values_do_not_shatter_the_graph():
    X, year, categories, truth = penguins(np.random.default_rng(0))
    for extra, count in (year, 5), (categories, 5), (np.c_[year, categories], 20):
        label_sets = [few(truth, count, seed) for seed in range(4)]
        assert accuracies(np.c_[X, extra], truth, label_sets).mean() > 0.95


def test_unequal_classes_beat_guessing_the_large_one():
    X, truth = make_blobs([950, 50], centers=[[0, 0], [2.5, 0]], random_state=0)
    draws = np.random.default_rng(0).random((6, 1_000)) < 0.1
    assert accuracies(X, truth, [np.where(d, truth, -1) for d in draws]).mean() > 0.955


def test_a_class_that_nobody_labelled_gets_low_confidence(digits):
    model, _, truth = digits
    y = np.where(truth == 9, -1, few(truth, 10))
    confidence = model.with_labels(y).label_distributions_.max(axis=1)
    assert np.mean(confidence[truth == 9] > 0.99) < 0.05
    assert roc_auc_score(truth != 9, confidence) > 0.95


def test_a_cluster_that_no_label_reaches_gets_no_confidence():
    X, blob = make_blobs([100] * 3, centers=[[0, 0], [12, 0], [30, 0]], random_state=0)
    model = RobustPropagation().fit(X, np.where(blob == 2, -1, few(blob, 10)))
    assert (model.transduction_[blob == 2] == 1).all()
    assert model.label_distributions_[blob == 2].max() < 0.51


def test_confidence_matches_accuracy(digits):
    model, _, truth = digits
    for count in 1, 3, 10:
        fits = [model.with_labels(few(truth, count, seed)) for seed in range(3)]
        confidence = np.mean([fit.label_distributions_.max(axis=1) for fit in fits])
        assert confidence == pytest.approx(
            np.mean([f.transduction_ == truth for f in fits]), abs=0.1
        )


def test_a_new_row_far_from_the_data_gets_low_confidence():
    X, truth = make_blobs(300, centers=[[0, 0], [8, 0]], random_state=0)
    model = RobustPropagation().fit(X, few(truth, 10))
    near, far = model.predict_proba([[8.2, 0.1], [40, 5]]).max(axis=1)
    assert near > 0.95
    assert far < 0.55


def test_a_misspelt_class_is_the_doubtful_label():
    X, truth = make_blobs(200, centers=[[0, 0], [9, 0]], random_state=0)
    names = np.array(["cat", "dog"], dtype=object)[truth]
    y = np.where(few(truth, 10) >= 0, names, None)
    typo = np.flatnonzero(y == "cat")[0]
    y[typo] = "cta"
    model = RobustPropagation().fit(X, y)
    assert model.label_weights_[typo] < 0.3
    assert np.sort(model.label_weights_[pd.notna(y)])[1] > 0.9
    assert np.mean(model.transduction_ == names) > 0.98


def test_among_identical_rows_the_lone_label_is_the_doubtful_one():
    model = RobustPropagation().fit(np.ones((12, 3)), [0] * 9 + [1, -1, -1])
    assert model.label_weights_[9] < 0.3 < 0.8 < model.label_weights_[:9].min()
    assert (model.transduction_ == 0).all()


def test_a_rare_class_of_its_own_keeps_its_only_label():
    X, truth = make_blobs([300, 300, 15], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    y = np.where(truth == 2, -1, few(truth, 15))
    y[truth.argmax()] = 2
    model = RobustPropagation().fit(X, y)
    assert model.label_weights_[y == 2] > 0.8
    np.testing.assert_array_equal(model.transduction_, truth)


def test_one_column_among_many_is_found():
    X = np.random.default_rng(0).normal(size=(800, 20))
    truth = (X[:, 7] > 0).astype(int)
    model = RobustPropagation().fit(X[:600], few(truth[:600], 50))
    assert np.mean(model.transduction_ == truth[:600]) > 0.93
    assert model.score(X[600:], truth[600:]) > 0.93


@pytest.mark.parametrize("told_by", ["text", "number"])
def test_neither_a_text_nor_the_numbers_beside_it_drown_the_other(told_by):
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    topic = truth if told_by == "text" else rng.integers(2, size=400)
    words = np.c_[
        rng.integers(900, size=(400, 10)),
        900 + 40 * topic[:, None] + rng.integers(40, size=(400, 5)),
    ]
    frame = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    frame["a"] += 5 * truth * (told_by == "number")
    spelling = ["".join(letters) for letters in product("abcdefghij", repeat=3)]
    frame["text"] = [" ".join(spelling[word] for word in row) for row in words]
    assert np.mean(RobustPropagation().fit_predict(frame, few(truth, 15)) == truth) > 0.93


def test_an_island_takes_the_nearest_class_whatever_the_units():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [10, 10], [9, 4]], 40, axis=0)
    X, y = centres + 0.05 * rng.normal(size=centres.shape), np.full(120, -1)
    y[:3], y[40:43] = 0, 1
    for unit in 1, 1e4:
        model = RobustPropagation().fit(X * [1, unit], y)
        assert model.unreached_[80:].all()
        assert (model.transduction_[80:] == 1).all()


def test_new_sparse_rows_are_never_made_dense(monkeypatch):
    X = random_array((200, 5000), density=0.01, format="csr", random_state=0)
    model = RobustPropagation().fit(X, np.where(np.arange(200) < 10, np.arange(200) % 2, -1))
    widths, toarray = [], csr_array.toarray
    monkeypatch.setattr(csr_array, "toarray", lambda A: widths.append(A.shape[1]) or toarray(A))
    assert np.array_equal(model.predict(X), model.transduction_)
    assert X.shape[1] not in widths


@pytest.mark.parametrize("load", [load_balance_scale, load_tic_tac_toe])
@pytest.mark.parametrize("count", [5, 20])
def test_rounding_does_not_choose_among_axes_of_equal_variance(load, count):
    data = load()
    given = few(data.y, count)
    beliefs = [
        RobustPropagation().fit(data.X * unit, given).label_distributions_ for unit in (1, 0.7)
    ]
    np.testing.assert_allclose(*beliefs, atol=1e-8)
