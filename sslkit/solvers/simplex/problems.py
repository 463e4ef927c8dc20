"""The point nearest the origin in the convex hull of its projections on flats.

Minimises ‖Σ s_f p_f‖² over s ≥ 0 with Σ s_f = 1, where p_f is the origin's projection on the
flat through ``order`` endpoints. With ``order=1`` that is least squares on the simplex.
"""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints, Mask
from sslkit.solvers.simplex.batch import Codes, Problems, solve_working_sets
from sslkit.solvers.simplex.column_generation import NEW_FLATS, generate_columns
from sslkit.solvers.simplex.flats import BARRED, COINCIDENT
from sslkit.solvers.simplex.tree import PricingTable

# The working set starts with the nearest endpoints, and doubles. Both are part of the tie rule.
FIRST_ENDPOINTS, NEAREST_ENDPOINTS = 8, 64
# Up to this many endpoints, the working set may as well hold them all.
_SMALL_TABLE = 100
# An endpoint is left out past this multiple of the second nearest one's reach: its squared
# distances keep too few digits for the point's surroundings.
REMOTE = 1e8
# Below this fraction of the near endpoints' reach, the tolerance on r·r is absolute. The second
# is the least gap that squared distances in double precision can show.
NEGLIGIBLE, _LEAST_GAP = 1e-4, 1e-13
# The tie rule's weight: the first that leaves the certificate standing is used.
TIE_RIDGES = (1e-6, 1e-8)
_TIE_PRECISION = 1e-12
# A tie's solution may need more flats than the features allow a unique one.
_TIED_FLATS = 256
# Weights are off by about the root of the gap, so they need a smaller one than an objective does.
_WEIGHT_TOLERANCE = 1e-9


class SimplexCodes(NamedTuple):
    """The solutions of a batch of problems, and their certificates."""

    problem: Ints  # (m,) the problem that each flat in use belongs to
    endpoints: Ints  # (m, order)
    coefficients: Floats  # (m, order) the projection as an affine combination of the endpoints
    shares: Floats  # (m,)
    objective: Floats  # (problems,)
    lower_bound: Floats  # (problems,) no code has a smaller objective
    allowed_gap: Floats  # (problems,) what the tolerance amounts to

    def scaled(self, unit: Floats | float) -> SimplexCodes:
        """The same codes, with squared lengths multiplied by ``unit``."""
        return SimplexCodes(*self[:4], *(lengths * unit for lengths in self[4:]))


def _solve(
    tables: Floats, reaches: Floats, order: int, rank: int, tol: float, whole: PricingTable | None
) -> SimplexCodes:
    """Run the stages in turn. With a ``whole`` table, only the nearest endpoints come first."""
    n_problems, n_endpoints = reaches.shape
    capacity = min(n_endpoints, max(rank, _TIED_FLATS)) + 2
    first = n_endpoints if whole is None else NEAREST_ENDPOINTS
    room = min(n_endpoints, order * (capacity + NEW_FLATS)) if whole is not None else n_endpoints
    problems = _nearest_endpoints(tables, reaches, first, room)
    codes = Codes.empty(n_problems, capacity, order)
    floors = max(tol * NEGLIGIBLE, _LEAST_GAP) * problems.radii

    _solve_nearest_first(problems, codes, tol, floors, more_follow=whole is not None)
    if whole is not None:
        _pass_over_duplicates(problems, codes, tol, floors)
        inexact = np.flatnonzero((codes.sizes > 0) & ~_is_exact(codes, floors))
        generate_columns(whole, problems, codes, inexact, tol, floors)
    spanless = codes.sizes == 0
    lower = _lower_bounds(problems, codes, floors)
    allowed = np.maximum(tol * codes.objectives, floors)
    _break_ties(problems, codes, np.flatnonzero(~spanless), lower + 0.9 * allowed)

    used = np.nonzero(np.arange(codes.sizes.max()) < codes.sizes[:, None])
    endpoints = problems.members[used[0][:, None], codes.ends[used]]
    flats = endpoints, codes.coefficients[used], codes.shares[used]
    return SimplexCodes(used[0], *flats, codes.objectives, lower, allowed)


def _nearest(reaches: Floats, count: int) -> Ints:
    """The nearest endpoints in order, with barred ones last and ties going to the lower index."""
    # Single precision keeps rounding from ordering endpoints that are equally far.
    single = np.where(reaches < BARRED, reaches.clip(0, 1e38), np.inf).astype(np.float32)
    keys = single.view(np.int32).astype(np.int64) << 32 | np.arange(reaches.shape[1])
    if count < reaches.shape[1]:
        keys = np.partition(keys, count - 1)[:, :count]
    return np.sort(keys) & 0xFFFFFFFF


def _nearest_endpoints(tables: Floats, reaches: Floats, count: int, room: int) -> Problems:
    """Start each working set with its nearest endpoints, and bar the remote ones in ``reaches``."""
    members, every = np.empty((len(reaches), room), np.int64), np.arange(len(reaches))
    members[:, :count] = _nearest(reaches, count)
    near = np.take_along_axis(reaches, members[:, :count], axis=1)
    usable = (near < BARRED).sum(axis=1)
    second, eighth = (near[every, np.minimum(rank, usable) - 1] for rank in (2, FIRST_ENDPOINTS))
    reaches[reaches > REMOTE * second[:, None]] = BARRED
    counts = (near <= REMOTE * second[:, None]).sum(axis=1)
    return Problems(tables, reaches, members, counts, np.minimum(eighth, 100 * second).clip(1e-100))


def _is_exact(codes: Codes, floors: Floats) -> Mask:
    return (codes.sizes > 0) & (codes.objectives <= floors / 2)


def _solve_nearest_first(
    problems: Problems, codes: Codes, tol: float, floors: Floats, more_follow: bool
) -> None:
    """Double each working set until it reconstructs its point or has all its members."""
    full, which, count = problems.counts.copy(), np.arange(len(floors)), FIRST_ENDPOINTS
    while len(which):
        problems.counts[which] = np.minimum(count, full[which])
        provisional = (count < full) | more_follow
        solve_working_sets(problems, codes, which, tol / 8, floors / 8, until_separated=provisional)
        which, count = np.flatnonzero(~_is_exact(codes, floors) & (count < full)), 2 * count


def _pass_over_duplicates(problems: Problems, codes: Codes, tol: float, floors: Floats) -> None:
    """Where the nearest endpoints coincide, any line has its other end further out."""
    which = np.flatnonzero(codes.sizes == 0)
    nearest, reaches = problems.members[which, 0], problems.reaches[which]
    own = problems.reaches[which, nearest][:, None]
    reaches[problems.tables[0, nearest] <= COINCIDENT * (own + reaches)] = BARRED
    problems.members[which, 1 : NEAREST_ENDPOINTS + 1] = _nearest(reaches, NEAREST_ENDPOINTS)
    problems.counts[which] = 1 + np.minimum((reaches < BARRED).sum(axis=1), NEAREST_ENDPOINTS)
    solve_working_sets(problems, codes, which, tol / 8, floors / 8)


def _lower_bounds(problems: Problems, codes: Codes, floors: Floats) -> Floats:
    """The certificate. A point with no flat at all first takes its nearest endpoint alone."""
    exact, alone = _is_exact(codes, floors), np.flatnonzero(codes.sizes == 0)
    codes.sizes[alone], codes.ends[alone, 0], codes.shares[alone, 0] = 1, 0, 1.0
    codes.coefficients[alone, 0] = np.arange(codes.ends.shape[2]) == 0
    codes.objectives[alone] = problems.reaches[alone, problems.members[alone, 0]]
    # Every projection lies behind a plane normal to r, and so does the best code.
    price = codes.objectives + np.minimum(codes.least_slacks, 0)
    return np.divide(
        price**2, codes.objectives, out=np.zeros_like(price), where=(price > 0) & ~exact
    )


def _break_ties(problems: Problems, codes: Codes, which: Ints, ceilings: Floats) -> None:
    """Among equally good codes on the working set, take that of least Σ reach × weight²."""
    trial, absolute = Codes.empty(*codes.ends.shape), _TIE_PRECISION * problems.radii
    for ridge in TIE_RIDGES:
        trial.take_from(codes, which)
        steps = solve_working_sets(problems, trial, which, _TIE_PRECISION, absolute, ridge=ridge)
        which = which[steps > 0]
        certified = trial.objectives[which] <= ceilings[which]
        codes.take_from(trial, which[certified])
        which = which[~certified]


def solve_from_grams(grams: Floats, order: int = 1, tol: float = 1e-6) -> SimplexCodes:
    """Solve one problem for each (k, k) Gram matrix of endpoints in ``grams``."""
    k = grams.shape[1]
    reaches = np.einsum("ijj->ij", grams)
    unit = np.where(reaches.any(axis=1), reaches.max(axis=1), 1.0)
    reaches = reaches / unit[:, None]
    tables = grams * (-2 / unit[:, None, None])
    tables += reaches[:, :, None]
    tables += reaches[:, None, :]
    return _solve(tables, reaches, order, k, tol, None).scaled(unit)


def simplex_weights(grams: Floats) -> Floats:
    """The (n, k) weights w ≥ 0, summing to 1, that minimise w'Gw for each G in ``grams``."""
    codes = solve_from_grams(grams, tol=_WEIGHT_TOLERANCE)
    weights = np.zeros(grams.shape[:2])
    np.add.at(weights, (codes.problem, codes.endpoints[:, 0]), codes.shares)
    return weights


def solve_from_table(
    table: PricingTable, reaches: Floats, order: int, n_features: int, tol: float = 1e-6
) -> SimplexCodes:
    """Solve one problem for each row of ``reaches``, its squared distances to the endpoints.

    An endpoint whose reach is ``BARRED`` is left out of that problem.
    """
    whole = table if len(table.squared) > _SMALL_TABLE and order <= 2 else None
    return _solve(table.squared[None], reaches, order, n_features, tol, whole)
