"""RobustPropagation's aims, each beside what was measured."""

import pandas as pd

from sslkit.experiments.robust import summaries
from sslkit.experiments.robust.protocols import OURS
from sslkit.experiments.robust.splits import CASES
from sslkit.report.tables import Table, with_interval

ERROR_RATIOS = {"images": 0.5, "development": 0.9, "held out": 0.9}
CLEAN_COST = 0.5
WON_BACK = 0.8


def _met(condition: bool) -> str:
    return "met" if condition else "missed"


def _interval(values: pd.Series, digits: int = 1) -> str:
    return with_interval(*summaries.mean_and_interval(values), digits)


def error_table(trials: pd.DataFrame) -> Table:
    """Mean error of each group, against the best peer of each cell and the best single one."""
    peers = summaries.peer_columns(summaries.by_trial(trials))
    single = peers.groupby(["group", "scaling"]).mean().min(axis=1).to_dict()
    rows = []
    for key, cells in summaries.against_the_best(trials).groupby(["group", "scaling"], sort=False):
        group, scaling = map(str, key)
        ratio, aim = cells["ours"].mean() / cells["best"].mean(), ERROR_RATIOS[group]
        errors = [_interval(cells["ours"]), f"{single[key]:.1f}", _interval(cells["best"])]
        rows.append([group, scaling, *errors, f"{ratio:.3f}", f"{aim}: {_met(ratio <= aim)}"])
    header = ["Sets", "Rows", "Our error, %", "Best one setting", "Yardstick", "Ratio", "Aim"]
    return Table(header, rows)


def loss_table(trials: pd.DataFrame) -> Table:
    """Every set on which the yardstick's mean error is below ours, in any case."""
    rows = []
    for key, cells in summaries.against_the_best(trials).groupby(
        ["dataset", "scaling"], sort=False
    ):
        excess = dict(list((cells["ours"] - cells["best"]).groupby("labelled")))
        losses = [_interval(excess[case]) if excess[case].mean() > 0 else "" for case in CASES]
        if any(losses):
            rows.append([*map(str, key), *losses])
    return Table(["Set", "Rows", *CASES], rows)


def robustness_table(trials: pd.DataFrame) -> Table:
    """What the label weights cost on clean labels, and win back on noisy ones, in points."""
    rows = []
    for group, points in summaries.robustness(trials).groupby("group", sort=False):
        share = points["gain"].mean() / points["possible"].mean()
        rows.append(
            [
                str(group),
                f"{_interval(points['cost'], 2)}: {_met(points['cost'].mean() < CLEAN_COST)}",
                _interval(points["possible"], 2),
                _interval(points["gain"], 2),
                f"{share:.0%}: {_met(share >= WON_BACK)}",
            ]
        )
    header = ["Sets", "Cost, clean labels", "Gain from dropping", "Gain from weights", "Won back"]
    return Table(header, rows)


def ranking_table(trials: pd.DataFrame) -> Table:
    """Mean AUROC for wrong labels, and our paired lead over cleanlab with its better model."""
    table = summaries.by_trial(trials, "auroc")
    rivals = summaries.peer_columns(table).columns.tolist()
    rows = []
    for group, cells in table.groupby("group", sort=False):
        means = cells.mean()
        lead = cells[OURS] - cells[means[rivals].idxmax()]
        scores = [f"{means[method]:.3f}" for method in (OURS, *rivals)]
        rows.append([str(group), *scores, f"{_interval(lead, 3)}: {_met(lead.mean() > 0)}"])
    return Table(["Sets", "Label weights", *rivals, "Lead"], rows)
