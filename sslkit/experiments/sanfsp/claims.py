"""Every claim that paper 2's text makes about its figures, with its test.

A test takes the name of the method that stands for SANFSP, so that a claim can be put to the
printed method and to a changed one alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import pandas as pd

from sslkit.experiments.claims import (
    FAILS,
    HOLDS,
    Claim,
    Finding,
    all_of,
    cells,
    positive,
    select,
    within,
)
from sslkit.experiments.sanfsp.digits import INDUCTION, SWEEP, TRANSDUCTION
from sslkit.experiments.sanfsp.methods import BASELINES, SANFSP
from sslkit.experiments.sanfsp.moons import POINTS

# What we take "comparable", "stable" and "high" to mean, in points of accuracy.
COMPARABLE, STABLE, HIGH = 2.0, 5.0, 90.0
# Fixed before the sweep was run: the decade of μ that holds α = 0.99.
MIDDLE_LOG_MU = -2

End = Literal["min", "max"]

RIVALS = [method.name for method in BASELINES]
_CELL = ["dataset", "labelled"]
_LEVEL = ["dataset", "level"]
_ENDS: tuple[End, End] = ("min", "max")


@dataclass(frozen=True)
class FigureClaim:
    """A claim about a figure. ``about_sanfsp`` is false if it concerns the baselines alone."""

    figure: int
    slug: str
    statement: str
    test: Callable[[str, pd.DataFrame], Finding]
    about_sanfsp: bool = True

    def of(self, method: str = SANFSP.name) -> Claim:
        """The claim, with ``method`` in SANFSP's place."""
        return Claim(
            f"sanfsp-claim-figure-{self.figure}-{self.slug}",
            f"Figure {self.figure}: {self.statement}",
            partial(self.test, method),
        )


def _leads(
    method: str, trials: pd.DataFrame, rivals: Sequence[str], by: Sequence[str] = _CELL
) -> pd.DataFrame:
    ours = cells(trials, by, method=method)
    return pd.concat({name: ours - cells(trials, by, method=name) for name in rivals}, axis=1)


def _at(trials: pd.DataFrame, column: str, end: End) -> pd.DataFrame:
    """The rows at each data set's "min" or "max" of ``column``."""
    return trials[trials[column] == trials.groupby("dataset")[column].transform(end)]


def _comparable(trials: pd.DataFrame, first: str, second: str, third: str) -> Finding:
    last = _at(trials, "labelled", "max")
    pairs = [_leads(first, last, [second, third]), _leads(second, last, [third])]
    return within(pd.concat(pairs, axis=1), COMPARABLE)


def _sparse_methods_converge(method: str, trials: pd.DataFrame) -> Finding:
    return _comparable(trials, method, "S-RLSC", "LNP")


def _mostly_best(method: str, trials: pd.DataFrame) -> Finding:
    leads = _leads(method, trials[trials["level"] > 0], RIVALS, _LEVEL)
    tightest = leads.mean().groupby(level=_LEVEL).idxmin()
    return positive(leads[list(tightest)], need="most")


def _decline(method: str, trials: pd.DataFrame) -> pd.DataFrame:
    clean, worst = (cells(_at(trials, "level", end), ["dataset"], method=method) for end in _ENDS)
    return clean - worst


def _all_decline(method: str, trials: pd.DataFrame) -> Finding:
    return positive(pd.concat([_decline(name, trials) for name in (*RIVALS, method)], axis=1))


def _sparse_methods_decline_less(method: str, trials: pd.DataFrame) -> Finding:
    savings = [
        _decline(other, trials) - _decline(sparse, trials)
        for other in RIVALS
        for sparse in (method, "S-RLSC")
        if other != "S-RLSC"
    ]
    return positive(pd.concat(savings, axis=1))


def _digits(trials: pd.DataFrame, **where: object) -> pd.DataFrame:
    return select(trials, **({"task": TRANSDUCTION} | where))


def _steadiness(trials: pd.DataFrame, methods: Sequence[str], fewer: int, more: int) -> Finding:
    low, high = (
        cells(_digits(trials, labelled=n, method=methods), ["method"]) for n in (fewer, more)
    )
    return within(high - low, STABLE)


def _middle_mu_is_best(method: str, trials: pd.DataFrame) -> Finding:
    sweep = _digits(trials, task=SWEEP, method=method)
    middle = cells(sweep, ["labelled"], log_mu=MIDDLE_LOG_MU)
    ends = [middle - cells(_at(sweep, "log_mu", end), ["labelled"]) for end in _ENDS]
    return positive(pd.concat(ends, axis=1))


def _moons(method: str, trials: pd.DataFrame, measure: str) -> pd.DataFrame:
    return cells(trials, ["dataset"], measure, method=method)


def _always_converges(method: str, trials: pd.DataFrame) -> Finding:
    # One draw that diverges is a counter-example, so this needs no interval.
    radii = select(trials, method=method)["radius"]
    return Finding(
        HOLDS if (radii < 1).all() else FAILS,
        f"It is below 1 in {(radii < 1).sum()} of {len(radii)} draws; "
        f"the median is {radii.median():.3g}.",
    )


def _damage_claims(figure: int, damage: str) -> list[FigureClaim]:
    return [
        FigureClaim(figure, "best", f"SANFSP is best at most levels of {damage}", _mostly_best),
        FigureClaim(figure, "all-decline", f"every method declines under {damage}", _all_decline),
        FigureClaim(
            figure,
            "slower-decline",
            "SANFSP and S-RLSC decline less than the others",
            _sparse_methods_decline_less,
        ),
    ]


CLAIMS = (
    FigureClaim(
        2,
        "richer",
        "projections on lines represent a point better than the points do",
        lambda method, trials: positive(
            _moons(POINTS.name, trials, "residual") - _moons(method, trials, "residual"),
            unit="thousandths of a moon's radius",
        ),
    ),
    FigureClaim(
        2,
        "converges",
        "the iteration settles: the spectral radius of αM is below 1",
        _always_converges,
    ),
    FigureClaim(
        2,
        "effective",
        f"one label on each moon spreads effectively (above {HIGH:g}%)",
        lambda method, trials: positive(_moons(method, trials, "accuracy") - HIGH),
    ),
    FigureClaim(
        4,
        "best",
        "SANFSP beats every other method on all four sets of faces",
        lambda method, trials: positive(_leads(method, trials, RIVALS)),
    ),
    FigureClaim(
        4,
        "converge",
        "with the most labels, SANFSP, S-RLSC and LNP are comparable",
        _sparse_methods_converge,
    ),
    *_damage_claims(6, "noise"),
    *_damage_claims(7, "occlusion"),
    FigureClaim(
        8,
        "beats-traditional",
        "SANFSP beats 1-NN, GFHF and LapRLS on objects",
        lambda method, trials: positive(_leads(method, trials, ["1-NN", "GFHF", "LapRLS"])),
    ),
    FigureClaim(
        8,
        "like-s-rlsc",
        "SANFSP is comparable to S-RLSC, or better",
        lambda method, trials: positive(_leads(method, trials, ["S-RLSC"]) + COMPARABLE),
    ),
    FigureClaim(
        8,
        "converge",
        "with the most labels, SANFSP, S-RLSC and LNP are comparable",
        _sparse_methods_converge,
    ),
    FigureClaim(
        9,
        "best",
        "SANFSP beats every other method on digits",
        lambda method, trials: positive(_leads(method, _digits(trials), RIVALS)),
    ),
    FigureClaim(
        9,
        "stable",
        "SANFSP is very stable from 2 labels a digit to 20",
        lambda method, trials: _steadiness(trials, [method], 2, 20),
    ),
    FigureClaim(
        9,
        "few-labels",
        f"SANFSP is accurate with 2 labels a digit (above {HIGH:g}%)",
        lambda method, trials: positive(
            cells(_digits(trials, method=method, labelled=2), ["labelled"]) - HIGH
        ),
    ),
    FigureClaim(
        9,
        "baselines-converge",
        "with many labels, LapRLS, LNP and S-RLSC are comparable and stable",
        lambda method, trials: all_of(
            _comparable(_digits(trials), "LapRLS", "LNP", "S-RLSC"),
            _steadiness(trials, ["LapRLS", "LNP", "S-RLSC"], 10, 20),
        ),
        about_sanfsp=False,
    ),
    FigureClaim(
        9,
        "induction",
        "new digits are labelled about as well as those in the graph, or better",
        lambda method, trials: positive(
            cells(trials, ["labelled"], method=method, task=INDUCTION)
            - cells(trials, ["labelled"], method=method, task=TRANSDUCTION)
            + COMPARABLE
        ),
    ),
    FigureClaim(9, "mu", "too small and too large a μ are both worse", _middle_mu_is_best),
)


def about(figure: int) -> list[FigureClaim]:
    """The claims about one figure."""
    return [claim for claim in CLAIMS if claim.figure == figure]
