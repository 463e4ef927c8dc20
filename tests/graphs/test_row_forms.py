"""Sparse and float32 rows give what their dense float64 values give, without such a copy."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from sslkit import feature_line_codes
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.linear_neighbourhoods import reconstruction_weights
from sslkit.graphs.regularisers import local_laplacian
from sslkit.graphs.search import NeighbourSearch


def words(n_rows=160, n_columns=400, seed=0):
    """Rows with a few common columns and many rare ones, that float32 holds exactly."""
    rng = np.random.default_rng(seed)
    stored = rng.random((n_rows, n_columns)) < 2 / np.arange(2, n_columns + 2)
    return (stored * rng.random(stored.shape, dtype=np.float32)).astype(float)


def unsorted_with_repeats(X):
    entries = sparse.csr_array(X[:, ::-1])
    halves = np.repeat(entries.data / 2, 2), np.repeat(X.shape[1] - 1 - entries.indices, 2)
    return sparse.csr_matrix((*halves, 2 * entries.indptr), shape=X.shape)


FORMS = {
    "csr": sparse.csr_array,
    "float32 csc": lambda X: sparse.csc_matrix(X, dtype=np.float32),
    "unsorted": unsorted_with_repeats,
    "float32": lambda X: X.astype(np.float32),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@forms
@pytest.mark.parametrize(
    "kind", ["plain", "binary", "timestamp", "empty rows", "tiny", "no values"]
)
def test_neighbours_are_those_of_a_full_sort(form, kind):
    X = words()
    if kind == "binary":
        X = np.sign(X)
    elif kind == "timestamp":
        X[:, 0] = 2.0**23 + np.arange(len(X)) % 3
    elif kind == "empty rows":
        X[::7] = 0
    elif kind != "plain":
        X *= 2.0**-80 if kind == "tiny" else 0
    points, new = X[:130], X[130:]
    search = NeighbourSearch(form(points))
    own = cdist(points, points, "sqeuclidean") + np.diag(np.full(130, np.inf))
    other = cdist(new, points, "sqeuclidean")
    for queries, table in (None, own), (form(new), other), (new, other):
        found, order = search.query(6, queries), np.argsort(table, axis=1, kind="stable")[:, :6]
        np.testing.assert_array_equal(found.indices, order)
        np.testing.assert_allclose(found.squared_distances, np.sort(table)[:, :6], rtol=1e-12)


@forms
def test_weights_codes_and_balls_match_the_dense_ones(form):
    X, new = words(110), words(9, seed=1)
    indices = NeighbourSearch(X).query(8).indices
    np.testing.assert_allclose(
        reconstruction_weights(form(X), indices), reconstruction_weights(X, indices), atol=1e-9
    )
    for n_candidates in None, 12:
        for queries, formed in (None, None), (new, form(new)), (new, new):
            expected = feature_line_codes(X, n_candidates, queries=queries)
            codes = feature_line_codes(form(X), n_candidates, queries=formed)
            np.testing.assert_allclose(
                codes.weights.toarray(), expected.weights.toarray(), atol=1e-6
            )
    inside = cdist(X, X, "sqeuclidean")
    np.testing.assert_allclose(
        NeighbourSearch(form(X)).within(2.0).toarray(), inside * (inside <= 4), atol=1e-9
    )


def test_duplicates_and_patches_of_sparse_rows():
    X = np.repeat(words(4), [1, 3, 1, 2], axis=0)
    assert Duplicates.of(sparse.csr_array(X)).sizes.tolist() == [1, 3, 1, 2]
    patches = [np.array([0, 1, 4]), np.array([5, 0])]
    np.testing.assert_allclose(
        local_laplacian(sparse.csr_array(X), patches, 0.5).toarray(),
        local_laplacian(X, patches, 0.5).toarray(),
    )


def peak_bytes(work):
    work()  # Compiling allocates too.
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_sparse_rows_are_never_made_dense():
    X = sparse.hstack([words(300), sparse.csr_array((300, 500_000))], format="csr")
    dense_bytes = 8 * 300 * 500_000
    assert peak_bytes(lambda: (feature_line_codes(X, 10), feature_line_codes(X))) < dense_bytes / 20


def test_float32_rows_are_not_copied():
    rng = np.random.default_rng(0)
    X = rng.random((1_200, 8), dtype=np.float32) @ rng.normal(size=(8, 4_200)).astype(np.float32)
    assert peak_bytes(lambda: NeighbourSearch(X, n_jobs=1).query(5)) < X.nbytes
