"""Figures 4 and 8: every method on a set of images, at several counts of labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import normalize

from sslkit import datasets
from sslkit.arrays import Ints
from sslkit.datasets import Dataset, choose_per_class, first_per_class, hide_labels
from sslkit.estimators.parameters import require_choice, require_whole
from sslkit.experiments.protocol import Protocol, Row, accuracy
from sslkit.experiments.sanfsp import methods
from sslkit.experiments.sanfsp.methods import Contest, Method

DIGITS, IMAGES_PER_DIGIT = (1, 2, 3, 4), 200


def load_digits(skip: int = 0) -> Dataset:
    """200 images of each of USPS's digits 1 to 4, after the first ``skip`` of each."""
    usps = datasets.load_usps()
    return usps.subset(np.isin(usps.y, DIGITS) & first_per_class(usps.y, IMAGES_PER_DIGIT, skip))


LOADERS: dict[str, Callable[[], Dataset]] = {
    "yale-b": datasets.load_yale_b,
    "pie-pose": datasets.load_pie_pose,
    "pie": datasets.load_pie,
    "orl": partial(datasets.load_orl, side=40),
    "yale": datasets.load_yale,
    "coil-20": partial(datasets.load_coil20, side=28),
    "usps": load_digits,
}
SMALL_SETS = ("orl", "yale")


@dataclass(frozen=True, kw_only=True)
class ImageComparison(Protocol):
    """Methods on unit-length images, with each of ``counts`` random labels in every class.

    ``max_classes`` keeps only that many classes, for a quicker run.
    """

    n_trials: int = 10
    dataset: str
    counts: tuple[int, ...]
    methods: tuple[Method, ...] = methods.COMPARED
    max_classes: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset", self.dataset, LOADERS)
        if self.max_classes is not None:
            require_whole("max_classes", self.max_classes, least=4)

    def load(self) -> Dataset:
        data = LOADERS[self.dataset]()
        return data.subset(np.isin(data.y, np.unique(data.y)[: self.max_classes]))

    def prepare(self, data: Dataset, n_jobs: int) -> Any:
        return Contest(self.methods, normalize(data.X), data.y, n_jobs)

    def trial(self, shared: Any, number: int) -> Iterator[Row]:
        for count in self.counts:
            yield from self.compare(shared, number, count)

    def sample(self) -> Self:
        quick = tuple(m for m in self.methods if m in (methods.NEAREST, methods.LNP))
        chosen = self.methods if self.dataset in SMALL_SETS else quick or self.methods[:1]
        return replace(self, n_trials=1, counts=self.counts[:1], methods=chosen)

    def given(self, y: Ints, number: int, count: int) -> Ints:
        """A trial's labels. Its larger sets of labels contain its smaller ones."""
        return hide_labels(y, choose_per_class(y, count, self.rng(number, "split")))

    def compare(self, contest: Contest, number: int, count: int) -> Iterator[Row]:
        """A row for each method, all on the same labels."""
        given = self.given(contest.y, number, count)
        for name in contest.models:
            score = accuracy(contest.predict(name, given), contest.y, given)
            yield {"method": name, "labelled": count, "accuracy": score}


def face_protocols(full: bool = False, max_classes: int | None = None) -> list[ImageComparison]:
    """Figure 4, with PIE's frontal pose or, if ``full``, all of PIE."""

    def on(dataset: str, *counts: int) -> ImageComparison:
        return ImageComparison(
            name=f"sanfsp-figure-4-{dataset}",
            dataset=dataset,
            counts=counts,
            methods=methods.COMPARED_ON_SMALL_SETS if dataset in SMALL_SETS else methods.COMPARED,
            max_classes=max_classes,
        )

    pie = [on("pie-pose", 1, 4, 16)]
    if full:
        # Each kernel method fills gigabytes on all of PIE, so they take turns.
        whole, parts = on("pie", 1, 4, 16), methods.TURNS.items()
        pie = [replace(whole, name=f"{whole.name}-{part}", methods=turn) for part, turn in parts]
    return [on("yale-b", 1, 2, 4, 8, 16), *pie, on("orl", 1, 2, 4, 6, 8), on("yale", 1, 2, 4, 6, 8)]


def object_protocol(max_classes: int | None = None) -> ImageComparison:
    """Figure 8."""
    return ImageComparison(
        name="sanfsp-figure-8-coil-20",
        dataset="coil-20",
        counts=(1, 2, 4, 8, 16),
        max_classes=max_classes,
    )
