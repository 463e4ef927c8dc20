"""Refuse work that is past a method's stated limits, before anything is allocated."""

from typing import Any

MAX_MAGNITUDE = 1e100


class SizeLimitError(ValueError):
    """The input is past a method's stated limit."""


def refuse_past(size: int, limit: int, *, what: str, alternative: str, unit: str = "rows") -> None:
    """If ``size`` is past ``limit``, raise an error that names it and the alternative."""
    if size > limit:
        raise SizeLimitError(f"{what} takes at most {limit:,} {unit}, got {size:,}. {alternative}")


def refuse_extreme(X: Any, name: str = "X", *, queries: bool = False) -> None:
    """Refuse values whose squares leave float64's range. ``queries`` may be tiny."""
    size = float(max(X.max(), -X.min()))
    if size > MAX_MAGNITUDE or (not queries and 0 < size < 1 / MAX_MAGNITUDE):
        raise ValueError(f"{name} reaches {size:.0e}, too extreme to square. Rescale it.")
