"""Tables: of any values, and of verdicts on claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from math import isfinite

import pandas as pd

from sslkit.experiments.claims import Claim
from sslkit.report.verdicts import Verdict, Verdicts


@dataclass(frozen=True)
class Table:
    """Text in rows and columns, shown as HTML in a notebook and aligned in a terminal."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __repr__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def line(tag: str, texts: Sequence[str]) -> str:
            cells = (f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts)
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", row) for row in self.rows)
        return (
            '<div style="overflow-x:auto"><table class="table">'
            f"<thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table></div>"
        )


def with_interval(mean: float, half: float, digits: int = 1, sign: str = "") -> str:
    """A mean ± half its interval, if it has one. A narrow column cannot break the two apart."""
    interval = f"\N{NBSP}±\N{NBSP}{half:.{digits}f}" if isfinite(half) else ""
    return f"{mean:{sign}.{digits}f}{interval}"


def judge(claims: Iterable[Claim], trials: pd.DataFrame) -> Verdicts:
    """Test each claim on the trials."""
    verdicts = []
    for claim in claims:
        finding = claim.test(trials)
        verdicts.append(Verdict(claim.item, claim.statement, finding.outcome, finding.note))
    rows = [(verdict.title, verdict.outcome, verdict.note) for verdict in verdicts]
    return Verdicts(verdicts, Table(("Claim", "Verdict", "Evidence"), rows)._repr_html_())
