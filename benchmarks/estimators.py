"""Whole fits and predictions, beside scikit-learn's and GraphLearning's."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.semi_supervised import LabelSpreading

import sslkit
from benchmarks.harness import Case, Job, Target
from benchmarks.workloads import Workload, blobs, fashion, moons, shifted_fashion
from sslkit.arrays import Floats, Ints
from sslkit.graphs.search import EXACT_ROWS, NeighbourSearch

Loader = Callable[[int], Workload]

OURS = {
    "GFHF": sslkit.GFHF,
    "GLR": sslkit.GLR,
    "GLR-MCC": sslkit.GLRMCC,
    "LNP": sslkit.LNP,
    "LapRLS": sslkit.LapRLS,
    "S-RLSC": sslkit.SRLSC,
    "SANFSP": sslkit.SANFSP,
    "RobustPropagation": sslkit.RobustPropagation,
}
SCALABLE = [name for name in OURS if name not in ("LapRLS", "S-RLSC")]
PEERS = ["LabelSpreading", "Laplace", "Poisson"]
# At its default alpha of 0.2, scikit-learn stops after a few steps, with labels spread as far.
UNCONVERGED = "LabelSpreading (defaults)"


class GraphLearning:
    """GraphLearning's own route from rows to labels, on 10 neighbours."""

    def __init__(self, method: str) -> None:
        self.method = method

    def fit(self, X: Floats, y: Ints) -> "GraphLearning":
        from graphlearning import ssl, weightmatrix

        graph, labelled = weightmatrix.knn(X, 10), np.flatnonzero(y >= 0)
        model = ssl.laplace(graph) if self.method == "Laplace" else ssl.poisson(graph)
        self.transduction_ = model.fit_predict(labelled, y[labelled])
        return self


def contender(name: str) -> Any:
    if name == "LabelSpreading":
        return LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.99, max_iter=1_000, n_jobs=-1)
    if name == UNCONVERGED:
        return LabelSpreading(kernel="knn", n_jobs=-1)
    return OURS[name]() if name in OURS else GraphLearning(name)


def warm_up(name: str, data: Workload) -> None:
    """Load the contender's modules and compiled code."""
    approximate = name in OURS and len(data.y) > EXACT_ROWS
    rows = np.argsort(-data.y, kind="stable")[: EXACT_ROWS + 1_000 if approximate else 300]
    contender(name).fit(data.X[rows], data.y[rows])


def fitting(name: str, load: Loader, rows: int) -> Job:
    data = load(rows)
    warm_up(name, data)
    return lambda: {"accuracy": data.accuracy(contender(name).fit(data.X, data.y).transduction_)}


def predicting(name: str, n_new: int) -> Job:
    data, new = fashion(5_000), fashion(15_000)
    model, X, truth = contender(name).fit(data.X, data.y), new.X[-n_new:], new.truth[-n_new:]
    model.predict(X[:1])
    return lambda: {"accuracy": 100 * float(np.mean(model.predict(X) == truth))}


def searching(load: Loader, rows: int) -> Job:
    """The neighbour search alone. Its recall is against scikit-learn's exact search."""
    from sklearn.neighbors import NearestNeighbors

    X = load(rows).X
    sample = np.random.default_rng(1).choice(rows, 1_000, replace=False)
    true = (
        NearestNeighbors(n_neighbors=11, algorithm="brute").fit(X).kneighbors(X[sample])[1][:, 1:]
    )

    def job() -> dict[str, float]:
        found = NeighbourSearch(X, n_jobs=-1).query(10).indices[sample]
        return {"recall": float((true[:, :, None] == found[:, None, :]).any(axis=2).mean())}

    return job


def search_case(title: str, load: Loader, rows: int) -> Case:
    work = f"Neighbours, {title}, {rows:,} rows"
    return Case(work, "sslkit", partial(searching, load, rows), rows)


def fit_cases(title: str, load: Loader, sizes: list[int], names: list[str]) -> list[Case]:
    return [
        Case(f"Fit, {title}, {rows:,} rows", name, partial(fitting, name, load, rows), rows)
        for rows in sizes
        for name in names
    ]


WHOLE = "Fit, Fashion-MNIST, 70,000 rows"
LARGE = {"shifted Fashion-MNIST": shifted_fashion, "blobs": blobs}
MANY_ROWS = [100_000, 1_000_000]
ROBUST = ["GLR-MCC", "RobustPropagation"]
PREDICTIONS = {1: "Predict 1 row", 10_000: "Predict 10,000 rows"}

CASES = [
    *fit_cases("Fashion-MNIST", fashion, [1_000, 2_000, 5_000], [*OURS, *PEERS, UNCONVERGED]),
    *fit_cases("Fashion-MNIST", fashion, [20_000, 70_000], [*SCALABLE, *PEERS]),
    *fit_cases("moons", moons, [1_000], [*OURS, *PEERS[:2], UNCONVERGED]),
    *fit_cases("moons", moons, [50_000], [*SCALABLE, *PEERS[:2], UNCONVERGED]),
    *(
        Case(work, name, partial(predicting, name, rows), rows)
        for rows, work in PREDICTIONS.items()
        for name in [*OURS, "LabelSpreading"]
    ),
    search_case("Fashion-MNIST", fashion, 70_000),
    *(
        case
        for title, load in LARGE.items()
        for case in [
            *(search_case(title, load, rows) for rows in MANY_ROWS),
            *fit_cases(title, load, MANY_ROWS, ROBUST),
        ]
    ),
]

SMALL = [f"Fit, Fashion-MNIST, {rows:,} rows" for rows in (1_000, 5_000)]

TARGETS = [
    *(
        Target((WHOLE, name), (WHOLE, peer), 1 / times, min_accuracy_gain=-1.0)
        for name in ("GFHF", "GLR")
        for peer, times in (("Laplace", 3), ("LabelSpreading", 15))
    ),
    Target((WHOLE, "RobustPropagation"), (WHOLE, "Poisson"), 1 / 2, min_accuracy_gain=0.0),
    *(
        Target((work, name), (work, peer), 1.0)
        for work in [*SMALL, "Fit, moons, 1,000 rows"]
        for name in ("GFHF", "GLR")
        for peer in PEERS[:2]
    ),
    *(
        Target((work, name), (work, "LabelSpreading"), 1.0)
        for work in PREDICTIONS.values()
        for name in ("GFHF", "GLR")
    ),
    *(
        Target(
            (f"Fit, {title}, 1,000,000 rows", name),
            (f"Fit, {title}, 100,000 rows", name),
            15.0,
            max_gigabytes=6.0,
        )
        for title in LARGE
        for name in ROBUST
    ),
]
