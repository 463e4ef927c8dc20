"""The record of timings and its targets, as the tables and figure of the performance page."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from sslkit.report.plots import panels
from sslkit.report.style import BLUE, GREY, VERMILION
from sslkit.report.tables import Table

RECORD = Path(__file__).with_name("record") / "speed.csv"
FEWEST_RUNS = 3
ROBUST = "RobustPropagation"


class Outcome(NamedTuple):
    """A target's wording, what was measured, and the verdict."""

    aim: str
    measured: str
    verdict: str


class Speedup(NamedTuple):
    """``method`` should be ``times`` as fast as ``peer``."""

    work: str
    method: str
    peer: str
    times: float

    def ratios(self) -> tuple[float, float, float]:
        """The ratio of median times, and the least and greatest ratio of any two runs."""
        ours, theirs = (runs(self.work, name)["seconds"] for name in (self.method, self.peer))
        return theirs.median() / ours.median(), theirs.min() / ours.max(), theirs.max() / ours.min()

    def outcome(self) -> Outcome:
        middle, low, high = self.ratios()
        verdict = "met" if low >= self.times else "within noise" if high >= self.times else "missed"
        if min(len(runs(self.work, name)) for name in (self.method, self.peer)) < FEWEST_RUNS:
            verdict = "too few runs"
        measured = f"{_figure(middle)}× ({_figure(low)}–{_figure(high)})"
        return Outcome(f"{self.times:g}× the speed of {self.peer}", measured, verdict)


class Growth(NamedTuple):
    """Four times the input should take about four times as long."""

    work: str
    method: str
    most: float = 6

    def outcome(self) -> Outcome:
        middle, low, high = Speedup(self.work, f"{self.method}, a quarter", self.method, 0).ratios()
        verdict = "met" if high <= self.most else "within noise" if low <= self.most else "missed"
        measured = f"{_figure(middle)}× ({_figure(low)}–{_figure(high)})"
        return Outcome(f"at most {self.most:g}× the time of a quarter", measured, verdict)


class Ceiling(NamedTuple):
    """A recorded figure should be at most ``most`` in every run."""

    work: str
    method: str
    column: str
    most: float

    def outcome(self) -> Outcome:
        values, text = runs(self.work, self.method)[self.column], _COLUMNS[self.column][1]
        low, high = values.min(), values.max()
        verdict = "met" if high <= self.most else "within noise" if low <= self.most else "missed"
        measured = _timing(values) if self.column == "seconds" else text(high)
        aim = f"{_COLUMNS[self.column][0].lower()} at most {text(self.most)}"
        return Outcome(aim, measured, verdict)


SHAPES = [
    "Shape: 200 rows of 200,000 features",
    "Shape: a helix of 100,000 rows, mostly unreached",
    "Shape: 10,000 rows of 1,000 classes",
]
TARGETS = [
    Speedup("70,000 images", "GFHF", "Laplace", 5),
    Speedup("70,000 images, few-label methods", ROBUST, "Poisson", 2),
    Speedup("20,000 images", ROBUST, "Poisson", 2),
    Speedup("5,000 images", ROBUST, "Poisson", 1),
    Speedup("1,000 images", ROBUST, f"{ROBUST} of 0.2.0", 1),
    *(
        Speedup(work, method, "LabelSpreading", times)
        for work in ("20,000 documents", "200,000 documents")
        for method, times in (("GLR", 2), (ROBUST, 1))
    ),
    Speedup("1,000,000 rows", "GLR", "faiss and PyAMG", 2),
    *(Speedup(work, "sslkit", "0.2.0", 2) for work in ("Eq. 5, Yale B", "Eq. 5, PIE")),
    *(Ceiling(work, "sslkit", "gap", 1e-6) for work in ("Eq. 5, Yale B", "Eq. 5, PIE")),
    *(Ceiling("20,000 documents", method, "gigabytes", 1.5) for method in ("GLR", ROBUST)),
    Ceiling("1,000,000 rows", "GLR", "gigabytes", 4),
    *(
        Ceiling("70,000 images in float32", method, "peak_ratio", 3)
        for method in ("GLR", "LNP", "SANFSP", ROBUST)
    ),
    *(Growth(work, method) for work in SHAPES for method in ("GLR", ROBUST)),
    *(
        Ceiling("First fit, 2,000 rows", method, "seconds", 5)
        for method in ("GLR", "LNP", "S-RLSC", "SANFSP", ROBUST)
    ),
]


def runs(work: str | None = None, method: str | None = None) -> pd.DataFrame:
    """The recorded runs, or those of one piece of work, or of one method at it."""
    rows = pd.read_csv(RECORD, dtype={"commit": str})
    rows = rows if work is None else rows[rows["work"] == work]
    return rows if method is None else rows[rows["method"] == method]


def origin() -> str:
    """The machines, libraries and commits that the record measured."""
    machines, versions, commits = (
        runs()[name].unique() for name in ("machine", "versions", "commit")
    )
    return "\n".join([*machines, *versions, f"sslkit at {', '.join(commits)}"])


def _figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _timing(seconds: pd.Series) -> str:
    factor, unit = (1, "s") if seconds.median() >= 1 else (1_000, "ms")
    middle, low, high = (_figure(factor * s) for s in seconds.agg(["median", "min", "max"]))
    return f"{middle}\N{NBSP}{unit} ({low}–{high})"


_COLUMNS = {
    "seconds": ("Time", "{:g}\N{NBSP}s".format),
    "cpu_seconds": ("Processor time", lambda seconds: f"{float(f'{seconds:.3g}'):,g}\N{NBSP}s"),
    "gigabytes": ("Peak memory", "{:.1f}\N{NBSP}GB".format),
    "peak_ratio": ("Peak memory", "{:.1f}× the input".format),
    "accuracy": ("Accuracy", "{:.1f}%".format),
    "recall": ("Recall", "{:.1%}".format),
    "residual": ("Residual", "{:.0e}".format),
    "gap": ("Relative gap", "{:.0e}".format),
    "objective": ("Total objective", "{:.5g}".format),
}


def recorded_targets() -> list[Speedup | Growth | Ceiling]:
    return [target for target in TARGETS if len(runs(target.work, target.method))]


def target_table(met: bool | None = None) -> Table:
    """Each target beside what was measured: all, or only those met, or only the others."""
    rows = [
        (f"{target.work.removeprefix('Shape: ')}: {target.method}", *target.outcome())
        for target in recorded_targets()
    ]
    chosen = [row for row in rows if met is None or met == (row[-1] == "met")]
    return Table(("Work", "Target", "Measured", "Verdict"), chosen)


def table(*works: str) -> Table:
    """Each method's median times, and the greatest of each other figure."""
    chosen = pd.concat(map(runs, works)).dropna(axis="columns", how="all")
    shown = [name for name in _COLUMNS if name in chosen]
    rows = []
    for (work, method), each in chosen.groupby(["work", "method"], sort=False):
        cells = [
            "" if each[name].isna().all()
            else _timing(each[name]) if name == "seconds"
            else _COLUMNS[name][1](each[name].agg("median" if name == "cpu_seconds" else "max"))
            for name in shown
        ]  # fmt: skip
        rows.append([work.removeprefix("Shape: "), method, *cells])
    first = 0 if len(works) > 1 else 1
    header = ["Work", "Method", *(_COLUMNS[name][0] for name in shown)]
    return Table(header[first:], [row[first:] for row in rows])


def time_table(*works: str) -> Table:
    """Each method's times, with a column for each piece of work."""
    rows = [
        [method, *(_timing(runs(work, method)["seconds"]) for work in works)]
        for method in runs(works[0])["method"].unique()
    ]
    return Table(["Method", *works], rows)


def speedups() -> Figure:
    """Each speed target, and the measured ratio with its range."""
    targets = [target for target in recorded_targets() if isinstance(target, Speedup)]
    figure, (ax,) = panels(1, 1)
    figure.set_size_inches(5.2, 5.6)
    for row, target in enumerate(targets):
        middle, low, high = target.ratios()
        colour = BLUE if target.outcome().verdict == "met" else VERMILION
        ax.errorbar(middle, row, xerr=[[middle - low], [high - middle]], color=colour, marker="o")
        ax.plot(target.times, row, color=GREY, marker="|", markersize=16, markeredgewidth=2)
    labels = [f"{t.work.split(', few')[0]}: {t.method}\nagainst {t.peer}" for t in targets]
    ax.set_yticks(range(len(targets)), labels)
    ax.set(xscale="log", xlabel="Times as fast", ylim=(len(targets) - 0.5, -0.5))
    ax.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
    ax.minorticks_off()
    return figure
