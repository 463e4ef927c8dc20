import tracemalloc
from itertools import product

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from sslkit import SizeLimitError, feature_line_codes
from sslkit.graphs.distance_table import Distances
from sslkit.reference.feature_spaces import projections, sparse_code

pytestmark = pytest.mark.filterwarnings("error")

DIGITS = load_digits().data
MOONS, MOON = make_moons(300, noise=0.05, random_state=0)


def noise(n, d, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def least_objective(x, X, order=2, without=None):
    """Eq. 5 by non-negative least squares on explicit projections."""
    offsets = projections(np.zeros_like(x), X - x, order, without).points
    system = np.vstack([offsets.T / np.abs(offsets).mean(), np.ones(len(offsets))])
    shares = nnls(system, np.eye(len(system))[-1])[0]
    return np.sum((shares @ offsets / shares.sum()) ** 2)


def assert_optimal(codes, X, rows, order=2):
    for i in rows:
        best = least_objective(X[i], X, order, without=i)
        assert codes.objective[i] - codes.gap[i] <= best * (1 + 1e-8) + 1e-14
        assert codes.objective[i] == pytest.approx(best, rel=1e-6, abs=1e-8)


def assert_consistent(codes, X):
    weights = codes.weights.toarray()
    assert not weights.diagonal().any() and (codes.shares > 0).all() and (codes.gap >= 0).all()
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-9)
    np.testing.assert_allclose(np.bincount(codes.point, codes.shares), 1)
    squared = [np.sum((row @ (X - x)) ** 2) for row, x in zip(weights, X, strict=True)]
    np.testing.assert_allclose(codes.objective, squared, rtol=1e-7, atol=1e-11)


def test_one_line_gives_the_foot_of_the_perpendicular():
    codes = feature_line_codes([[3, 2], [0, 0], [1, 0]])
    np.testing.assert_allclose(codes.weights.toarray()[0], [0, -2, 3])
    assert codes.objective[0] == pytest.approx(4)


def test_two_skew_lines_mix_in_inverse_proportion_to_their_squared_distances():
    # The projections are e1 and 2 e2, and every other line is further away.
    X = np.array([[1, 0, 9, 0], [1, 0, -9, 0], [0, 2, 0, 9], [0, 2, 0, -9.0]])
    codes = feature_line_codes(X, queries=np.zeros((1, 4)))
    assert codes.objective[0] == pytest.approx(0.8)
    np.testing.assert_allclose(codes.weights.toarray(), [[0.4, 0.4, 0.1, 0.1]], atol=1e-9)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_small_sets_agree_with_cvxpy(order):
    X = DIGITS[:12]
    codes = feature_line_codes(X, order=order, tol=1e-10)
    for i in 0, 11:
        expected = sparse_code(X[i], projections(X[i], X, order, without=i).points)
        assert codes.objective[i] == pytest.approx(expected.objective, rel=1e-6)
        np.testing.assert_allclose((codes.weights @ X)[i], expected.reconstruction, atol=1e-4)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("n_rows", [100, 101, 202, 203])
def test_sets_past_one_working_set_agree_with_nnls(order, n_rows):
    codes = feature_line_codes(DIGITS[:n_rows], order=order)
    assert_consistent(codes, DIGITS[:n_rows])
    assert_optimal(codes, DIGITS[:n_rows], [0, n_rows - 1], order)
    assert (codes.gap <= 1e-6 * codes.objective).all()


@pytest.mark.parametrize("seed", range(3))
def test_no_line_of_any_point_beats_the_certificate(seed):
    X = noise(297 + seed, 30, seed) * np.exp(0.5 * noise(297 + seed, 1, seed + 9))
    codes, loose = feature_line_codes(X), feature_line_codes(X, tol=0.3)
    a, b = np.triu_indices(len(X), 1)
    apart = cdist(X, X, "sqeuclidean")
    for i, residual in enumerate(codes.weights @ X - X):
        along = 0.5 + (apart[i, a] - apart[i, b]) / (2 * apart[a, b])
        products = (X - X[i]) @ residual
        price = ((1 - along) * products[a] + along * products[b])[(a != i) & (b != i)].min()
        lower_bound = max(price, 0) ** 2 / codes.objective[i]
        assert codes.objective[i] - codes.gap[i] <= lower_bound * (1 + 1e-7)
    assert (loose.objective - loose.gap <= codes.objective * (1 + 1e-9)).all()
    assert (loose.objective > codes.objective * 1.001).any()


def test_the_lines_reported_are_projections_that_fold_into_the_weights():
    X = DIGITS[:40]
    codes = feature_line_codes(X, order=3)
    ends = X[codes.endpoints]
    offsets = np.einsum("mp,mpd->md", codes.coefficients, ends) - X[codes.point]
    np.testing.assert_allclose(np.einsum("mpd,md->mp", ends - ends[:, :1], offsets), 0, atol=1e-8)
    folded = np.zeros((40, 40))
    values = codes.coefficients * codes.shares[:, None]
    np.add.at(folded, (codes.point[:, None], codes.endpoints), values)
    np.testing.assert_allclose(codes.weights.toarray(), folded, atol=1e-12)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_candidates_are_the_nearest_rows(order):
    X = noise(150, 25)
    nearest = np.argsort(cdist(X, X), axis=1)[:, 1:13]
    codes = feature_line_codes(X, 12, order=order)
    given = feature_line_codes(X, candidates=nearest[:, ::-1], order=order)
    np.testing.assert_allclose(codes.weights.toarray(), given.weights.toarray(), atol=1e-9)
    assert codes.objective[7] == pytest.approx(least_objective(X[7], X[nearest[7]], order))


@pytest.mark.parametrize("n_candidates", [None, 15])
def test_a_new_point_gets_the_code_it_would_have_as_a_row(n_candidates):
    X = noise(130, 25)
    as_row = feature_line_codes(X, n_candidates).weights.toarray()[-1:, :-1]
    as_query = feature_line_codes(X[:-1], n_candidates, queries=X[-1:]).weights.toarray()
    np.testing.assert_allclose(as_query, as_row, atol=1e-9)


@pytest.mark.parametrize("n_candidates", [None, 15])
def test_a_distant_query_is_coded_by_one_row(n_candidates):
    codes = feature_line_codes(MOONS, n_candidates, queries=[[1e6, 1e6]])
    assert codes.weights.data.tolist() == [1]
    assert codes.objective[0] == pytest.approx(np.sum((MOONS[codes.weights.indices] - 1e6) ** 2))


GRID = np.array(list(product(range(5), repeat=3)), dtype=float)
SETS = {"noise": noise(130, 25), "moons": MOONS, "grid": GRID, "wine": scale(load_wine().data)}


@pytest.mark.parametrize("n_candidates", [None, 15])
@pytest.mark.parametrize("name", SETS)
def test_codes_do_not_depend_on_units_or_offset(name, n_candidates):
    X = SETS[name]
    codes = feature_line_codes(X, n_candidates)
    for factor, offset in (1e-30, 0), (255, 0), (1e30, 0), (1, 1e6):
        moved = feature_line_codes(X * factor + offset, n_candidates)
        np.testing.assert_allclose(moved.weights.toarray(), codes.weights.toarray(), atol=1e-4)
        np.testing.assert_allclose(moved.objective / factor**2, codes.objective, atol=1e-6)


def test_close_pairs_far_from_the_centre_keep_their_digits():
    X = np.vstack([noise(200, 5), noise(200, 5, 1) + 1e8])
    distances = Distances(X)
    np.testing.assert_allclose(distances.table() * distances.unit, cdist(X, X) ** 2, rtol=1e-12)


@pytest.mark.parametrize("jitter", [0, 1e-12, 1e-7, 1e-3, 1e-2])
def test_repeated_and_nearly_repeated_rows(jitter):
    X = noise(80, 25)
    X = np.vstack([X, X[:40] + jitter * noise(40, 25, 1)])
    codes = feature_line_codes(X)
    assert_consistent(codes, X)
    assert (codes.weights.diagonal(80) > 0.99).all()
    # Twins closer than the stated fraction are one endpoint.
    assert_optimal(codes, X if jitter >= 1e-3 else X[:80], [50, 79])


@pytest.mark.parametrize("n_rows", [2, 9, 120])
def test_a_point_with_no_line_takes_its_nearest_row(n_rows):
    X = np.vstack([np.zeros((1, 3)), np.ones((n_rows - 1, 3))])
    codes = feature_line_codes(X)
    assert_consistent(codes, X)
    assert codes.objective[0] == pytest.approx(3) and codes.weights[0, 1] == 1


def test_a_line_is_found_beyond_a_crowd_of_duplicates():
    X = np.vstack([[[0, 0], [9, 1]], np.tile([1, 1], (120, 1))])
    assert feature_line_codes(X).objective[0] == pytest.approx(1)


def test_a_remote_row_changes_no_other_code():
    X = noise(130, 25)
    codes = feature_line_codes(np.vstack([X, np.full((1, 25), 1e9)]))
    expected = feature_line_codes(X).weights.toarray()
    np.testing.assert_allclose(codes.weights.toarray()[:-1, :-1], expected, atol=1e-9)


def test_a_tie_goes_to_the_least_weighted_distance_among_the_nearest_rows():
    codes = feature_line_codes(MOONS)
    assert_consistent(codes, MOONS)
    for i in range(4):
        offsets = MOONS - MOONS[i]
        ranked = np.argsort(np.sum(offsets**2, axis=1))[1:]
        k = next(
            k for k in (8, 16, 32) if least_objective(np.zeros(2), offsets[ranked[:k]]) < 1e-14
        )
        near = offsets[ranked[:k]] / np.linalg.norm(offsets[ranked[k - 1]])
        lines = projections(np.zeros(2), near)
        folding = np.zeros((k, len(lines.points)))
        folding[lines.endpoints.T, np.arange(len(lines.points))] = lines.coefficients.T
        s = cp.Variable(len(lines.points), nonneg=True)
        cost = cp.sum_squares(cp.multiply(np.linalg.norm(near, axis=1), folding @ s))
        cp.Problem(cp.Minimize(cost), [cp.sum(s) == 1, s @ lines.points == 0]).solve("CLARABEL")
        np.testing.assert_allclose(
            codes.weights.toarray()[i, ranked[:k]], folding @ s.value, atol=1e-3
        )


def test_all_lines_keep_the_moons_apart():
    weights = np.abs(feature_line_codes(MOONS).weights.toarray())
    assert weights[MOON[:, None] != MOON].sum() < 1e-3 * weights.sum()


def test_rows_that_only_float32_rounding_keeps_from_being_collinear():
    X = np.unique(load_iris().data.astype(np.float32), axis=0)
    codes = feature_line_codes(X, 10)
    assert (codes.gap <= 1e-6 * codes.objective + 1e-10).all()


def test_a_tolerance_that_rounding_forbids_is_reported():
    with pytest.warns(ConvergenceWarning, match="short of tol"):
        X = np.vstack([noise(140, 25), noise(3, 25) * 5e3])
        codes = feature_line_codes(X, tol=1e-15)
    assert np.isfinite(codes.weights.data).all()


def test_a_tight_tolerance_on_a_grid_reconstructs_the_inner_points():
    rebuilt = feature_line_codes(GRID, tol=1e-12).weights @ GRID
    inner = ((GRID > 0) & (GRID < 4)).all(axis=1)
    assert np.isfinite(rebuilt).all() and np.abs(rebuilt - GRID)[inner].max() < 1e-6


def test_workers_and_input_types_change_nothing(capsys):
    X = DIGITS[:300].copy()
    X.flags.writeable = False
    expected = feature_line_codes(X, n_jobs=1).weights
    for same in X, np.asfortranarray(X, dtype=np.float32), csr_array(X), X.astype(int).tolist():
        assert (feature_line_codes(same, n_jobs=3).weights != expected).nnz == 0
    assert not capsys.readouterr().err
    feature_line_codes(X, verbose=1)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("n_rows", "options"), [(700_000, {}), (200, {"order": 3}), (5_000, {"n_candidates": 2_000})]
)
def test_large_input_is_refused_before_allocating(n_rows, options):
    X = np.broadcast_to(np.float32(1), (n_rows, 15))
    tracemalloc.start()
    try:
        with pytest.raises(SizeLimitError, match="n_candidates"):
            feature_line_codes(X, **options)
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"X": [[np.nan, 1], [0, 1], [1, 1]]}, "NaN"),
        ({"X": [[0, 1]]}, "1 sample"),
        ({"X": MOONS[:3] * 1e200}, "Rescale"),
        ({"X": MOONS[:3] * 1e-200}, "Rescale"),
        ({"order": 0}, "order"),
        ({"order": 4}, "3 features"),
        ({"n_candidates": 1}, "n_candidates"),
        ({"n_candidates": 2.5}, "n_candidates"),
        ({"tol": 0}, "tol"),
        ({"tol": np.nan}, "tol"),
        ({"queries": [[1, 2, 3]]}, "3 features"),
        ({"candidates": [[1, 2]]}, "1 rows"),
        ({"candidates": [[1, 2], [0, 2], [0, -1]]}, "row numbers"),
        ({"candidates": [[0, 2], [0, 2], [0, 1]]}, "its own"),
        ({"candidates": [[1, 2], [0, 2], [0, 1]], "n_candidates": 2}, "not both"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        feature_line_codes(**{"X": MOONS[:3]} | options)
