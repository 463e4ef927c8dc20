"""Judge a paper's claims by paired t intervals over trials that share their splits.

A claim is about one or more cells, such as each data set at each labelled share. It holds when
the intervals show enough cells to agree with it, does not hold when they show too many to
disagree, and is otherwise undecided. Where any of several cells could tip the verdict, the
intervals are widened by Bonferroni's rule.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np
import pandas as pd
from scipy import stats

from sslkit.datasets.registry import title

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
DEPENDS = "depends on the reading"
LEVEL = 0.05
# Accuracies move in steps, so a few equal differences can be luck: their interval has no width.
TRIALS_TO_TRUST_NO_SPREAD = 10

Need = Literal["all", "most"]


@dataclass(frozen=True)
class Finding:
    """A verdict and the evidence for it."""

    outcome: str
    note: str


Test = Callable[[pd.DataFrame], Finding]


@dataclass(frozen=True)
class Claim:
    """A statement, with an id like ``glr-mcc-claim-<slug>``, and its test on a reading's trials."""

    item: str
    statement: str
    test: Test

    def findings(self, trials: pd.DataFrame) -> dict[str, Finding]:
        """The finding under each reading that the trials hold."""
        return {str(name): self.test(own) for name, own in trials.groupby("reading", sort=False)}


def overall(outcomes: Iterable[str]) -> str:
    """One verdict from those of all readings. A claim fails only if it fails under every one."""
    found = set(outcomes)
    return found.pop() if len(found) == 1 else DEPENDS if HOLDS in found else UNDECIDED


def select(trials: pd.DataFrame, **where: Any) -> pd.DataFrame:
    """The rows whose columns equal the given values, or are among them if a list is given."""
    for column, wanted in where.items():
        trials = trials[trials[column].isin(wanted if isinstance(wanted, list) else [wanted])]
    return trials


def cells(
    trials: pd.DataFrame, by: Sequence[str], measure: str = "accuracy", **where: Any
) -> pd.DataFrame:
    """A row for each trial and a column for each cell of ``by``, averaging over other columns.

    Subtracting two such tables pairs the trials.
    """
    return select(trials, **where).pivot_table(measure, index="trial", columns=list(by))


def half_width(values: Any, level: float = LEVEL) -> Any:
    """Half the t interval for the mean of a column, columns or groups; NaN for one trial."""
    count = values.count()
    return stats.t.ppf(1 - level / 2, count - 1) * values.std() / np.sqrt(count)


def gaps(subject: str, rival: str, differences: pd.DataFrame) -> pd.DataFrame:
    """Name each column of ``subject`` less ``rival`` by those two and its cell, in words."""
    places = [_place(cell) for cell in differences.columns.to_frame().to_dict("records")]
    named = pd.MultiIndex.from_product([[subject], [rival], places])
    return differences.set_axis(named, axis="columns").dropna(axis="columns", how="all")


def leads(
    trials: pd.DataFrame, method: str, rivals: Sequence[str], by: Sequence[str]
) -> pd.DataFrame:
    """The :func:`gaps` of one method's accuracy over each rival's."""
    own = cells(trials, by, method=method)
    return joined(gaps(method, name, own - cells(trials, by, method=name)) for name in rivals)


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Several tables of gaps, side by side."""
    return pd.concat(list(parts), axis="columns")


def _place(cell: dict[Any, Any]) -> str:
    words = [f"on {title(cell['dataset'])}"] if "dataset" in cell else []
    if amount := cell.get("labelled"):
        labels = "1 label" if amount == 1 else f"{amount:g} labels"
        words.append(f"with {amount:.0%} labelled" if amount < 1 else f"with {labels} a class")
    if level := cell.get("level"):
        noise = cell["damage"] == "noise"
        words.append(f"with {level}% noise" if noise else f"with squares of {level} pixels")
    return " ".join(words)


def positive(differences: pd.DataFrame, need: Need = "all", above: float = 0.0) -> Finding:
    """Test that the mean of the :func:`gaps` is over ``above`` in all cells, or in most."""
    return _judge(differences, above, np.inf, need)


def within(differences: pd.DataFrame, margin: float, need: Need = "all") -> Finding:
    """Test that the mean of the :func:`gaps` is smaller than ``margin`` either way."""
    return _judge(differences, -margin, margin, need)


def all_of(*findings: Finding) -> Finding:
    """The verdict on a claim that has several parts."""
    outcomes = {finding.outcome for finding in findings}
    outcome = next(outcome for outcome in (FAILS, UNDECIDED, HOLDS) if outcome in outcomes)
    return Finding(outcome, " ".join(finding.note for finding in findings))


def _judge(differences: pd.DataFrame, low: float, high: float, need: Need) -> Finding:
    n_trials, n_cells = differences.shape
    if n_cells == 0 or n_trials < 2:
        return Finding(UNDECIDED, "This run has too few trials of this comparison for a test.")
    needed = n_cells if need == "all" else n_cells // 2 + 1
    mean = differences.mean()
    # All cells must pass at once for "all", so that side needs no widening.
    narrow = half_width(differences, LEVEL if need == "all" else LEVEL / n_cells)
    wide = half_width(differences, LEVEL / n_cells)
    trusted = (differences.std() > 1e-3) | (n_trials >= TRIALS_TO_TRUST_NO_SPREAD)
    agree = int((trusted & (mean - narrow > low) & (mean + narrow < high)).sum())
    refuted = trusted & ((mean + wide <= low) | (mean - wide >= high))
    outcome = HOLDS if agree >= needed else UNDECIDED
    if agree < needed and n_cells - refuted.sum() < needed:
        outcome = FAILS
    # A clear refutation is named ahead of a larger gap that may be luck.
    order = np.lexsort((np.minimum(mean - low, high - mean), ~refuted))
    worst, best = (_sentence(differences.iloc[:, position]) for position in order[[0, -1]])
    if n_cells == 1:
        return Finding(outcome, f"{worst[0].upper()}{worst[1:]}.")
    count = f"Of {n_cells} comparisons, the intervals support {agree} and refute {refuted.sum()}."
    best = f"; at best, {best}" if high == np.inf and outcome != HOLDS and mean.any() else ""
    return Finding(outcome, f"At worst, {worst}{best}. {count}")


def _sentence(gap: pd.Series) -> str:
    subject, rival, place = cast(tuple[str, str, str], gap.name)
    mean, half = gap.mean(), half_width(gap)
    if not gap.any():
        return f"{subject} equals {rival} in every trial {place}".strip()
    digits = 1 if abs(mean) >= 1 else 2 if abs(mean) >= 0.01 else 3
    size = f"{abs(mean):.{digits}f}\N{NBSP}±\N{NBSP}{half:.{digits}f}"
    return f"{subject} is {size} points {'above' if mean > 0 else 'below'} {rival} {place}".strip()
