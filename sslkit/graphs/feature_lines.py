"""Code each point by its projections on the lines through other points (Tao et al., Eq. 5)."""

import warnings
from dataclasses import dataclass
from math import comb
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_scalar

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.graphs.linear_neighbourhoods import local_grams, neighbourhood_blocks
from sslkit.limits import refuse_past
from sslkit.parallel import row_blocks, spread
from sslkit.solvers.simplex import SimplexCodes, solve_from_grams, solve_from_table
from sslkit.solvers.simplex_kernels import BARRED

MAX_ROWS = 15_000
MAX_CANDIDATES = 1_000
MAX_FLATS = 200_000


@dataclass(frozen=True)
class FeatureLineCodes:
    """Each point's code, with a certificate of how near it is to the best one."""

    weights: Sparse
    objective: Floats
    gap: Floats
    point: Ints
    endpoints: Ints
    coefficients: Floats
    shares: Floats


def _fold(codes, n_points, n_rows):
    order = codes.endpoints.shape[1]
    values = (codes.coefficients * codes.shares[:, None]).ravel()
    weights = csr_array(
        (values, (np.repeat(codes.problem, order), codes.endpoints.ravel())), (n_points, n_rows)
    )
    weights.eliminate_zeros()
    return weights


def _among(rows, X, points, candidates, order, tol):
    codes = solve_from_grams(local_grams(X, points[rows], candidates[rows]), order, tol)
    return codes._replace(endpoints=candidates[rows][codes.problem[:, None], codes.endpoints])


def _distances(A, B):
    from scipy.spatial.distance import cdist
    norms = (A * A).sum(1)[:, None] + (B * B).sum(1)
    D = norms - 2 * (A @ B.T)
    for a in range(len(A)):
        close = np.flatnonzero(D[a] < 1e-2 * norms[a])
        D[a, close] = cdist(A[a : a + 1], B[close], "sqeuclidean")[0]
    return D


def _over_all(rows, X, queries, table, order, tol):
    if queries is None:
        reaches = table[rows].copy()
        np.fill_diagonal(reaches[:, rows], BARRED)
    else:
        reaches = _distances(queries[rows], X)
    return solve_from_table(table, reaches, order, X.shape[1], tol)


def feature_line_codes(
    X, n_candidates=None, *, order=2, queries=None, candidates=None, tol=1e-6, n_jobs=-1, verbose=0
):
    """Solve Eq. 5."""
    X = check_array(X, dtype=np.float64)
    points = X if queries is None else check_array(queries, dtype=np.float64)
    unit = 1.0
    if candidates is None and n_candidates is not None:
        from sklearn.neighbors import NearestNeighbors

        k = min(n_candidates, len(X) - (queries is None))
        candidates = NearestNeighbors(n_neighbors=k).fit(X).kneighbors(queries)[1]
    if candidates is None:
        refuse_past(len(X), MAX_ROWS, what="Coding over all lines", alternative="Set n_candidates.")
        centre = X.mean(axis=0)
        unit = np.abs(X - centre).max() or 1.0
        Z = (X - centre) / unit
        Q = None if queries is None else (points - centre) / unit
        blocks = row_blocks(len(points), 32)
        parts = spread(_over_all, blocks, Z, Q, _distances(Z, Z), order, tol, n_jobs=n_jobs, verbose=verbose)
    else:
        blocks = neighbourhood_blocks(candidates, X.shape[1])
        parts = spread(_among, blocks, X, points, candidates, order, tol, n_jobs=n_jobs, verbose=verbose)
    parts = [p._replace(problem=p.problem + b.start) for p, b in zip(parts, blocks)]
    codes = SimplexCodes(*map(np.concatenate, zip(*parts)))
    return FeatureLineCodes(
        _fold(codes, len(points), len(X)), np.maximum(codes.objective, 0) * unit**2,
        np.maximum(codes.objective - codes.lower_bound, 0) * unit**2, *codes[:4],
    )
