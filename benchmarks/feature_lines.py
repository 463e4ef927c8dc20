"""Eq. 5 over all lines, beside a bare sweep of the lines and beside general solvers."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit
from scipy.optimize import nnls
from sklearn.preprocessing import normalize

from benchmarks.harness import Case, Job, Target
from sslkit import feature_line_codes
from sslkit.arrays import Floats
from sslkit.datasets import load_orl, load_pie, load_yale_b
from sslkit.graphs.distance_table import Distances
from sslkit.parallel import row_blocks, spread
from sslkit.reference.feature_spaces import in_own_span, projections, sparse_code
from sslkit.solvers.simplex.kernels import _least

OURS, SWEEP = "feature_line_codes", "bare sweep"
YALE_B, PIE, ORL = "Eq. 5, Yale B", "Eq. 5, PIE", "Eq. 5, 100 ORL faces"
NOISE, FACES = "Eq. 5, 2,000 Gaussian rows", "Eq. 5, 2,000 faces"
FEW, MANY = "16 features", "1,024 features"

# A sweep costs the same for every point, so a larger set is timed on this many lines and scaled up.
SWEPT_LINES = 40_000_000_000
POINTS_PER_BLOCK = 8
COLUMNS_PER_TILE = 1_024


def yale_b() -> Floats:
    return normalize(load_yale_b().X)


def pie() -> Floats:
    return normalize(load_pie().X)


def orl() -> Floats:
    return normalize(load_orl().X[:100])


def gaussian(n_features: int) -> Floats:
    return np.random.default_rng(0).normal(size=(2_000, n_features))


def faces(n_features: int) -> Floats:
    """Yale B's first 2,000 images, on their leading principal components."""
    X = yale_b()[:2_000]
    return X @ np.linalg.eigh(np.cov(X.T))[1][:, -n_features:]


def ours(load: Callable[[], Floats]) -> Job:
    """The whole call, distance table included."""
    X = load()
    feature_line_codes(X[:5])

    def job() -> dict[str, float]:
        codes = feature_line_codes(X)
        inexact = codes.objective > 1e-4 * np.median(X.var(axis=0))
        return {"gap": float(np.max(codes.gap[inexact] / codes.objective[inexact], initial=0))}

    return job


@njit(nogil=True, fastmath=True)
def least_slacks(inverses: Floats, reaches: Floats, heights: Floats) -> Floats:
    """Price every line for a block of points in float32: five operations a line, and no more.

    Four rows of the table share each load of a point's values, and the block's points share each
    tile of the table while it is in the cache.
    """
    n = len(inverses)
    least = np.full(len(reaches), np.float32(1e30))
    for start in range(0, n, COLUMNS_PER_TILE):
        for a in range(start, n - 3, 4):
            stop = min(start + COLUMNS_PER_TILE, (a + 16) & ~15, n)
            for i in range(len(reaches)):
                d0, d1, d2, d3 = (
                    reaches[i, a],
                    reaches[i, a + 1],
                    reaches[i, a + 2],
                    reaches[i, a + 3],
                )
                h0, h1, h2, h3 = (
                    heights[i, a],
                    heights[i, a + 1],
                    heights[i, a + 2],
                    heights[i, a + 3],
                )
                s0 = s1 = s2 = s3 = np.float32(1e30)
                for b in range(np.uint64(start), np.uint64(stop)):
                    d, h = reaches[i, b], heights[i, b]
                    s0 = _least(s0, h - (d0 - d) * (h0 - h) * inverses[a, b])
                    s1 = _least(s1, h - (d1 - d) * (h1 - h) * inverses[a + 1, b])
                    s2 = _least(s2, h - (d2 - d) * (h2 - h) * inverses[a + 2, b])
                    s3 = _least(s3, h - (d3 - d) * (h3 - h) * inverses[a + 3, b])
                least[i] = min(least[i], s0 + h0, s1 + h1, s2 + h2, s3 + h3)
    return least


def bare_sweep(load: Callable[[], Floats]) -> Job:
    """One pass over all lines of all points on every core, with its inputs ready."""
    table = Distances(load()).table(-1).astype(np.float32)
    n = len(table)
    lines = n * (n - 1) // 2
    reaches = table[: SWEPT_LINES // lines].copy()
    heights = np.random.default_rng(0).random(reaches.shape, dtype=np.float32)
    np.divide(1, table, out=table, where=table > 0)
    least_slacks(table, reaches[:1], heights[:1])

    def sweep(task: slice) -> None:
        for block in row_blocks(len(reaches[task]), POINTS_PER_BLOCK):
            least_slacks(table, reaches[task][block], heights[task][block])

    def job() -> dict[str, float]:
        start = time.perf_counter()
        spread(sweep, row_blocks(len(reaches), 4 * POINTS_PER_BLOCK), n_jobs=-1)
        seconds = (time.perf_counter() - start) * n / len(reaches)
        return {"seconds": seconds, "lines_per_second": n * lines / seconds}

    return job


def by_nnls(x: Floats, atoms: Floats) -> float:
    """A row of ones turns the nearest point of a hull into non-negative least squares."""
    system = np.vstack([(atoms - x).T, np.ones(len(atoms))])
    shares = nnls(system, np.eye(len(system))[-1])[0]
    return float(np.sum((shares @ atoms / shares.sum() - x) ** 2))


def by_cvxpy(x: Floats, atoms: Floats) -> float:
    return sparse_code(x, atoms).objective


def general_solver(solve: Callable[[Floats, Floats], float], every: int) -> Job:
    """The solves alone, on every so many faces, scaled up to all of them.

    The solver is handed the projections, in 100 coordinates instead of 1,024. It runs on one
    core, and so does ours on so few rows. ``gap`` is how far its objectives are from ours.
    """
    X = in_own_span(orl())
    rows = range(0, len(X), every)
    atoms = [projections(X[i], X, without=i).points for i in rows]
    expected = feature_line_codes(X).objective[::every]

    def job() -> dict[str, float]:
        start = time.perf_counter()
        objectives = [solve(X[i], points) for i, points in zip(rows, atoms, strict=True)]
        seconds = (time.perf_counter() - start) * every
        return {"seconds": seconds, "gap": float(np.max(np.abs(objectives / expected - 1)))}

    return job


CASES = [
    Case(YALE_B, OURS, partial(ours, yale_b), 2_414),
    Case(YALE_B, SWEEP, partial(bare_sweep, yale_b), 2_414),
    Case(PIE, OURS, partial(ours, pie), 11_554),
    Case(PIE, SWEEP, partial(bare_sweep, pie), 11_554),
    Case(ORL, OURS, partial(ours, orl), 100),
    Case(ORL, "scipy nnls", partial(general_solver, by_nnls, 2), 100),
    Case(ORL, "cvxpy", partial(general_solver, by_cvxpy, 20), 100),
    *(
        Case(work, contender, partial(ours, partial(load, n_features)), 2_000)
        for work, load in ((NOISE, gaussian), (FACES, faces))
        for contender, n_features in ((FEW, 16), (MANY, 1_024))
    ),
]

TARGETS = [
    Target((YALE_B, OURS), (YALE_B, SWEEP), 20),
    Target((PIE, OURS), (PIE, SWEEP), 10, max_gigabytes=4),
    Target((ORL, OURS), (ORL, "scipy nnls"), 1 / 50),
    Target((ORL, OURS), (ORL, "cvxpy"), 1 / 3_000),
    Target((NOISE, FEW), (NOISE, MANY), 1),
    Target((FACES, FEW), (FACES, MANY), 1),
]
