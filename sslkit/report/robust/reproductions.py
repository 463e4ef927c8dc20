"""RobustPropagation's experiments, by name."""

from sslkit.experiments.robust import studies
from sslkit.report.reproduction import Reproduction, on_each
from sslkit.report.robust import figures, tables

REPRODUCTIONS = (
    Reproduction(
        "robust-weights",
        "What RobustPropagation's label weights cost and win, on sixteen sets",
        on_each(studies.comparison_study, *studies.SETS),
        tabulate=tables.robustness_table,
    ),
    Reproduction(
        "robust-ablation",
        "RobustPropagation without each of its ingredients",
        on_each(studies.ablation_study, *studies.SMALL_ABLATION, *studies.LARGE_ABLATION),
        draw=figures.ablation,
    ),
)
