"""What a user waits for in a new process: the first call, and each ``sslkit reproduce`` name."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.estimators import OURS, SCALABLE
from benchmarks.harness import Case, Job, Target
from sslkit.report.catalogue import CATALOGUE

FIRST_FIT = """
import numpy as np, sslkit
from sklearn import datasets
X, y = datasets.{}
sslkit.{}().fit(X, np.where(np.arange(len(y)) < 100, y, -1)).predict(X[:5] + 1)
"""
# A large fit also compiles the approximate search and the iterative solver.
SMALL, LARGE = "load_digits(return_X_y=True)", "make_blobs(20_000, 32, random_state=0)"


def first_call(data: str, estimator: str) -> Job:
    """Import, compile, fit and predict, with no compiled code kept from before."""

    def job() -> None:
        with TemporaryDirectory() as cache:
            command = [sys.executable, "-c", FIRST_FIT.format(data, estimator)]
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)

    return job


def reproducing(name: str) -> Job:
    def job() -> None:
        with TemporaryDirectory() as folder:
            command = [Path(sys.executable).with_name("sslkit"), "reproduce", name, "--out", folder]
            subprocess.run(command, capture_output=True, check=True)

    return job


CASES = [
    *(
        Case(f"First call, {title}", name, partial(first_call, data, OURS[name].__name__))
        for title, data, names in (("1,797 rows", SMALL, OURS), ("20,000 rows", LARGE, SCALABLE))
        for name in names
    ),
    *(Case("Reproduce", name, partial(reproducing, name)) for name in CATALOGUE),
]

TARGETS: list[Target] = []
