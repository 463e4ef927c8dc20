"""The order that large fits keep their rows in."""

import numpy as np
import pytest

from sslkit.estimators.ordering import canonical_order

N_ROWS = 24_000


@pytest.fixture(params=["continuous", "grid"])
def rows(request):
    """Rows with copies, whose labels may differ."""
    rng = np.random.default_rng(0)
    shape = (N_ROWS // 2, 8)
    distinct = (
        rng.normal(size=shape) if request.param == "continuous" else rng.integers(3, size=shape)
    )
    return distinct[rng.integers(len(distinct), size=N_ROWS)] * 1.0, rng.integers(-1, 3, N_ROWS)


def test_it_ignores_the_given_order_units_and_offset(rows):
    X, codes = rows
    table, shuffle = np.column_stack(rows), np.random.default_rng(1).permutation(N_ROWS)
    order = shuffle[canonical_order(X[shuffle] / 255 + 3, codes[shuffle])]
    np.testing.assert_array_equal(table[order], table[canonical_order(X, codes)])


def test_copies_lie_side_by_side(rows):
    X = rows[0][canonical_order(*rows)]
    assert 1 + (X[1:] != X[:-1]).any(axis=1).sum() == len(np.unique(X, axis=0))


def test_near_rows_mostly_share_a_stretch():
    rng = np.random.default_rng(0)
    cluster = rng.integers(6, size=N_ROWS)
    X = rng.normal(size=(N_ROWS, 200)) + 10 * np.eye(200)[cluster]
    in_order = cluster[canonical_order(X, np.full(N_ROWS, -1))]
    assert (in_order[1:] == in_order[:-1]).mean() > 0.6
