"""Paper 1's names for ``sslkit.reproduce``."""

from functools import partial

from sslkit.experiments.glr_mcc import calibration, claims, faces
from sslkit.experiments.glr_mcc.tables import BASELINE, DATASETS, oracle_study, table_study
from sslkit.experiments.study import Study
from sslkit.report.glr_mcc import figures, tables
from sslkit.report.reproduction import Options, Reproduction, on_each, together

_TABLES = {table: on_each(partial(table_study, table), *DATASETS) for table in BASELINE}
_FIGURE_2 = on_each(faces.figure_2, "orl")


def _table(number: int, title: str) -> Reproduction:
    return Reproduction(
        f"glr-mcc-table-{number}",
        title,
        _TABLES[number],
        tabulate=tables.accuracy_table,
        claims=claims.TABLE_CLAIMS[number],
        general=True,
    )


def _figure_3(options: Options) -> list[Study]:
    return [faces.figure_3(data) for data in options.data or [faces.frgc_or_stand_in(options.frgc)]]


REPRODUCTIONS = (
    Reproduction("glr-mcc-table-1", "The data sets", tabulate=lambda trials: tables.data_table()),
    _table(2, "GLR and GLR-MCC with clean labels"),
    _table(3, "GLR and GLR-MCC with 5% wrong labels"),
    _table(4, "LNP and GLR-MCC with 5% wrong labels"),
    Reproduction(
        "glr-mcc-tables",
        "All 54 cells, and the claims that span tables",
        together(*_TABLES.values()),
        figures.agreement,
        tables.accuracy_table,
        claims.CLAIMS_ACROSS_TABLES,
    ),
    Reproduction(
        "glr-mcc-oracle",
        "Table 3 beside a GLR that drops exactly the wrong labels",
        on_each(oracle_study, *DATASETS),
        tabulate=tables.oracle_table,
    ),
    Reproduction(
        "glr-mcc-calibration",
        "The grids that choose the strict reading, and both readings on faces",
        lambda options: [*map(calibration.baseline_study, DATASETS), calibration.face_study()],
        tabulate=tables.calibration_table,
        whole=True,
    ),
    Reproduction(
        "glr-mcc-gain",
        "GLR-MCC's gain under every setting that the favourable reading tries",
        lambda options: [calibration.fitting_study(dataset) for dataset in DATASETS],
        figures.gain_across_settings,
    ),
    Reproduction(
        "glr-mcc-figure-1", "Cropped and occluded faces", draw=lambda trials: figures.sample_faces()
    ),
    Reproduction(
        "glr-mcc-figure-2",
        "Occlusion and wrong labels on ORL",
        _FIGURE_2,
        figures.face_curves,
        claims=claims.FIGURE_CLAIMS[2],
        general=True,
    ),
    Reproduction(
        "glr-mcc-figure-2-gaussian",
        "The same with GLR and GLR-MCC on Gaussian weights",
        on_each(faces.gaussian_study, "orl"),
        figures.face_curves,
        general=True,
    ),
    Reproduction(
        "glr-mcc-figure-3",
        "Occlusion and wrong labels on FRGC (with --frgc), or else on PIE",
        _figure_3,
        figures.face_curves,
        claims=claims.FIGURE_CLAIMS[3],
        general=True,
    ),
    Reproduction(
        "glr-mcc-faces",
        "The claim that spans Figures 2 and 3",
        lambda options: [*_FIGURE_2(options), *([] if options.data else _figure_3(options))],
        figures.face_curves,
        claims=claims.CLAIMS_ACROSS_FIGURES,
        general=True,
    ),
    Reproduction(
        "glr-mcc-label-weights",
        "The weights of damaged labels on ORL, against ζ",
        on_each(faces.label_weight_study, "orl"),
        figures.label_weights,
    ),
)
