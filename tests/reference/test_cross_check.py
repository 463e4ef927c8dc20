"""The cross-check passes on right solvers, fails on wrong ones, and says where."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs, make_moons

from sslkit import SizeLimitError, cross_check, feature_line_codes
from sslkit.checking import MAX_ROWS, codes, scores
from sslkit.experiments.cross_check import sample_problem
from sslkit.graphs import regularisers
from sslkit.reference import feature_spaces, glr_mcc, solving
from sslkit.solvers import half_quadratic

X, y, *_ = sample_problem("sonar", 20, seed=1)


def weighted_solve(W, Y, label_weights, zeta):
    J = np.diag(label_weights)
    return np.linalg.solve(J + zeta * (np.diag(W.sum(axis=1)) - W), J @ Y)


def folded(X, **options):
    return feature_line_codes(X, **options).weights


def propagate(codes, Y, alpha):
    misfit = np.eye(len(Y))[codes.point]
    np.subtract.at(misfit, (np.arange(len(misfit))[:, None], codes.endpoints), codes.coefficients)
    L = misfit.T @ (codes.shares[:, None] * misfit)
    return np.linalg.solve(alpha * L + (1 - alpha) * np.eye(len(Y)), (1 - alpha) * Y)


RIGHT = dict(zip(MAX_ROWS, [weighted_solve, weighted_solve, folded, propagate], strict=True))


@pytest.mark.parametrize("dataset", ["sonar", "balance-scale"])
@pytest.mark.parametrize("equation", MAX_ROWS)
def test_the_package_agrees_with_cvxpy(equation, dataset):
    result = cross_check(equation, *sample_problem(dataset, 20, seed=1)[:2], sigma=0.7)
    assert result.agrees and result.disagreements == []
    assert f"✓ {equation}: sslkit agrees" in str(result)


@pytest.mark.parametrize("equation", MAX_ROWS)
def test_a_right_candidate_agrees_on_data_with_duplicates(equation):
    moons, classes = make_moons(18, noise=0.1, random_state=0)
    labels = np.append(np.where(np.arange(18) < 6, classes, -1), [-1, 1])
    assert cross_check(equation, moons[[*range(18), 0, 9]], labels, candidate=RIGHT[equation])


def test_frames_sparse_rows_and_named_classes_give_the_same_result():
    named = pd.Series(y).map({0: "mine", 1: "rock"})
    wrong = {"candidate": lambda W, Y, *_: Y}
    expected = cross_check("glr-mcc-5", X, y, **wrong).largest
    for rows in (pd.DataFrame(X), csr_array(X)):
        assert cross_check("glr-mcc-5", rows, named, **wrong).largest == pytest.approx(expected)


@pytest.mark.parametrize(
    ("equation", "candidate"),
    [
        ("glr-mcc-5", lambda W, Y, v, zeta: weighted_solve(W, Y, v, 1.001 * zeta)),
        ("glr-mcc-5", lambda W, Y, v, zeta: np.full(Y.shape, np.nan)),
        ("glr-mcc-13", lambda W, Y, v, zeta: weighted_solve(W, Y, 1.0 * (v > 0), zeta)),
        ("sanfsp-5", lambda X: folded(X, n_candidates=5)),
        ("sanfsp-5", lambda X: folded(X, order=1)),
        ("sanfsp-5", lambda X: folded(X).T),
        ("sanfsp-5", lambda X: np.eye(len(X))),
        ("sanfsp-5", lambda X: np.full((len(X), len(X)), np.nan)),
        ("sanfsp-13", lambda codes, Y, alpha: propagate(codes, Y, 1 / (2 / alpha - 1))),
    ],
)
def test_a_wrong_candidate_disagrees(equation, candidate):
    result = cross_check(equation, X, y, candidate=candidate)
    assert result.verdict == "disagrees" and not result
    assert f"row {result.disagreements[0].row}," in str(result)


def test_a_disagreement_names_the_row_of_the_data_even_when_rows_are_left_out():
    blobs, _ = make_blobs([15, 15], centers=[[0, 0], [99, 0]], shuffle=False, random_state=0)
    labels = np.full(30, -1)
    labels[[20, 21]] = 0, 1

    def slips(*problem):
        F = weighted_solve(*problem)
        F[3, 1] += 0.01
        return F

    result = cross_check("glr-mcc-5", blobs, labels, candidate=slips)
    [found] = result.disagreements
    assert (found.quantity, found.row, found.size) == ("scores", 18, pytest.approx(0.01))
    assert result.notes == ["15 rows were left out: the graph joins them to no label."]


def test_a_code_that_is_wrong_in_one_row_is_found_there():
    def swaps(X):
        A = folded(X).toarray()
        A[8] = folded(X, order=1).toarray()[8]
        return A

    assert {found.row for found in cross_check("sanfsp-5", X, candidate=swaps).disagreements} == {8}


def test_the_right_reconstruction_from_weights_that_no_code_has_disagrees():
    moons = make_moons(20, noise=0.1, random_state=0)[0]

    def adds_a_null_vector(X):
        A = folded(X).toarray()
        A[0, 1:5] += 100 * np.linalg.svd(np.vstack([X[1:5].T, np.ones(4)]))[2][-1]
        return A

    [found] = cross_check("sanfsp-5", moons, candidate=adds_a_null_vector).disagreements
    assert (found.quantity, found.row) == ("feasibility", 0)


def test_a_candidate_cannot_change_the_problem():
    def erases(W, Y, label_weights, zeta):
        Y[:] = 0
        return Y

    assert cross_check("glr-mcc-5", X, y, candidate=erases).verdict == "disagrees"


def loses_the_factor_of_two(estimator):
    return lambda zeta, **options: estimator(zeta / 2, **options)


def never_reweights_edges(reweight):
    return lambda weights, *rest: (reweight(weights, *rest)[0], weights)


def reports_the_right_objective_for_a_wrong_code(code):
    return lambda X, **options: replace(code(X, **options), weights=code(X, order=1).weights)


def takes_eq_12_for_eq_13(_):
    return lambda codes: regularisers.reconstruction_laplacian(codes.weights)


@pytest.mark.parametrize(
    ("equation", "owner", "name", "spoil"),
    [
        ("glr-mcc-5", scores, "GLR", loses_the_factor_of_two),
        ("glr-mcc-13", half_quadratic, "auxiliary_weights", never_reweights_edges),
        ("sanfsp-5", codes, "feature_line_codes", reports_the_right_objective_for_a_wrong_code),
        ("sanfsp-13", regularisers, "subspace_laplacian", takes_eq_12_for_eq_13),
    ],
)
def test_a_fault_in_the_package_disagrees(monkeypatch, equation, owner, name, spoil):
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert cross_check(equation, X, y).disagreements[0].size > 1e-3


@pytest.mark.parametrize("equation", MAX_ROWS)
def test_a_reference_that_finds_no_optimum_is_undecided(monkeypatch, equation):
    impossible = {"max_iter": 1, "tol_gap_abs": 0.0, "tol_gap_rel": 0.0, "tol_feas": 0.0}
    monkeypatch.setitem(solving.SOLVER_SETTINGS, "CLARABEL", [impossible])
    result = cross_check(equation, X, y)
    assert (result.verdict, result.agrees, result.disagreements) == ("undecided", False, [])
    assert "CLARABEL" in result.undecided[0]


def test_a_reference_that_is_worse_than_the_candidate_is_undecided(monkeypatch):
    solve, code = glr_mcc.least_squares, feature_spaces.sparse_code
    monkeypatch.setattr(glr_mcc, "least_squares", lambda W, *a, **k: solve(2 * W, *a, **k))
    monkeypatch.setattr(codes, "sparse_code", lambda x, atoms, **k: code(x, atoms[:5], **k))
    for equation in ("glr-mcc-5", "sanfsp-5"):
        assert cross_check(equation, X, y).verdict == "undecided"


def test_a_degenerate_code_that_stalls_the_tightest_setting_has_a_reference():
    boards = feature_spaces.in_own_span(sample_problem("tic-tac-toe", 100, seed=0).X)
    atoms = feature_spaces.projections(boards[52], boards, without=52).points
    found = feature_spaces.sparse_code(boards[52], atoms).objective
    assert found == pytest.approx(feature_line_codes(boards).objective[52], abs=1e-8)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("5", X), {}, "glr-mcc-5"),
        (("glr-mcc-5", X), {}, "needs labels"),
        (("glr-mcc-5", X, y[:-1]), {}, "inconsistent"),
        (("glr-mcc-5", X, np.minimum(y, 0)), {}, "two classes"),
        (("sanfsp-5", X * np.nan), {}, "NaN"),
        (("sanfsp-5", X[[0, 1, 1, 0]]), {}, "three different rows"),
        (("sanfsp-5", X), {"candidate": "mine:solve"}, "must be a function"),
        (("sanfsp-5", X), {"candidate": lambda X: X}, r"shape \(20, 20\), got shape \(20, 60\)"),
        (("sanfsp-5", X), {"candidate": feature_line_codes}, "got FeatureLineCodes"),
        (("sanfsp-5", X), {"solver": "SIMPLEX"}, "CLARABEL"),
        (("sanfsp-5", X), {"tolerance": np.nan}, "tolerance"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        cross_check(*arguments, **options)


@pytest.mark.parametrize(("equation", "limit"), MAX_ROWS.items())
def test_too_many_rows_are_refused(equation, limit):
    with pytest.raises(SizeLimitError, match=f"at most {limit:,} rows"):
        cross_check(equation, np.zeros((limit + 1, 2)))


def test_cvxpy_is_needed_only_for_the_call():
    program = (
        "import sys; sys.modules['cvxpy'] = None; import sslkit; print('imported');"
        "sslkit.cross_check('sanfsp-5', [[0], [1], [2]])"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "imported\n"
    assert "pip install cvxpy" in run.stderr.splitlines()[-1]
