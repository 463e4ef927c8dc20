"""Sparse rows, float32, tables, networks, and labels in the types that people have them in."""

import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel

from sslkit import GFHF, GLR, LNP, SANFSP, SRLSC
from sslkit.estimators.networks import read_network

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


def documents(n_rows, n_columns):
    """Word counts on three topics, which use 60 of the columns."""
    rng, truth = np.random.default_rng(0), np.arange(n_rows) % 3
    words = rng.integers(30, size=(n_rows, 12)) + 15 * truth[:, None]
    entries = rng.uniform(1, 2, words.size), (np.repeat(np.arange(n_rows), 12), words.ravel())
    X = sparse.csr_array(entries, shape=(n_rows, n_columns))
    return X, truth, np.where(np.arange(n_rows) < 30, truth, -1)


def assert_sparse_equals_dense(model):
    X, _, y = documents(90, 200)
    X = X[np.r_[:80, 40:50]]
    new = (X[:9] + X[3:12]) / 2.1
    scores, expected = model.fit(X.toarray(), y).scores_, model.predict_proba(new)
    np.testing.assert_allclose(model.fit(X, y).scores_, scores, atol=1e-4)
    np.testing.assert_allclose(model.predict_proba(new.toarray()), expected, atol=5e-3)


@pytest.mark.parametrize(
    "model",
    [
        GLR(metric="cosine", class_prior=[1, 2, 3]),
        GLR(weights="linear", graph="radius"),
        GFHF(weights="inverse"),
        LNP(),
        SANFSP(None, local_share=0.5, reject_below=0.3),
        SRLSC(),
        SRLSC(coding="linear"),
    ],
    ids=repr,
)
def test_sparse_rows_give_the_dense_fit(model):
    assert_sparse_equals_dense(model)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_sparse_rows_are_never_made_dense(estimator):
    X, truth, y = documents(600, 2_000_000)
    model = estimator()
    assert peak_bytes(lambda: model.fit(X, y).predict(X)) < 8 * 600 * 2_000_000 / 10
    assert (model.transduction_ == truth).mean() > 0.85


def test_float32_rows_are_stored_as_they_are(blobs):
    X, _, y = blobs
    wide = np.tile(X, 500).astype(np.float32)
    assert len(pickle.dumps(GLR().fit(wide, y))) < 1.2 * wide.nbytes


@pytest.mark.parametrize("scale", [1e-30, 1e30])
@pytest.mark.parametrize("model", [GLR(metric="cosine"), GLR(class_prior=[1, 1, 4])], ids=repr)
def test_float32_rows_whose_squares_leave_its_range(blobs, model, scale):
    X, _, y = blobs
    expected = model.fit_predict(X, y)
    np.testing.assert_array_equal(model.fit_predict(np.float32(X * scale), y), expected)


@pytest.fixture
def table(blobs):
    X, truth, y = blobs
    frame = pd.DataFrame(
        {
            "mass": np.where(np.arange(120) % 7, 1_000 * X[:, 0], np.nan),
            "island": np.array(["Dream", "Biscoe", "Torgersen"])[truth],
            "tall": X[:, 1] > 1.5,
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(X[:, 2], unit="D"),
            "note": [f"{['grey', 'black', 'blue'][k]} bird, ring {i}" for i, k in enumerate(truth)],
        }
    )
    return frame, truth, y


def test_a_mixed_table_fits_and_predicts_with_gaps_and_new_categories(estimator, table):
    frame, truth, y = table
    model = pickle.loads(pickle.dumps(estimator().fit(frame[:90], y[:90])))
    new = frame[90:].copy()
    new.loc[90, "island"], new.loc[91, ["island", "note", "seen"]] = "Ross", None
    assert model.score(new, truth[90:]) >= 0.9
    assert model.encoder_.kinds_ == ["number", "category", "flag", "date", "text"]
    with pytest.raises(ValueError, match="island"):
        model.predict(new.drop(columns="island"))
    assert model.fit(frame[["tall"]] * 1.0, y).encoder_ is None


@pytest.mark.parametrize("dtype", [float, "Float64", object])
def test_a_gap_in_a_new_row_takes_the_median_of_a_complete_table(blobs, dtype):
    X, _, y = blobs
    frame = pd.DataFrame(X, columns=list("abcd"))
    model, new = GLR().fit(frame, y), frame[:5].astype(dtype)
    new.loc[:, "b"] = new["b"].mask(new.index >= 0)
    expected = model.predict_proba(frame[:5].assign(b=frame["b"].median()))
    np.testing.assert_allclose(model.predict_proba(new), expected)


@pytest.fixture
def club():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"member {node}")
    return graph, [{0: "Hi", 33: "Officer"}.get(node) for node in range(34)]


def test_a_networkx_graph_or_its_edges_give_the_fit_to_its_matrix(graph_estimator, club):
    graph, y = club
    model, by_node = graph_estimator(graph="precomputed"), pd.Series(y, list(graph))
    W = nx.to_scipy_sparse_array(graph)
    expected, predicted = model.fit(W, y).scores_, model.predict(W)
    edges = sparse.triu(W)
    for given, labels in [
        (list(zip(edges.row, edges.col, edges.data, strict=True)), y),
        (nx.to_pandas_edgelist(graph), by_node),
        (graph, y),
        (nx.DiGraph(graph), by_node[::-1]),
        (graph, {"member 33": "Officer", "member 0": "Hi"}),
    ]:
        np.testing.assert_allclose(model.fit(given, labels).scores_, expected, atol=1e-6)
    np.testing.assert_allclose(model.with_labels(by_node.dropna()).scores_, expected, atol=1e-6)
    np.testing.assert_array_equal(model.predict(graph), predicted)


def test_networks_by_hand():
    graph = nx.MultiGraph([(2, 0), (2, 0), (1, 1, {"weight": 5})])
    assert read_network(graph, 3).toarray().tolist() == [[0, 0, 2], [0, 5, 0], [2, 0, 0]]
    assert read_network([(0, 1), (1, 2)], 3).toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    grid = nx.grid_2d_graph(1, 3)
    scores = GFHF(graph="precomputed").fit(grid, {(0, 0): 0, (0, 2): 1}).scores_
    np.testing.assert_allclose(scores[:, 1], [0, 0.5, 1])


@pytest.mark.parametrize(
    ("network", "y", "cause"),
    [
        (nx.Graph([(2, 0), (0, 1)]), [0, 1, -1], "dict from node to label"),
        (nx.path_graph(3), {0: 0, 7: 1}, "such as 7"),
        (nx.path_graph(3), [0, 1], "3 rows and 2 labels"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), [0, 1], "must be a number"),
        ([(1, 2), (2, 3)], [0, 1, -1], "node 3"),
        ([("a", "b"), ("b", "c")], [0, 1, -1], "row numbers"),
        ([(0, 1, -1.0)], [0, 1, -1], "negative weight"),
        (np.ones((4, 5)), [0, 1, -1, -1], "square"),
    ],
)
def test_a_bad_network_names_its_cause(network, y, cause):
    with pytest.raises(ValueError, match=cause):
        GLR(graph="precomputed").fit(network, y)


def test_a_network_is_not_taken_for_rows(club):
    with pytest.raises(ValueError, match='graph="precomputed"'):
        GLR().fit(*club)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "cosine"])
def test_distances_are_refused_as_a_graph(graph_estimator, blobs, metric):
    X, _, y = blobs
    with pytest.raises(ValueError, match="distances"):
        graph_estimator(graph="precomputed").fit(pairwise_distances(X, metric=metric), y)


@pytest.mark.parametrize("gamma", [1e-6, 1e-2, 1])
def test_affinities_with_a_zero_diagonal_are_not_taken_for_distances(blobs, gamma):
    X, truth, y = blobs
    model = GLR(graph="precomputed").fit(rbf_kernel(X, gamma=gamma) - np.eye(120), y)
    assert (model.transduction_ == truth).mean() > 0.8


LINE = [[0], [1], [2], [7], [8], [9]]
NAMES = ["ash", None, None, None, None, "oak"]


@pytest.mark.parametrize(
    ("y", "cause", "marker", "classes"),
    [
        (np.array([0, -1, -1, -1, -1, 1]).astype(np.uint8), "unlabelled=255", 255, [0, 1]),
        (np.array([0, -1, -1, -1, -1, 1]).astype(np.uint64), "uint64", 2**64 - 1, [0, 1]),
        (np.array(NAMES).astype(str), 'unlabelled="None"', "None", ["ash", "oak"]),
        (pd.Series(map(str, NAMES)), 'unlabelled=""', "", ["None", "ash", "oak"]),
        ([-1, np.nan, 0, np.nan, np.nan, 1], "unlabelled=None", None, [-1, 0, 1]),
        (["-1", None, "0", None, None, "1"], "unlabelled=None", None, ["-1", "0", "1"]),
    ],
)
def test_ambiguous_labels_are_refused_with_advice_that_works(y, cause, marker, classes):
    with pytest.raises(ValueError, match=cause):
        GFHF().fit(LINE, y)
    assert GFHF(unlabelled=marker).fit(LINE, y).classes_.tolist() == classes


@pytest.mark.parametrize("gap", ["nan", "<NA>"])
@pytest.mark.parametrize("dtype", [str, object])
def test_gaps_that_were_turned_into_text_stay_gaps(gap, dtype):
    y = np.array([name or gap for name in NAMES], dtype=dtype)
    assert GFHF().fit(LINE, y).classes_.tolist() == ["ash", "oak"]


def test_none_is_a_class_beside_real_gaps():
    model = GFHF(n_neighbors=2).fit(LINE, ["None", None, None, None, None, "Severe"])
    assert model.score(LINE, ["None"] * 3 + ["Severe"] * 3) == 1


def test_a_chunked_arrow_dictionary_keeps_its_gaps():
    pa = pytest.importorskip("pyarrow")
    column = pa.chunked_array(
        [pa.array(part).dictionary_encode() for part in (NAMES[:2], NAMES[2:])]
    )
    series = pd.Series(column, dtype=pd.ArrowDtype(column.type))
    for y in column, series:
        np.testing.assert_array_equal(GFHF().fit(LINE, y).scores_, GFHF().fit(LINE, NAMES).scores_)


def test_one_labelled_class_is_refused(estimator):
    with pytest.raises(ValueError, match="only one class, 'ash'"):
        estimator().fit(LINE, ["ash", "ash", None, None, None, None])
