"""Which of SANFSP's parts matter: the matrix, lines rather than points, and all lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import triu

from sslkit.arrays import Ints
from sslkit.datasets import Dataset
from sslkit.experiments.protocol import Row, accuracy
from sslkit.experiments.sanfsp.images import SMALL_SETS, ImageComparison
from sslkit.experiments.sanfsp.methods import REPAIRED, SANFSP, Contest, Method, same_class_share
from sslkit.solvers.fixed_point import spectral_radius

N_NEAR = 20

# All but the last differ from the printed method in one respect.
CHANGES = (
    SANFSP,
    SANFSP.variant("α = 0.999", alpha=0.999),
    SANFSP.variant("M = A", matrix="codes"),
    SANFSP.variant("Eq. 13", matrix="subspace"),
    SANFSP.variant("no negative edges", matrix="affinity"),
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
SPREADINGS = {"as printed": SANFSP, "repaired": REPAIRED}


def recoded(spreading: str, coding: str) -> Method:
    """One of ``SPREADINGS`` on one of ``CODINGS``."""
    method = SPREADINGS[spreading]
    if coding == "lines, all":
        return method
    return method.variant(f"{spreading}; {coding}", CODINGS[coding])


_RECODED = [recoded(spreading, coding) for spreading in SPREADINGS for coding in CODINGS]


@dataclass(frozen=True, kw_only=True)
class Ablation(ImageComparison):
    """Rows give ``repelled``: the percentage of unlabelled rows that score their own class below 0.

    The printed method's rows also describe its graph; see :func:`describe_graph`.
    """

    measures: ClassVar = ("accuracy", "repelled", "same_class", "negative", "radius")

    counts: tuple[int, ...] = (1, 4)
    methods: tuple[Method, ...] = (*CHANGES, *(m for m in _RECODED if m not in CHANGES))

    def prepare(self, data: Dataset, n_jobs: int) -> tuple[Contest, dict[str, Row]]:
        contest = super().prepare(data, n_jobs)
        printed = contest.models.keys() & {SANFSP.name}
        return contest, {name: describe_graph(contest.models[name][0], data.y) for name in printed}

    def trial(self, shared: tuple[Contest, dict[str, Row]], number: int) -> Iterator[Row]:
        contest, descriptions = shared
        for count in self.counts:
            given = self.given(contest.y, number, count)
            for name in contest.models:
                model = contest.fit(name, given)
                own_scores = model.scores_[contest.y[:, None] == model.classes_]
                yield {
                    "method": name,
                    "labelled": count,
                    "accuracy": accuracy(model.transduction_, contest.y, given),
                    "repelled": 100 * float(np.mean(own_scores[given < 0] < 0)),
                } | descriptions.get(name, {})

    def sample(self) -> Self:
        near = (recoded("repaired", "points, near"),)
        chosen = CHANGES if self.dataset in SMALL_SETS else near
        return replace(self, n_trials=1, counts=self.counts[:1], methods=chosen)


def describe_graph(model: Any, y: Ints) -> Row:
    """The spectral ``radius`` of αM, and two percentages of absolute weight.

    ``same_class`` is the codes' weight that joins rows of one class. ``negative`` is the part of
    M's weight between different rows of one class that is negative.
    """
    M = model.propagation_matrix_
    edges = triu(M, k=1, format="coo")
    within = edges.data[y[edges.row] == y[edges.col]]
    return {
        "same_class": same_class_share(model, y),
        "negative": -100 * within[within < 0].sum() / np.abs(within).sum(),
        "radius": model.alpha * spectral_radius(M),
    }


def ablation_protocols(max_classes: int | None = None) -> list[Ablation]:
    """The ablation on three sets of faces, the objects and the digits."""
    return [
        Ablation(name=f"sanfsp-ablation-{dataset}", dataset=dataset, max_classes=max_classes)
        for dataset in ("yale", "orl", "yale-b", "coil-20", "usps")
    ]
