"""The cvxpy statements judge the solvers, so they are themselves judged by hand-solved cases."""

import ast
from pathlib import Path
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from sslkit import GLR, GLRMCC, reference
from sslkit.reference import feature_spaces, glr_mcc, sanfsp
from sslkit.reference.precise import solve_precisely
from sslkit.reference.solving import SOLVER_SETTINGS, NoOptimumError, minimise

PATH = np.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
ENDS = np.array([True, False, True])
SIGNS = np.array([[-1.0], [0], [1]])


@pytest.mark.parametrize("solver", SOLVER_SETTINGS)
def test_the_double_sum_takes_the_estimators_zeta(solver):
    scores, objective = glr_mcc.least_squares(PATH, SIGNS, ENDS, 1.0, solver)
    assert_allclose(scores, SIGNS / 2, atol=1e-8)
    assert objective == pytest.approx(1)


def test_the_laplacian_form_counts_each_edge_once():
    assert_allclose(glr_mcc.laplacian_form(PATH, SIGNS, ENDS, 1.0).scores, SIGNS / 2, atol=1e-9)


def test_a_half_quadratic_step_weakens_edges_whose_ends_differ():
    step = glr_mcc.half_quadratic_step(PATH, SIGNS, ENDS, SIGNS, zeta=1.0, sigma=1.0)
    assert_allclose(step.scores, SIGNS / (1 + np.exp(-1)), atol=1e-9)


def test_the_augmented_objective_touches_the_correntropy():
    expected = 2 + 2 * np.exp(-1 / 4)
    p, q = glr_mcc.auxiliaries(SIGNS, SIGNS, 2.0)
    assert glr_mcc.correntropy(PATH, SIGNS, ENDS, SIGNS, 1.0, 2.0) == pytest.approx(expected)
    assert glr_mcc.augmented(PATH, SIGNS, ENDS, SIGNS, p, q, 1.0, 2.0) == pytest.approx(expected)


def test_an_estimators_graph_and_zeta_give_its_scores_and_objective():
    X, y = np.random.default_rng(0).normal(size=(20, 3)), np.append([0, 1, 1, 0], [-1] * 16)
    Y, labelled = (y[:, None] == [0, 1]).astype(float), y >= 0
    glr, mcc = GLR(zeta=0.3).fit(X, y), GLRMCC(zeta=0.3, tol=1e-10, max_iter=500).fit(X, y)
    for solve in (glr_mcc.least_squares, glr_mcc.laplacian_form):
        assert_allclose(solve(glr.graph_, Y, labelled, 0.3).scores, glr.scores_, atol=1e-8)
    assert_allclose(solve_precisely(0.3 * glr.graph_, labelled, Y), glr.scores_, atol=1e-8)
    at_the_end = mcc.graph_, Y, labelled, mcc.scores_, 0.3, 1.0
    assert glr_mcc.correntropy(*at_the_end) == pytest.approx(mcc.objective_history_[-1])
    assert_allclose(glr_mcc.half_quadratic_step(*at_the_end).scores, mcc.scores_, atol=1e-7)


def test_a_vector_of_labels_is_refused_and_not_broadcast():
    with pytest.raises(ValueError, match=r"y\[:, None\]"):
        glr_mcc.least_squares(PATH, SIGNS.ravel(), ENDS, 1.0)


def test_weights_that_no_code_folds_to_are_at_a_distance():
    line = feature_spaces.projections(np.array([0.25, 1]), np.array([[0.0, 0], [1, 0]]))
    assert feature_spaces.distance_from_codes(np.array([0.75, 0.25]), line) < 1e-12
    assert feature_spaces.distance_from_codes(np.array([0.25, 0.75]), line) == pytest.approx(0.5)


def test_negative_weights_are_refused():
    with pytest.raises(ValueError, match="negative weight"):
        glr_mcc.least_squares(-PATH, SIGNS, ENDS, 0.5)


def test_projections_leave_out_the_point_itself_and_equal_pairs():
    X = np.array([[0.25, 1], [0, 0], [1, 0], [1, 0]])
    found = feature_spaces.projections(X[0], X, without=0)
    assert found.endpoints.tolist() == [[1, 2], [1, 3]]
    assert_allclose(found.coefficients, [[0.75, 0.25]] * 2)
    assert_allclose(found.points, [[0.25, 0]] * 2)


@pytest.mark.parametrize("C", [0, 10])
def test_the_code_is_the_nearest_point_of_the_hull(C):
    code = feature_spaces.sparse_code(np.zeros(2), np.array([[-1.0, 2], [3, 2], [0, 5]]), C)
    assert_allclose(code.shares, [0.75, 0.25, 0], atol=1e-8)
    assert_allclose(code.reconstruction, [0, 2], atol=1e-8)
    assert code.objective == pytest.approx(4)


def test_residuals_cancel_in_one_regulariser_only():
    spaces = SimpleNamespace(
        point=np.array([0, 0]),
        endpoints=np.array([[1], [2]]),
        coefficients=np.ones((2, 1)),
        shares=np.array([0.25, 0.75]),
    )
    F = np.array([[0.0], [3], [-1]])
    assert sanfsp.square_of_sum(F, spaces).value == pytest.approx(0)
    assert sanfsp.sum_of_squares(F, spaces).value == pytest.approx(3)


def test_a_local_regression_has_an_intercept():
    cost = sanfsp.local_regressions(np.array([[0.0], [1]]), np.array([[1.0], [2]]), [[0, 1]], 1.0)
    assert minimise(cost) == pytest.approx(1 / 3)


def test_propagation_halves_mu():
    assert_allclose(sanfsp.propagate(cp.sum_squares, np.eye(2), mu=2).scores, np.eye(2) / 2)


def test_the_precise_solve_keeps_weights_that_floats_would_lose():
    chain = np.diag([1e-300, 1, 3e-300], k=1)
    F = solve_precisely(chain + chain.T, np.array([1.0, 0, 0, 1]), np.eye(4)[:, 3:])
    assert_allclose(F.ravel(), [0, 0.75, 0.75, 1], atol=1e-15)


def test_a_problem_without_an_optimum_raises():
    with pytest.raises(NoOptimumError, match="unbounded"):
        minimise(cp.Variable())


def test_an_unknown_solver_is_named():
    with pytest.raises(ValueError, match="CLARABEL.*'SIMPLEX'"):
        minimise(cp.square(cp.Variable()), solver="SIMPLEX")


def test_the_reference_takes_only_type_names_from_the_package():
    imported = set()
    for file in Path(reference.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
    ours = {name for name in imported if name.split(".")[0] == "sslkit"}
    assert {name for name in ours if not name.startswith("sslkit.reference")} == {"sslkit.arrays"}
