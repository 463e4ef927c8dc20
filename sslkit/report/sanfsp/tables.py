"""Tables that explain paper 2's verdicts."""

from collections.abc import Callable, Mapping

import pandas as pd

from sslkit.datasets.registry import title
from sslkit.experiments.claims import cells, select
from sslkit.experiments.sanfsp import ablation, calibration
from sslkit.experiments.sanfsp.claims import OURS, RIVALS
from sslkit.experiments.study import FAVOURABLE, READINGS, STRICT
from sslkit.report.plots import by_reading
from sslkit.report.tables import MEAN_ACCURACY, Table, in_words, mean_of

Column = Callable[[pd.DataFrame], str]


def _variant(name: str) -> str:
    return name.partition(" (")[2][:-1] or name


def _scores(trials: pd.DataFrame, **where: object) -> pd.Series:
    return select(trials, **where).groupby("trial")["accuracy"].mean()


def _by_set(trials: pd.DataFrame, corner: str, rows: Mapping[str, Column], note: str = "") -> Table:
    """A column for each set, whose entries the functions in ``rows`` make from its trials."""
    sets = dict(list(trials.groupby("dataset", sort=False)))
    body = [(label, *map(entry, sets.values())) for label, entry in rows.items()]
    return Table((corner, *map(title, sets)), body, note)


def moon_results(trials: pd.DataFrame) -> Table:
    """Each variant's accuracy on two moons, and whether its iteration converges."""
    rows = [
        (
            _variant(str(name)),
            mean_of(own["accuracy"]),
            f"{own['radius'].median():.3g}",
            f"{(own['radius'] < 1).sum()} of {len(own)}",
        )
        for name, own in by_reading(trials).groupby("method", sort=False)
    ]
    return Table(("SANFSP", "Accuracy (%)", "Median radius of αM", "Eq. 7 converges in"), rows)


def leads(trials: pd.DataFrame, along: str = "labelled") -> Table:
    """Each reading's lead over the best baseline, at the least and the greatest ``along``."""
    rows, split = [], ["dataset", "scope"] if "scope" in trials else ["dataset"]
    for key, own in trials[trials[along] > 0].groupby(split, sort=False):
        for value in (own[along].min(), own[along].max()):
            scores = cells(own[own[along] == value], ["reading", "method"])
            rival = scores[STRICT][RIVALS].mean().idxmax()
            best = scores[STRICT, rival]
            gaps = [mean_of(scores[reading, OURS] - best, "+") for reading in READINGS]
            where = ", ".join(map(in_words, split, key, strict=True))
            rows.append((where, f"{value:g}", f"{rival}, {best.mean():.1f}%", *gaps))
    amount = "Labels a class" if along == "labelled" else "Level"
    note = "SANFSP's lead over the best baseline of that row, in points, with its 95% interval."
    return Table(("Set", amount, "Best baseline", "Strict", "Favourable"), rows, note)


def code_purity(trials: pd.DataFrame) -> Table:
    """Where the test images' codes put their weight, with no square and with the largest."""
    rows = []
    for (dataset, scope), own in trials.groupby(["dataset", "scope"], sort=False):
        means = own.groupby("level")[["on_labelled", "same_class"]].mean()
        changes = (f"{means[name].iloc[0]:.0f}% → {means[name].iloc[-1]:.0f}%" for name in means)
        rows.append((title(dataset), str(scope), *changes))
    header = ("Set", "Damaged", "Weight on labelled images", "Of that, on the right person")
    note = "Absolute weight in the test images' codes, from clean images to the largest square."
    return Table(header, rows, note)


def diagnosis(trials: pd.DataFrame) -> Table:
    """What the printed method's graph and scores look like, with one label a class."""
    labels = {
        "same_class": "Weight of the codes that stays within a class (%)",
        "negative": "Weight of M within a class that is negative (%)",
        "repelled": "Images whose own class scores below zero (%)",
        "radius": "Spectral radius of αM",
    }
    rows: dict[str, Column] = {
        label: lambda own, name=name: f"{own[name].mean():.1f}"  # type: ignore[misc]
        for name, label in labels.items()
    }
    return _by_set(select(trials, method=OURS, labelled=1), "As printed", rows)


def _accuracy(reading: str, method: str) -> Column:
    return lambda own: mean_of(_scores(own, reading=reading, method=method))


def _gain(reading: str, better: str, worse: str) -> Column:
    def entry(own: pd.DataFrame) -> str:
        first, second = (_scores(own, reading=reading, method=m) for m in (better, worse))
        return mean_of(first - second, "+")

    return entry


def accuracies(trials: pd.DataFrame) -> Table:
    """Every variant of SANFSP under each reading, averaged over the counts of labels."""
    runs = trials[["reading", "method"]].drop_duplicates().itertuples(index=False)
    rows = {f"{r}: {_variant(method)}": _accuracy(r, method) for r, method in runs}
    return _by_set(trials, "Variant", rows, MEAN_ACCURACY)


def coding_gains(trials: pd.DataFrame, better: str, worse: str) -> Table:
    """The gain of one coding over another, in points, averaged over the counts of labels."""
    rows = {r: _gain(r, f"{OURS} ({better})", f"{OURS} ({worse})") for r in READINGS}
    return _by_set(trials, "Gain (points)", rows)


def extension_gains(trials: pd.DataFrame) -> Table:
    """What Eq. 20 and Eq. 24 add under each reading, in points."""
    rows = {
        f"{reading}: {label}": _gain(reading, f"{OURS} ({label})", OURS)
        for reading, extensions in ablation.EXTENSIONS.items()
        for label in extensions
    }
    return _by_set(trials, "Gain (points)", rows)


def best_settings(trials: pd.DataFrame) -> Table:
    """Each method's budget in a calibration, and its best setting."""
    rows = []
    for (reading, family), own in calibration.ranking(trials).groupby(["reading", "family"]):
        name = str(family) if reading == STRICT else f"{family}, {reading}"
        best = own.iloc[0]
        rows.append((name, str(len(own)), _variant(best["method"]), f"{best['accuracy']:.1f}"))
    return Table(("Method", "Settings tried", "Best setting", "Mean accuracy (%)"), rows)


def complete_graphs(trials: pd.DataFrame) -> Table:
    """In the calibration: the baselines' best sparse and complete graphs, and SANFSP's best."""
    ranked = calibration.ranking(trials)
    complete = ranked["method"].str.contains("complete")
    best = [select(ranked, reading=FAVOURABLE).iloc[0]]
    for family in ("GFHF", "LapRLS"):
        best += [select(ranked[kind], family=family).iloc[0] for kind in (~complete, complete)]
    rows: dict[str, Column] = {
        row["method"]: lambda own, name=row["method"]: f"{_scores(own, method=name).mean():.1f}"  # type: ignore[misc]
        for row in best
    }
    return _by_set(trials, "Mean accuracy (%)", rows)
