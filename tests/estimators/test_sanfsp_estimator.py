"""SANFSP's options, against dense statements of the paper's equations."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons

from sslkit import SANFSP, SizeLimitError, feature_line_codes
from sslkit.graphs.concentration import concentration_index
from sslkit.graphs.regularisers import local_laplacian
from sslkit.solvers.fixed_point import DivergenceError

PRINTED = {"n_candidates": None, "alpha": 0.9, "matrix": "reconstruction", "anchor": "all"}


@pytest.fixture
def wide():
    """Rows with more features than rows, so that every code is unique."""
    truth = np.arange(30) % 3
    X = np.random.default_rng(0).normal(size=(30, 40)) + 8 * np.eye(40)[truth]
    y = np.where(np.arange(30) < 6, truth, -1)
    return X, y, (y[:, None] == np.arange(3)).astype(float)


def dense_matrix(name, codes):
    A, identity = codes.weights.toarray(), np.eye(30)
    if name == "subspace":
        projections = np.einsum("mp,mpn->mn", codes.coefficients, identity[codes.endpoints])
        misfits = identity[codes.point] - projections
        return identity - sum(
            s * np.outer(m, m) for s, m in zip(codes.shares, misfits, strict=True)
        )
    W = (A.clip(0, 1) + A.clip(0, 1).T) ** 2
    affinity = W / np.sqrt(np.outer(W.sum(axis=0), W.sum(axis=0)))
    return {"reconstruction": A + A.T - A.T @ A, "codes": A, "affinity": affinity}[name]


@pytest.mark.parametrize("matrix", ["reconstruction", "subspace", "codes", "affinity"])
def test_each_matrix_gives_its_fixed_point(wide, matrix):
    X, y, Y = wide
    M = dense_matrix(matrix, feature_line_codes(X))
    model = SANFSP(**PRINTED | {"matrix": matrix}).fit(X, y)
    np.testing.assert_allclose(model.propagation_matrix_.toarray(), M, atol=1e-5)
    np.testing.assert_allclose(model.scores_, 0.9 * M @ model.scores_ + 0.1 * Y, atol=1e-5)
    held = model.with_labels(y, anchor="labelled").scores_
    np.testing.assert_allclose(held, np.where(y[:, None] < 0, 0.9 * M @ held, Y), atol=1e-5)


@pytest.mark.parametrize("anchor", ["all", "labelled"])
def test_the_iteration_diverges_as_printed_and_converges_damped(wide, anchor):
    X, y, Y = wide
    model = SANFSP(**PRINTED | {"anchor": anchor}).fit(X, y)
    with pytest.raises(DivergenceError):
        model.iterate(3)
    history = model.iterate(1_500, damping=0.2)
    np.testing.assert_array_equal(history[0], Y)
    np.testing.assert_allclose(history[-1], model.scores_, atol=1e-9)


def test_balance_matches_totals_to_label_counts(wide):
    X, y, _ = wide
    y[6] = 0
    np.testing.assert_allclose(SANFSP(balance=True).fit(X, y).scores_.sum(axis=0), [3, 2, 2])


def test_new_rows_take_their_codes_scores(wide):
    X, y, _ = wide
    model, new = SANFSP(**PRINTED).fit(X, y), X[:9] + np.random.default_rng(1).normal(size=(9, 40))
    scores = np.maximum(feature_line_codes(X, queries=new).weights @ model.scores_, 0)
    expected = scores / scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-4)


def test_a_local_block_is_the_cost_of_a_ridge_regression():
    # Fitting (0, 1) at x = (1, 2) with a ridge of 1 costs 1/3.
    L = local_laplacian(np.array([[1.0], [2.0]]), [np.array([0, 1])], ridge=1.0)
    np.testing.assert_allclose(L.toarray(), np.array([[1, -1], [-1, 1]]) / 3)


def test_the_local_and_global_form(wide):
    X, y, Y = wide
    model = SANFSP(**PRINTED, local_share=0.3).fit(X, y)
    assert [patch[0] for patch in model.patches_] == list(range(30))
    local = local_laplacian(X, model.patches_, model.local_ridge_).toarray()
    G = 0.7 * (np.eye(30) - dense_matrix("reconstruction", model.codes_)) + 0.3 * local
    mu = 2 / 9
    np.testing.assert_allclose(2 * G @ model.scores_ + mu * (model.scores_ - Y), 0, atol=1e-9)


def test_concentration_by_hand():
    codes = sparse.csr_array([[0.5, 0.5, 0, 0], [0.25, -0.25, 0.5, 0], [0, 0, 0, 1]])
    np.testing.assert_allclose(concentration_index(codes, np.array([0, 0, 1, -1]), 2), [1, 0, -1])


def test_a_rejected_row_leaves_the_other_scores_as_if_it_were_absent(wide):
    X, y, _ = wide
    mixed, labels = np.vstack([X[:6].mean(axis=0), X]), np.append(-1, y)
    model = SANFSP(**PRINTED, reject_below=0.1).fit(mixed, labels)
    assert model.concentration(mixed[:2]) == pytest.approx([0, 1], abs=1e-3)
    np.testing.assert_array_equal(model.rejected_, np.arange(31) == 0)
    without = SANFSP(**PRINTED).fit(X, y)
    np.testing.assert_allclose(model.scores_[1:], without.scores_, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(mixed), without.predict_proba(mixed), atol=1e-6)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_the_defaults_follow_two_moons(noise, copies):
    X, truth = make_moons(200, noise=noise, shuffle=False, random_state=0)
    X, truth = np.tile(X, (copies, 1)), np.tile(truth, copies)
    model = SANFSP().fit(X, np.where(np.isin(np.arange(len(X)), [20, 170]), truth, -1))
    assert (model.transduction_ == truth).mean() > 0.97
    np.testing.assert_array_equal(model.predict(X), model.transduction_)


def test_all_lines_of_many_rows_are_refused():
    with pytest.raises(SizeLimitError, match="n_candidates"):
        SANFSP(None).fit(np.broadcast_to(np.nan, (15_001, 2)), np.zeros(15_001))


@pytest.mark.parametrize(
    "bad", [{"alpha": 1}, {"matrix": "S"}, {"local_share": 2}, {"n_candidates": 1}, {"anchor": 0}]
)
def test_a_bad_argument_is_named(wide, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SANFSP(**bad).fit(*wide[:2])


def test_rejected_rows_are_scored_as_predict_scores_them_when_rows_repeat(blobs):
    X, _, y = blobs
    X, y = np.tile(X, (2, 1)), np.append(y, np.full(len(y), -1))
    model = SANFSP(reject_below=0.5).fit(X, y)
    assert model.rejected_.any()
    np.testing.assert_allclose(model.predict_proba(X), model.label_distributions_, atol=1e-6)


def test_balance_leaves_a_class_without_targets_at_zero(wide):
    X, y, Y = wide
    scores = SANFSP(balance=True).fit(X, y).propagate(Y * [1, 0, 1])
    np.testing.assert_allclose(scores.sum(axis=0), [2, 0, 2])


@pytest.mark.parametrize("n_candidates", [None, 5])
def test_copies_share_the_code_that_their_row_has_without_them(wide, n_candidates):
    X, y, _ = wide
    rows = np.append(np.arange(30), np.random.default_rng(0).integers(30, size=45))
    model = SANFSP(n_candidates).fit(X[rows], np.append(y, np.full(45, -1)))
    codes, plain = model.codes_, feature_line_codes(X, n_candidates)
    rebuilt = (plain.weights @ X)[rows]
    np.testing.assert_allclose(codes.weights @ X[rows], rebuilt, atol=1e-2)
    np.testing.assert_allclose(codes.objective, plain.objective[rows], rtol=1e-5)
    folded = np.zeros((75, 75))
    weights = codes.shares[:, None] * codes.coefficients
    np.add.at(folded, (codes.point[:, None], codes.endpoints), weights)
    np.testing.assert_allclose(folded, codes.weights.toarray(), atol=1e-12)
    assert not model.unreached_.any()
    np.testing.assert_allclose(model.predict_proba(X[rows]), model.label_distributions_, atol=1e-6)
