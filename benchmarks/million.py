"""GLR on a million rows, beside the same method assembled from faiss and PyAMG."""

import time
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

import sslkit
from benchmarks.fits import warm_up
from benchmarks.harness import Comparison, Job
from benchmarks.workloads import Workload, shifted_fashion
from sslkit.arrays import Floats, Ints, Sparse
from sslkit.graphs import affinity
from sslkit.graphs.search import Neighbours

ROWS, K, RECALL = 1_000_000, 10, 0.97
# This leaves a residual a few times that of sslkit, so the pipeline is asked for no more.
TOLERANCE = 1e-11


def true_neighbours(X: Floats) -> tuple[Ints, Ints]:
    sample = np.random.default_rng(1).choice(len(X), 500, replace=False)
    search = NearestNeighbors(n_neighbors=K + 1, algorithm="brute").fit(X)
    return sample, search.kneighbors(X[sample], return_distance=False)[:, 1:]


def system(graph: Sparse, y: Ints) -> tuple[Sparse, Floats]:
    """GLR's matrix and right-hand sides, with its default ζ."""
    labelled = y >= 0
    trust = labelled / sslkit.default_zeta(graph, labelled)
    matrix = sparse.csr_array(sparse.diags_array(trust + graph.sum(axis=1)) - graph)
    return matrix, np.eye(y.max() + 1)[y] * trust[:, None]


def figures(graph: Sparse, scores: Floats, y: Ints, pairs: tuple[Ints, Ints]) -> dict[str, float]:
    """The share of true neighbours that an edge joins, and the largest residual."""
    (matrix, rhs), (sample, true) = system(graph, y), pairs
    residual = np.abs(
        (matrix @ scores - rhs[:, : scores.shape[1]]) / matrix.diagonal()[:, None]
    ).max()
    return {"recall": np.mean(graph[np.repeat(sample, K), true.ravel()] > 0), "residual": residual}


def ours() -> Job:
    data = shifted_fashion(ROWS)
    warm_up("GLR", data)
    pairs, known = true_neighbours(data.X), {}

    def job() -> Any:
        model = sslkit.GLR().fit(data.X, data.y)

        def describe() -> dict[str, float]:
            # Every run has the same result, and checking it must not count as a later one's memory.
            first = not known
            known.update(figures(model.graph_, model.scores_, data.y, pairs) if first else {})
            return known if first else known | {"gigabytes": np.nan}

        return describe

    return job


def inverted_file(X: Floats) -> Any:
    import faiss

    index = faiss.index_factory(X.shape[1], f"IVF{2 * int(np.sqrt(len(X)))},Flat")
    index.cp.max_points_per_centroid, index.cp.niter = 64, 8
    index.train(X)
    index.add(X)
    return index


def solve_column(matrix: Sparse, rhs: Floats) -> tuple[Floats, float, float]:
    """The solution, and the seconds of the set-up and of the solve."""
    import pyamg

    start = time.perf_counter()
    # Plain aggregation: on these graphs it was quicker than smoothed or Ruge-Stüben.
    solver = pyamg.smoothed_aggregation_solver(matrix, smooth=None, max_coarse=300)
    ready = time.perf_counter()
    values = solver.solve(rhs, tol=TOLERANCE, accel="cg", maxiter=500)
    return values, ready - start, time.perf_counter() - ready


def pipeline() -> Job:
    """It is given its n_probe, sorts the rows by list for locality, and uses every core.

    PyAMG solves one class at a time. Each core solves one, and that time is scaled up to all ten.
    """
    data: Workload = shifted_fashion(ROWS)
    sample, true = true_neighbours(data.X)
    trial, n_probe = inverted_file(data.X.astype(np.float32)), 1
    while True:
        found = trial.search(data.X[sample].astype(np.float32), K + 1)[1]
        if (true[:, :, None] == found[:, None]).any(axis=2).mean() >= RECALL:
            break
        trial.nprobe = n_probe = n_probe + 1
    del trial

    def job() -> Any:
        start, X = time.perf_counter(), data.X.astype(np.float32)
        index = inverted_file(X)
        index.nprobe = n_probe
        order = np.argsort(index.quantizer.assign(X, 1).ravel(), kind="stable")
        position, y = np.argsort(order).astype(np.int32), data.y[order]
        squared, found = index.search(X[order], K + 1)
        neighbours = Neighbours(position[found[:, 1:]], squared[:, 1:].astype(float))
        graph = affinity.balanced(neighbours.matrix(affinity.self_tuning(neighbours), ROWS))
        matrix, rhs = system(graph, y)
        ready, n_solved = time.perf_counter() - start, min(cpu_count(), rhs.shape[1])
        solved = Parallel(n_jobs=n_solved, backend="multiprocessing", max_nbytes=None)(
            delayed(solve_column)(matrix, column) for column in rhs.T[:n_solved]
        )
        columns, set_ups, times = zip(*solved, strict=True)
        seconds = ready + np.mean(set_ups) + np.mean(times) * np.ceil(rhs.shape[1] / n_solved)
        pairs, scores = (position[sample], position[true]), np.column_stack(columns)
        unknown = {"gigabytes": np.nan, "cpu_seconds": np.nan}
        return lambda: figures(graph, scores, y, pairs) | {"seconds": seconds} | unknown

    return job


COMPARISONS = [Comparison("1,000,000 rows", {"GLR": ours, "faiss and PyAMG": pipeline})]
