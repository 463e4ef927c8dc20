import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_blobs, make_circles, make_moons

from sslkit import RobustPropagation, SizeLimitError
from sslkit.datasets import choose_per_class, hide_labels, mislabel
from sslkit.estimators.robust.pagerank import PageRank
from sslkit.reference import robust as reference


def few(truth, count, seed=0):
    return hide_labels(truth, choose_per_class(truth, count, np.random.default_rng(seed)))


def test_spread_agrees_with_cvxpy_on_real_data():
    X, truth = load_wine(return_X_y=True)
    y = mislabel(few(truth, 5), 3, np.random.default_rng(0))
    model = RobustPropagation().fit(X, y)
    expected = reference.spread(model.graph_.toarray(), y, model.label_weights_, model.leak_)
    np.testing.assert_allclose(model.spread_, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "shape",
    [
        make_circles(500, noise=0.04, factor=0.5, random_state=0),
        make_moons(400, noise=0.05, random_state=0),
        make_moons(6_000, noise=0.05, random_state=0),
    ],
    ids=["circles", "moons", "long moons"],
)
def test_one_label_fills_a_curved_class(shape, seed):
    X, truth = shape
    assert np.mean(RobustPropagation().fit_predict(X, few(truth, 1, seed)) == truth) > 0.97


@pytest.mark.parametrize(("n_classes", "count"), [(2, 10), (5, 10), (3, 100)])
def test_plainly_wrong_labels_are_found_and_overruled(n_classes, count):
    X, truth = make_blobs(600, 8, centers=n_classes, cluster_std=2.0, random_state=0)
    y = mislabel(few(truth, count), n_classes * count // 10, np.random.default_rng(0))
    model = RobustPropagation().fit(X, y)
    assert model.label_weights_[(y >= 0) & (y != truth)].max() < 0.1
    assert model.label_weights_[y == truth].min() > 0.8
    assert (model.label_weights_[y < 0] == 0).all()
    np.testing.assert_array_equal(model.transduction_, truth)
    np.testing.assert_array_equal(model.with_labels(y, sigma=None).transduction_[y >= 0], y[y >= 0])


def test_class_sizes_are_estimated_from_equal_numbers_of_labels():
    truth = np.repeat([0, 1], [540, 60])
    X = np.random.default_rng(0).normal(size=(600, 10)) + 1.3 * truth[:, None]
    model = RobustPropagation().fit(X, few(truth, 5))
    scores = [np.mean(model.with_labels(few(truth, 5, s)).transduction_ == truth) for s in range(5)]
    assert np.mean(scores) > 0.94


def test_each_column_of_a_table_may_have_its_own_unit():
    X, truth = load_wine(return_X_y=True)
    y = few(truth, 3)
    found = RobustPropagation().fit_predict(X, y)
    rescaled = RobustPropagation().fit_predict(X * np.logspace(-6, 6, 13), y)
    np.testing.assert_array_equal(found, rescaled)
    assert np.mean(found == truth) > 0.9


@pytest.mark.parametrize(("copies", "jitter"), [(2, 0.0), (40, 0.0), (2, 1e-6), (3, 1e-6)])
def test_copies_and_near_copies_do_not_break_the_graph(copies, jitter):
    X, truth = make_moons(300, noise=0.05, random_state=0)
    X, truth = np.repeat(X, copies, axis=0), np.repeat(truth, copies)
    X += jitter * np.random.default_rng(0).normal(size=X.shape)
    assert np.mean(RobustPropagation().fit_predict(X, few(truth, 5)) == truth) > 0.95


def test_a_wild_row_does_not_set_the_metric():
    X, truth = make_blobs(400, 5, centers=3, random_state=1)
    X[0] = 1e9
    np.testing.assert_array_equal(RobustPropagation().fit_predict(X, few(truth, 3))[1:], truth[1:])


def test_many_faint_columns_of_noise_are_not_amplified():
    X, truth = make_blobs(200, 5, centers=3, random_state=1)
    X = np.hstack([X, np.random.default_rng(0).normal(scale=0.1, size=(200, 2_000))])
    assert np.mean(RobustPropagation().fit_predict(X, few(truth, 3)) == truth) > 0.98


def test_work_does_not_grow_with_the_labels(monkeypatch):
    X, truth = make_blobs(1_000, 5, centers=2, random_state=0)
    model, columns, solve = RobustPropagation().fit(X, few(truth, 1)), [], PageRank.__call__

    def counting(self, sources):
        columns.append(sources.shape[1])
        return solve(self, sources)

    monkeypatch.setattr(PageRank, "__call__", counting)
    model.with_labels(few(truth, 450))
    assert columns == [64, 2, 2]


@pytest.mark.parametrize(
    "bad",
    [{"sigma": value} for value in (0, 1e-200, 1e200, "4")]
    + [{"leak": value} for value in (-1, 1e-300, 1e200, np.nan)]
    + [{"experts": value} for value in ((), "graph", ("graph", "trees"), None)]
    + [{"mixture": "yes"}, {"graph": "knn"}, {"n_neighbors": 0}],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        RobustPropagation(**bad).fit(np.eye(4), [0, 1, -1, -1])


def test_too_many_classes_or_neighbours_are_refused():
    X, y = np.arange(5_000.0)[:, None], np.arange(5_000) // 2
    with pytest.raises(SizeLimitError, match="2,000 classes"):
        RobustPropagation().fit(X, y)
    with pytest.raises(SizeLimitError, match="500 neighbours"):
        RobustPropagation(501).fit(X, y % 2)


def test_targets_that_leave_out_a_class_are_refused():
    model = RobustPropagation().fit(np.eye(4), [0, 1, 2, -1])
    with pytest.raises(ValueError, match="every class"):
        model.propagate(np.eye(4, 3) * [1, 0, 1])


@pytest.mark.parametrize(
    "extreme", [{"sigma": 1e-3}, {"sigma": 1e6}, {"leak": 1e-9}, {"leak": 1e6}]
)
def test_the_ends_of_each_range_work(extreme):
    X, truth = make_blobs(200, centers=[[0, 0], [6, 0]], random_state=0)
    assert np.mean(RobustPropagation(**extreme).fit_predict(X, few(truth, 8)) == truth) > 0.95


@pytest.mark.parametrize("expert", ["graph", "forest", "kernel"])
def test_each_expert_can_work_alone(expert):
    X, truth = load_wine(return_X_y=True)
    model = RobustPropagation(experts=(expert,), mixture=False).fit(X, few(truth, 8))
    assert list(model.expert_weights_) == [expert, "prior"]
    assert np.mean(model.transduction_ == truth) > 0.9


def test_a_function_may_build_the_graph():
    X, truth = load_wine(return_X_y=True)
    same = 1.0 * (truth[:, None] == truth)
    model = RobustPropagation(graph=lambda rows: same).fit(X, few(truth, 1))
    np.testing.assert_array_equal(model.transduction_, truth)


def test_fitted_rows_are_predicted_as_they_were_labelled():
    X, truth = load_wine(return_X_y=True)
    model = RobustPropagation().fit(X, few(truth, 3))
    np.testing.assert_allclose(model.predict_proba(X), model.label_distributions_)


def test_trust_decides_between_two_sources_of_labels():
    X, truth = make_blobs(300, centers=[[0, 0], [8, 0]], random_state=0)
    y, trust = np.full(300, -1), np.full(300, np.nan)
    y[:8], trust[:8] = truth[:8], 10
    y[8:28], trust[8:28] = 1 - truth[8:28], 0.1
    model = RobustPropagation().fit(X, y, sample_weight=trust)
    assert np.mean(model.transduction_ == truth) > 0.98
    assert model.label_weights_[8:28].max() <= 0.01
    assert np.mean(model.with_labels(y).transduction_ == truth) < 0.5
    np.testing.assert_allclose(model.with_labels(y, trust).scores_, model.scores_)


def test_a_weight_of_zero_removes_a_label_and_equal_weights_change_nothing():
    X, truth = load_wine(return_X_y=True)
    y = few(truth, 4)
    kept = (y != 2) & (np.arange(len(y)) != np.flatnonzero(y == 0)[0])
    weighted = RobustPropagation().fit(X, y, sample_weight=3.0 * kept)
    removed = RobustPropagation().fit(X, np.where(kept, y, -1))
    assert weighted.classes_.tolist() == [0, 1]
    assert weighted.classes_.dtype == removed.classes_.dtype
    np.testing.assert_allclose(weighted.scores_, removed.scores_)


@pytest.mark.parametrize(
    "weights", [[1, 1], [1, -1, 1, 1], [1, np.nan, 1, 1], [0, 0, 1, 1], "abcd"]
)
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        RobustPropagation().fit(np.eye(4), [0, 1, -1, -1], sample_weight=weights)


@pytest.fixture(scope="module")
def network():
    """Features and edges that each say little of the class."""
    rng, truth = np.random.default_rng(0), np.arange(450) % 3
    X = rng.normal(size=(450, 60)) + 1.4 * np.eye(3, 60)[truth]
    chances = np.where(truth[:, None] == truth, 0.02, 0.002)
    return X, truth, np.argwhere(np.triu(rng.random((450, 450)) < chances, 1))


def test_edges_and_features_beat_either_alone(network):
    X, truth, edges = network
    y = few(truth, 10)
    both = RobustPropagation().fit(X, y, edges=edges)
    alone = RobustPropagation().fit_predict(X, y)
    with pytest.warns(UserWarning, match="unreached"):
        linked = RobustPropagation(graph="precomputed").fit_predict(edges, y)
    scores = [np.mean(found == truth) for found in (both.transduction_, alone, linked)]
    assert scores[0] > max(scores[1:]) + 0.03
    restored = pickle.loads(pickle.dumps(both))
    np.testing.assert_allclose(restored.with_labels(y).scores_, both.scores_)
    assert restored.score(X + 0.01, truth) > 0.8


def test_edges_may_come_in_any_form(network):
    X, truth, edges = network
    y, names = few(truth, 10), np.array([f"paper {row}" for row in range(450)])
    expected = RobustPropagation().fit_predict(X, y, edges=edges)
    frame = pd.DataFrame(X, index=names)
    for rows, form in [
        (X, nx.Graph(edges[::-1].tolist())),
        (X, nx.to_scipy_sparse_array(nx.compose(nx.empty_graph(450), nx.Graph(edges.tolist())))),
        (frame, nx.Graph(names[edges].tolist())),
        (frame, names[edges]),
        (frame, edges),
    ]:
        np.testing.assert_array_equal(
            RobustPropagation().fit_predict(rows, y, edges=form), expected
        )


def test_bad_edges_are_refused():
    with pytest.raises(ValueError, match="node 9"):
        RobustPropagation().fit(np.eye(4), [0, 1, -1, -1], edges=[(0, 9)])
    with pytest.raises(ValueError, match="beside features"):
        RobustPropagation(graph="precomputed").fit(np.ones((4, 4)), [0, 1, -1, -1], edges=[(0, 1)])


def test_a_network_may_have_no_edges():
    X, truth = load_wine(return_X_y=True)
    assert np.mean(RobustPropagation().fit_predict(X, few(truth, 5), edges=[]) == truth) > 0.9
