"""Mean errors and rankings, from trials of RobustPropagation and its peers."""

import pandas as pd

from sslkit.experiments.claims import half_width
from sslkit.experiments.robust.studies import FIVE, IMAGES, NOISY, OURS, TRUSTING

CELL = ["group", "dataset", "labelled"]
PAPERS_IMAGES, OTHERS = "the papers' images", "other sets"
WIDE_PEERS = ["logistic regression", "extra trees", "LabelSpreading", "Poisson"]
WIDE_CLEAN = ["3 at random", "10 at random", "50 at random"]
WIDE_NOISY, WIDE_EQUAL = "20, a fifth wrong", "5 of each"


def by_trial(trials: pd.DataFrame, measure: str = "error") -> pd.DataFrame:
    """A column of ``measure`` for each method, and a row for each cell and trial."""
    is_image = trials["dataset"].isin([*IMAGES, "usps"])
    group = is_image.map({True: PAPERS_IMAGES, False: OTHERS})
    rows = trials.assign(group=group, error=100 - trials["accuracy"])
    return rows.pivot_table(measure, [*CELL, "trial"], "method", sort=False)


def peer_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that are not RobustPropagation's."""
    return table[[method for method in table if not str(method).startswith(OURS)]]


def against_the_best(errors: pd.DataFrame) -> pd.DataFrame:
    """For each cell and trial: ours, and the peer with the least mean error in that cell."""
    parts = []
    for _, cell in errors.groupby(list(errors.index.names[:-1]), sort=False):
        best = peer_columns(cell).mean().idxmin()
        parts.append(pd.DataFrame({"ours": cell[OURS], "best": cell[best]}))
    return pd.concat(parts)


def robustness(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and trial: what the label weights cost on clean labels, and win on noisy."""
    errors = by_trial(trials).groupby(["labelled", "group", "trial"], sort=False).mean()
    change = errors[OURS] - errors[TRUSTING.name]
    return pd.DataFrame({"cost": change.loc[FIVE], "gain": -change.loc[NOISY]})


def ablation_changes(trials: pd.DataFrame) -> pd.DataFrame:
    """For each group and trial: each variant's mean error less the full method's."""
    errors = by_trial(trials).groupby(["group", "trial"], sort=False).mean()
    return errors.drop(columns=OURS).sub(errors[OURS], axis=0)


def wide_measure(ours: pd.DataFrame, peers: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The wide benchmark's columns "measure: method", by part, kind, set, case and trial."""
    keys = ["part", "kind", "set", "labelled", "trial"]
    both = ours.merge(peers, on=keys, validate="one_to_one").set_index(keys)
    prefix = f"{measure}: "
    return both.filter(like=prefix).rename(columns=lambda name: name.removeprefix(prefix))


def mean_and_interval(values: pd.Series, unit: str = "trial") -> tuple[float, float]:
    """The mean, and half its 95% interval, counting all cells of a ``unit`` as one observation."""
    each = values.groupby(unit).mean()
    return float(each.mean()), float(half_width(each))
