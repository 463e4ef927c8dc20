"""Whole fits, solves and predictions, beside scikit-learn's and GraphLearning's."""

import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

import sslkit
from benchmarks.harness import Comparison, Job
from benchmarks.release import released
from benchmarks.workloads import Workload, documents, fashion, moons
from sslkit.arrays import Floats, Ints
from sslkit.graphs.search import EXACT_ROWS
from sslkit.solvers.linear import solve_laplacian

Loader = Callable[[], Workload]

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
# At its default alpha of 0.2, scikit-learn stops after a few steps, with labels spread as far.
UNCONVERGED = "LabelSpreading (defaults)"
PEERS = ["LabelSpreading", UNCONVERGED, "Laplace", "Poisson"]
FORMER = "RobustPropagation of 0.2.0"
SAMPLED_QUERIES = 2_000


class GraphLearning:
    """GraphLearning's own route from rows to labels, on 10 neighbours."""

    def __init__(self, method: str) -> None:
        self.method = method

    def fit(self, X: Floats, y: Ints) -> GraphLearning:
        from graphlearning import ssl, weightmatrix

        graph, labelled = weightmatrix.knn(X, 10), np.flatnonzero(y >= 0)
        model = ssl.laplace(graph) if self.method == "Laplace" else ssl.poisson(graph)
        self.transduction_ = model.fit_predict(labelled, y[labelled])
        return self


def method(name: str) -> Any:
    if name == "LabelSpreading":
        return LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.99, max_iter=1_000, n_jobs=-1)
    if name == UNCONVERGED:
        return LabelSpreading(kernel="knn", n_jobs=-1)
    if name == FORMER:
        return released().RobustPropagation()
    return OURS[name]() if name in OURS else GraphLearning(name)


def warm_up(name: str, data: Workload) -> None:
    """Load the method's modules and compiled code."""
    large = name in OURS and len(data.y) > EXACT_ROWS
    rows = np.argsort(-data.y, kind="stable")[: EXACT_ROWS + 1_000 if large else 2_000]
    method(name).fit(data.X[rows], data.y[rows])


def fitting(name: str, load: Loader) -> Job:
    data = load()
    warm_up(name, data)

    def job() -> Any:
        predicted = method(name).fit(data.X, data.y).transduction_
        return lambda: {"accuracy": data.accuracy(predicted)}

    return job


def suggesting() -> Job:
    data = fashion(70_000)
    sslkit.suggest_rows(data.X[: EXACT_ROWS + 1_000], 100)

    def job() -> None:
        sslkit.suggest_rows(data.X, 100)

    return job


def predicting(name: str) -> Job:
    data, new = fashion(5_000), fashion(15_000)
    model, X, truth = method(name).fit(data.X, data.y), new.X[5_000:], new.truth[5_000:]
    model.predict(X[:1])

    def job() -> Any:
        predicted = model.predict(X)
        return lambda: {"accuracy": 100 * float(np.mean(predicted == truth))}

    return job


def sampled_search(load: Loader) -> Job:
    """Less than LabelSpreading's fit: its brute-force search alone, for a sample, scaled up."""
    X = load().X
    search = NearestNeighbors(n_neighbors=10, n_jobs=-1).fit(X)

    def job() -> Any:
        start = time.perf_counter()
        search.kneighbors(X[:SAMPLED_QUERIES], return_distance=False)
        seconds = (time.perf_counter() - start) * X.shape[0] / SAMPLED_QUERIES
        return lambda: {"seconds": seconds, "gigabytes": np.nan}

    return job


@cache
def _image_graph() -> Any:
    return sslkit.GFHF().fit(*fashion(70_000)[:2]).graph_


def solving(n_jobs: int | None) -> Job:
    """GFHF's problem on one graph, by sslkit or, with no ``n_jobs``, by GraphLearning."""
    from graphlearning import ssl

    data, graph = fashion(70_000), _image_graph()
    labelled = data.y >= 0
    held, targets = np.where(labelled, np.inf, 0.0), np.eye(10)[data.y] * labelled[:, None]

    def job() -> Any:
        if n_jobs:
            scores = solve_laplacian(graph, held, targets, n_jobs=n_jobs).values
        else:
            peer = ssl.laplace(sparse.csr_matrix(graph))
            scores = peer.fit(np.flatnonzero(labelled), data.y[labelled])
        return lambda: {
            "residual": np.abs(graph @ scores / graph.sum(axis=1)[:, None] - scores)[
                ~labelled
            ].max()
        }

    return job


def single_precision(name: str) -> Job:
    """The peak of all arrays, the input included, as a multiple of the input."""
    data = fashion(70_000)
    data = data._replace(X=data.X.astype(np.float32))
    warm_up(name, data)

    def job() -> Any:
        tracemalloc.start()
        method(name).fit(data.X, data.y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return lambda: {"seconds": np.nan, "peak_ratio": 1 + peak / data.X.nbytes}

    return job


def fits(load: Loader, names: list[str]) -> dict[str, Callable[[], Job]]:
    return {name: partial(fitting, name, load) for name in names}


IMAGES, TEXTS = partial(fashion, 70_000), partial(documents, 200_000)
ROBUST = "RobustPropagation"

COMPARISONS = [
    Comparison("70,000 images", fits(IMAGES, ["GFHF", "Laplace", "GLR-MCC", "SANFSP"])),
    Comparison(
        "70,000 images, few-label methods",
        fits(IMAGES, [ROBUST, "Poisson"]) | {"suggest_rows, 100 rows": suggesting},
    ),
    Comparison("20,000 images", fits(partial(fashion, 20_000), [ROBUST, "Poisson"])),
    Comparison("5,000 images", fits(partial(fashion, 5_000), [ROBUST, "Poisson"]), 5),
    Comparison("1,000 images", fits(partial(fashion, 1_000), [ROBUST, FORMER]), 5),
    Comparison(
        "70,000 images, the solve alone",
        {
            "sslkit": partial(solving, -1),
            "sslkit, one core": partial(solving, 1),
            "Laplace": partial(solving, None),
        },
        light=True,
    ),
    Comparison(
        "70,000 images in float32",
        {name: partial(single_precision, name) for name in ("GLR", "LNP", "SANFSP", ROBUST)},
        runs=1,
        light=True,
    ),
    Comparison("2,000 images", fits(partial(fashion, 2_000), [*OURS, *PEERS]), 5, light=True),
    Comparison("1,000 moon points", fits(partial(moons, 1_000), [*OURS, *PEERS]), 5, light=True),
    Comparison(
        "10,000 new images",
        {name: partial(predicting, name) for name in ("GLR", "SANFSP", ROBUST, "LabelSpreading")},
        light=True,
    ),
    Comparison(
        "20,000 documents", fits(partial(documents, 20_000), ["GLR", "LabelSpreading", ROBUST])
    ),
    Comparison(
        "200,000 documents",
        fits(TEXTS, ["GLR", ROBUST]) | {"LabelSpreading": partial(sampled_search, TEXTS)},
    ),
]
