"""Checks of constructor arguments, with messages that name the argument."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real
from typing import Any


def require_positive(name: str, value: Any, *, optional: bool = False, below: float = inf) -> None:
    """Require 0 < value < ``below``; ``optional`` also allows None."""
    if not (value is None and optional or isinstance(value, Real) and 0 < float(value) < below):
        bound = "" if below == inf else f" below {below:g}"
        raise ValueError(f"{name} must be a positive number{bound}, got {value!r}.")


def require_count(name: str, value: Any, *, optional: bool = False) -> None:
    """Require a whole number of at least 1; ``optional`` also allows None."""
    if not (value is None and optional or isinstance(value, Integral) and int(value) >= 1):
        raise ValueError(f"{name} must be a whole number of at least 1, got {value!r}.")


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of ``choices``."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {list(choices)}, got {value!r}.")
