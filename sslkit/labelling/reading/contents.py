"""What every reader fills in, and the text helpers that they share."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

# _x000D_ is how a workbook spells a carriage return, and some exports leave it in.
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\ufeff]|_x000D_")


@dataclass
class Contents:
    """A file's rows in the file's order, before labels and features are encoded."""

    features: Any = None  # a typed DataFrame, an array, or a list of image files
    labels: list[str] = field(default_factory=list)  # "" where there is none
    keys: dict[str, list[Any]] = field(default_factory=dict)  # by which a user finds a row again
    marker: str = ""  # what means "unlabelled" in this format, beside blank
    separator: str = ""  # of a text table
    decimal: str = "."
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def trimmed(text: str) -> str:
    """The text without surrounding spaces and invisible characters."""
    return INVISIBLE.sub("", text).strip()


def tidy(text: str) -> str:
    """One spelling for texts that look the same: single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(trimmed(text).split()))


def folded(name: object) -> str:
    """One spelling for names that differ only in letter case or width."""
    return unicodedata.normalize("NFKC", tidy(str(name))).casefold()


def loosely(name: object) -> str:
    """One spelling for names that also differ by a closing full stop."""
    return folded(name).rstrip(".")


def quoted(names: Sequence[object], most: int = 12) -> str:
    """List names for a message, cutting a long list short."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:60]) for name in names[:most]) + rest
