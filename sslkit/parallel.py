"""Spread independent work with joblib: threads here, a cluster under its Dask backend."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

Result = TypeVar("Result")


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Cut ``range(n_rows)`` into slices of at most ``size`` rows."""
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def spread(
    function: Callable[..., Result],
    items: Sequence[Any],
    *shared: Any,
    n_jobs: int | None = None,
    verbose: int = 0,
    description: str = "",
) -> list[Result]:
    """Return ``[function(item, *shared) for item in items]``, computed by ``n_jobs`` workers."""
    if len(items) == 1:  # Starting workers would take longer than a small job does.
        n_jobs = 1
    results = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")(
        delayed(function)(item, *shared) for item in items
    )
    return list(tqdm(results, total=len(items), desc=description, disable=not verbose))
