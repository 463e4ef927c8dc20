"""Many problems, each with its own working set of endpoints and its own corral."""

from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints, Mask
from sslkit.compiling import VECTORISED, inner, kernel
from sslkit.solvers.simplex.flats import listed_flats, project_on_flats
from sslkit.solvers.simplex.wolfe import Flats, Workspace, minimise


class Problems(NamedTuple):
    """Problem i's working set is ``members[i, :counts[i]]``."""

    tables: Floats  # (problems, n, n), or (1, n, n) if all share one
    reaches: Floats  # (problems, n)
    members: Ints
    counts: Ints
    radii: Floats  # a reach typical of each point's surroundings


class Codes(NamedTuple):
    """Each problem's corral, whose endpoints are positions in its working set."""

    sizes: Ints
    ends: Ints  # (problems, capacity, order)
    coefficients: Floats
    shares: Floats  # (problems, capacity)
    objectives: Floats
    least_slacks: Floats

    @classmethod
    def empty(cls, n_problems: int, capacity: int, order: int) -> Codes:
        """Corrals with no flat yet."""
        shape = n_problems, capacity, order
        flats = np.empty(shape, np.int64), np.empty(shape), np.empty(shape[:2])
        return cls(np.zeros(n_problems, np.int64), *flats, *np.zeros((2, n_problems)))

    def take_from(self, other: Codes, which: Ints) -> None:
        """Copy the corrals and objectives of some problems."""
        self.sizes[which], self.objectives[which] = other.sizes[which], other.objectives[which]
        used = which, slice(other.sizes[which].max(initial=0))
        for own, others in zip(self[1:4], other[1:4], strict=True):
            own[used] = others[used]


def solve_working_sets(
    problems: Problems,
    codes: Codes,
    which: Ints,
    relative: float,
    absolute: Floats,
    *,
    ridge: float = 0.0,
    until_separated: Mask | None = None,
) -> Ints:
    """Improve the codes of some problems by Wolfe's method. Returns the steps that each took.

    ``ridge`` adds that multiple of Σ reach × weight² to what is minimised, but not to the objective
    stored. ``until_separated`` marks the problems that may stop once they are plainly not exact.
    """
    _, capacity, order = codes.ends.shape
    most, steps = int(problems.counts[which].max(initial=0)), np.zeros(len(which), np.int64)
    ends = listed_flats(problems.members.shape[1], order)
    flats = None if ends is None else Flats(ends, np.empty(ends.shape))
    early = np.zeros(len(codes.sizes), bool) if until_separated is None else until_separated
    scratch = np.empty((most, most)), np.empty(most), np.empty((order, order))
    workspace = Workspace.of(capacity, most, order)
    _solve(
        problems, codes, which, flats, relative, absolute, ridge, early, *scratch, workspace, steps
    )
    return steps


@inner
def gather(
    table: Floats, reach: Floats, members: Ints, count: int, near: Floats, near_reach: Floats
) -> None:
    """Copy a working set's distances side by side."""
    for a in range(count):
        row = np.uint64(members[a])
        near_reach[a] = reach[row]
        for b in range(a + 1):
            near[a, b] = near[b, a] = table[row, np.uint64(members[b])]


@kernel(allocates=False, **VECTORISED)
def _solve(
    problems: Problems,
    codes: Codes,
    which: Ints,
    flats: Flats | None,
    relative: float,
    absolute: Floats,
    ridge: float,
    early: Mask,
    near: Floats,
    near_reach: Floats,
    system: Floats,
    workspace: Workspace,
    steps: Ints,
) -> None:
    for position in range(len(which)):
        i = which[position]
        table, count = problems.tables[i % len(problems.tables)], problems.counts[i]
        gather(table, problems.reaches[i], problems.members[i], count, near, near_reach)
        reach = near_reach[:count]
        if flats is not None:
            project_on_flats(near, reach, flats.ends, system, flats.coefficients)
        # This diagonal adds the ridge to r·r, and moves no projection.
        for a in range(count):
            near[a, a] = -2.0 * ridge * reach[a]
        corral = Flats(codes.ends[i], codes.coefficients[i])
        codes.sizes[i], objective, codes.least_slacks[i], steps[position] = minimise(
            near, reach, flats, corral, codes.shares[i], codes.sizes[i], count - count,
            problems.radii[i], relative, absolute[i], early[i], workspace,
        )  # fmt: skip
        for a in range(count):
            objective -= ridge * reach[a] * workspace.weights[a] * workspace.weights[a]
        codes.objectives[i] = objective
