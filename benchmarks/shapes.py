"""Awkward shapes of input, each at two sizes: time should grow in step with the size."""

from functools import partial

import numpy as np
from sklearn.datasets import load_digits

import sslkit
from benchmarks.fits import ROBUST, fitting
from benchmarks.harness import Comparison, Job
from benchmarks.workloads import helix, many_classes, wide

SHAPES = {
    "200 rows of {:,} features": (wide, 50_000),
    "a helix of {:,} rows, mostly unreached": (helix, 25_000),
    "10,000 rows of {:,} classes": (many_classes, 250),
}
GROWTH = 4


def lasso(penalty: float) -> Job:
    X, truth = load_digits(return_X_y=True)
    X, y = X[:600], np.where(np.arange(600) < 50, truth[:600], -1)
    sslkit.SRLSC().fit(X[:100], y[:100])

    def job() -> None:
        sslkit.SRLSC(penalty=penalty).fit(X, y)

    return job


COMPARISONS = [
    *(
        Comparison(
            f"Shape: {title.format(size * GROWTH)}",
            {
                name + suffix: partial(fitting, name, partial(load, size * factor))
                for name in ("GLR", ROBUST)
                for suffix, factor in ((", a quarter", 1), ("", GROWTH))
            },
            light=True,
        )
        for title, (load, size) in SHAPES.items()
    ),
    Comparison(
        "S-RLSC on 600 digits",
        {f"penalty {penalty:g}": partial(lasso, penalty) for penalty in (1e-2, 1e-3, 1e-9)},
        light=True,
    ),
]
