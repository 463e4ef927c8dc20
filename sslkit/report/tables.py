"""Tables: of any values, of any trials, and of verdicts on claims."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from math import isfinite
from typing import Any

import pandas as pd

from sslkit.datasets.registry import title
from sslkit.experiments.claims import Claim, half_width, overall
from sslkit.experiments.harness import Results
from sslkit.report.latex import booktabs
from sslkit.report.verdicts import Verdict, Verdicts

MEAN_ACCURACY = "Mean accuracy (%) on the unlabelled rows ± its 95% interval."


@dataclass(frozen=True)
class Table:
    """Rows of text, with a ``note`` below: HTML in a notebook, and aligned in a terminal.

    ``items`` names the paper's cell that a (row, column) shows, so that the book can link to it.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    items: Mapping[tuple[int, int], str] = field(default_factory=dict)

    def __repr__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = ("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
        return "\n".join([*aligned, self.note]).rstrip("\n")

    def _repr_html_(self) -> str:
        def cell(tag: str, text: str, item: str | None) -> str:
            mark = f' data-item="{escape(item)}"' if item else ""
            return f'<{tag}{mark} style="text-align:left">{escape(text)}</{tag}>'

        def line(tag: str, texts: Sequence[str], row: int = -1) -> str:
            cells = (cell(tag, text, self.items.get((row, at))) for at, text in enumerate(texts))
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line("td", texts, row) for row, texts in enumerate(self.rows))
        note = self.note and f'<p style="text-align:left"><small>{escape(self.note)}</small></p>'
        return (
            '<div style="overflow-x:auto"><table class="table">'
            f"<thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table></div>{note}"
        )

    def to_frame(self) -> pd.DataFrame:
        """The same text as a DataFrame."""
        return pd.DataFrame(list(self.rows), columns=list(self.header))

    def to_latex(self) -> str:
        """The table for LaTeX's booktabs package."""
        return booktabs(self.header, self.rows, self.note)


def with_interval(mean: float, half: float, digits: int = 1, sign: str = "") -> str:
    """A mean ± half its interval, if it has one. A narrow column cannot break the two apart."""
    interval = f"\N{NBSP}±\N{NBSP}{half:.{digits}f}" if isfinite(half) else ""
    return f"{mean:{sign}.{digits}f}{interval}"


def mean_of(values: pd.Series, sign: str = "") -> str:
    """The mean of one value a trial, with its 95% interval."""
    return with_interval(values.mean(), half_width(values), sign=sign)


def in_words(column: str, value: Any) -> str:
    """One value of a column of trials, as a heading."""
    if pd.isna(value):
        return ""
    if column == "dataset" or isinstance(value, str):
        return title(value) if column == "dataset" else value
    if column == "labelled":
        return f"{value:.0%} labelled" if value < 1 else f"{value:g} a class"
    return f"{column} {value:g}"


def summary(results: Results) -> Table:
    """Mean accuracy for whatever sets, readings, settings and methods the trials hold."""
    trials, across = results.trials.dropna(subset="accuracy"), results.cell[-1]
    others = [name for name in results.conditions if name != across and trials[name].nunique() > 1]
    down = ["dataset", *others, "method"]
    values, rows = list(trials[across].unique()), []
    values = sorted(values) if pd.api.types.is_numeric_dtype(trials[across]) else values
    for _, on_set in trials.groupby("dataset", sort=False):
        for key, own in on_set.groupby(down, sort=False, dropna=False):
            means = {at: mean_of(each) for at, each in own.groupby(across)["accuracy"]}
            rows.append(
                [*map(in_words, down, key, strict=True), *(means.get(at, "") for at in values)]
            )
    header = ["Set", *(name.capitalize() for name in down[1:])]
    return Table([*header, *(in_words(across, at) for at in values)], rows, MEAN_ACCURACY)


def judge(claims: Iterable[Claim], trials: pd.DataFrame) -> Verdicts:
    """Test each claim under each reading that the trials hold."""
    verdicts, blocks = [], []
    for claim in claims:
        findings = claim.findings(trials)
        outcomes = {reading: finding.outcome for reading, finding in findings.items()}
        notes = [(r.capitalize(), f.outcome, f.note) for r, f in findings.items()]
        note = " ".join(f"{reading} reading: {outcome}. {text}" for reading, outcome, text in notes)
        verdicts.append(
            Verdict(claim.item, claim.statement, overall(outcomes.values()), note, outcomes)
        )
        items = "".join(
            f"<li>{reading}: <strong>{outcome}</strong>. {escape(text)}</li>"
            for reading, outcome, text in notes
        )
        blocks.append(
            f'<div class="claim" data-item="{claim.item}" style="text-align:left">'
            f"<p><strong>{escape(claim.statement)}.</strong></p><ul>{items}</ul></div>"
        )
    return Verdicts(verdicts, "".join(blocks))
