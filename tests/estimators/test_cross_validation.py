"""Folds that keep groups apart, and predictions for held-out labels."""

import networkx as nx
import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sslkit import GFHF, GLR, LabelledKFold, held_out_probabilities


@pytest.mark.parametrize("seed", range(5))
def test_no_row_of_a_tested_group_is_in_training(seed):
    rng = np.random.default_rng(seed)
    groups, y = rng.choice(list("abcdefghijkl"), 200), rng.integers(-1, 3, 200)
    y[groups == "a"] = -1
    y[np.flatnonzero(groups == "b")[:2]] = 7
    folds = list(LabelledKFold(3).split(y, y, groups))
    for train, test in folds:
        np.testing.assert_array_equal(train, np.flatnonzero(~np.isin(groups, groups[test])))
    tested = np.sort(np.concatenate([test for _, test in folds]))
    np.testing.assert_array_equal(tested, np.flatnonzero((y >= 0) & (groups != "b")))


@pytest.mark.parametrize(
    ("groups", "cause"),
    [([0, 1] * 3, "groups whose"), ([0, 1], "each of"), ([None] * 6, "each of")],
)
def test_too_few_groups_or_missing_ones_are_refused(groups, cause):
    y = [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match=cause):
        list(LabelledKFold(3).split(y, y, groups))


@pytest.mark.parametrize("routing", [False, True])
def test_scikit_learn_passes_the_groups_on(blobs, routing):
    X, _, y = blobs
    given = {"groups": np.arange(120) % 5}
    with config_context(enable_metadata_routing=routing):
        options = {"params": given} if routing else given
        result = cross_validate(GLR(), X, y, cv=LabelledKFold(), return_indices=True, **options)
    assert [len(rows) for rows in result["indices"]["train"]] == [96] * 5


def test_a_held_out_row_gets_what_a_fit_without_its_label_gives(estimator, blobs):
    X, _, y = blobs
    table = held_out_probabilities(estimator(), X, y, cv=3)
    assert table.index.tolist() == list(range(15))
    _, test = next(LabelledKFold(3).split(X, y))
    y[test] = -1
    expected = estimator().fit(X, y).label_distributions_[test]
    np.testing.assert_allclose(table.loc[test], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "groups"),
    [(make_pipeline(StandardScaler(), GLR()), None), (GLR(), np.arange(120) % 4)],
)
def test_pipelines_and_groups_are_fitted_without_the_rows(blobs, model, groups):
    X, _, y = blobs
    table = held_out_probabilities(model, X, y, cv=2, groups=groups)
    train, test = next(LabelledKFold(2).split(X, y, groups))
    expected = clone(model).fit(X[train], y[train]).predict_proba(X[test])
    np.testing.assert_allclose(table.loc[test], expected)


def test_held_out_nodes_of_a_network():
    y = {0: "a", 1: "a", 5: "b", 6: "b"}
    table = held_out_probabilities(GFHF(graph="precomputed"), nx.path_graph(7), y, cv=2)
    assert table.idxmax(axis=1).to_dict() == y
