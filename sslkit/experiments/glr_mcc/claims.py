"""Every claim that paper 1's text makes about its tables and figures, with its test."""

import pandas as pd

from sslkit.experiments.claims import Claim, Finding, Test, all_of, cells, positive, select, within
from sslkit.experiments.glr_mcc.faces import CLEAN, MISLABELLED, OCCLUDED
from sslkit.experiments.glr_mcc.tables import in_table

# What we take "close" and "similar" to mean, in points of accuracy.
MARGIN = 2.0

_COMPARED_WITH = {"sound_weight": "below the others", "first_damaged_weight": "lost on the way"}
_CELL = ["dataset", "labelled"]


def _claim(slug: str, statement: str, test: Test) -> Claim:
    return Claim(f"glr-mcc-claim-{slug}", statement, test)


def _column(trials: pd.DataFrame, table: int, method: str) -> pd.DataFrame:
    return cells(in_table(trials, table), _CELL, method=method)


def _gain(trials: pd.DataFrame, table: int) -> pd.DataFrame:
    baseline = "LNP" if table == 4 else "GLR"
    return _column(trials, table, "GLR-MCC") - _column(trials, table, baseline)


def _drop(trials: pd.DataFrame, method: str) -> pd.DataFrame:
    return _column(trials, 2, method) - _column(trials, 3, method)


def _fewest_labels(trials: pd.DataFrame, **where: str) -> pd.DataFrame:
    return cells(in_table(trials, 3), ["dataset"], method="GLR-MCC", labelled=0.4, **where)


TABLE_CLAIMS = {
    2: [
        _claim(
            "beats-glr-clean",
            "Table 2: with clean labels, GLR-MCC beats GLR in every cell",
            lambda trials: positive(_gain(trials, 2)),
        )
    ],
    3: [
        _claim(
            "beats-glr-mislabelled",
            "Table 3: with wrong labels, GLR-MCC beats GLR in every cell",
            lambda trials: positive(_gain(trials, 3)),
        ),
        _claim(
            "above-75",
            "Table 3: with 40% labelled, GLR-MCC is above 75% on every set",
            lambda trials: positive(_fewest_labels(trials) - 75, unit="points over 75%"),
        ),
        _claim(
            "about-90",
            "Table 3: with 40% labelled, GLR-MCC reaches about 90% on Balance-Scale (88% or more)",
            lambda trials: positive(
                _fewest_labels(trials, dataset="balance-scale") - 88, unit="points over 88%"
            ),
        ),
    ],
    4: [
        _claim(
            "beats-lnp",
            "Table 4: on the same linear weights, GLR-MCC beats LNP in every cell",
            lambda trials: positive(_gain(trials, 4)),
        )
    ],
}

CLAIMS_ACROSS_TABLES = [
    _claim(
        "wrong-labels-hurt",
        "Tables 2 and 3: wrong labels lower both methods' accuracy",
        lambda trials: positive(
            pd.concat([_drop(trials, "GLR"), _drop(trials, "GLR-MCC")], axis=1)
        ),
    ),
    _claim(
        "glr-drops-more",
        "Tables 2 and 3: wrong labels cost GLR more than they cost GLR-MCC",
        lambda trials: positive(_drop(trials, "GLR") - _drop(trials, "GLR-MCC")),
    ),
    _claim(
        "linear-weights-help",
        "Tables 3 and 4: linear weights beat Gaussian weights in most cells",
        lambda trials: positive(
            pd.concat(
                [
                    _column(trials, 4, "LNP") - _column(trials, 3, "GLR"),
                    _column(trials, 4, "GLR-MCC") - _column(trials, 3, "GLR-MCC"),
                ],
                axis=1,
            ),
            need="most",
        ),
    ),
]


def _face_gains(trials: pd.DataFrame, condition: str, **where: object) -> pd.DataFrame:
    """GLR-MCC's gain over each baseline at each share."""
    rows = select(trials, condition=condition, **where)
    ours = cells(rows, ["labelled"], method="GLR-MCC")
    gains = {method: ours - cells(rows, ["labelled"], method=method) for method in ("GLR", "LNP")}
    return pd.concat(gains, axis=1, names=["baseline"])


def _more_labels_help(trials: pd.DataFrame) -> Finding:
    steps = [
        cells(rows, ["labelled"]).diff(axis=1)
        for _, rows in select(trials, condition=OCCLUDED).groupby("method")
    ]
    return positive(pd.concat(steps, axis=1))


def _gain_levels_off(trials: pd.DataFrame) -> Finding:
    early, late = (
        _face_gains(trials, OCCLUDED, labelled=shares).T.groupby("baseline").mean().T
        for shares in ([0.4, 0.6], [0.8])
    )
    return positive(early - late)


def _weighs_less(trials: pd.DataFrame, condition: str, than: str) -> Finding:
    rows = select(trials, condition=condition, method="GLR-MCC")
    gap = cells(rows, ["labelled"], than) - cells(rows, ["labelled"], "damaged_weight")
    return positive(100 * gap, unit=f"points of weight {_COMPARED_WITH[than]}")


def _weighs_little(trials: pd.DataFrame) -> Finding:
    rows = select(trials, condition=MISLABELLED, method="GLR-MCC")
    right, wrong = (cells(rows, ["labelled"], name) for name in ("sound_weight", "damaged_weight"))
    return positive(100 * (right / 2 - wrong), unit="points of weight below half the right labels'")


def _figure_claims(figure: int, datasets: list[str]) -> list[Claim]:
    def claim(slug: str, statement: str, test: Test) -> Claim:
        return _claim(
            f"figure-{figure}-{slug}",
            f"Figure {figure}{statement}",
            lambda trials: test(select(trials, dataset=datasets)),
        )

    return [
        claim(
            "clean-agree",
            "(a): on clean faces, GLR-MCC is close to GLR and LNP",
            lambda trials: within(_face_gains(trials, CLEAN), MARGIN),
        ),
        claim(
            "more-labels-help",
            "(a): with occlusion, every method gains from more labels",
            _more_labels_help,
        ),
        claim(
            "beats-occluded",
            "(a): with occlusion, GLR-MCC beats GLR and LNP at 40 and 60% labelled",
            lambda trials: positive(_face_gains(trials, OCCLUDED, labelled=[0.4, 0.6])),
        ),
        claim("gain-levels-off", "(a): that gain is smaller beyond 60%", _gain_levels_off),
        claim(
            "occluded-weigh-less",
            "(a): occluded images weigh less than the others, and less as the iteration goes on",
            lambda trials: all_of(
                _weighs_less(trials, OCCLUDED, than="sound_weight"),
                _weighs_less(trials, OCCLUDED, than="first_damaged_weight"),
            ),
        ),
        claim(
            "beats-mislabelled",
            "(b): with wrong labels, GLR-MCC beats GLR and LNP",
            lambda trials: positive(_face_gains(trials, MISLABELLED)),
        ),
        claim(
            "wrong-labels-weigh-less",
            "(b): wrong labels weigh less than right ones",
            lambda trials: _weighs_less(trials, MISLABELLED, than="sound_weight"),
        ),
        claim(
            "wrong-labels-weigh-little",
            "(b): wrong labels get a small weight, read as under half that of right ones",
            _weighs_little,
        ),
    ]


_FIGURE_SETS = {2: ["orl"], 3: ["frgc", "pie-pose"]}
FIGURE_CLAIMS = {figure: _figure_claims(figure, sets) for figure, sets in _FIGURE_SETS.items()}

CLAIMS_ACROSS_FIGURES = [
    _claim(
        "similar-gain-on-both-sets",
        "Figures 2(b) and 3(b): GLR-MCC's gain is similar on the two sets",
        lambda trials: within(
            _face_gains(trials, MISLABELLED, dataset=_FIGURE_SETS[2])
            - _face_gains(trials, MISLABELLED, dataset=_FIGURE_SETS[3]),
            MARGIN,
        ),
    )
]
