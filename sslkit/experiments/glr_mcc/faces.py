"""Figures 1 to 3: faces that are clean, partly occluded, or partly mislabelled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from sslkit.arrays import Floats, Ints, Mask
from sslkit.datasets import (
    Dataset,
    choose_per_class,
    first_per_class,
    hide_labels,
    load_image_folder,
    load_orl,
    load_pie_pose,
    mislabel,
    occlude,
)
from sslkit.experiments.glr_mcc.calibration import CALIBRATION_SEED
from sslkit.experiments.glr_mcc.methods import Comparison, Contender
from sslkit.experiments.glr_mcc.readings import ALPHAS
from sslkit.experiments.protocol import Row, accuracy
from sslkit.solvers.half_quadratic import auxiliary_weights

CLEAN, OCCLUDED, MISLABELLED = "clean", "occluded", "mislabelled"
DAMAGED_SHARE = 0.1
RECTANGLE_SIDES = (8, 20)
IMAGES_PER_PERSON = 20
FACE_ZETAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)

# What best_smoothing returns. A test holds these to the recorded calibration trials.
CHOSEN_ZETA, CHOSEN_ALPHA = 0.1, 0.9

Shared = tuple[Dataset, list[Contender]]


def cover(images: Floats, rng: np.random.Generator) -> Floats:
    """Put a rectangle of random black and white pixels on each image."""
    return occlude(images, RECTANGLE_SIDES, rng, fill=None)


@dataclass(frozen=True, kw_only=True)
class OrlComparison(Comparison):
    """Figure 2. GLR-MCC's rows also give the mean weight of sound and of damaged labels."""

    measures: ClassVar = ("accuracy", "sound_weight", "damaged_weight", "first_damaged_weight")

    name: str = "glr-mcc-figure-2-orl"
    methods: tuple[str, ...] = ("GLR", "LNP", "GLR-MCC")
    weights: str = "linear"
    zetas: tuple[float, ...] = (CHOSEN_ZETA,)
    alphas: tuple[float, ...] = (CHOSEN_ALPHA,)
    shares: tuple[float, ...] = (0.2, 0.4, 0.6, 0.8)

    def load(self) -> Dataset:
        return load_orl()

    def prepare(self, data: Dataset, n_jobs: int) -> Shared:
        return data, self.contenders(normalize(data.X), data.y, n_jobs)

    def trial(self, shared: Shared, number: int) -> Iterator[Row]:
        data, on_clean = shared
        y, images = data.y, data.images.copy()
        covered = choose_per_class(y, DAMAGED_SHARE, self.rng(number, "covered"))
        images[covered] = cover(images[covered], self.rng(number, "rectangles"))
        on_occluded = self.contenders(normalize(images.reshape(len(y), -1)), y)
        for share in self.shares:
            labelled = choose_per_class(y, share, self.rng(number, "split", share))
            right = hide_labels(y, labelled)
            count = round(DAMAGED_SHARE * labelled.sum())
            wrong = mislabel(right, count, self.rng(number, "wrong", share))
            for condition, contenders, given, damaged in (
                (CLEAN, on_clean, right, np.zeros_like(labelled)),
                (OCCLUDED, on_occluded, right, covered & labelled),
                (MISLABELLED, on_clean, wrong, wrong != right),
            ):
                for row in self._rows(contenders, y, given, damaged):
                    yield {"labelled": share, "condition": condition} | row

    def sample(self) -> "OrlComparison":
        return replace(self, n_trials=1, shares=self.shares[-1:])

    def _rows(
        self, contenders: list[Contender], y: Ints, given: Ints, damaged: Mask
    ) -> Iterator[Row]:
        fits = {(c.method, c.smoothing): c.model.with_labels(given) for c in contenders}
        for (method, smoothing), fit in fits.items():
            row = {"method": method, "smoothing": smoothing}
            row["accuracy"] = accuracy(fit.transduction_, y, given)
            if method == "GLR-MCC" and damaged.any():
                # GLR's solution is the first iterate.
                first = self._label_weights(fits["GLR", smoothing], given)
                row["sound_weight"] = fit.label_weights_[(given >= 0) & ~damaged].mean()
                row["damaged_weight"] = fit.label_weights_[damaged].mean()
                row["first_damaged_weight"] = first[damaged].mean()
            yield row

    def _label_weights(self, fit: Any, given: Ints) -> Floats:
        targets = (given[:, None] == fit.classes_).astype(float)
        no_edges = csr_array((len(given), len(given)))
        return auxiliary_weights(no_edges, targets, given >= 0, fit.scores_, self.sigma)[0]


@dataclass(frozen=True, kw_only=True)
class PieComparison(OrlComparison):
    """Figure 3's stand-in: 20 images of each person in PIE's frontal pose, the same every time."""

    name: str = "glr-mcc-figure-3-pie"
    shares: tuple[float, ...] = (0.4, 0.6, 0.8)

    def load(self) -> Dataset:
        data = load_pie_pose()
        return data.subset(choose_per_class(data.y, IMAGES_PER_PERSON, np.random.default_rng(0)))


@dataclass(frozen=True, kw_only=True)
class FrgcComparison(PieComparison):
    """Figure 3, on the first 20 images of each person in ``folder`` who has that many."""

    name: str = "glr-mcc-figure-3-frgc"
    folder: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if not Path(self.folder).expanduser().is_dir():
            raise ValueError(f"frgc must name a folder of images, got {self.folder!r}.")

    def load(self) -> Dataset:
        data = load_image_folder(self.folder, name="frgc")
        enough = np.bincount(data.y) >= IMAGES_PER_PERSON
        if enough.sum() < 2:
            raise ValueError(
                f"{self.folder} must hold a sub-folder of at least {IMAGES_PER_PERSON} images for "
                f"each of two or more people, but it has {enough.sum()} such sub-folders."
            )
        return data.subset(enough[data.y] & first_per_class(data.y, IMAGES_PER_PERSON))


def figure_3_protocol(frgc: str = "", **changes: Any) -> PieComparison:
    """FRGC if a folder is given, and PIE otherwise."""
    return FrgcComparison(folder=str(frgc), **changes) if frgc else PieComparison(**changes)


def gaussian_protocol(**changes: Any) -> OrlComparison:
    """Figure 2 under the other reading of its graph."""
    name = "glr-mcc-figure-2-orl-gaussian"
    return OrlComparison(name=name, n_trials=10, weights="gaussian", **changes)


def label_weight_protocol(**changes: Any) -> OrlComparison:
    """GLR and GLR-MCC on ORL at every ζ of the grid, with 60% labelled."""
    return OrlComparison(
        name="glr-mcc-label-weights-orl",
        n_trials=10,
        methods=("GLR", "GLR-MCC"),
        zetas=FACE_ZETAS,
        shares=(0.6,),
        **changes,
    )


def smoothing_protocol() -> OrlComparison:
    """The baselines on ORL at every ζ and α of the grid, on splits that the figures never use."""
    return OrlComparison(
        name="glr-mcc-calibration-orl",
        n_trials=3,
        seed=CALIBRATION_SEED,
        methods=("GLR", "LNP"),
        zetas=FACE_ZETAS,
        alphas=ALPHAS,
    )


def best_smoothing(trials: pd.DataFrame) -> tuple[float, float]:
    """The ζ at which GLR, and the α at which LNP, is most accurate over all conditions."""
    means = trials.pivot_table("accuracy", index="smoothing", columns="method")
    zeta, alpha = means[["GLR", "LNP"]].idxmax().astype(float)
    return zeta, alpha
