"""Every claim that paper 1's text makes about its tables and figures, with its test."""

from itertools import pairwise
from typing import Any

import pandas as pd

from sslkit.experiments.claims import (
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
from sslkit.experiments.glr_mcc.faces import CLEAN, MISLABELLED, OCCLUDED
from sslkit.experiments.glr_mcc.tables import BASELINE

# What we take "close" and "similar" to mean, in points of accuracy.
MARGIN = 2.0

OURS, RIVALS = "GLR-MCC", ("GLR", "LNP")
_CELL = ["dataset", "labelled"]


def _claim(slug: str, statement: str, test: Test) -> Claim:
    return Claim(f"glr-mcc-claim-{slug}", statement, test)


def _column(trials: pd.DataFrame, table: int, method: str) -> pd.DataFrame:
    return cells(trials, _CELL, table=table, method=method)


def _beats(table: int) -> Test:
    return lambda t: positive(leads(select(t, table=table), OURS, [BASELINE[table]], _CELL))


def _reaches(percent: int, **where: str) -> Test:
    def test(trials: pd.DataFrame) -> Finding:
        own = _column(select(trials, labelled=0.4, **where), 3, OURS)
        return positive(gaps(OURS, f"{percent}%", own - percent))

    return test


def _drop(trials: pd.DataFrame, method: str) -> pd.DataFrame:
    return _column(trials, 2, method) - _column(trials, 3, method)


def _wrong_labels_hurt(trials: pd.DataFrame) -> Finding:
    rival = "itself with wrong ones"
    drops = (gaps(f"{m} with clean labels", rival, _drop(trials, m)) for m in ("GLR", OURS))
    return positive(joined(drops))


def _glr_drops_more(trials: pd.DataFrame) -> Finding:
    return positive(gaps("GLR's loss", "GLR-MCC's", _drop(trials, "GLR") - _drop(trials, OURS)))


def _linear_weights_help(trials: pd.DataFrame) -> Finding:
    pairs = (
        gaps(f"Table 4's {a}", f"Table 3's {b}", _column(trials, 4, a) - _column(trials, 3, b))
        for a, b in (("LNP", "GLR"), (OURS, OURS))
    )
    return positive(joined(pairs), need="most")


TABLE_CLAIMS = {
    2: [
        _claim(
            "beats-glr-clean",
            "Table 2: with clean labels, GLR-MCC beats GLR in every cell",
            _beats(2),
        )
    ],
    3: [
        _claim(
            "beats-glr-mislabelled",
            "Table 3: with wrong labels, GLR-MCC beats GLR in every cell",
            _beats(3),
        ),
        _claim(
            "above-75",
            "Table 3: with 40% labelled, GLR-MCC is above 75% on every set",
            _reaches(75),
        ),
        _claim(
            "about-90",
            "Table 3: with 40% labelled, GLR-MCC reaches about 90% at best",
            _reaches(88, dataset="balance-scale"),
        ),
    ],
    4: [
        _claim("beats-lnp", "Table 4: on LNP's weights, GLR-MCC beats LNP in every cell", _beats(4))
    ],
}

CLAIMS_ACROSS_TABLES = [
    _claim(
        "wrong-labels-hurt",
        "Tables 2 and 3: wrong labels lower both methods' accuracy",
        _wrong_labels_hurt,
    ),
    _claim(
        "glr-drops-more",
        "Tables 2 and 3: wrong labels cost GLR more than they cost GLR-MCC",
        _glr_drops_more,
    ),
    _claim(
        "linear-weights-help",
        "Tables 3 and 4: linear weights beat Gaussian weights in most cells",
        _linear_weights_help,
    ),
]


def _face_leads(trials: pd.DataFrame, **where: Any) -> pd.DataFrame:
    return leads(select(trials, **where), OURS, RIVALS, _CELL)


def _gain(trials: pd.DataFrame, rival: str, by: list[str], **where: Any) -> pd.DataFrame:
    return cells(trials, by, method=OURS, **where) - cells(trials, by, method=rival, **where)


def _more_labels_help(trials: pd.DataFrame) -> Finding:
    rows = select(trials, condition=OCCLUDED)
    steps = [
        gaps(
            f"{method} with {more:.0%} labelled",
            f"itself with {fewer:.0%}",
            cells(rows, ["dataset"], method=method, labelled=more)
            - cells(rows, ["dataset"], method=method, labelled=fewer),
        )
        for method in (OURS, *RIVALS)
        for fewer, more in pairwise(sorted(rows["labelled"].unique()))
    ]
    return positive(joined(steps))


def _gain_levels_off(trials: pd.DataFrame) -> Finding:
    rows, changes = select(trials, condition=OCCLUDED), []
    for rival in RIVALS:
        early, late = (_gain(rows, rival, ["dataset"], labelled=s) for s in ([0.4, 0.6], 0.8))
        changes.append(gaps(f"the gain over {rival} at 40 and 60%", "that at 80%", early - late))
    return positive(joined(changes))


def _weight(trials: pd.DataFrame, condition: str, measure: str) -> pd.DataFrame:
    """In points, so that full trust is 100."""
    return 100 * cells(trials, _CELL, measure, condition=condition, method=OURS)


def _occluded_weigh_less(trials: pd.DataFrame) -> Finding:
    sound, first, last = (
        _weight(trials, OCCLUDED, f"{name}_weight")
        for name in ("sound", "first_damaged", "damaged")
    )
    return all_of(
        positive(gaps("a clean image's weight", "an occluded one's", sound - last)),
        positive(gaps("an occluded image's first weight", "its last", first - last)),
    )


def _wrong_weigh_under(share: float, subject: str) -> Test:
    def test(trials: pd.DataFrame) -> Finding:
        right, wrong = (_weight(trials, MISLABELLED, f"{n}_weight") for n in ("sound", "damaged"))
        return positive(gaps(subject, "a wrong one's", share * right - wrong))

    return test


def _figure_claims(figure: int, datasets: list[str]) -> list[Claim]:
    def claim(slug: str, statement: str, test: Test) -> Claim:
        return _claim(
            f"figure-{figure}-{slug}",
            f"Figure {figure}{statement}",
            lambda trials: test(select(trials, dataset=datasets)),
        )

    return [
        # The text says that GLR-MCC gains little. A larger gain is no point against the method.
        claim(
            "clean-agree",
            "(a): on clean faces, GLR-MCC is close to GLR and LNP, or better",
            lambda trials: positive(_face_leads(trials, condition=CLEAN), above=-MARGIN),
        ),
        claim(
            "more-labels-help",
            "(a): with occlusion, every method gains from more labels",
            _more_labels_help,
        ),
        claim(
            "beats-occluded",
            "(a): with occlusion, GLR-MCC beats GLR and LNP at 40 and 60% labelled",
            lambda trials: positive(_face_leads(trials, condition=OCCLUDED, labelled=[0.4, 0.6])),
        ),
        claim("gain-levels-off", "(a): that gain is smaller beyond 60%", _gain_levels_off),
        claim(
            "occluded-weigh-less",
            "(a): occluded images weigh less, and less at each step",
            _occluded_weigh_less,
        ),
        claim(
            "beats-mislabelled",
            "(b): with wrong labels, GLR-MCC beats GLR and LNP",
            lambda trials: positive(_face_leads(trials, condition=MISLABELLED)),
        ),
        claim(
            "wrong-labels-weigh-less",
            "(b): wrong labels weigh less than right ones",
            _wrong_weigh_under(1.0, "a right label's weight"),
        ),
        claim(
            "wrong-labels-weigh-little",
            "(b): wrong labels get a small weight, under half that of right ones",
            _wrong_weigh_under(0.5, "half a right label's weight"),
        ),
    ]


_FIGURE_SETS = {2: ["orl"], 3: ["frgc", "pie-pose"]}
FIGURE_CLAIMS = {figure: _figure_claims(figure, sets) for figure, sets in _FIGURE_SETS.items()}


def _similar_gain(trials: pd.DataFrame) -> Finding:
    rows, changes = select(trials, condition=MISLABELLED), []
    for rival in RIVALS:
        orl, other = (_gain(rows, rival, ["labelled"], dataset=s) for s in _FIGURE_SETS.values())
        changes.append(gaps(f"the gain over {rival} on ORL", "that in Figure 3", orl - other))
    return within(joined(changes), MARGIN)


CLAIMS_ACROSS_FIGURES = [
    _claim(
        "similar-gain-on-both-sets",
        "Figures 2(b) and 3(b): GLR-MCC's gain is similar on the two sets",
        _similar_gain,
    )
]
