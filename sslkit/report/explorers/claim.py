"""Paper 1's claim that GLR-MCC wins in every cell, as the table and the reading change."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sslkit.datasets.registry import title
from sslkit.experiments.claims import cells, half_width, select
from sslkit.experiments.glr_mcc.claims import OURS, TABLE_CLAIMS
from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.experiments.glr_mcc.tables import BASELINE
from sslkit.report.explorers.explorer import Control, Explorer, State, columns
from sslkit.report.plots import legend_below, panels
from sslkit.report.style import GREY, VERMILION

_CELL = ["dataset", "labelled"]


def _gains(trials: pd.DataFrame, table: int) -> pd.DataFrame:
    """For each cell: our mean gain with its interval, and the published gain."""
    ours, rival = (cells(trials, _CELL, table=table, method=m) for m in (OURS, BASELINE[table]))
    paper = select(pd.DataFrame(CELLS), table=table).pivot_table("mean", _CELL, "method")
    mean, half = (ours - rival).mean(), half_width(ours - rival).fillna(0)
    gains = pd.DataFrame({"gain": mean, "low": mean - half, "high": mean + half})
    return gains.assign(paper=paper[OURS] - paper[BASELINE[table]])


def explore_claim(trials: pd.DataFrame) -> Explorer:
    """The paired gains that decide the claim about each of Tables 2 to 4, under each reading."""
    tables, readings = list(BASELINE), list(trials["reading"].unique())
    under = {reading: select(trials, reading=reading) for reading in readings}
    gains = {(t, reading): _gains(under[reading], t) for t in tables for reading in readings}

    def state(table_at: int, reading_at: int) -> State:
        table, reading = tables[table_at], readings[reading_at]
        claim, own = TABLE_CLAIMS[table][0], gains[table, reading]
        finding = claim.test(under[reading])
        # One scale for all readings, so that a change of reading shows as a movement.
        every = np.array([gains[table, other] for other in readings])
        layers = {
            "gains": columns(**{str(name): values for name, values in own.items()})
            | {"cell": [f"{title(name)}, {share:.0%}" for name, share in own.index]},
            "extent": columns(x=[min(every.min(), 0.0), every.max()]),
        }
        verdict = f"Under the {reading} reading: {finding.outcome}."
        return State(f"{claim.statement}. {verdict} {finding.note}", layers)

    def draw(shown: State) -> Figure:
        figure, (axes,) = panels(height=3.6, width=4.6)
        own = pd.DataFrame(shown.layers["gains"])
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.plot(
            own["paper"], own["cell"], "s", color=GREY, markerfacecolor="white", label="paper"
        )
        half = own["high"] - own["gain"]
        axes.errorbar(own["gain"], own["cell"], xerr=half, fmt="o", color=VERMILION, label="ours")
        axes.set(xlabel="GLR-MCC's gain (points)", title=f"Table 3, {readings[0]} reading")
        axes.invert_yaxis()
        legend_below(figure)
        return figure

    controls = [
        Control("Claim", [f"Table {table}" for table in tables], start=tables.index(3)),
        Control("Reading", readings),
    ]
    return Explorer("claim", controls, state, draw)
