"""What a user waits for in a new process: the first call, and each ``sslkit reproduce`` name."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.estimators import OURS
from benchmarks.harness import Case, Job, Target
from sslkit.report.catalogue import CATALOGUE

FIRST_FIT = """
import numpy as np, sslkit
from sklearn.datasets import load_digits
X, y = load_digits(return_X_y=True)
sslkit.{}().fit(X, np.where(np.arange(len(y)) < 100, y, -1)).predict(X[:5] + 1)
"""


def first_call(estimator: str) -> Job:
    """Import, compile, fit and predict, with no compiled code kept from before."""

    def job() -> None:
        with TemporaryDirectory() as cache:
            command = [sys.executable, "-c", FIRST_FIT.format(estimator)]
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)

    return job


def reproducing(name: str) -> Job:
    def job() -> None:
        with TemporaryDirectory() as folder:
            command = [Path(sys.executable).with_name("sslkit"), "reproduce", name, "--out", folder]
            subprocess.run(command, capture_output=True, check=True)

    return job


CASES = [
    *(Case("First call", name, partial(first_call, kind.__name__)) for name, kind in OURS.items()),
    *(Case("Reproduce", name, partial(reproducing, name)) for name in CATALOGUE),
]

TARGETS: list[Target] = []
