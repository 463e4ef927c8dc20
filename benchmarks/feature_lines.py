"""Eq. 5 over all lines, beside release 0.2.0 and beside a general solver."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.preprocessing import normalize

import sslkit
from benchmarks.harness import Comparison, Job
from benchmarks.release import released
from sslkit.arrays import Floats
from sslkit.datasets import Dataset, load_orl, load_pie, load_yale_b
from sslkit.reference.feature_spaces import in_own_span, projections


def coding(load: Callable[[], Dataset], n_rows: int | None = None, old: bool = False) -> Job:
    """The whole call, distance table included."""
    X = normalize(load().X[:n_rows])
    package = released() if old else sslkit
    package.feature_line_codes(X[:150])

    def job() -> Any:
        codes = package.feature_line_codes(X)
        # A row with a duplicate has an objective of 0, and so no relative gap.
        inexact = codes.objective > 1e-4 * np.median(X.var(axis=0))
        return lambda: {
            "gap": np.max(codes.gap[inexact] / codes.objective[inexact]),
            "objective": codes.objective.sum(),
        }

    return job


def by_nnls(x: Floats, atoms: Floats) -> None:
    """A row of ones turns the nearest point of a hull into non-negative least squares."""
    system = np.vstack([(atoms - x).T, np.ones(len(atoms))])
    nnls(system, np.eye(len(system))[-1])


def general_solver(every: int = 4) -> Job:
    """The solves alone, on ready projections in 100 coordinates, for a sample and scaled up."""
    X = in_own_span(normalize(load_orl().X[:100]))
    atoms = {i: projections(X[i], X, without=i).points for i in range(0, len(X), every)}

    def job() -> Any:
        start = time.perf_counter()
        for i, points in atoms.items():
            by_nnls(X[i], points)
        seconds = (time.perf_counter() - start) * every
        return lambda: {"seconds": seconds}

    return job


def beside_release(load: Callable[[], Dataset]) -> dict[str, Any]:
    return {"sslkit": partial(coding, load), "0.2.0": partial(coding, load, old=True)}


COMPARISONS = [
    Comparison("Eq. 5, Yale B", beside_release(load_yale_b), runs=5),
    Comparison("Eq. 5, PIE", beside_release(load_pie)),
    Comparison(
        "Eq. 5, 100 ORL faces",
        {"sslkit": partial(coding, load_orl, 100), "SciPy's nnls": general_solver},
        light=True,
    ),
]
