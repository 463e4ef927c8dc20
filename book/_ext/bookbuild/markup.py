"""Small pieces of MyST Markdown for generated pages."""

import re
from collections.abc import Iterable, Sequence


def text(value: object) -> str:
    """Plain text, with nothing in it read as markup."""
    return re.sub(r"([\\`*_{}\[\]<>$&#])", r"\\\1", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[cell.replace("|", r"\|") for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)
