"""RobustPropagation's own trials. benchmarks/accuracy.py runs the peers on the same splits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sslkit.arrays import Ints
from sslkit.datasets import Dataset
from sslkit.datasets.suite import DEVELOPMENT
from sslkit.estimators.robust import RobustPropagation
from sslkit.experiments.protocol import Row, accuracy, share_graph
from sslkit.experiments.robust.splits import (
    LOADERS,
    NOISY,
    ONE,
    UNIT,
    FewLabels,
    auroc,
    scalings_of,
)
from sslkit.experiments.robust.variants import OTHER_GRAPHS, SAME_GRAPH

OURS = "RobustPropagation"
TRUSTING = f"{OURS} (no label weights)"
TOLD = f"{OURS} (wrong labels dropped)"
ABLATION_SETS = ("yale", "orl", "yale-b", "coil-20", *DEVELOPMENT)
LARGE_SETS = ("yale-b", "coil-20", "fashion")


@dataclass(frozen=True, kw_only=True)
class Comparison(FewLabels):
    """The defaults; the same trusting every label; and that, told which labels are wrong."""

    def prepare(self, data: Dataset, n_jobs: int) -> Any:
        return data.y, {
            scaling: share_graph(RobustPropagation(), X, data.y, n_jobs)
            for scaling, X in self.versions(data).items()
        }

    def trial(self, shared: Any, number: int) -> Iterator[Row]:
        y, models = shared
        for case, given in self.label_sets(y, number):
            for scaling, model in models.items():
                fits = {OURS: model.with_labels(given)}
                if case != ONE:
                    fits[TRUSTING] = model.with_labels(given, sigma=None)
                if case == NOISY:
                    fits[TOLD] = model.with_labels(np.where(given == y, y, -1), sigma=None)
                for method, fit in fits.items():
                    ranking = auroc(fit.label_weights_, y, given) if method == OURS else np.nan
                    yield _row(method, case, scaling, fit, y, given) | {"auroc": ranking}

    def sample(self) -> Self:
        return replace(self, n_trials=1, scalings=self.scalings[:1])


@dataclass(frozen=True, kw_only=True)
class Ablation(FewLabels):
    """The defaults, and each of the ``variants``."""

    n_trials: int = 5
    variants: tuple[str, ...] = (*OTHER_GRAPHS, *SAME_GRAPH)

    def prepare(self, data: Dataset, n_jobs: int) -> Any:
        builders = {OURS: RobustPropagation} | {
            name: build for name, build in OTHER_GRAPHS.items() if name in self.variants
        }
        return data.y, {
            scaling: {
                name: share_graph(build(), X, data.y, n_jobs) for name, build in builders.items()
            }
            for scaling, X in self.versions(data).items()
        }

    def trial(self, shared: Any, number: int) -> Iterator[Row]:
        y, graphs = shared
        for case, given in self.label_sets(y, number):
            for scaling, models in graphs.items():
                for name in (OURS, *self.variants):
                    model = models.get(name, models[OURS])
                    fit = model.with_labels(given, **SAME_GRAPH.get(name, {}))
                    yield _row(name, case, scaling, fit, y, given)

    def sample(self) -> Self:
        return replace(self, n_trials=1, variants=("no mixture",))


def _row(method: str, case: str, scaling: str, fit: Any, y: Ints, given: Ints) -> Row:
    score = accuracy(fit.transduction_, y, given)
    return {"method": method, "labelled": case, "scaling": scaling, "accuracy": score}


def comparison_protocols() -> list[Comparison]:
    """One protocol for each of the sixteen sets."""
    return [
        Comparison(name=f"robust-comparison-{source}", source=source, scalings=scalings_of(source))
        for source in LOADERS
    ]


def ablation_protocols(large: bool = True) -> list[Ablation]:
    """Four image sets, and the development half; without ``large``, only the quick ones."""
    return [
        Ablation(name=f"robust-ablation-{source}", source=source, scalings=(UNIT,))
        for source in ABLATION_SETS
        if large or source not in LARGE_SETS
    ]
