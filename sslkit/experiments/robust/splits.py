"""The sets, and the three label sets of each trial, that every method here is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from sslkit import datasets
from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset, choose_per_class, hide_labels, mislabel
from sslkit.datasets.suite import DEVELOPMENT, HELD_OUT
from sslkit.experiments.protocol import Protocol

IMAGES: dict[str, Callable[[], Dataset]] = {
    "yale": datasets.load_yale,
    "orl": datasets.load_orl,
    "yale-b": datasets.load_yale_b,
    "pie-pose": datasets.load_pie_pose,
    "coil-20": datasets.load_coil20,
    "usps": lambda: datasets.load_usps().subset(slice(2_000)),
}
GROUPS = {"images": IMAGES, "development": DEVELOPMENT, "held out": HELD_OUT}
LOADERS = IMAGES | DEVELOPMENT | HELD_OUT

ONE, FIVE, NOISY = "1 label", "5 labels", "5 labels, 20% wrong"
CASES = (ONE, FIVE, NOISY)
UNIT, RAW = "unit length", "raw"
WRONG_SHARE = 0.2


@dataclass(frozen=True, kw_only=True)
class FewLabels(Protocol):
    """Trials on the set ``source``, with its rows in each of the ``scalings``."""

    measures: ClassVar[tuple[str, ...]] = ("accuracy", "auroc")

    source: str
    scalings: tuple[str, ...]
    n_trials: int = 10

    def load(self) -> Dataset:
        return replace(LOADERS[self.source](), name=self.source)

    def versions(self, data: Dataset) -> dict[str, Floats]:
        """The rows under each scaling."""
        return {name: normalize(data.X) if name == UNIT else data.X for name in self.scalings}

    def label_sets(self, y: Ints, number: int) -> Iterator[tuple[str, Ints]]:
        """Each case with its labels. The noisy case spoils the clean case's own labels."""
        rng = self.rng(number, "labels", self.source)
        yield ONE, hide_labels(y, choose_per_class(y, 1, rng))
        five = hide_labels(y, choose_per_class(y, 5, rng))
        yield FIVE, five
        yield NOISY, mislabel(five, round(WRONG_SHARE * np.sum(five >= 0)), rng)


def scalings_of(source: str) -> tuple[str, ...]:
    """The papers scale their images to unit length; other data may come either way."""
    return (UNIT,) if source in IMAGES else (UNIT, RAW)


def auroc(trust: Floats, truth: Ints, given: Ints) -> float:
    """The chance that a wrong label is trusted less than a right one; NaN if none is wrong."""
    labelled = given >= 0
    right = (given == truth)[labelled]
    return np.nan if right.all() else float(roc_auc_score(right, trust[labelled]))
