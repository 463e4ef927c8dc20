"""What every reader returns, and the text helpers that they share."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from sslkit.arrays import Floats

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")


@dataclass
class Contents:
    """A file's rows in the file's order, before labels are encoded and features scaled."""

    features: Floats  # NaN where a value is missing
    feature_names: list[str]
    labels: list[str]  # "" where there is none
    keys: dict[str, list[str] | list[int]]  # the columns by which a user finds a row again
    scaling: str  # what scaling="auto" means for this file
    marker: str = ""  # what means "unlabelled" in this format, beside blank
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        """Name a row as its owner would."""
        name, values = next(iter(self.keys.items()))
        return f"{name} {values[row]}"


def trimmed(text: str) -> str:
    """The text without surrounding spaces and invisible characters."""
    return CONTROL_CHARACTERS.sub("", text).strip()


def tidy(text: str) -> str:
    """One spelling for texts that look the same: single spaces and composed accents."""
    return unicodedata.normalize("NFC", " ".join(trimmed(text).split()))


def quoted(names: Sequence[object], most: int = 12) -> str:
    """List names for a message, cutting a long list short."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:60]) for name in names[:most]) + rest
