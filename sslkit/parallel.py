"""Spread independent work with joblib: threads here, a cluster under its Dask backend."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any, cast

import numpy as np
from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

# The temporary tables of this many rows stay in cache.
BLOCK_ROWS = 16_384


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Cut ``range(n_rows)`` into slices of at most ``size`` rows."""
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def spread[Result](
    function: Callable[..., Result],
    items: Sequence[Any],
    *shared: Any,
    n_jobs: int | None = None,
    verbose: int = 0,
    description: str = "",
) -> list[Result]:
    """Return ``[function(item, *shared) for item in items]``, computed by ``n_jobs`` workers.

    Each call has one BLAS thread, so the workers do not crowd the cores, and sums round alike
    however many there are. Work that a call spreads in its turn stays with that worker.
    Under ``joblib.parallel_config(backend="dask")``, ``shared`` is sent once to each worker.
    """
    with _results(function, items, shared, n_jobs, verbose, description) as results:
        return list(results)


def spread_rows[Result](
    function: Callable[..., Result],
    blocks: Sequence[slice],
    *shared: Any,
    n_jobs: int | None = None,
    verbose: int = 0,
    description: str = "",
) -> Result:
    """Like ``spread``, where each block gives its rows of an array, or of a named tuple of arrays.

    The rows are stored as they arrive. Joining them at the end would take twice the memory.
    """
    tables: list[Any] = []
    with _results(function, blocks, shared, n_jobs, verbose, description) as results:
        for block, result in zip(blocks, results, strict=True):
            parts = result if isinstance(result, tuple) else (result,)
            tables = tables or [np.empty((blocks[-1].stop, *p.shape[1:]), p.dtype) for p in parts]
            for table, part in zip(tables, parts, strict=True):
                table[block] = part
    return cast(Result, type(result)(*tables) if isinstance(result, tuple) else tables[0])


def spread_columns(
    function: Callable[..., Any], blocks: Sequence[slice], *shared: Any, n_jobs: int | None = None
) -> Any:
    """Like ``spread_rows``, where each block gives its columns of one array."""
    with _results(function, blocks, shared, n_jobs, 0, "") as results:
        for block, part in zip(blocks, results, strict=True):
            if block.start == 0:
                table = np.empty((len(part), blocks[-1].stop))
            table[:, block] = part
    return table


@contextmanager
def _results(
    function: Callable[..., Any],
    items: Sequence[Any],
    shared: tuple[Any, ...],
    n_jobs: int | None,
    verbose: int,
    description: str,
) -> Iterator[Iterable[Any]]:
    with ExitStack() as stack:
        stack.enter_context(_one_blas_thread())
        if n_jobs == 1 or len(items) <= 1:  # Starting workers takes longer than a small job does.
            results = (function(item, *shared) for item in items)
        else:
            arguments: Any = shared
            backend = get_active_backend()[0]
            if client := getattr(backend, "client", None):
                from sslkit.cluster import kept_by_workers

                arguments = stack.enter_context(kept_by_workers(client, shared))
            # joblib's multiprocessing backend can only hand over all the results together.
            return_as = "generator" if backend.supports_return_generator else "list"
            results = Parallel(n_jobs=n_jobs, prefer="threads", return_as=return_as)(
                delayed(_call)(function, item, arguments) for item in items
            )
        yield tqdm(results, total=len(items), desc=description) if verbose else results


def _call[Result](function: Callable[..., Result], item: Any, shared: Any) -> Result:
    # OpenMP's limit, which scikit-learn's estimators follow, belongs to each thread.
    openmp = _libraries(len(sys.modules)).select(user_api="openmp")
    with openmp.limit(limits=1), _one_blas_thread(), parallel_config(backend="sequential"):
        return function(item, *shared)


_lock, _limit = Lock(), ExitStack()
_holders = 0


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so look again only after an import."""
    return ThreadpoolController()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first thread in sets it and the last lifts it."""
    global _holders
    with _lock:
        if _holders == 0:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()
