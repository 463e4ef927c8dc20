"""Eq. 5 over all lines, beside release 0.2.0 and beside a general solver."""

import importlib
import io
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.preprocessing import normalize

import sslkit
from benchmarks.harness import Comparison, Job
from sslkit.arrays import Floats
from sslkit.datasets import Dataset, load_orl, load_pie, load_yale_b
from sslkit.reference.feature_spaces import in_own_span, projections

ROOT, RELEASE = Path(__file__).parents[1], "c8d7fff"


def released() -> Any:
    """Release 0.2.0, from the repository's history. It replaces sslkit in this process."""
    folder = ROOT / "_build" / "sslkit-0.2.0"
    if not folder.exists():
        command = ["git", "archive", RELEASE, "sslkit"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    for name in [name for name in sys.modules if name.split(".")[0] == "sslkit"]:
        del sys.modules[name]
    sys.path.insert(0, str(folder))
    return importlib.import_module("sslkit")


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


def sampled_coding(load: Callable[[], Dataset], old: bool = False) -> Job:
    """Code 1,024 held-out rows over the others, and scale up all but the time of the table."""
    X = np.random.default_rng(0).permutation(normalize(load().X))
    package, queries, rows = released() if old else sslkit, X[:1_024], X[1_024:]
    package.feature_line_codes(X[:150])

    def job() -> Any:
        times = []
        for count in 1, len(queries):
            start = time.perf_counter()
            package.feature_line_codes(rows, queries=queries[:count])
            times.append(time.perf_counter() - start)
        seconds = times[0] + (times[1] - times[0]) * len(rows) / len(queries)
        return lambda: {"seconds": seconds, "cpu_seconds": np.nan}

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


def beside_release(prepare: Callable[..., Job], load: Callable[[], Dataset]) -> dict[str, Any]:
    return {"sslkit": partial(prepare, load), "0.2.0": partial(prepare, load, old=True)}


COMPARISONS = [
    Comparison("Eq. 5, Yale B", beside_release(coding, load_yale_b), runs=5),
    Comparison("Eq. 5, PIE", beside_release(coding, load_pie), runs=1),
    Comparison("Eq. 5, PIE by a sample", beside_release(sampled_coding, load_pie)),
    Comparison(
        "Eq. 5, 100 ORL faces",
        {"sslkit": partial(coding, load_orl, 100), "SciPy's nnls": general_solver},
        light=True,
    ),
]
