import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sslkit import GLR, LabelledKFold
from sslkit.estimators.probabilities import to_probabilities

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")

EXPECTED_FAILURES = {
    "check_classifiers_classes": "It uses -1 as a class, and -1 marks unlabelled rows. "
    "scikit-learn exempts its own semi-supervised estimators by name.",
    **{
        f"check_sample_weight_equivalence_on_{form}_data": "RobustPropagation's sample_weight is "
        "trust in a label, not a count of rows: a row of weight 0 stays in the graph, unlabelled."
        for form in ("dense", "sparse")
    },
}


def test_check_estimator(estimator):
    results = check_estimator(estimator(), expected_failed_checks=EXPECTED_FAILURES, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_pipeline_clone_and_pickle(estimator, blobs):
    X, truth, y = blobs
    pipeline = make_pipeline(StandardScaler(), estimator()).fit(X[:90], y[:90])
    expected = pipeline.predict_proba(X[90:])
    assert pipeline.score(X[90:], truth[90:]) > 0.85
    np.testing.assert_allclose(pickle.loads(pickle.dumps(pipeline)).predict_proba(X[90:]), expected)
    np.testing.assert_allclose(clone(pipeline).fit(X[:90], y[:90]).predict_proba(X[90:]), expected)


def test_grid_search(estimator, blobs):
    X, _, y = blobs
    grid = {"class_prior": [[1, 1, 1], [100, 1, 1]]}
    search = GridSearchCV(estimator(), grid, cv=LabelledKFold(3), error_score="raise").fit(X, y)
    assert search.best_params_ == {"class_prior": [1, 1, 1]}


def test_folds_keep_unlabelled_rows_in_training_and_test_each_label_once():
    y = np.append(np.arange(500) % 2, np.full(10_000, -1))
    folds = list(LabelledKFold().split(y, y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(500))
    for train, test in folds:
        assert (y[train] == -1).sum() == 10_000
        assert np.bincount(y[test]).tolist() == [50, 50]
        assert not set(train) & set(test)


def test_score_skips_unlabelled_rows(estimator, blobs):
    X, _, y = blobs
    model = estimator().fit(X, y)
    claimed = model.predict(X)
    claimed[4:], claimed[0] = -1, (claimed[0] + 1) % 3
    assert model.score(X, claimed) == 0.75


def test_with_labels_equals_a_fresh_fit_and_leaves_the_original(estimator, blobs):
    X, truth, y = blobs
    model = estimator().fit(X, y)
    before = model.predict_proba(X + 0.1)
    other = np.where((np.arange(120) > 100) & (truth < 2), truth, -1)
    again, fresh = model.with_labels(other), estimator().fit(X, other)
    np.testing.assert_allclose(again.scores_, fresh.scores_, atol=1e-7)
    np.testing.assert_allclose(
        again.predict_proba(X + 0.1), fresh.predict_proba(X + 0.1), atol=1e-7
    )
    np.testing.assert_array_equal(model.predict_proba(X + 0.1), before)


def test_with_labels_refuses_to_change_the_graph(blobs):
    X, _, y = blobs
    with pytest.raises(ValueError, match="n_neighbors"):
        GLR().fit(X, y).with_labels(y, n_neighbors=3)


def test_negative_scores_become_probabilities():
    scores = np.array([[3.0, -1.0, 1.0], [-1.0, -4.0, -3.0], [0.0, 0.0, 0.0]])
    prior = np.array([0.2, 0.3, 0.5])
    expected = [[0.75, 0, 0.25], [0.75, 0, 0.25], prior]
    np.testing.assert_allclose(to_probabilities(scores, prior), expected)


def test_a_failed_fit_leaves_the_fitted_model_whole(estimator, blobs):
    X, _, y = blobs
    model = estimator().fit(X, y)
    before = model.predict_proba(X + 0.1)
    with pytest.raises(ValueError, match="lengths"):
        model.fit(X[:50, :2], y)
    np.testing.assert_array_equal(model.predict_proba(X + 0.1), before)
