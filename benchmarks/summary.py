"""The record of timings, as the tables and curves of the book's performance page."""

import json
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from sslkit.report.plots import legend_below, panels
from sslkit.report.style import method_style
from sslkit.report.tables import Table

RECORD = Path(__file__).with_name("record")


def timings(work: str = "") -> pd.DataFrame:
    """The cases whose work matches a regular expression."""
    rows = pd.read_csv(RECORD / "timings.csv")
    return rows[rows["work"].str.contains(work)]


def targets(work: str = "") -> pd.DataFrame:
    rows = pd.read_csv(RECORD / "targets.csv").fillna({"missed": ""})
    return rows[rows["work"].str.contains(work)]


def machine() -> str:
    record = json.loads((RECORD / "machine.json").read_text())
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    return f"{record['processor']}, {record['cores']} cores.\n{versions}."


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g}\N{NBSP}ms" if seconds < 0.9995 else f"{seconds:.3g}\N{NBSP}s"


def _relative(time_ratio: float) -> str:
    times = 1 / time_ratio if time_ratio < 1 else time_ratio
    return f"{times:,.{int(times < 100)}f}× {'faster' if time_ratio < 1 else 'the time'}"


def target_table(work: str) -> Table:
    """Each target beside what was measured."""
    rows = []
    for _, row in targets(work).iterrows():
        aim = "no slower" if row["max_time_ratio"] == 1 else _relative(row["max_time_ratio"])
        same_work = row["work"] == row["yardstick_work"]
        rows.append(
            (
                f"{row['work']}: {row['contender']}",
                row["yardstick"] if same_work else row["yardstick_work"],
                aim,
                _relative(row["time_ratio"]),
                f"missed ({row['missed']})" if row["missed"] else "met",
            )
        )
    return Table(("Case", "Yardstick", "Target", "Measured", "Outcome"), rows)


_COLUMNS = {
    "seconds": ("Time", duration),
    "gigabytes": ("Peak memory", "{:.2f} GB".format),
    "accuracy": ("Accuracy", "{:.1f}%".format),
    "recall": ("Recall", "{:.3f}".format),
    "residual": ("Residual", "{:.0e}".format),
    "gap": ("Relative gap", "{:.0e}".format),
}


def case_table(work: str) -> Table:
    """Everything that was recorded for some cases."""
    cases = timings(work)
    shown = {
        name: column
        for name, column in _COLUMNS.items()
        if name in cases and cases[name].notna().any()
    }
    names = ["work", "contender"] if cases["work"].nunique() > 1 else ["contender"]
    rows = [
        [*row[names], *("" if pd.isna(row[n]) else text(row[n]) for n, (_, text) in shown.items())]
        for _, row in cases.iterrows()
    ]
    return Table([*map(str.capitalize, names), *(title for title, _ in shown.values())], rows)


def time_table(work: str) -> Table:
    """Times alone, with a row for each contender and a column for each piece of work."""
    cases = timings(work)
    grid = cases.pivot_table("seconds", "contender", "work", sort=False)
    rows = [
        [name, *("" if pd.isna(s) else duration(s) for s in row)] for name, row in grid.iterrows()
    ]
    return Table(["Contender", *grid.columns], rows)


def growth(work: str) -> Figure:
    """Time and accuracy against the number of rows."""
    figure, (time, accuracy) = panels(1, 2, height=4.0)
    for name, cases in timings(work).groupby("contender", sort=False):
        if "(" not in name:
            peer = name in ("LabelSpreading", "Laplace", "Poisson")
            style = method_style(name) | {"linestyle": "--" if peer else "-"}
            time.loglog(cases["rows"], cases["seconds"], **style)
            accuracy.semilogx(cases["rows"], cases["accuracy"], **style)
    time.set(xlabel="Rows", ylabel="Time of a whole fit (s)")
    accuracy.set(xlabel="Rows", ylabel="Accuracy (%)")
    legend_below(figure, 4)
    return figure
