"""Code each point by its projections on the lines through other points (Tao et al., Eq. 5)."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import comb
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_scalar

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.graphs.distance_table import Distances
from sslkit.graphs.linear_neighbourhoods import local_grams, neighbourhood_blocks
from sslkit.graphs.rows import Rows, as_rows, like, stored_per_row
from sslkit.graphs.search import NeighbourSearch
from sslkit.limits import refuse_extreme, refuse_past
from sslkit.parallel import row_blocks, spread
from sslkit.solvers.simplex import (
    BARRED,
    PricingTable,
    SimplexCodes,
    solve_from_grams,
    solve_from_table,
)

# The tables of this many rows take 2.7 GB.
MAX_ROWS = 15_000
# Each point has a table of its own: 8 MB of distances, or a list of flats of about that size.
MAX_CANDIDATES = 1_000
MAX_FLATS = 200_000

# A block is a fraction of a second's work, so that progress shows and Ctrl-C is heard.
_BLOCK_LINES = 400_000_000
_BLOCK_FLATS = 2_000_000
_BLOCK_ROWS, _FEWEST_BLOCK_ROWS = 128, 16
# Weights are near 1, so one this small is what rounding left of a sum that cancels.
_ROUNDED_ZERO = 1e-14
# Past this, a line's coefficients magnify the rounding in squared distances enough to matter.
_LARGE_COEFFICIENT = 30


@dataclass(frozen=True)
class FeatureLineCodes:
    """Each point's code, with a certificate of how near it is to the best one.

    The last four arrays have an entry for each of the m lines in use, sorted by ``point``.

    Attributes
    ----------
    weights : sparse array of shape (n_points, n_rows)
        The codes folded on to the rows, so that ``weights @ X`` reconstructs the points. Each
        row sums to 1. A weight is negative where a projection lies beyond a line's endpoints.
    objective : array of shape (n_points,)
        The squared distance from each point to its reconstruction.
    gap : array of shape (n_points,)
        No code over the same lines has an objective below ``objective - gap``.
    point : array of shape (m,)
        The point that uses the line.
    endpoints : array of shape (m, order)
        The rows that span the line.
    coefficients : array of shape (m, order)
        The point's projection on the line, as an affine combination of the endpoints.
    shares : array of shape (m,)
        The line's coefficient s in Eq. 5. Those of one point are positive and sum to 1.
    """

    weights: Sparse
    objective: Floats
    gap: Floats
    point: Ints
    endpoints: Ints
    coefficients: Floats
    shares: Floats


def feature_line_codes(
    X: ArrayLike,
    n_candidates: int | None = None,
    *,
    order: int = 2,
    queries: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
    tol: float = 1e-6,
    n_jobs: int | None = -1,
    verbose: int = 0,
) -> FeatureLineCodes:
    """Write each row as a convex combination of its projections on lines through other rows.

    This solves Eq. 5 of Tao et al. (2014) without forming the projections, and certifies the
    result. The codes do not depend on the data's units or offset.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
    n_candidates : int, optional
        Use only the lines among each point's nearest rows, at most 1,000 of them. Time and
        memory then grow in proportion to the rows. By default all lines are used: time grows
        with the cube of the rows, memory is 12 bytes a pair, and the limit is 15,000 rows.
    order : int
        The rows that span a flat, P in the paper: 1 for points, 2 for lines, 3 for planes.
        From 3 on the flats are listed one by one, and a point may have at most 200,000.
    queries : array of shape (n_points, n_features), optional
        New points to code over the rows of ``X``. By default each row is coded over the others.
    candidates : integer array of shape (n_points, k), optional
        The rows that each point may use, in place of a search for ``n_candidates``.
    tol : float
        The gap allowed, relative to the objective. For an objective near zero it is relative
        to 1e-4 of the squared distance to the point's near neighbours.
    n_jobs : int, optional
        The number of workers. It does not change the result.
    verbose : int
        Whether to show progress.

    Returns
    -------
    FeatureLineCodes

    Notes
    -----
    With few features, many codes fit a point exactly. The solver tries the nearest 8 rows,
    then 16, 32 and so on (past 64 of a large set, the rows that pricing picks), and stops at
    the first set that fits the point. Among the best codes on that set it takes the one
    with the least Σ (weight × distance)². Where pricing picked the set and the features have
    very unequal scales, rounding can affect which exact code that is.

    Rows closer together than about 1e-4 of their distance from the point count as equal, and
    span no line. Rows over 10,000 times as far away as the second nearest are left out.
    A point with no line at all is coded by its nearest row.

    Examples
    --------
    The origin lies midway between its projections on two parallel lines.

    >>> from sslkit import feature_line_codes
    >>> X = [[0, 0], [-1, 1], [1, 1], [-1, -1], [1, -1]]
    >>> codes = feature_line_codes(X)
    >>> codes.weights.toarray()[0].round(3).tolist()
    [0.0, 0.25, 0.25, 0.25, 0.25]
    """
    order = int(check_scalar(order, "order", Integral, min_val=1))
    tol = float(check_scalar(tol, "tol", Real, min_val=0, max_val=1, include_boundaries="neither"))
    if np.isnan(tol):
        raise ValueError("tol must be a number between 0 and 1, got nan.")
    own = queries is None
    rows = _checked_shape(X, "X", least_rows=1 + own)
    n_others = rows.shape[0] - own
    if order > rows.shape[1] + 1:
        raise ValueError(
            f"order={order} needs at least {order - 1} features to span a flat, "
            f"but X has {rows.shape[1]} feature(s)."
        )
    if candidates is not None:
        if n_candidates is not None:
            raise ValueError("Pass n_candidates or candidates, not both.")
        candidates = check_array(candidates, dtype=None, input_name="candidates")
        k = np.shape(candidates)[1]
    elif n_candidates is not None:
        k = min(int(check_scalar(n_candidates, "n_candidates", Integral, min_val=order)), n_others)
    else:
        k = n_others
    over_all = candidates is None and k == n_others
    _refuse_large(rows.shape[0], k, order, over_all)

    rows = points = as_rows(_checked_values(rows, "X"))
    if not own:
        points = like(_checked_values(queries, "queries"), rows)
    if points.shape[1] != rows.shape[1]:
        raise ValueError(f"queries has {points.shape[1]} features, but X has {rows.shape[1]}.")

    solve: Callable[..., SimplexCodes]
    shared: tuple[Any, ...]
    if over_all:
        distances = Distances(rows.astype(float, copy=False))
        table = PricingTable.of(distances.table(n_jobs))
        new = None if own else (distances, points.astype(float, copy=False))
        solve, shared = _code_over_all, (table, distances.unit, new, rows.shape[1])
        block_rows = min(_BLOCK_ROWS, max(_FEWEST_BLOCK_ROWS, _BLOCK_LINES // k ** min(order, 2)))
    else:
        if candidates is None:
            search = NeighbourSearch(rows, n_jobs=n_jobs, verbose=verbose)
            candidates = search.query(k, None if own else points).indices
        else:
            _check_candidates(np.asarray(candidates), points.shape[0], rows.shape[0], own)
        solve, shared = _code_among_candidates, (rows, points, candidates)
        block_rows = neighbourhood_blocks(np.asarray(candidates), stored_per_row(rows))[0].stop
    if order > 2:
        block_rows = min(block_rows, _BLOCK_FLATS // max(1, comb(k, order)))
    blocks = row_blocks(points.shape[0], max(1, block_rows))
    parts = spread(
        solve, blocks, *shared, order, tol, n_jobs=n_jobs, verbose=verbose, description="Codes"
    )
    codes = SimplexCodes(*map(np.concatenate, zip(*parts, strict=True)))
    del parts
    return _certified(codes, rows, points, tol)


def _checked_shape(X: Any, name: str, least_rows: int) -> Any:
    """Check the shape alone, so that a size is refused before anything is converted."""
    return check_array(
        X,
        accept_sparse=True,
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
        input_name=name,
    )


def _checked_values(X: Any, name: str) -> Rows:
    rows = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name=name)
    refuse_extreme(rows, name, queries=name == "queries")
    return rows


def refuse_all_lines(n_rows: int) -> None:
    """Refuse to code more than ``MAX_ROWS`` rows over all lines."""
    alternative = "Set n_candidates, for example to 40, to use lines among near neighbours."
    refuse_past(n_rows, MAX_ROWS, what="Coding over all lines", alternative=alternative)


def _refuse_large(n_rows: int, k: int, order: int, over_all: bool) -> None:
    if over_all:
        refuse_all_lines(n_rows)
    else:
        alternative = f"Lower n_candidates, or use None for all lines of up to {MAX_ROWS:,} rows."
        what = "Coding among neighbours"
        refuse_past(k, MAX_CANDIDATES, what=what, unit="candidates", alternative=alternative)
    if order > 2 and comb(k, order) > MAX_FLATS:
        most = next(m for m in range(order, k) if comb(m + 1, order) > MAX_FLATS)
        refuse_past(
            comb(k, order),
            MAX_FLATS,
            what=f"Coding with order={order}",
            unit="flats a point",
            alternative=f"Set n_candidates to at most {most}.",
        )


def _check_candidates(candidates: Ints, n_points: int, n_rows: int, own: bool) -> None:
    if len(candidates) != n_points:
        raise ValueError(f"candidates has {len(candidates)} rows for {n_points} points.")
    if candidates.dtype.kind not in "iu" or candidates.min() < 0 or candidates.max() >= n_rows:
        raise ValueError(f"candidates must hold row numbers from 0 to {n_rows - 1}.")
    if own and (candidates == np.arange(n_points)[:, None]).any():
        raise ValueError("candidates lists a row among its own candidates.")


def _code_over_all(
    block: slice,
    table: PricingTable,
    unit: float,
    new: tuple[Distances, Rows] | None,
    n_features: int,
    order: int,
    tol: float,
) -> SimplexCodes:
    if new is None:
        reaches = table.squared[block].copy()
        np.fill_diagonal(reaches[:, block], BARRED)
    else:
        distances, points = new
        reaches = distances.from_points(points[block])
        if reaches.max() >= BARRED**0.5:
            raise ValueError("A query is too far from the rows of X to tell them apart.")
    codes = solve_from_table(table, reaches, order, n_features, tol).scaled(unit)
    return codes._replace(problem=codes.problem + block.start)


def _code_among_candidates(
    block: slice, X: Rows, points: Rows, candidates: Ints, order: int, tol: float
) -> SimplexCodes:
    codes = solve_from_grams(local_grams(X, points[block], candidates[block]), order, tol)
    problem = codes.problem + block.start
    return codes._replace(problem=problem, endpoints=candidates[problem[:, None], codes.endpoints])


def _fold(codes: SimplexCodes, n_points: int, n_rows: int) -> Sparse:
    starts = np.searchsorted(codes.problem, np.arange(n_points + 1)) * codes.endpoints.shape[1]
    values = (codes.coefficients * codes.shares[:, None]).ravel()
    weights = csr_array((values, codes.endpoints.flatten(), starts), shape=(n_points, n_rows))
    weights.sum_duplicates()
    weights.data[np.abs(weights.data) < _ROUNDED_ZERO] = 0
    weights.eliminate_zeros()
    return weights


def _certified(codes: SimplexCodes, X: Rows, points: Rows, tol: float) -> FeatureLineCodes:
    """Fold the codes, measure the delicate ones again from the features, and check each gap."""
    weights = _fold(codes, points.shape[0], X.shape[0])
    objective = np.maximum(codes.objective, 0)
    for i in np.unique(codes.problem[np.abs(codes.coefficients[:, 0]) > _LARGE_COEFFICIENT]):
        used = slice(weights.indptr[i], weights.indptr[i + 1])
        endpoints = weights.indices[used]
        offsets = X[endpoints].astype(float) - points[np.full(len(endpoints), i)]
        residual = weights.data[used] @ offsets
        objective[i] = residual @ residual
    gap = np.clip(np.maximum(objective, codes.objective) - codes.lower_bound, 0, objective)
    short = ~(gap <= codes.allowed_gap)
    if short.any():
        reached = tol * np.max(gap[short] / codes.allowed_gap[short])
        warnings.warn(
            f"Rounding stopped {short.sum()} of {len(gap)} codes short of tol={tol:g}; the "
            f"largest relative gap is {reached:.1e}. `gap` still bounds each excess.",
            ConvergenceWarning,
            stacklevel=3,
        )
    return FeatureLineCodes(weights, objective, gap, *codes[:4])
