"""Judge a paper's claims by paired t intervals over trials that share their splits.

A claim is about one or more cells, such as each data set at each labelled share. It holds when
the intervals show enough cells to agree with it, does not hold when they show too many to
disagree, and is otherwise undecided. Where any of several cells could tip the verdict, the
intervals are widened by Bonferroni's rule.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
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
    """A statement, with an id like ``glr-mcc-claim-<slug>``, and its test on a table of trials."""

    item: str
    statement: str
    test: Test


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


def positive(differences: pd.DataFrame, need: Need = "all", unit: str = "points") -> Finding:
    """Test that the mean difference is above zero in all cells, or in most."""
    return _judge(differences, 0.0, np.inf, need, "above zero", unit)


def within(
    differences: pd.DataFrame, margin: float, need: Need = "all", unit: str = "points"
) -> Finding:
    """Test that the mean difference is smaller than ``margin`` either way."""
    return _judge(differences, -margin, margin, need, f"within ±{margin:g}", unit)


def all_of(*findings: Finding) -> Finding:
    """The verdict on a claim that has several parts."""
    outcomes = {finding.outcome for finding in findings}
    outcome = next(outcome for outcome in (FAILS, UNDECIDED, HOLDS) if outcome in outcomes)
    return Finding(outcome, " ".join(finding.note for finding in findings))


def _judge(
    differences: pd.DataFrame, low: float, high: float, need: Need, wording: str, unit: str
) -> Finding:
    differences = differences.dropna(axis="columns", how="all")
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
    disagree = int((trusted & ((mean + wide <= low) | (mean - wide >= high))).sum())
    outcome = HOLDS if agree >= needed else FAILS if n_cells - disagree < needed else UNDECIDED
    if n_cells == 1:
        return Finding(
            outcome, f"The difference is {mean.iloc[0]:+.2f} ± {wide.iloc[0]:.2f} {unit}."
        )
    return Finding(
        outcome,
        f"{n_cells} differences, from {mean.min():+.2f} to {mean.max():+.2f} {unit}. "
        f"Clearly {wording}: {agree}. Clearly not: {disagree}.",
    )
