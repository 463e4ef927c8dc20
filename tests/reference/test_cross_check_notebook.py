"""The cross-check notebook takes a reader's file and solver, and gives its verdict."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sslkit.datasets.own.read import EXAMPLE_TABLE
from sslkit.experiments.cross_check import load_candidate, sample_own_rows, sample_problem

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "cross-check.ipynb"
SOLVERS = """
import numpy as np

def right(W, Y, v, zeta):
    return np.linalg.solve(np.diag(v) + zeta * (np.diag(W.sum(axis=1)) - W), v[:, None] * Y)

def nearly(W, Y, v, zeta):
    return right(W, Y, v, 1.001 * zeta)
"""


@pytest.mark.parametrize(
    ("function", "fails", "verdict"),
    [("right", False, "right agrees with cvxpy"), ("nearly", True, "nearly disagrees with cvxpy")],
)
def test_the_terminal_shows_the_verdict_on_a_readers_solver(tmp_path, function, fails, verdict):
    (tmp_path / "mine.py").write_text(SOLVERS)
    command = [sys.executable, "-m", "papermill", str(NOTEBOOK), "out.ipynb"]
    command += ["-r", "equation", "glr-mcc-13", "-r", "candidate", f"mine:{function}"]
    command += ["-r", "data_path", str(EXAMPLE_TABLE)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert bool(run.returncode) == fails, run.stderr
    assert verdict in run.stdout
    assert verdict in (tmp_path / "out.ipynb").read_text(encoding="utf-8")


def test_a_candidate_is_loaded_from_a_module_or_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(SOLVERS)
    assert load_candidate("numpy.linalg:solve") is np.linalg.solve
    nearly = load_candidate(f"{tmp_path / 'mine.py'}:nearly")
    assert nearly(np.zeros((1, 1)), np.ones((1, 1)), np.ones(1), 1.0) == 1
    with pytest.raises(ValueError, match="module:function"):
        load_candidate("numpy.linalg.solve")
    with pytest.raises(ValueError, match="no function 'slove'"):
        load_candidate("numpy.linalg:slove")


@pytest.mark.parametrize("y", [np.repeat([0, 1], [998, 2]), np.repeat([-1, 0, 1], [997, 2, 1])])
def test_a_sample_of_a_readers_rows_has_every_class_and_unlabelled_rows(y):
    rows, labels = sample_own_rows(y, 20, seed=0)
    assert len(set(rows)) == 20 and set(labels) == {-1, 0, 1}
    assert (labels == y[rows])[labels >= 0].all()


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
