"""Tables 1 to 4, with each published value beside ours, and the calibration behind them."""

import numpy as np
import pandas as pd

from sslkit.datasets import DatasetUnavailable, registry
from sslkit.datasets.registry import title
from sslkit.experiments.claims import DEPENDS, cells, half_width, select
from sslkit.experiments.glr_mcc import calibration
from sslkit.experiments.glr_mcc.published import CELLS, SHARES, TABLE_1
from sslkit.experiments.glr_mcc.tables import DATASETS, ORACLE, settings_of
from sslkit.report.tables import MEAN_ACCURACY, Table, mean_of, with_interval
from sslkit.report.verdicts import Verdict, Verdicts

# A cell matches when our mean is this close to the paper's, in points.
MATCH = 2.0
_SHARES = [f"{share:.0%} labelled" for share in SHARES]


def data_table() -> Table:
    """Table 1: the size of each set as loaded, and as the paper gives it."""
    rows = []
    for name, published in TABLE_1.items():
        try:
            data = registry.load("pie-pose-sample" if name == "frgc" else name)
            ours = _sizes(data.X.shape[1], len(np.unique(data.y)), len(data.y))
        except DatasetUnavailable:
            ours = "not available here"
        label = "PIE, standing in for FRGC" if name == "frgc" else title(name)
        rows.append((label, ours, _sizes(*published)))
    return Table(("Set", "Features / classes / rows", "Paper"), rows)


def _sizes(*sizes: int) -> str:
    return " / ".join(f"{size:,}" for size in sizes)


def beside_published(trials: pd.DataFrame) -> pd.DataFrame:
    """Our mean and interval in each cell and reading, with the paper's ``mean`` if it has one."""
    published = pd.DataFrame(CELLS).assign(item=[cell.item for cell in CELLS])
    keys = ["table", "dataset", "method", "reading", "labelled"]
    groups = trials.groupby(keys, sort=False)["accuracy"]
    ours = pd.DataFrame({"ours": groups.mean(), "half": half_width(groups)}).reset_index()
    both = ours.merge(published, how="left")
    return both.assign(miss=(both["ours"] - both["mean"]).abs())


def accuracy_table(trials: pd.DataFrame) -> Table:
    """Any of Tables 2 to 4: each method's published row, and ours under each reading."""
    rows: list[list[str]] = []
    items: dict[tuple[int, int], str] = {}
    several = trials["table"].nunique() > 1
    for (table, dataset), on_set in beside_published(trials).groupby(["table", "dataset"]):
        label = f"Table {table}, " * several + title(dataset)
        for method, own in on_set.groupby("method", sort=False):
            lines = []
            published = own.groupby("labelled")["mean"].first()
            if published.notna().all():
                lines.append(["paper", *(f"{mean:.2f}" for mean in published)])
            for reading, by_share in own.groupby("reading", sort=False):
                ours = [_ours(c) + "*" * (c["miss"] > MATCH) for c in by_share.to_dict("records")]
                lines.append([str(reading), *ours])
            for column, item in enumerate(own.groupby("labelled")["item"].first().dropna(), 3):
                items |= {(len(rows) + row, column): item for row in range(len(lines))}
            rows += [[label, str(method), *line] for line in lines]
    note = f"{MEAN_ACCURACY} * is more than {MATCH:g} points from the paper's."
    header = ("Set", "Method", "Reading", *_SHARES)
    return Table(header, rows, f"{note} {match_summary(trials)}", items)


def _ours(cell: dict) -> str:
    return with_interval(cell["ours"], cell["half"])


def cell_verdicts(trials: pd.DataFrame, table: int) -> Verdicts:
    """One table, carrying a verdict on each of its cells."""
    trials, verdicts = select(trials, table=table), []
    for item, readings in beside_published(trials).groupby("item", sort=False):
        cell, *_ = each = readings.to_dict("records")
        outcomes = {
            c["reading"]: f"{'outside' if c['miss'] > MATCH else 'within'} {MATCH:g} points"
            for c in each
        }
        verdicts.append(
            Verdict(
                str(item),
                f"Table {table}, {title(cell['dataset'])}, {cell['method']}, "
                f"{cell['labelled']:.0%}",
                outcomes[cell["reading"]] if len(set(outcomes.values())) == 1 else DEPENDS,
                f"The paper's {cell['mean']:.2f}; "
                + ", ".join(f"{c['reading']} {_ours(c)}" for c in each)
                + ".",
                outcomes,
            )
        )
    return Verdicts(verdicts, accuracy_table(trials)._repr_html_())


def match_summary(trials: pd.DataFrame) -> str:
    """How many cells match under each reading, in a sentence each."""
    by_reading = beside_published(trials).dropna(subset="miss").groupby("reading", sort=False)
    return " ".join(
        f"Under the {reading} reading, {(miss <= MATCH).sum()} of {len(miss)} cells are within "
        f"{MATCH:g} points, and the worst is {miss.max():.1f} off."
        for reading, miss in by_reading["miss"]
    )


def settings_table() -> Table:
    """What each reading chose for each set."""
    rows = []
    for dataset in DATASETS:
        for table, label in ((3, "2, 3"), (4, "4")):
            for reading, s in settings_of(table, dataset).items():
                numbers = f"ζ\xa0=\xa0{s.zeta:g}, σ\xa0=\xa0{s.sigma:g}"
                numbers += f", α\xa0=\xa0{s.alpha:g}" * (table == 4)
                kind = s.mislabelling.split()[-1]
                rows.append((title(dataset), label, reading, s.features, kind, numbers))
    return Table(("Set", "Tables", "Reading", "Features", "Wrong labels", "Parameters"), rows)


def calibration_table(trials: pd.DataFrame) -> Table:
    """Each strict setting's distance from the published baselines; an arrow marks the choice."""
    trials = select(trials, dataset=list(DATASETS))
    chosen, table, rows = calibration.choose_strict(trials), calibration.distances(trials), []
    for (dataset, features), own in table.groupby(["dataset", "features"], sort=False):
        winner = (chosen[str(dataset)].features, chosen[str(dataset)].mislabelling)
        entries = [
            f"{distance:.2f}" + "\xa0←" * ((features, kind) == winner)
            for kind, distance in zip(own["mislabelling"], own["distance"], strict=True)
        ]
        rows.append([title(dataset), str(features), *entries])
    note = "Mean distance, in points, from the nine published baseline cells at the best ζ and α."
    return Table(("Set", "Features", *table["mislabelling"].unique()), rows, note)


def oracle_table(trials: pd.DataFrame) -> Table:
    """The gain over GLR in Table 3: the paper's, GLR-MCC's, and that of dropping wrong labels."""
    published = pd.DataFrame(CELLS).pivot_table("mean", ["table", "dataset"], "method")
    paper, rows = (published["GLR-MCC"] - published["GLR"]).to_dict(), []
    for (dataset, reading), own in trials.groupby(["dataset", "reading"], sort=False):
        scores = cells(own, ["method"])
        gains = [mean_of(scores[method] - scores["GLR"], "+") for method in ("GLR-MCC", ORACLE)]
        claimed = [f"{paper[table, dataset]:+.1f}" for table in (3, 2)]
        rows.append((title(dataset), str(reading), *gains, *claimed))
    header = ("Set", "Reading", "GLR-MCC", "Oracle", "Paper", "Paper, clean labels")
    return Table(header, rows, "Gain over GLR in points, averaged over the three labelled shares.")
