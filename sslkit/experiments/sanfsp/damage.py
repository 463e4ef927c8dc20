"""Figures 6 and 7: faces under white noise, and under black squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.preprocessing import normalize

import sslkit
from sslkit.arrays import Floats
from sslkit.datasets import Dataset, add_noise, occlude
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.sanfsp.images import FewLabels, study_on
from sslkit.experiments.sanfsp.methods import both_readings, same_class_share
from sslkit.experiments.study import Case, Draw, Row, Study

NOISE_PERCENTS = (20, 40, 60)
SQUARE_SIDES = {"yale": (6, 10, 18, 22), "orl": (8, 14, 22, 26)}
EVERY_IMAGE, TEST_IMAGES = "every image", "test images"
# §3.2 adds the noise to the images, but puts the squares on the target images.
AS_WRITTEN = {6: EVERY_IMAGE, 7: TEST_IMAGES}


def damaged(images: Floats, damage: str, level: int, rng: np.random.Generator) -> Floats:
    """Add "noise" at ``level`` percent of each image's amplitude, or a "square" of that side."""
    if damage == "noise":
        return add_noise(images, level / 100, rng)
    return occlude(images, level, rng)


@dataclass(frozen=True, kw_only=True)
class Damage(FewLabels):
    """The images in ``scope`` are damaged afresh in each trial. Level 0 is the clean set.

    SANFSP's rows also give the percentage of the test images' absolute code weight that lies
    ``on_labelled`` images, and the percentage of that which is in the ``same_class``.
    """

    cell: ClassVar = ("damage", "scope", "level")
    measures: ClassVar = ("accuracy", "on_labelled", "same_class")

    counts: tuple[int, ...] = (8,)
    damage: str
    scope: str
    levels: tuple[int, ...]

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        for count in self.counts:
            given = self.given(data.y, count, draw)
            spoilt = (given < 0) | (self.scope == EVERY_IMAGE)
            for level in (0, *self.levels):
                cell = {"damage": self.damage, "scope": self.scope, "level": level}
                X = None
                if level:
                    images = data.X if self.damage == "noise" else data.images
                    rows = damaged(images, self.damage, level, draw("damage", level))
                    X = normalize(np.where(spoilt[:, None], rows.reshape(data.X.shape), data.X))
                yield Case(cell | {"labelled": count}, data.y, given, X)

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        row = {"accuracy": case.accuracy(fit.predicted)}
        if isinstance(fit.model, sslkit.SANFSP):
            y, test = case.truth, case.given < 0
            on_labelled = fit.model.graph_[test][:, ~test]
            row["same_class"] = same_class_share(on_labelled, y[test], y[~test])
            row["on_labelled"] = 100 * abs(on_labelled).sum() / abs(fit.model.graph_[test]).sum()
        yield row


def protocol_of(figure: int, data: str | Dataset, scope: str | None = None) -> Damage:
    """Figure 6's or 7's damage. A reader's images get Yale's squares, scaled to their size."""
    scope = scope or AS_WRITTEN[figure]
    if figure == 6:
        return Damage(damage="noise", scope=scope, levels=NOISE_PERCENTS)
    if isinstance(data, str):
        return Damage(damage="square", scope=scope, levels=SQUARE_SIDES[data])
    sides = {max(1, round(side * min(data.images.shape[1:]) / 32)) for side in SQUARE_SIDES["yale"]}
    return Damage(damage="square", scope=scope, levels=tuple(sorted(sides)))


def damage_study(figure: int, data: str | Dataset) -> Study:
    """Figure 6 or Figure 7 on one set."""
    return study_on(f"figure-{figure}", data, both_readings(protocol_of(figure, data)))


def other_scope_study(figure: int, data: str | Dataset) -> Study:
    """The same figure with the damage on the other choice of images."""
    (scope,) = {EVERY_IMAGE, TEST_IMAGES} - {AS_WRITTEN[figure]}
    readings = both_readings(protocol_of(figure, data, scope))
    return study_on(f"figure-{figure}-{scope.replace(' ', '-')}", data, readings)
