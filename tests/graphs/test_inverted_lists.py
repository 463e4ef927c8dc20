import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sslkit.graphs.search.inverted_lists import bounds_for_count
from sslkit.graphs.search.quantised import QuantisedLists


@pytest.mark.parametrize("n_features", [1, 7, 130])
@pytest.mark.parametrize("scale", [1e-8, 1.0, 1e12])
def test_a_scan_keeps_the_nearest_rows_of_the_probed_lists(n_features, scale):
    rng = np.random.default_rng(n_features)
    points, queries, centres = (
        (scale * rng.normal(size=(n, n_features))).astype(np.float32) for n in (150, 23, 5)
    )
    # One list is empty, one is short of a block, and one row sits on its centre.
    cell = rng.choice(5, 150, p=[0.5, 0, 0.03, 0.27, 0.2])
    points[0] = centres[cell[0]]
    visited = rng.random((23, 5)) < 0.5
    distances, found = np.full((23, 9), np.inf, np.float32), np.full((23, 9), -1, np.int32)
    QuantisedLists.of(points, centres, cell).scan(queries, *np.nonzero(visited), distances, found)

    exact = np.where(visited[:, cell], cdist(queries, points, "sqeuclidean"), np.inf)
    expected, rounding = np.sort(exact, axis=1)[:, :9], 2e-4 * n_features * scale**2
    np.testing.assert_allclose(distances, expected, atol=rounding)
    of_found = np.where(found >= 0, np.take_along_axis(exact, found, axis=1), np.inf)
    np.testing.assert_allclose(of_found, expected, atol=rounding)


@pytest.mark.parametrize("count", [1, 7, 60])
def test_a_bound_admits_the_count_and_its_ties(count):
    rng = np.random.default_rng(count)
    table = np.vstack([rng.normal(size=(20, 60)), rng.integers(4, size=(20, 60))])
    table = table.astype(np.float32)
    bounds = table.max(axis=1)
    bounds_for_count(table, count, table.min(axis=1), bounds)
    expected = table <= np.sort(table, axis=1)[:, [count - 1]]
    np.testing.assert_array_equal(table <= bounds[:, None], expected)
