"""Checks of arguments, with messages that name the argument."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real
from typing import Any

# Past these, a square or a product of two parameters leaves float64's range.
SMALLEST, LARGEST = 1e-100, 1e100


def require_positive(
    name: str, value: Any, *, optional: bool = False, least: float = SMALLEST, below: float = inf
) -> None:
    """Require a number from ``least`` to 1e100, and under ``below``; ``optional`` allows None."""
    if value is None and optional:
        return
    if not (isinstance(value, Real) and least <= float(value) <= LARGEST and float(value) < below):
        top = f"{LARGEST:g}" if below == inf else f"below {below:g}"
        raise ValueError(
            f"{name} must be a positive number from {least:g} to {top}, got {value!r}."
        )


def require_whole(name: str, value: Any, least: int) -> None:
    """Require a whole number of at least ``least``."""
    if not _is_whole(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}.")


def require_count(name: str, value: Any, *, optional: bool = False) -> None:
    """Require a whole number of at least 1; ``optional`` also allows None."""
    if not (value is None and optional):
        require_whole(name, value, least=1)


def require_workers(n_jobs: Any) -> None:
    """Require a value that joblib takes. Small inputs start no worker, and would not try it."""
    if n_jobs is not None and (not _is_whole(n_jobs) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of workers, or -1 for all, got {n_jobs!r}.")


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of ``choices``."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {list(choices)}, got {value!r}.")


def require_graph(value: Any, choices: Collection[str]) -> None:
    """Require one of ``choices``, or a function that builds the graph."""
    if not (callable(value) or isinstance(value, str) and value in choices):
        shown = repr(value) if isinstance(value, str) else f"a {type(value).__name__}"
        raise ValueError(
            f"graph must be one of {list(choices)} or a function from rows to weights, got {shown}."
        )


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
