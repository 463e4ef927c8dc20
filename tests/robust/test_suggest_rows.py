import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs

from sslkit import RobustPropagation, suggest_rows
from sslkit.estimators.robust import active


def only(truth, rows):
    return np.where(np.isin(np.arange(len(truth)), rows), truth, -1)


@pytest.mark.parametrize("n_taken", [0, 3])
def test_lazy_medoids_equal_plain_greedy_ones(n_taken):
    rng = np.random.default_rng(0)
    Z, weights = rng.normal(size=(120, 3)), rng.random(120)
    D, chosen = cdist(Z, Z), list(range(n_taken))
    for _ in range(10):
        chosen.append(np.argmin([weights @ D[[*chosen, j]].min(axis=0) for j in range(120)]))
    found = active.medoids(Z, weights, np.arange(120) < n_taken, 10)
    assert found.tolist() == chosen[n_taken:]


@pytest.mark.parametrize("sizes", [[900, 85, 15], [18_000, 1_900, 100]])
def test_small_classes_are_found_with_no_labels(sizes):
    X, truth = make_blobs(sizes, centers=7 * np.eye(3, 8), random_state=0)
    assert set(truth[suggest_rows(X, 20)]) == {0, 1, 2}


def test_suggested_labels_beat_as_many_random_ones_on_digits():
    X, truth = load_digits(return_X_y=True)
    model = RobustPropagation().fit(X, only(truth, suggest_rows(X, 20)))
    draws = [np.random.default_rng(seed).permutation(len(X))[:20] for seed in range(3)]
    random = [model.with_labels(only(truth, rows)).transduction_ == truth for rows in draws]
    assert np.mean(model.transduction_ == truth) > np.mean(random) + 0.05


def test_the_next_batch_goes_to_a_cluster_with_no_label_and_to_undecided_rows():
    X, blob = make_blobs([200] * 3, centers=[[0, 0], [4, 0], [2, 9]], shuffle=False, random_state=0)
    y = only(blob, [*range(15), *range(200, 215)])
    rows = suggest_rows(X, 30, y)
    assert (y[rows] == -1).all()
    assert blob[rows[0]] == 2
    confidence = RobustPropagation().fit(X[:400], y[:400]).label_distributions_.max(axis=1)
    assert confidence[rows[rows < 400]].mean() < np.quantile(confidence, 0.25)


@pytest.mark.parametrize(
    "y", [None, [-1] * 12, [None] * 12, ["a"] + [None] * 11, [0, 1] + [-1] * 10]
)
def test_every_row_is_suggested_once_whatever_the_labels_and_duplicates(y, monkeypatch):
    monkeypatch.setattr(active, "BATCH_ROWS", 5)
    X = np.repeat([[0.0], [1], [5], [9]], 3, axis=0)
    free = [row for row in range(12) if y is None or y[row] in (-1, None)]
    rows = suggest_rows(X, len(free), y)
    assert sorted(rows) == free
    assert len(set(X[rows[:3], 0])) == 3


def test_any_form_and_order_of_the_rows_gives_the_same_rows():
    X = make_blobs(200, 4, random_state=0)[0]
    rows, order = suggest_rows(X, 8), np.random.default_rng(0).permutation(200)
    for form in sparse.csr_array, pd.DataFrame:
        np.testing.assert_array_equal(suggest_rows(form(X), 8), rows)
    np.testing.assert_array_equal(order[suggest_rows(X[order], 8)], rows)
    np.testing.assert_array_equal(suggest_rows(X, 3), rows[:3])


def test_edges_reveal_groups_that_the_features_do_not():
    X, groups = np.random.default_rng(0).normal(size=(120, 60)), np.arange(120) % 4
    for rows in X, None:
        assert len(set(groups[suggest_rows(rows, 4, edges=groups[:, None] == groups)])) == 4


@pytest.mark.parametrize(
    ("n", "y", "message"),
    [(0, None, "whole"), (2.5, None, "whole"), (3, [0, 1, -1, -1], "only 2"), (1, [0], "lengths")],
)
def test_bad_arguments_are_refused(n, y, message):
    with pytest.raises(ValueError, match=message):
        suggest_rows(np.eye(4), n, y)
