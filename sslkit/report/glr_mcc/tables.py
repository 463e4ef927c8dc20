"""Tables 1 to 4, with each published value beside ours, and the calibration behind them."""

import numpy as np
import pandas as pd

from sslkit.datasets import DatasetUnavailable, load_orl
from sslkit.experiments.claims import half_width
from sslkit.experiments.glr_mcc.calibration import choose, distances
from sslkit.experiments.glr_mcc.faces import PieComparison
from sslkit.experiments.glr_mcc.published import CELLS, SHARES, TABLE_1
from sslkit.experiments.glr_mcc.readings import LOADERS
from sslkit.experiments.glr_mcc.tables import TABLES, in_table
from sslkit.report.tables import Table, with_interval
from sslkit.report.verdicts import Verdict, Verdicts

# A cell matches when our mean is this close to the paper's, in points.
MATCH = 2.0

TITLES = {
    "balance-scale": "Balance-Scale",
    "sonar": "Sonar",
    "tic-tac-toe": "Tic-Tac-Toe",
    "orl": "ORL",
    "frgc": "FRGC",
    "pie-pose": "PIE, standing in for FRGC",
}


def data_table() -> Table:
    """Table 1: the size of each set as loaded, and as the paper gives it."""
    rows = []
    for name, load in (LOADERS | {"orl": load_orl, "frgc": PieComparison().load}).items():
        try:
            data = load()
        except DatasetUnavailable:
            title, ours = TITLES["pie-pose" if name == "frgc" else name], "not available here"
        else:
            title = TITLES[data.name]
            ours = _sizes(data.X.shape[1], len(np.unique(data.y)), len(data.y))
        rows.append((title, ours, _sizes(*TABLE_1[name])))
    return Table(("Set", "Features / classes / rows", "Paper"), rows)


def _sizes(*sizes: int) -> str:
    return " / ".join(f"{size:,}" for size in sizes)


def beside_published(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each published cell that these trials cover, with our mean and its interval."""
    published = pd.DataFrame(CELLS).assign(item=[cell.item for cell in CELLS])
    summaries = []
    for table in TABLES:
        groups = in_table(trials, table).groupby(["dataset", "method", "labelled"])["accuracy"]
        summary = {"ours": groups.mean(), "half": half_width(groups), "spread": groups.std()}
        summaries.append(pd.DataFrame(summary).reset_index().assign(table=table))
    both = published.merge(pd.concat(summaries))
    return both.assign(matches=(both["ours"] - both["mean"]).abs() <= MATCH)


def accuracy_table(trials: pd.DataFrame, table: int) -> Table:
    """One of Tables 2 to 4: our mean ± its 95% interval; * marks a cell that does not match."""
    rows = []
    both = beside_published(in_table(trials, table))
    for (dataset, method), by_share in both.groupby(["dataset", "method"], sort=False):
        row = [TITLES[str(dataset)], str(method)]
        for cell in by_share.to_dict("records"):
            row += [_ours(cell) + ("" if cell["matches"] else "*"), f"{cell['mean']:.2f}"]
        rows.append(row)
    header = [text for share in SHARES for text in (f"{share:.0%} ours", "paper")]
    return Table(("Set", "Method", *header), rows)


def cell_verdicts(trials: pd.DataFrame, table: int) -> Verdicts:
    """The same table, carrying a verdict on each of its cells."""
    verdicts = [
        Verdict(
            cell["item"],
            f"Table {table}, {TITLES[cell['dataset']]}, {cell['method']}, {cell['labelled']:.0%}",
            f"{'within' if cell['matches'] else 'outside'} {MATCH:g} points",
            f"Ours {_ours(cell)} (s.d. {cell['spread']:.1f}); "
            f"the paper's {cell['mean']:.2f} (s.d. {cell['deviation']:.1f}).",
        )
        for cell in beside_published(in_table(trials, table)).to_dict("records")
    ]
    return Verdicts(verdicts, accuracy_table(trials, table)._repr_html_())


def _ours(cell: dict) -> str:
    return with_interval(cell["ours"], cell["half"])


def match_summary(trials: pd.DataFrame) -> str:
    """How many cells match, in a sentence."""
    matches = beside_published(trials)["matches"]
    return f"{matches.sum()} of {len(matches)} cells are within {MATCH:g} points of the paper's."


def calibration_table(trials: pd.DataFrame) -> Table:
    """Each reading's distance from the published baselines; an arrow marks those chosen."""
    chosen_mislabelling, chosen = choose(trials)
    table = distances(trials)
    rows = []
    for (dataset, features), readings in table.groupby(["dataset", "features"], sort=False):
        row = [TITLES[str(dataset)], str(features)]
        for reading in readings.to_dict("records"):
            text = f"{reading['distance']:.2f}"
            if (reading["mislabelling"], features) == (
                chosen_mislabelling,
                chosen[str(dataset)].features,
            ):
                text += f" ← ζ\xa0=\xa0{reading['zeta']:g}, α\xa0=\xa0{reading['alpha']:g}"
            row.append(text)
        rows.append(row)
    return Table(("Set", "Features", *table["mislabelling"].unique()), rows)
