"""Tables that explain paper 2's verdicts."""

from collections.abc import Hashable, Mapping, Sequence

import pandas as pd

from sslkit.experiments.claims import HOLDS, cells, half_width, positive, select
from sslkit.experiments.sanfsp import ablation, calibration, claims
from sslkit.experiments.sanfsp.methods import SANFSP, Method
from sslkit.report.sanfsp.samples import TITLES
from sslkit.report.tables import Table, with_interval


def _interval(values: pd.Series, sign: str = "") -> str:
    return with_interval(values.mean(), half_width(values), sign=sign)


def _variant(name: str) -> str:
    return name.partition(" (")[2][:-1] or "as printed"


def retrial(figure: int, method: Method, trials: pd.DataFrame) -> Table:
    """The claims that do not clearly hold as printed, put to a changed method."""
    rows = []
    for claim in claims.about(figure):
        if claim.about_sanfsp and claim.test(SANFSP.name, trials).outcome != HOLDS:
            finding = claim.test(method.name, trials)
            rows.append((claim.of().statement, finding.outcome, finding.note))
    return Table((f"Claim, for {method.name}", "Verdict", "Evidence"), rows)


def moon_readings(trials: pd.DataFrame) -> Table:
    """Each reading's accuracy on two moons, and whether its iteration converges."""
    rows = [
        (
            _variant(str(name)),
            _interval(own["accuracy"]),
            f"{own['radius'].median():.3g}",
            f"{(own['radius'] < 1).sum()} of {len(own)}",
        )
        for name, own in trials.groupby("method", sort=False)
    ]
    return Table(("Reading", "Accuracy (%)", "Median radius of αM", "Eq. 7 converges in"), rows)


def leads(trials: pd.DataFrame, variants: Sequence[Method]) -> Table:
    """Each variant's lead over the best baseline, with the fewest labels and with the most."""
    rows = []
    for dataset, own in trials.groupby("dataset", sort=False):
        for count in (own["labelled"].min(), own["labelled"].max()):
            scores = cells(own, ["method"], labelled=count)
            rival = scores[claims.RIVALS].mean().idxmax()
            gaps = [
                _interval(scores[v.name] - scores[rival], "+") if v.name in scores else "not run"
                for v in variants
            ]
            best = f"{rival}, {scores[rival].mean():.1f}%"
            rows.append((TITLES[str(dataset)], str(count), best, *gaps))
    header = ("Set", "Labels a class", "Best baseline", *(_variant(v.name) for v in variants))
    return Table(header, rows)


def code_purity(trials: pd.DataFrame) -> Table:
    """How much of the codes' weight still joins images of one person, at each level of damage."""
    rows = []
    for (damage, dataset), own in trials.groupby(["damage", "dataset"], sort=False):
        shares = own.groupby("level")["same_class"].mean()
        listed = ", ".join(f"{share:.0f}% at {level}" for level, share in shares.items())
        rows.append((TITLES[str(dataset)], str(damage), listed))
    return Table(("Set", "Damage", "Weight within a person, by level of damage"), rows)


def _by_set(trials: pd.DataFrame, corner: str, rows: Mapping[str, Mapping[Hashable, str]]) -> Table:
    datasets = trials["dataset"].unique()
    return Table(
        (corner, *(TITLES[name] for name in datasets)),
        [(label, *(row[name] for name in datasets)) for label, row in rows.items()],
    )


def diagnosis(trials: pd.DataFrame) -> Table:
    """What the printed method's graph and scores look like, with one label a class."""
    means = (
        select(trials, method=SANFSP.name, labelled=1).groupby("dataset").mean(numeric_only=True)
    )
    labels = {
        "same_class": "Weight of the codes that stays within a class (%)",
        "negative": "Weight of M within a class that is negative (%)",
        "repelled": "Images whose own class scores below zero (%)",
        "radius": "Spectral radius of αM",
    }
    rows = {label: means[name].map("{:.1f}".format).to_dict() for name, label in labels.items()}
    return _by_set(trials, "As printed", rows)


def coding_gains(trials: pd.DataFrame, better: str, worse: str) -> Table:
    """The gain of one coding over another, in points, averaged over the counts of labels."""
    rows, outcomes = {}, []
    for spreading in ablation.SPREADINGS:
        first, second = (
            cells(trials, ["dataset"], method=ablation.recoded(spreading, coding).name)
            for coding in (better, worse)
        )
        rows[spreading] = {name: _interval((first - second)[name], "+") for name in first}
        outcomes.append(positive(first - second).outcome)
    table = _by_set(trials, "Gain (points)", rows)
    judged = [(*row, outcome) for row, outcome in zip(table.rows, outcomes, strict=True)]
    return Table((*table.header, "On every set"), judged)


def codings(trials: pd.DataFrame) -> Table:
    """Accuracy under every coding, averaged over the counts of labels."""
    rows = {}
    for spreading in ablation.SPREADINGS:
        for coding in ablation.CODINGS:
            scores = cells(trials, ["dataset"], method=ablation.recoded(spreading, coding).name)
            rows[f"{spreading}: {coding}"] = {name: _interval(scores[name]) for name in scores}
    return _by_set(trials, "Accuracy (%)", rows)


def best_settings(trials: pd.DataFrame, count: int = 2) -> Table:
    """The first ``count`` settings of each method in a calibration."""
    ranked = calibration.ranking(trials)
    rows = [
        (str(family), _variant(str(name)), f"{accuracy:.1f}", f"{len(own)}")
        for family, own in ranked.groupby("family")
        for name, accuracy in own["accuracy"].head(count).items()
    ]
    return Table(("Method", "Best settings", "Mean accuracy (%)", "Settings tried"), rows)
