"""``verbose`` shows each stage of a fit, and without it a fit is silent."""

import re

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
