"""The cvxpy statements judge the solvers, so they are themselves judged by hand-solved cases."""

import ast
from pathlib import Path
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from sslkit import reference
from sslkit.reference import feature_spaces, glr_mcc, sanfsp
from sslkit.reference.precise import solve_precisely
from sslkit.reference.solving import SOLVER_SETTINGS, minimise

PATH = np.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
ENDS = np.array([True, False, True])
SIGNS = np.array([[-1.0], [0], [1]])


@pytest.mark.parametrize("solver", SOLVER_SETTINGS)
def test_the_double_sum_counts_each_edge_twice(solver):
    scores, objective = glr_mcc.least_squares(PATH, SIGNS, ENDS, 0.5, solver)
    assert_allclose(scores, SIGNS / 2, atol=1e-8)
    assert objective == pytest.approx(1)


def test_the_laplacian_form_counts_each_edge_once():
    assert_allclose(glr_mcc.laplacian_form(PATH, SIGNS, ENDS, 1.0).scores, SIGNS / 2, atol=1e-9)


def test_a_half_quadratic_step_weakens_edges_whose_ends_differ():
    step = glr_mcc.half_quadratic_step(PATH, SIGNS, ENDS, SIGNS, zeta=0.5, sigma=1.0)
    assert_allclose(step.scores, SIGNS / (1 + np.exp(-1)), atol=1e-9)


def test_the_augmented_objective_touches_the_correntropy():
    expected = 2 + 2 * np.exp(-1 / 4)
    p, q = glr_mcc.auxiliaries(SIGNS, SIGNS, 2.0)
    assert glr_mcc.correntropy(PATH, SIGNS, ENDS, SIGNS, 0.5, 2.0) == pytest.approx(expected)
    assert glr_mcc.augmented(PATH, SIGNS, ENDS, SIGNS, p, q, 0.5, 2.0) == pytest.approx(expected)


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
    with pytest.raises(RuntimeError, match="unbounded"):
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
