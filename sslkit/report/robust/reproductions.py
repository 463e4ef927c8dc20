"""RobustPropagation's experiments, by name."""

from sslkit.experiments.robust.protocols import ablation_protocols, comparison_protocols
from sslkit.report.reproduction import Reproduction
from sslkit.report.robust import figures, tables

REPRODUCTIONS = (
    Reproduction(
        "robust-weights",
        "What RobustPropagation's label weights cost and win, on sixteen sets",
        protocols=lambda options: comparison_protocols(),
        tabulate=tables.robustness_table,
    ),
    Reproduction(
        "robust-ablation",
        "RobustPropagation without each of its ingredients",
        protocols=lambda options: ablation_protocols(),
        draw=figures.ablation,
    ),
)
