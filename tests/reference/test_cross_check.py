"""The cross-check passes on the package's solvers, and fails on wrong ones."""

from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import papermill
import pytest

from sslkit import SizeLimitError
from sslkit.estimators import glr
from sslkit.experiments import cross_check as module
from sslkit.experiments.cross_check import EQUATIONS, cross_check, sample_problem
from sslkit.graphs import regularisers
from sslkit.solvers import half_quadratic

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "cross-check.ipynb"
TOLERANCE = 1e-6


def worst(equation, dataset="sonar", n_rows=20):
    found = cross_check(equation, sample_problem(dataset, n_rows, seed=1)).disagreements
    return np.max(list(found.values()))


@pytest.mark.parametrize("dataset", ["sonar", "balance-scale"])
@pytest.mark.parametrize("equation", EQUATIONS)
def test_the_package_agrees_with_cvxpy(equation, dataset):
    assert worst(equation, dataset) < TOLERANCE


def test_codes_agree_where_many_rows_are_rebuilt_exactly():
    assert worst("sanfsp-5", "balance-scale", n_rows=40) < TOLERANCE


def loses_the_factor_of_two(solve):
    return lambda weights, *rest, **named: solve(weights / 2, *rest, **named)


def never_reweights_edges(reweight):
    return lambda weights, *rest: (reweight(weights, *rest)[0], weights)


def tries_near_lines_only(code):
    return lambda X, **options: code(X, 5, **options)


def reports_the_right_objective_for_a_wrong_code(code):
    return lambda X, **options: replace(code(X, **options), weights=code(X, order=1).weights)


def takes_eq_12_for_eq_13(_):
    return lambda codes: regularisers.reconstruction_laplacian(codes.weights)


@pytest.mark.parametrize(
    ("equation", "owner", "name", "spoil"),
    [
        ("glr-mcc-5", glr, "solve_laplacian", loses_the_factor_of_two),
        ("glr-mcc-13", half_quadratic, "auxiliary_weights", never_reweights_edges),
        ("sanfsp-5", module, "feature_line_codes", tries_near_lines_only),
        ("sanfsp-5", module, "feature_line_codes", reports_the_right_objective_for_a_wrong_code),
        ("sanfsp-13", regularisers, "subspace_laplacian", takes_eq_12_for_eq_13),
    ],
)
def test_a_wrong_solver_disagrees(monkeypatch, equation, owner, name, spoil):
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert worst(equation) > 1000 * TOLERANCE


def test_the_notebook_fails_on_a_solver_that_is_slightly_wrong(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    spoil = (
        "from sslkit.estimators import glr\n"
        "solve = glr.solve_laplacian\n"
        "glr.solve_laplacian = lambda W, *rest, **named: solve(1.001 * W, *rest, **named)"
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(spoil))
    nbformat.write(notebook, tmp_path / "spoilt.ipynb")
    with pytest.raises(papermill.PapermillExecutionError, match="Check failed: glr-mcc-5: scores"):
        papermill.execute_notebook(
            tmp_path / "spoilt.ipynb",
            tmp_path / "out.ipynb",
            parameters={"equation": "glr-mcc-5"},
            progress_bar=False,
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("sonnar", 40, 0), "dataset"),
        (("sonar", 209, 0), "n_rows"),
        (("sonar", 5, 0), "n_rows"),
        (("sonar", "40", 0), "n_rows"),
        (("sonar", 40, -1), "seed"),
    ],
)
def test_a_bad_problem_names_its_parameter(arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        sample_problem(*arguments)


def test_an_unknown_equation_lists_the_known_ones():
    with pytest.raises(ValueError, match="glr-mcc-5"):
        cross_check("5", sample_problem("sonar", 20, 0))


def test_too_many_rows_for_explicit_projections_are_refused():
    with pytest.raises(SizeLimitError, match="at most 120 rows.*n_rows"):
        cross_check("sanfsp-5", sample_problem("sonar", 200, 0))
