"""Mean errors and rankings, from trials of RobustPropagation and its peers in one table."""

import pandas as pd

from sslkit.experiments.claims import half_width
from sslkit.experiments.robust.protocols import OURS, TOLD, TRUSTING
from sslkit.experiments.robust.splits import FIVE, GROUPS, NOISY

CELL = ["group", "scaling", "dataset", "labelled"]
_GROUP_OF = {source: group for group, sources in GROUPS.items() for source in sources}


def by_trial(trials: pd.DataFrame, measure: str = "error") -> pd.DataFrame:
    """A column of ``measure`` for each method, and a row for each cell and trial."""
    rows = trials.assign(group=trials["dataset"].map(_GROUP_OF), error=100 - trials["accuracy"])
    return rows.pivot_table(measure, [*CELL, "trial"], "method", sort=False)


def peer_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that are not RobustPropagation's."""
    return table[[method for method in table if not str(method).startswith(OURS)]]


def against_the_best(trials: pd.DataFrame) -> pd.DataFrame:
    """For each cell and trial: ours, and the peer with the least mean error in that cell."""
    parts = []
    for _, cell in by_trial(trials).groupby(CELL, sort=False):
        best = peer_columns(cell).mean().idxmin()
        parts.append(pd.DataFrame({"ours": cell[OURS], "best": cell[best]}))
    return pd.concat(parts)


def robustness(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and trial: what the label weights cost, win back, and could at best."""
    errors = by_trial(trials).groupby(["labelled", "group", "trial"], sort=False).mean()
    clean, noisy = errors.loc[FIVE], errors.loc[NOISY]
    return pd.DataFrame(
        {
            "cost": clean[OURS] - clean[TRUSTING],
            "gain": noisy[TRUSTING] - noisy[OURS],
            "possible": noisy[TRUSTING] - noisy[TOLD],
        }
    )


def ablation_changes(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and trial: each variant's mean error less the full method's."""
    errors = by_trial(trials).groupby(["group", "trial"], sort=False).mean()
    return errors.drop(columns=OURS).sub(errors[OURS], axis=0)


def mean_and_interval(values: pd.Series) -> tuple[float, float]:
    """The mean, and half its 95% interval, counting all of a trial's cells as one observation."""
    each = values.groupby("trial").mean()
    return float(each.mean()), float(half_width(each))
