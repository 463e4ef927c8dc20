"""Verdicts that a notebook cell displays, and that the book's scorecard collects."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any


@dataclass(frozen=True)
class Verdict:
    """What a check found about one item, such as ``glr-mcc-eq-3``.

    ``readings`` holds the outcome under each reading, for an item that rests on trials.
    """

    item: str
    title: str
    outcome: str
    note: str
    readings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdicts:
    """A cell's result: shown as ``html``, with the verdicts in the output's metadata."""

    verdicts: Sequence[Verdict]
    html: str | None = None

    def __repr__(self) -> str:
        return "\n".join(f"{v.title}: {v.outcome}. {v.note}" for v in self.verdicts)

    def _repr_html_(self) -> tuple[str, dict[str, Any]]:
        html = self.html or "".join(
            f'<p class="verdict">{escape(v.title)}: <strong>{escape(v.outcome)}</strong>. '
            f"{escape(v.note)}</p>"
            for v in self.verdicts
        )
        return html, {"scorecard": [asdict(v) for v in self.verdicts]}


def verdict(item: str, outcome: str, note: str) -> Verdicts:
    """The verdict on a numbered statement, such as ``sanfsp-eq-7`` or ``glr-mcc-theorem-2``."""
    *_, kind, number = item.split("-")
    title = f"{'Eq.' if kind == 'eq' else kind.capitalize()} {number}"
    return Verdicts([Verdict(item, title, outcome, note)])
