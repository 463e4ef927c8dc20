"""Which of SANFSP's parts matter: the matrix, Eq. 20 and Eq. 24, lines, and all lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import triu

from sslkit.arrays import Ints
from sslkit.datasets import Dataset
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.methods import Method
from sslkit.experiments.sanfsp import damage
from sslkit.experiments.sanfsp.images import SMALL_SETS, FewLabels, study_on
from sslkit.experiments.sanfsp.methods import HELD, PRINTED, REPAIRED, SANFSP, same_class_share
from sslkit.experiments.study import FAVOURABLE, OURS, STRICT, Case, Reading, Row, Study
from sslkit.solvers.fixed_point import spectral_radius

SETS = ("yale", "orl", "yale-b", "coil-20", "usps")
N_NEAR = 20
CLASSES_OF_A_LARGE_SET = 8

# The paper's own matrices, and then our changes.
MATRICES = (
    PRINTED,
    PRINTED.variant("M = A", matrix="codes"),
    PRINTED.variant("Eq. 13", matrix="subspace"),
    PRINTED.variant("normalised", matrix="normalised"),
)
CHANGES = (
    PRINTED.variant("α = 0.999", alpha=0.999),
    PRINTED.variant("squared codes", matrix="affinity"),
    REPAIRED,
)
# Planes through all triples are out of reach on these sets.
CODINGS: dict[str, dict[str, Any]] = {
    "points, near": {"order": 1, "n_candidates": N_NEAR},
    "lines, near": {"order": 2, "n_candidates": N_NEAR},
    "planes, near": {"order": 3, "n_candidates": N_NEAR},
    "points, all": {"order": 1, "n_candidates": None},
    "lines, all": {"order": 2, "n_candidates": None},
}
# A test holds these to the best of the recorded calibration, for each reading's matrix.
EXTENSIONS: dict[str, dict[str, dict[str, float]]] = {
    STRICT: {"Eq. 20": {"local_share": 0.5, "local_ridge": 1.0}, "Eq. 24": {"reject_below": 0.3}},
    FAVOURABLE: {
        "Eq. 20": {"local_share": 0.1, "local_ridge": 0.1},
        "Eq. 24": {"reject_below": 0.1},
    },
}


@dataclass(frozen=True, kw_only=True)
class Diagnosis(FewLabels):
    """SANFSP's rows give ``repelled``: the share of test rows that score their own class below 0.

    Those of the printed method also describe its graph; see :func:`describe_graph`.
    """

    measures: ClassVar = ("accuracy", "repelled", "same_class", "negative", "radius")

    counts: tuple[int, ...] = (1, 4)

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        row, model = {"accuracy": case.accuracy(fit.predicted)}, fit.model
        if all(getattr(model, name, "") == value for name, value in PRINTED.params.items()):
            own_scores = model.scores_[case.truth[:, None] == model.classes_]
            row["repelled"] = 100 * float(np.mean(own_scores[case.given < 0] < 0))
            row |= bench.kept("description", lambda: describe_graph(model, case.truth))
        yield row


def describe_graph(model: Any, y: Ints) -> Row:
    """The spectral ``radius`` of αM, and two percentages of absolute weight.

    ``same_class`` is the codes' weight that joins rows of one class. ``negative`` is the part of
    M's weight between different rows of one class that is negative.
    """
    M = model.propagation_matrix_
    edges = triu(M, k=1, format="coo")
    within = edges.data[y[edges.row] == y[edges.col]]
    return {
        "same_class": same_class_share(model.graph_, y, y),
        "negative": -100 * within[within < 0].sum() / np.abs(within).sum(),
        "radius": model.alpha * spectral_radius(M),
    }


def ablation_study(data: str | Dataset) -> Study:
    """Each reading on each coding; the paper's other matrices; and our own changes."""
    readings = []
    for name, method in SANFSP.items():
        recoded = [method.variant(coding, **params) for coding, params in CODINGS.items()]
        matrices: tuple[Method, ...] = MATRICES[:1] if name == STRICT else MATRICES[1:]
        readings.append(Reading(name, Diagnosis(), (*matrices, *recoded)))
    return study_on("ablation", data, (*readings, Reading(OURS, Diagnosis(), CHANGES)))


def cut(study: Study, data: str | Dataset) -> Study:
    """Keep a few classes of the paper's larger sets, for methods that code each split anew."""
    large = isinstance(data, str) and data not in SMALL_SETS
    return replace(study, max_classes=CLASSES_OF_A_LARGE_SET if large else None)


def extension_study(data: str | Dataset) -> Study:
    """Each reading with Eq. 20's local penalty, and with Eq. 24's rejection."""
    readings = tuple(
        Reading(
            name,
            FewLabels(counts=(1, 4)),
            (method, *(method.variant(label, **p) for label, p in EXTENSIONS[name].items())),
        )
        for name, method in SANFSP.items()
    )
    return cut(study_on("extensions", data, readings), data)


def damaged_extension_study(data: str | Dataset) -> Study:
    """The same under Figure 7's second square, which is what Eq. 24 is for; and held labels."""
    protocol = damage.protocol_of(7, data)
    protocol = replace(protocol, levels=protocol.levels[1:2])
    readings = [replace(reading, protocol=protocol) for reading in extension_study(data).readings]
    return study_on("extensions-square", data, (*readings, Reading(OURS, protocol, (HELD,))))
