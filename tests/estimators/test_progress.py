"""``verbose`` shows each stage of a fit, and without it a fit is silent."""

import re

import numpy as np
import pytest

import sslkit

STAGES = {
    "GFHF": {"Neighbours"},
    "GLR": {"Neighbours"},
    "GLRMCC": {"Neighbours", "Half-quadratic steps"},
    "LNP": {"Neighbours", "Weights"},
    "LapRLS": {"Neighbours", "Kernel"},
    "RobustPropagation": {"Neighbours", "Codes"},
    "SANFSP": {"Neighbours", "Codes"},
    "SRLSC": {"Neighbours", "l1 codes", "Kernel"},
}


def test_progress_shows_only_when_asked_for(estimator, blobs, capsys):
    X, _, y = blobs
    estimator().fit(X, y)
    assert capsys.readouterr() == ("", "")
    estimator(verbose=1).fit(X, y)
    assert set(re.findall(r"\r([^:]+):", capsys.readouterr().err)) == STAGES[estimator.__name__]


@pytest.mark.parametrize("name", ["GLR", "GFHF", "GLRMCC", "LNP", "SANFSP", "RobustPropagation"])
def test_an_iterative_solve_counts_its_steps(name, capsys):
    X = np.random.default_rng(0).normal(size=(3_100, 8))
    getattr(sslkit, name)(verbose=1).fit(X, np.where(np.arange(len(X)) < 60, X[:, 0] > 0, -1))
    assert "Solver iterations" in capsys.readouterr().err
