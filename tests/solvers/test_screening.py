"""The screened search of lines, against pricing every line from the features."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sslkit.compiling import kernel
from sslkit.solvers.simplex import PricingTable
from sslkit.solvers.simplex.screening import Screen, best_lines


@kernel()
def search(table, reach, heights, objective, screen, slacks, lines):
    best_lines(table, reach, heights, objective, screen, slacks, lines)


@pytest.mark.parametrize("n", [17, 256, 530])
@pytest.mark.parametrize("size", [1.0, 1e-17])
@pytest.mark.parametrize("seed", range(3))
def test_no_line_below_the_threshold_is_lost(n, size, seed):
    rng = np.random.default_rng(seed)
    # Clusters of very different widths, all above the plane, so that only extended lines help.
    centres, cluster = rng.normal(size=(12, 6)), rng.integers(12, size=n)
    z = centres[cluster] + rng.normal(size=(n, 6)) * 10.0 ** rng.uniform(-2, 0, 12)[cluster, None]
    z[:, 0] = np.abs(z[:, 0]) + 1
    z *= size / 30
    r = np.eye(6)[0] * size / 30

    steps = z[None] - z[:, None]
    along = -np.einsum("ad,abd->ab", z, steps) / (np.square(steps).sum(axis=2) + np.eye(n))
    expected = (z[:, None] + along[:, :, None] * steps) @ r - r @ r
    heights = z @ r - r @ r
    of_lower_end = np.where(heights[:, None] < heights, expected, np.inf).min(axis=1)
    helping = np.sort(of_lower_end[of_lower_end < 0])

    table = PricingTable.of(cdist(z, z, "sqeuclidean"))
    slacks, lines = np.zeros(n), np.full(n, -1)
    search(table, np.square(z).sum(axis=1), heights, r @ r, Screen.of(table), slacks, lines)
    a, b = np.divmod(lines[lines >= 0] - n, n)
    assert len(helping) > 0
    np.testing.assert_allclose(slacks[lines >= 0], helping, rtol=1e-6)
    np.testing.assert_allclose(expected[a, b], helping, rtol=1e-6)
