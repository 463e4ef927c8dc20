"""Figures 6 and 7: faces under white noise, and under black squares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats
from sslkit.datasets import Dataset, add_noise, occlude
from sslkit.estimators.parameters import require_choice
from sslkit.experiments.protocol import Row
from sslkit.experiments.sanfsp.images import ImageComparison
from sslkit.experiments.sanfsp.methods import (
    COMPARED_ON_SMALL_SETS,
    SANFSP,
    Contest,
    Method,
    same_class_share,
)

NOISE_PERCENTS = (20, 40, 60)
SQUARE_SIDES = {"yale": (6, 10, 18, 22), "orl": (8, 14, 22, 26)}


def damaged(images: Floats, damage: str, level: int, rng: np.random.Generator) -> Floats:
    """Add "noise" at ``level`` percent of each image's amplitude, or a "square" of that side."""
    if damage == "noise":
        return add_noise(images, level / 100, rng)
    return occlude(images, level, rng)


@dataclass(frozen=True, kw_only=True)
class DamagedFaces(ImageComparison):
    """Every image is damaged afresh in each trial, at each level. Level 0 is the clean set.

    SANFSP's rows also give the percentage of its codes' weight that stays in the ``same_class``.
    """

    measures: ClassVar = ("accuracy", "same_class")

    counts: tuple[int, ...] = (8,)
    methods: tuple[Method, ...] = COMPARED_ON_SMALL_SETS
    damage: str
    levels: tuple[int, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("damage", self.damage, ("noise", "square"))

    def prepare(self, data: Dataset, n_jobs: int) -> tuple[Dataset, Contest]:
        return data, super().prepare(data, n_jobs)

    def trial(self, shared: tuple[Dataset, Contest], number: int) -> Iterator[Row]:
        data, clean = shared
        for level in (0, *self.levels):
            contest = clean
            if level:
                images = damaged(data.images, self.damage, level, self.rng(number, "damage", level))
                contest = Contest(self.methods, normalize(images.reshape(data.X.shape)), data.y)
            for row in super().trial(contest, number):
                if row["method"] == SANFSP.name:
                    row["same_class"] = same_class_share(contest.models[SANFSP.name][0], data.y)
                yield {"damage": self.damage, "level": level} | row

    def sample(self) -> Self:
        return replace(self, n_trials=1, levels=self.levels[:1])


def damage_protocols(figure: int, max_classes: int | None = None) -> list[DamagedFaces]:
    """Figure 6 or Figure 7, on Yale and ORL."""
    return [
        DamagedFaces(
            name=f"sanfsp-figure-{figure}-{dataset}",
            dataset=dataset,
            damage="noise" if figure == 6 else "square",
            levels=NOISE_PERCENTS if figure == 6 else sides,
            max_classes=max_classes,
        )
        for dataset, sides in SQUARE_SIDES.items()
    ]
