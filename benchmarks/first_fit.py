"""What a user waits for after installing: import, compile and fit, with no compiled code kept."""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.fits import OURS
from benchmarks.harness import Comparison, Job

PROGRAM = """
import numpy as np, sslkit
from sklearn.datasets import make_blobs
X, y = make_blobs(2_000, 64, centers=10, cluster_std=8, random_state=0)
sslkit.{}().fit(X, np.where(np.arange(len(y)) < 100, y, -1))
"""
# GFHF, GLR-MCC and LapRLS compile little that GLR does not.
NAMES = ("GLR", "LNP", "S-RLSC", "SANFSP", "RobustPropagation")


def first_fit(estimator: str) -> Job:
    def job() -> None:
        with TemporaryDirectory() as cache:
            command = [sys.executable, "-c", PROGRAM.format(estimator)]
            subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)

    return job


COMPARISONS = [
    Comparison(
        "First fit, 2,000 rows",
        {name: partial(first_fit, OURS[name].__name__) for name in NAMES},
        light=True,
    )
]
