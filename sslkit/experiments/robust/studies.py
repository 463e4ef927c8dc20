"""RobustPropagation's trials on equal draws. benchmarks/accuracy.py gives the peers the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.metrics import roc_auc_score

from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset, choose_per_class, hide_labels, mislabel
from sslkit.datasets.suite import DEVELOPMENT, HELD_OUT
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.methods import Method
from sslkit.experiments.study import OURS as OUR_READING
from sslkit.experiments.study import Case, Draw, Protocol, Reading, Row, Study

IMAGES = ("yale", "orl", "yale-b", "pie-pose", "coil-20", "usps-first-2000")
SETS = (*IMAGES, *DEVELOPMENT, *HELD_OUT)
SMALL_ABLATION = ("yale", "orl", "wine", "sonar", "balance-scale")
LARGE_ABLATION = ("coil-20", "fashion")

ONE, FIVE, NOISY = CASES = "1 label", "5 labels", "5 labels, 20% wrong"
WRONG_SHARE = 0.2

OURS = "RobustPropagation"
DEFAULT = Method(OURS, OURS)
TRUSTING = DEFAULT.variant("no label weights", sigma=None)
_ALONE = DEFAULT.variant("graph alone", experts=["graph"], mixture=False)
VARIANTS = (
    DEFAULT.variant("no graph expert", experts=["forest", "kernel"]),
    DEFAULT.variant("no forest", experts=["graph", "kernel"]),
    DEFAULT.variant("no kernel", experts=["graph", "forest"]),
    DEFAULT.variant("no mixture", mixture=False),
    TRUSTING,
    _ALONE,
    Method(f"{OURS} (Gaussian graph alone)", OURS, _ALONE.params, on=Method("GLR", "GLR")),
)


@dataclass(frozen=True, kw_only=True)
class FewLabels(Protocol):
    """One label a class, five, and those five with a fifth of them wrong."""

    measures: ClassVar[tuple[str, ...]] = ("accuracy", "auroc")

    def smallest_class(self) -> int:
        return 6

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        y, rng = data.y, draw("labels", data.name)
        yield Case({"labelled": ONE}, y, hide_labels(y, choose_per_class(y, 1, rng)))
        five = hide_labels(y, choose_per_class(y, 5, rng))
        yield Case({"labelled": FIVE}, y, five)
        wrong = round(WRONG_SHARE * np.sum(five >= 0))
        yield Case({"labelled": NOISY}, y, mislabel(five, wrong, rng))

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        trust = getattr(fit.model, "label_weights_", None)
        ranks = trust is not None and getattr(fit.model, "sigma", None) is not None
        ranking = auroc(np.asarray(trust), case.truth, case.given) if ranks else np.nan
        yield {"accuracy": case.accuracy(fit.predicted), "auroc": ranking}


def auroc(trust: Floats, truth: Ints, given: Ints) -> float:
    """The chance that a wrong label is trusted less than a right one; NaN if none is wrong."""
    labelled = given >= 0
    right = (given == truth)[labelled]
    return np.nan if right.all() else float(roc_auc_score(right, trust[labelled]))


def _study(kind: str, data: str | Dataset, methods: tuple[Method, ...], n_trials: int) -> Study:
    # The papers scale their images to unit length. Other sets come as they are.
    protocol = FewLabels(features="unit rows" if data in IMAGES else "raw")
    name = f"robust-{kind}-{data if isinstance(data, str) else data.name}"
    return Study(name, data, (Reading(OUR_READING, protocol, methods),), n_trials=n_trials)


def comparison_study(data: str | Dataset) -> Study:
    """The defaults, and the same trusting every label."""
    return _study("comparison", data, (DEFAULT, TRUSTING), n_trials=5)


def ablation_study(data: str | Dataset) -> Study:
    """The defaults, and each of the VARIANTS, which differ in public parameters alone."""
    return _study("ablation", data, (DEFAULT, *VARIANTS), n_trials=3)
