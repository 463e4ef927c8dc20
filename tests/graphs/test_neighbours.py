from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sslkit import SizeLimitError
from sslkit.graphs.search import NeighbourSearch, neighbours


def by_sorting(points, k, queries=None):
    distances = cdist(points if queries is None else queries, points, "sqeuclidean")
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return order, np.take_along_axis(distances, order, axis=1)


@pytest.mark.parametrize("n_features", [2, 40])
@pytest.mark.parametrize("separation", [0, 1e7])
def test_distances_are_exact_even_between_far_clusters(n_features, separation):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, n_features))
    points[::2] += separation
    for queries in (None, points[:20] + rng.normal(size=(20, n_features))):
        found = NeighbourSearch(points).query(7, queries)
        np.testing.assert_allclose(found.squared_distances, by_sorting(points, 7, queries)[1], 2e-5)


@pytest.mark.parametrize("n_features", [4, 7])
def test_ties_go_to_the_lower_index_in_any_units(n_features):
    grid = np.array(list(product([0.0, 1.0, 2.0], repeat=n_features)))
    grid = np.random.default_rng(0).permutation(grid)[:500]
    expected = by_sorting(grid, 9)[0]
    for points in (grid, grid / 255 + 3, (grid / 10).astype(np.float32)):
        np.testing.assert_array_equal(NeighbourSearch(points).query(9).indices, expected)


@pytest.mark.parametrize("n_features", [2, 20])
def test_a_repeated_row_is_never_its_own_neighbour(n_features):
    found = NeighbourSearch(np.ones((30, n_features))).query(5)
    assert (found.indices != np.arange(30)[:, None]).all()
    assert (found.indices >= 0).all()


def test_a_ball_keeps_equal_rows_and_its_boundary():
    pairs = NeighbourSearch(np.array([[0.0], [0.0], [2.0], [9.0]])).within(2.0)
    assert np.diff(pairs.indptr).tolist() == [2, 2, 2, 0]
    np.testing.assert_allclose(pairs.toarray()[2], [4, 4, 0, 0])


def test_too_many_edges_are_refused():
    search = NeighbourSearch(np.arange(20_000.0)[:, None])
    with pytest.raises(SizeLimitError, match="n_neighbors"):
        search.query(19_000)
    with pytest.raises(SizeLimitError, match="radius"):
        search.within(1e9)


@pytest.mark.parametrize(("n_features", "separation"), [(12, 0), (100, 0), (12, 1e7)])
def test_a_large_search_is_repeatable_and_finds_nearly_all(monkeypatch, n_features, separation):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 1_000)
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3_200, n_features)) / np.arange(1, n_features + 1) ** 0.8
    points[::2] += separation
    points, new = points[:3_000], points[3_000:]
    search = NeighbourSearch(points, n_jobs=2)
    for queries in (new, None):
        found, true = search.query(10, queries).indices, by_sorting(points, 10, queries)[0]
        assert (found[:, :, None] == true[:, None, :]).any(axis=2).mean() >= 0.95
    np.testing.assert_array_equal(NeighbourSearch(points, n_jobs=1).query(10).indices, found)


def test_a_large_search_fills_the_list_of_a_lone_outlier(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 100)
    points = np.repeat(np.random.default_rng(0).normal(size=(30, 8)), [1] * 10 + [40] * 20, axis=0)
    assert NeighbourSearch(points).query(10).indices.min() >= 0
