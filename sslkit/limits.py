"""Refuse work that is past a method's stated size, before anything is allocated."""


class SizeLimitError(ValueError):
    """The input is past a method's stated limit."""


def refuse_past(size: int, limit: int, *, what: str, alternative: str, unit: str = "rows") -> None:
    """If ``size`` is past ``limit``, raise an error that names it and the alternative."""
    if size > limit:
        raise SizeLimitError(f"{what} takes at most {limit:,} {unit}, got {size:,}. {alternative}")
