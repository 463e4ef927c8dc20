"""Paper 1's names for ``sslkit reproduce``."""

import pandas as pd

from sslkit.experiments.claims import select
from sslkit.experiments.glr_mcc import claims
from sslkit.experiments.glr_mcc.calibration import calibration_protocols
from sslkit.experiments.glr_mcc.faces import (
    OrlComparison,
    figure_3_protocol,
    gaussian_protocol,
    label_weight_protocol,
    smoothing_protocol,
)
from sslkit.experiments.glr_mcc.readings import LOADERS
from sslkit.experiments.glr_mcc.tables import TABLES, gain_protocols, table_protocols
from sslkit.report.glr_mcc import figures, tables
from sslkit.report.reproduction import Reproduction


def _table(number: int, title: str) -> Reproduction:
    def tabulate(trials: pd.DataFrame) -> str:
        return (
            f"{tables.accuracy_table(trials, number)}\n"
            "Mean accuracy (%) ± its 95% interval. "
            f"{tables.match_summary(trials)} * marks the rest."
        )

    return Reproduction(
        f"glr-mcc-table-{number}",
        title,
        lambda options: table_protocols(number),
        tabulate=tabulate,
        claims=claims.TABLE_CLAIMS[number],
    )


REPRODUCTIONS = (
    Reproduction("glr-mcc-table-1", "The data sets", tabulate=lambda trials: tables.data_table()),
    _table(2, "GLR and GLR-MCC with clean labels"),
    _table(3, "GLR and GLR-MCC with 5% wrong labels"),
    _table(4, "LNP and GLR-MCC with 5% wrong labels"),
    Reproduction(
        "glr-mcc-tables",
        "All 54 cells, and the claims that span tables",
        lambda options: [protocol for table in TABLES for protocol in table_protocols(table)],
        figures.agreement,
        tables.match_summary,
        claims.CLAIMS_ACROSS_TABLES,
    ),
    Reproduction(
        "glr-mcc-calibration",
        "The baselines under every reading",
        lambda options: [*calibration_protocols(), smoothing_protocol()],
        tabulate=lambda trials: tables.calibration_table(select(trials, dataset=list(LOADERS))),
    ),
    Reproduction(
        "glr-mcc-gain",
        "GLR-MCC's gain under every reading",
        lambda options: gain_protocols(),
        figures.gain_across_readings,
    ),
    Reproduction(
        "glr-mcc-figure-1", "Cropped and occluded faces", draw=lambda trials: figures.sample_faces()
    ),
    Reproduction(
        "glr-mcc-figure-2",
        "Occlusion and wrong labels on ORL",
        lambda options: [OrlComparison()],
        figures.face_curves,
        claims=claims.FIGURE_CLAIMS[2],
    ),
    Reproduction(
        "glr-mcc-figure-2-gaussian",
        "The same with GLR and GLR-MCC on Gaussian weights",
        lambda options: [gaussian_protocol()],
        figures.face_curves,
    ),
    Reproduction(
        "glr-mcc-figure-3",
        "Occlusion and wrong labels on FRGC (with --frgc), or else on PIE",
        lambda options: [figure_3_protocol(options.frgc)],
        figures.face_curves,
        claims=claims.FIGURE_CLAIMS[3],
    ),
    Reproduction(
        "glr-mcc-faces",
        "The claim that spans Figures 2 and 3",
        lambda options: [OrlComparison(), figure_3_protocol(options.frgc)],
        claims=claims.CLAIMS_ACROSS_FIGURES,
    ),
    Reproduction(
        "glr-mcc-label-weights",
        "The weights of damaged labels on ORL, against ζ",
        lambda options: [label_weight_protocol()],
        figures.label_weights,
    ),
)
