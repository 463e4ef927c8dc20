"""Refuse work that is past a method's stated size, before anything is allocated."""


def refuse_past(size: int, limit: int, *, what: str, alternative: str, unit: str = "rows") -> None:
    """Raise a ValueError that names the limit and the alternative if ``size`` is past it."""
    if size > limit:
        raise ValueError(f"{what} takes at most {limit:,} {unit}, got {size:,}. {alternative}")
