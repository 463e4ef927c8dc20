"""GLR, GFHF and LNP against PyGSP and against graphs built by hand."""

import numpy as np
import pygsp
import pytest
from scipy.spatial.distance import cdist

from sslkit import GFHF, GLR, GLRMCC, LNP

LINE = np.array([[0.0], [1.0], [3.0], [7.0]])
ENDS = [0, -1, -1, 1]


@pytest.mark.parametrize("zeta", [0, 0.05, 3.0])
def test_glr_and_gfhf_agree_with_pygsp(zeta):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = np.where(np.arange(300) < 30, rng.integers(3, size=300), -1)
    distances = cdist(X, X, "sqeuclidean") + np.diag(np.full(300, np.inf))
    near = distances <= np.sort(distances, axis=1)[:, [7]]
    graph = pygsp.graphs.Graph(np.exp(-distances / 0.8**2) * (near | near.T))
    targets = np.eye(3)[y] * (y >= 0)[:, None]
    expected = pygsp.learning.regression_tikhonov(graph, targets, y >= 0, tau=zeta)
    model = GLR(zeta, n_neighbors=8, width=0.8) if zeta else GFHF(n_neighbors=8, width=0.8)
    # PyGSP iterates to a relative residual of 1e-5 when tau is positive.
    np.testing.assert_allclose(model.fit(X, y).scores_, expected, atol=2e-3 if zeta else 1e-7)


def test_glr_on_two_nodes():
    model = GLR(zeta=0.5, graph="precomputed").fit([[0, 1], [1, 0]], [0, 1])
    np.testing.assert_allclose(model.scores_, [[0.75, 0.25], [0.25, 0.75]])


@pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")
@pytest.mark.parametrize(
    ("options", "edges"),
    [
        ({"n_neighbors": 1, "weights": "inverse"}, {(0, 1): 1, (1, 2): 1 / 2, (2, 3): 1 / 4}),
        (
            {"n_neighbors": 1, "width": 2},
            {(0, 1): np.exp(-1 / 4), (1, 2): np.exp(-1), (2, 3): np.exp(-4)},
        ),
        (
            {"n_neighbors": 2, "weights": "gaussian"},
            {(0, 1): np.exp(-4 / 9), (0, 2): np.exp(-4), (1, 2): np.exp(-16 / 9)}
            | {(2, 3): np.exp(-16 / 9), (1, 3): np.exp(-4)},
        ),
        ({"graph": "radius", "radius": 2}, {(0, 1): np.exp(-1), (1, 2): np.exp(-4)}),
        (
            {"graph": "radius", "radius": 3, "weights": "inverse"},
            {(0, 1): 1, (1, 2): 1 / 2, (0, 2): 1 / 3},
        ),
        ({"graph": "radius", "radius": 2, "weights": "linear"}, {(0, 1): 1, (1, 2): 1}),
    ],
)
def test_graphs_on_a_line(options, edges):
    expected = np.zeros((4, 4))
    for (a, b), weight in edges.items():
        expected[a, b] = expected[b, a] = weight
    np.testing.assert_allclose(GLR(**options).fit(LINE, ENDS).graph_.toarray(), expected)


def test_the_default_graph_of_a_ring_shares_each_degree_evenly():
    angles = np.arange(12) * np.pi / 6
    model = GLR(n_neighbors=2).fit(np.c_[np.cos(angles), np.sin(angles)], [0, 1] + [-1] * 10)
    step = np.roll(np.eye(12), 1, axis=1)
    np.testing.assert_allclose(model.graph_.toarray(), (step + step.T) / 2)


def test_the_default_graph_rescales_both_directions_and_has_no_hubs():
    X = np.random.default_rng(0).normal(size=(300, 50))
    distances = cdist(X, X, "sqeuclidean") + np.diag(np.full(300, np.inf))
    farthest = np.sort(distances, axis=1)[:, [9]]
    own = np.exp(-4 * distances / farthest) * (distances <= farthest)
    expected = own + own.T
    assert expected.sum(axis=1).max() > 5 * np.median(expected.sum(axis=1))
    for _ in range(3):
        expected /= np.sqrt(np.outer(expected.sum(axis=1), expected.sum(axis=1)))
    graph = GLR().fit(X, np.arange(300) % 2).graph_.toarray()
    np.testing.assert_allclose(graph, expected)
    np.testing.assert_array_equal(graph, graph.T)
    np.testing.assert_allclose(graph.sum(axis=1), 1, atol=0.5)


def test_a_new_row_is_the_weighted_mean_of_its_neighbours():
    model = GFHF(n_neighbors=2, weights="inverse").fit([[0.0], [4.0]], [0, 1])
    np.testing.assert_allclose(model.predict_proba([[1.0], [4.0]]), [[0.75, 0.25], [0, 1]])


def test_a_fixed_width_still_ranks_neighbours_far_from_the_data():
    assert GLR(width=0.1).fit(LINE, ENDS).predict([[-1e3], [1e3]]).tolist() == [0, 1]


@pytest.mark.parametrize("nonnegative", [True, False])
def test_lnp_solves_its_fixed_point(nonnegative):
    # Row 0 lies outside its neighbours, so only signed weights can rebuild it.
    first = [0, 1, 0] if nonnegative else [0, 1.5, -0.5]
    last = [0, 1, 0] if nonnegative else [-2, 3, 0]
    weights = np.array([first, [2 / 3, 0, 1 / 3], last])
    model = LNP(2, alpha=0.2, ridge=1e-9, nonnegative=nonnegative).fit(LINE[:3], [0, 1, 1])
    np.testing.assert_allclose(model.graph_.toarray(), weights, atol=1e-5)
    expected = np.linalg.solve(np.eye(3) - 0.2 * weights, 0.8 * np.eye(2)[[0, 1, 1]])
    np.testing.assert_allclose(model.scores_, expected, atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        GLR(zeta=-1),
        GLR(zeta=np.nan),
        GFHF(n_neighbors=0),
        GFHF(graph="rbf"),
        GLRMCC(sigma=0),
        LNP(alpha=1),
    ],
    ids=repr,
)
def test_a_bad_argument_is_named(model):
    name = repr(model).split("(")[1].split("=")[0]
    with pytest.raises(ValueError, match=name):
        model.fit(LINE, ENDS)


def test_soft_labels_spread_linearly():
    model = GFHF(n_neighbors=1, weights="inverse").fit(LINE, ENDS)
    scores = model.propagate([[0.5, 0.5], [0, 0], [0, 0], [0, 1]])
    np.testing.assert_allclose(scores[:, 1], 0.5 + LINE[:, 0] / 14)
    np.testing.assert_allclose(model.scores_[:, 1], LINE[:, 0] / 7)


def test_a_far_query_leaves_the_others_inverse_weights_alone():
    model = GFHF(n_neighbors=2, weights="inverse").fit([[0.0], [4.0]], [0, 1])
    np.testing.assert_allclose(model.predict_proba([[1.0], [1e6]])[0], [0.75, 0.25])
