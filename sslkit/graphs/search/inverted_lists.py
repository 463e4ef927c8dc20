"""Approximate search by inverted lists (IVF): a query meets only the rows of its nearest lists.

Each list holds the rows nearest to one k-means centre. How many lists to probe, and how many
candidates to keep for the exact ranking, is measured on a sample against an exact search.

References
----------
Jégou, Douze and Schmid (2011), "Product quantization for nearest neighbor search", section IV.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints
from sslkit.compiling import kernel
from sslkit.graphs.rows import squared_norms
from sslkit.graphs.search.brute_force import DenseScan
from sslkit.graphs.search.projection import Projection
from sslkit.graphs.search.quantised import QuantisedLists
from sslkit.graphs.search.ranking import TIE, Candidates, squared_distances
from sslkit.parallel import row_blocks, spread_rows

# The share of the true neighbours that may be lost. A projection, if there is one, may take half.
LOSS = 0.03
# Rough centres serve as well as converged ones.
LLOYD_STEPS, SAMPLE_PER_CENTRE = 8, 64
# Large blocks bring each list enough queries to repay fetching its rows.
BLOCK_ROWS = 16_384
# A table of distances to the centres with this many entries stays in a core's own cache.
CACHED_ENTRIES = 2**17
# Enough halvings to part any two float32 values that differ by more than rounding.
BISECTIONS = 128


class Centres:
    """Points whose distances to many rows are compared."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self._columns = np.vstack([-2 * points.T, squared_norms(points)])

    def keys(self, rows: Floats) -> Floats:
        """The squared distance from each row to each centre, less the row's squared length."""
        return np.column_stack([rows, np.ones(len(rows), dtype=np.float32)]) @ self._columns

    def blocks(self, n_rows: int) -> list[slice]:
        """Blocks of rows whose keys stay in cache."""
        return row_blocks(n_rows, CACHED_ENTRIES // len(self.points))

    def nearest(self, rows: Floats, n_jobs: int | None) -> Ints:
        """Each row's nearest centre."""
        return spread_rows(self._nearest, row_blocks(len(rows), BLOCK_ROWS), rows, n_jobs=n_jobs)

    def _nearest(self, task: slice, rows: Floats) -> Ints:
        rows = rows[task]
        return np.concatenate([self.keys(rows[b]).argmin(axis=1) for b in self.blocks(len(rows))])


def k_means(points: Floats, n_centres: int, n_jobs: int | None) -> Centres:
    """Lloyd's algorithm on a sample. Unlike scikit-learn's, it rounds alike for any ``n_jobs``."""
    shuffled = np.random.default_rng(0).permutation(len(points))
    sample = points[shuffled[: SAMPLE_PER_CENTRE * n_centres]]
    centres, n = sample[:n_centres], len(sample)
    for _ in range(LLOYD_STEPS):
        nearest = Centres(centres).nearest(sample, n_jobs)
        members = csr_array((np.ones(n, np.float32), (nearest, np.arange(n))), (n_centres, n))
        sizes = np.diff(members.indptr).astype(np.float32)[:, None]
        centres = np.where(sizes > 0, members @ sample / np.maximum(sizes, 1), centres)
    return Centres(centres)


class InvertedLists:
    """The rows, projected and listed under the nearest of √n centres."""

    def __init__(self, scan: DenseScan, n_jobs: int | None) -> None:
        self._convert, self._project = scan.convert, Projection(scan.points)
        self.points = self._project(scan.points, n_jobs)
        self._centres = k_means(self.points, int(np.sqrt(len(self.points))), n_jobs)
        self._list_of = self._centres.nearest(self.points, n_jobs)
        self._lists = QuantisedLists.of(self.points, self._centres.points, self._list_of)

    def place(self, queries: Floats) -> Floats:
        """New rows, in the coordinates of ``points``."""
        return self._project(self._convert(queries))

    def tuned(self, rows: Floats, sample: Ints, true: Ints, radii: Floats) -> TunedLists | None:
        """The least effort that finds nearly all the ``true`` neighbours of ``rows[sample]``.

        Each row of ``true`` starts with the row itself, and ends at the squared distance ``radii``.
        None means that no fair effort will do.
        """
        placed, k = self.points[sample], true.shape[1] - 1
        ranks = self._centres.keys(placed).argsort(axis=1).argsort(axis=1)
        needed = np.take_along_axis(ranks, self._list_of[true[:, 1:]], axis=1)
        share = 1 - LOSS / (1 + self._project.reduces)
        n_probe = 1 + int(np.quantile(needed, share, method="higher"))
        # Keeping a long list sorted costs its square, so a short one is tried first.
        for most_kept in (k + 50, 3 * k + 100, 20 * k + 200):
            found = self.search(placed, k + 1, n_probe, most_kept)
            listed = Candidates(np.arange(0, found.size + 1, most_kept), found.clip(0).ravel())
            distances = squared_distances(rows, rows[sample], listed).reshape(found.shape)
            # A row that ties with a true neighbour is as good as it.
            hits = (found >= 0) & (distances <= radii[:, None] * (1 + TIE))
            recalls = (np.minimum(hits.cumsum(axis=1), k + 1).mean(axis=0) - 1) / k
            if (enough := recalls >= 1 - LOSS - 1e-9).any():
                return TunedLists(self, n_probe, int(enough.argmax()) + 2)
        return None

    def search(self, placed: Floats, k: int, n_probe: int, kept: int) -> Ints:
        """The ``kept`` nearest rows in each query's nearest lists: at least k, padded with -1."""
        home, asking, others = self._probes(placed, n_probe)
        distances = np.full((len(placed), kept), np.inf, dtype=np.float32)
        found = np.full((len(placed), kept), -1, dtype=np.int32)
        # The nearest list goes first: after it, few rows are near enough to need a second look.
        self._lists.scan(placed, np.arange(len(placed)), home, distances, found)
        self._lists.scan(placed, asking, others, distances, found)
        if (short := found[:, k - 1] < 0).any():
            more = min(4 * n_probe, len(self._centres.points))
            found[short] = self.search(placed[short], k, more, kept)
        return found

    def _probes(self, placed: Floats, n_probe: int) -> tuple[Ints, Ints, Ints]:
        """Each query's nearest list, and the pairs of a query and a list for its other probes."""
        n_lists, homes, pairs = len(self._centres.points), [], []
        for block in self._centres.blocks(len(placed)):
            table = self._centres.keys(placed[block])
            homes.append(table.argmin(axis=1))
            home, bounds = (np.arange(len(table)), homes[-1]), table.max(axis=1)
            bounds_for_count(table, n_probe, table[home], bounds)
            near = table <= bounds[:, None]
            near[home] = False
            pairs.append(np.flatnonzero(near) + block.start * n_lists)
        return np.concatenate(homes), *np.divmod(np.concatenate(pairs), n_lists)


class TunedLists(NamedTuple):
    """Inverted lists with the effort that one value of k needs."""

    lists: InvertedLists
    n_probe: int
    kept: int

    @property
    def block_rows(self) -> int:
        """At least eight blocks, to share among workers, with tables of a few megabytes."""
        return min(len(self.lists.points) // 8, BLOCK_ROWS, 2**22 // (self.kept + self.n_probe)) + 1

    def propose(self, queries: Floats, k: int, own: slice | None) -> Candidates:
        placed = self.lists.place(queries) if own is None else self.lists.points[own]
        return Candidates.from_table(self.lists.search(placed, k, self.n_probe, max(k, self.kept)))


@kernel(allocates=False)
def bounds_for_count(table: Floats, count: int, lows: Floats, highs: Floats) -> None:
    """Lower ``highs`` until ``count`` entries of each row are at most it; more if some tie.

    Counting runs in vector registers, so bisection is several times quicker than selection.
    """
    for query in range(len(table)):
        low, high, values = lows[query], highs[query], table[query]
        for _ in range(BISECTIONS):
            middle, below = np.float32(0.5) * (low + high), np.int32(0)
            for column in range(len(values)):
                below = np.int32(below + (values[column] <= middle))
            low, high = (middle, high) if below < count else (low, middle)
            if below == count:
                break
        highs[query] = high
