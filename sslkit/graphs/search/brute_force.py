"""Exact search by comparing each query with every row, in single precision.

Squared distances come from inner products, as ‖q‖² + ‖x‖² - 2 q·x. Every row that rounding leaves
in doubt is proposed, so the exact ranking that follows misses none.

References
----------
Zobel and Moffat (2006), "Inverted files for text search engines": term-at-a-time evaluation.
"""

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.compiling import inner, kernel, narrow_structure
from sslkit.graphs.rows import squared_norms
from sslkit.graphs.search.ranking import TIE, Candidates
from sslkit.parallel import row_blocks
from sslkit.solvers.selection import insert

# Coordinates are cut off here, in units of the data's spread, so that float32 squares stay finite.
FARTHEST = 1e15
# A block's table of products has this many entries (8 MB), or the fewest rows that keep BLAS busy.
TABLE_ENTRIES, FEWEST_QUERIES = 2**21, 48
# Entries tested at once against a bound: four of the widest vector registers.
CHUNK = 64
# A column stored in a share p of the rows costs p² scattered additions a pair of rows. Each takes
# about as long as 64 terms of a dense product, which is the cheaper past p = 1/8.
FREQUENT = 1 / 8


class SinglePrecision:
    """Centres and scales rows so that float32 holds them well."""

    def __init__(self, points: Floats) -> None:
        sample = points[:: max(1, len(points) // 200)].astype(float)
        self._centre = sample.mean(axis=0)
        sample -= self._centre
        spread = max(sample.max(), -sample.min()) or 1.0
        self._factor = 1 / spread
        # Rows that float32 holds well already need no copy. Their offset costs at most two bits.
        self._suited = (
            points.dtype == np.float32
            and 1e-6 < spread < 1e6
            and self._centre @ self._centre < 3 * squared_norms(sample).mean()
        )
        if self._suited:
            self._centre, self._factor = np.zeros_like(self._centre), 1.0

    def __call__(self, rows: Floats) -> Floats:
        if self._suited and rows.dtype == np.float32 and max(rows.max(), -rows.min()) < FARTHEST:
            return rows
        result = np.empty(rows.shape, dtype=np.float32)
        for block in row_blocks(len(rows), max(1, 2**16 // rows.shape[1])):
            scaled = rows[block] - self._centre
            scaled *= self._factor
            np.clip(scaled, -FARTHEST, FARTHEST, out=result[block])
        return result


class DenseScan:
    """Inner products by matrix multiplication."""

    def __init__(self, points: Floats) -> None:
        self.convert = SinglePrecision(points)
        self.points = self.convert(points)
        self._norms = squared_norms(self.points)
        self.block_rows = _block_rows(len(points))

    def propose(self, queries: Floats, k: int, own: slice | None) -> Candidates:
        queries = self.convert(queries) if own is None else self.points[own]
        products = queries @ self.points.T
        return _shortlist(products, squared_norms(queries), self._norms, k, queries.shape[1])


class SparseScan:
    """Inner products from an inverted index, which lists the rows that store each column.

    The few frequent columns, such as those of common words, are multiplied as a dense block.
    """

    def __init__(self, points: Sparse) -> None:
        n, n_columns = points.shape
        frequent = np.bincount(points.indices, minlength=n_columns) > FREQUENT * n
        self._rare, self._frequent = ~frequent, np.flatnonzero(frequent)
        self._centre = points[:, self._frequent].mean(axis=0, dtype=float)
        sizes = np.abs(points.data[:: 1 + points.nnz // 1_000], dtype=float)
        self._factor = 1 / np.median(sizes[sizes > 0]) if sizes.any() else 1.0
        self._block, rest, self._norms = self._split(points)
        self._postings = csr_array(rest.T)
        self._n_terms = len(self._frequent) + int(np.diff(rest.indptr).max())
        self.block_rows = _block_rows(n)

    def _split(self, rows: Sparse) -> tuple[Floats, Sparse, Floats]:
        """The frequent columns centred, the others, and the squared lengths, all in float32."""

        def single(values: Floats) -> Floats:
            scaled = np.multiply(values, self._factor, dtype=float)
            return scaled.clip(-FARTHEST, FARTHEST, out=scaled).astype(np.float32)

        block = single(rows[:, self._frequent].toarray() - self._centre)
        values = single(rows.data * self._rare[rows.indices])
        rest = csr_array((values, rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)
        rest.eliminate_zeros()
        return block, rest, squared_norms(block) + squared_norms(rest)

    def propose(self, queries: Sparse, k: int, own: slice | None) -> Candidates:
        block, rest, norms = self._split(queries)
        products, postings = block @ self._block.T, self._postings
        _add_postings(
            *narrow_structure(rest), rest.data, *narrow_structure(postings), postings.data, products
        )
        return _shortlist(products, norms, self._norms, k, self._n_terms)


def _block_rows(n_points: int) -> int:
    return max(FEWEST_QUERIES, TABLE_ENTRIES // n_points)


@kernel(allocates=False)
def _add_postings(
    indptr: Ints,
    columns: Ints,
    values: Floats,
    starts: Ints,
    rows: Ints,
    stored: Floats,
    products: Floats,
) -> None:
    for query in range(len(products)):
        for entry in range(indptr[query], indptr[query + 1]):
            value = values[entry]
            for posting in range(starts[columns[entry]], starts[columns[entry] + 1]):
                products[query, rows[posting]] += value * stored[posting]


def _shortlist(
    products: Floats, query_norms: Floats, norms: Floats, k: int, n_terms: int
) -> Candidates:
    """The rows that may be among each query's k nearest. Overwrites ``products``."""
    # The error of a sum of rounded terms grows as the root of their number.
    rounding = float((8 + np.sqrt(n_terms)) * np.finfo(np.float32).eps)
    halves = np.float32((1 - rounding) / 2) * norms
    starts, listed = np.zeros(len(products) + 1, np.int64), np.empty(len(norms), np.int32)
    best = np.full((len(products), k), np.inf, np.float32), np.empty(k, np.int32)
    # The list is written over the rows of the table that have been read.
    rows = products.view(np.int32).ravel()
    _list_doubtful(products, query_norms, halves, rounding, *best, listed, starts, rows)
    return Candidates(starts, rows[: starts[-1]])


@inner
def _any_at_most(halves: Floats, products: Floats, start: int, bound: np.float32) -> bool:
    """Test a chunk without branches, so that it runs in vector registers."""
    if start + CHUNK > len(halves):
        return True
    hits = False
    for offset in range(CHUNK):
        column = np.uint64(start + offset)
        hits |= halves[column] - products[column] <= bound
    return hits


@kernel(allocates=False)
def _list_doubtful(
    products: Floats,
    query_norms: Floats,
    halves: Floats,
    rounding: float,
    least: Floats,
    found: Ints,
    listed: Ints,
    starts: Ints,
    rows: Ints,
) -> None:
    """A row's key, ‖x‖²/2 - q·x, is too low by at most the rounding of both squared norms."""
    n = len(halves)
    for query in range(len(products)):
        own, table, keys = query_norms[query], products[query], least[query]
        bound, n_listed = np.float32(np.inf), 0
        # One pass lists all that are within the bound so far, which only falls.
        for start in range(0, n, CHUNK):
            if not _any_at_most(halves, table, start, bound):
                continue
            for column in range(start, start + CHUNK if start + CHUNK < n else n):
                key = halves[column] - table[column]
                if key <= bound:
                    listed[n_listed] = column
                    n_listed += 1
                    if key < keys[-1]:
                        insert(keys, found, key, np.int32(column), key)
                        # By the triangle inequality, no row as near as the k-th is longer.
                        reach = abs(2 * keys[-1] + own)
                        longest = 2 * (own + reach)
                        slack = rounding * (own + 1.1 * longest) + 2 * TIE * reach
                        bound = np.float32(keys[-1] + slack)
        kept = 0
        for entry in range(n_listed):
            if halves[listed[entry]] - table[listed[entry]] <= bound:
                listed[kept] = listed[entry]
                kept += 1
        starts[query + 1] = starts[query] + kept
        for entry in range(kept):
            rows[starts[query] + entry] = listed[entry]
