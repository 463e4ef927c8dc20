"""Every claim that paper 2's text makes about its figures, with its test."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from sslkit.experiments.claims import (
    FAILS,
    HOLDS,
    Claim,
    Finding,
    Test,
    all_of,
    cells,
    gaps,
    joined,
    leads,
    positive,
    select,
    within,
)
from sslkit.experiments.sanfsp.digits import INDUCTION, SWEEP, TRANSDUCTION
from sslkit.experiments.sanfsp.methods import BASELINES
from sslkit.experiments.sanfsp.moons import POINTS

# What we take "comparable", "stable" and "high" to mean, in points of accuracy.
COMPARABLE, STABLE, HIGH = 2.0, 5.0, 90.0
# A picture of one draw is fair if a few tries would give one like it.
LUCKY_SHARE = 0.1

End = Literal["min", "max"]

OURS = "SANFSP"
RIVALS = [method.name for method in BASELINES]
_CELL = ["dataset", "labelled"]
_ENDS: tuple[End, End] = ("min", "max")


def _at(trials: pd.DataFrame, column: str, end: End) -> pd.DataFrame:
    """The rows at each data set's "min" or "max" of ``column``."""
    return trials[trials[column] == trials.groupby("dataset")[column].transform(end)]


def _beats(rivals: Sequence[str], above: float = 0.0) -> Test:
    def test(trials: pd.DataFrame) -> Finding:
        # Where SANFSP makes no error at all, a tie is no point against it.
        least = (
            trials["accuracy"].where(trials["method"] == OURS).groupby([trials[c] for c in _CELL])
        )
        return positive(
            leads(trials[least.transform("min") < 100], OURS, rivals, _CELL), above=above
        )

    return test


def _comparable(trials: pd.DataFrame, *methods: str) -> Finding:
    last, (first, second, third) = (
        _at(trials, "labelled", "max"),
        methods or (OURS, "S-RLSC", "LNP"),
    )
    pairs = [leads(last, first, [second, third], _CELL), leads(last, second, [third], _CELL)]
    return within(joined(pairs), COMPARABLE)


def _mostly_best(trials: pd.DataFrame) -> Finding:
    every = leads(trials[trials["level"] > 0], OURS, RIVALS, ["dataset", "damage", "level"])
    tightest = every.mean().groupby(level=-1).idxmin()
    return positive(every[list(tightest)], need="most")


def _decline(trials: pd.DataFrame, method: str) -> pd.DataFrame:
    clean, worst = (cells(_at(trials, "level", end), ["dataset"], method=method) for end in _ENDS)
    return clean - worst


def _all_decline(trials: pd.DataFrame) -> Finding:
    worst = "itself under the worst damage"
    declines = (gaps(f"clean {name}", worst, _decline(trials, name)) for name in (*RIVALS, OURS))
    return positive(joined(declines))


def _sparse_methods_decline_less(trials: pd.DataFrame) -> Finding:
    savings = (
        gaps(
            f"{other}'s decline", f"{sparse}'s", _decline(trials, other) - _decline(trials, sparse)
        )
        for other in RIVALS
        for sparse in (OURS, "S-RLSC")
        if other != "S-RLSC"
    )
    return positive(joined(savings))


def _digits(trials: pd.DataFrame, by: list[str], **where: Any) -> pd.DataFrame:
    return cells(trials, by, **({"task": TRANSDUCTION, "method": OURS} | where))


def _steadiness(trials: pd.DataFrame, methods: Sequence[str], fewer: int, more: int) -> Finding:
    changes = []
    for method in methods:
        low, high = (_digits(trials, ["dataset"], labelled=n, method=method) for n in (fewer, more))
        changes.append(gaps(f"{method} with {more} labels", f"itself with {fewer}", high - low))
    return within(joined(changes), STABLE)


def _induction_keeps_up(trials: pd.DataFrame) -> Finding:
    change = _digits(trials, _CELL, task=INDUCTION) - _digits(trials, _CELL)
    named = gaps("the accuracy on new digits", "that in the graph", change)
    return positive(named, above=-COMPARABLE)


def _middle_mu_is_best(trials: pd.DataFrame) -> Finding:
    sweep = select(trials, task=SWEEP, method=OURS)
    # Each trial takes the μ that does best in the other trials, and so never chooses its own.
    by_mu = cells(sweep, ["log_mu"])
    others = (by_mu.sum() - by_mu).iloc[:, 1:-1]
    middle = cells(sweep[sweep["log_mu"] == sweep["trial"].map(others.idxmax(axis=1))], _CELL)
    ends = (
        gaps("the best middle μ", f"the {word} μ", middle - cells(_at(sweep, "log_mu", end), _CELL))
        for end, word in zip(_ENDS, ("least", "greatest"), strict=True)
    )
    return positive(joined(ends))


def _lines_reconstruct_better(trials: pd.DataFrame) -> Finding:
    points, lines = (cells(trials, ["dataset"], "residual", method=m) for m in (POINTS.name, OURS))
    finding = positive(gaps("the residual from points", "that from lines", points - lines))
    unit = "thousandths of a moon's radius"
    return Finding(finding.outcome, finding.note.replace(" points above", f" {unit} above"))


def _always_converges(trials: pd.DataFrame) -> Finding:
    # One draw that diverges is a counter-example, so this needs no interval.
    radii = select(trials, method=OURS)["radius"]
    return Finding(
        HOLDS if (radii < 1).all() else FAILS,
        f"The spectral radius of αM is below 1 in {(radii < 1).sum()} of {len(radii)} draws of "
        f"two moons, and its median is {radii.median():.3g}.",
    )


def _can_follow_the_moons(trials: pd.DataFrame) -> Finding:
    # The paper shows one draw, and claims nothing of the average.
    scores = select(trials, method=OURS)["accuracy"]
    good = int((scores > HIGH).sum())
    return Finding(
        HOLDS if good >= LUCKY_SHARE * len(scores) else FAILS,
        f"SANFSP is above {HIGH:g}% in {good} of {len(scores)} draws of two moons. "
        f"Its best is {scores.max():.0f}%, and its mean {scores.mean():.0f}%.",
    )


def _damage_claims(damage: str) -> list[tuple[str, str, Test]]:
    return [
        ("best", f"SANFSP is best at most levels of {damage}", _mostly_best),
        ("all-decline", f"every method declines under {damage}", _all_decline),
        (
            "slower-decline",
            "SANFSP and S-RLSC decline less than the others",
            _sparse_methods_decline_less,
        ),
    ]


_CONVERGE = ("converge", "with the most labels, SANFSP, S-RLSC and LNP are comparable", _comparable)
_BY_FIGURE: dict[int, list[tuple[str, str, Test]]] = {
    2: [
        (
            "richer",
            "projections on lines represent a point better than the points do",
            _lines_reconstruct_better,
        ),
        ("converges", "the iteration converges", _always_converges),
        ("effective", "one label on each moon can spread along it", _can_follow_the_moons),
    ],
    4: [("best", "SANFSP beats every other method on all four sets", _beats(RIVALS)), _CONVERGE],
    6: _damage_claims("noise"),
    7: _damage_claims("occlusion"),
    8: [
        (
            "beats-traditional",
            "SANFSP beats 1-NN, GFHF and LapRLS on objects",
            _beats(["1-NN", "GFHF", "LapRLS"]),
        ),
        (
            "like-s-rlsc",
            "SANFSP is comparable to S-RLSC, or better",
            _beats(["S-RLSC"], above=-COMPARABLE),
        ),
        _CONVERGE,
    ],
    9: [
        (
            "best",
            "SANFSP beats every other method on digits",
            lambda trials: _beats(RIVALS)(select(trials, task=TRANSDUCTION)),
        ),
        (
            "stable",
            "SANFSP is very stable from 2 labels a digit to 20",
            lambda trials: _steadiness(trials, [OURS], 2, 20),
        ),
        (
            "few-labels",
            "SANFSP is accurate with few labels",
            lambda trials: positive(
                gaps(OURS, f"{HIGH:g}%", _digits(trials, _CELL, labelled=2) - HIGH)
            ),
        ),
        (
            "baselines-converge",
            "with many labels, LapRLS, LNP and S-RLSC are comparable and stable",
            lambda trials: all_of(
                _comparable(select(trials, task=TRANSDUCTION), "LapRLS", "LNP", "S-RLSC"),
                _steadiness(trials, ["LapRLS", "LNP", "S-RLSC"], 10, 20),
            ),
        ),
        (
            "induction",
            "new digits are labelled about as well as those in the graph",
            _induction_keeps_up,
        ),
        ("mu", "too small and too large a μ are both worse", _middle_mu_is_best),
    ],
}
CLAIMS = {
    figure: [
        Claim(f"sanfsp-claim-figure-{figure}-{slug}", f"Figure {figure}: {statement}", test)
        for slug, statement, test in claims
    ]
    for figure, claims in _BY_FIGURE.items()
}
