"""Figures 1 to 3: faces that are clean, partly occluded, or partly mislabelled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.preprocessing import normalize

from sslkit import GLRMCC
from sslkit.arrays import Floats, Ints, Mask
from sslkit.datasets import (
    Dataset,
    choose_per_class,
    first_per_class,
    hide_labels,
    load_image_folder,
    mislabel,
    occlude,
)
from sslkit.datasets.registry import FACES_A_PERSON
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.directed import DirectedGLRMCC
from sslkit.experiments.glr_mcc.methods import GAUSSIAN, LINEAR, SYMMETRISED, Setting
from sslkit.experiments.study import FAVOURABLE, STRICT, Case, Draw, Protocol, Reading, Row, Study

CLEAN, OCCLUDED, MISLABELLED = "clean", "occluded", "mislabelled"
DAMAGED_SHARE = 0.1
# A rectangle's least and greatest side, as shares of the image's: 8 and 20 pixels of 32.
RECTANGLE_SIDES = (0.25, 0.625)
METHODS = ("GLR", "LNP", "GLR-MCC")
ZETAS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)

# A test holds these to what calibration.py chooses from its records.
SETTINGS = {
    STRICT: Setting(zeta=0.1, alpha=0.5, weights=LINEAR),
    FAVOURABLE: Setting(zeta=0.1, alpha=0.5, sigma=2.0, rounding=False, weights=SYMMETRISED),
}


def cover(images: Floats, rng: np.random.Generator) -> Floats:
    """Put a rectangle of random black and white pixels on each image."""
    least, greatest = (round(share * min(images.shape[1:])) for share in RECTANGLE_SIDES)
    return occlude(images, (least, greatest), rng, fill=None)


@dataclass(frozen=True, kw_only=True)
class DamagedFaces(Protocol):
    """Each labelled share, with clean faces, a tenth of them occluded, and a tenth mislabelled.

    With ``label_the_occluded``, every occluded image is among the labelled ones. A method that
    weighs its labels also gives the mean weight of the sound and of the damaged ones.
    """

    cell: ClassVar = ("condition", "labelled")
    measures: ClassVar = ("accuracy", "sound_weight", "damaged_weight", "first_damaged_weight")

    shares: tuple[float, ...] = (0.2, 0.4, 0.6, 0.8)
    label_the_occluded: bool = False

    def smallest_class(self) -> int:
        return 3

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        y, images = data.y, data.images.copy()
        covered = choose_per_class(y, DAMAGED_SHARE, draw("covered"))
        images[covered] = cover(images[covered], draw("rectangles"))
        occluded = normalize(images.reshape(len(y), -1))
        for share in self.shares:
            labelled = choose_per_class(y, share, draw("split", share))
            right = hide_labels(y, labelled)
            wrong = mislabel(right, round(DAMAGED_SHARE * labelled.sum()), draw("wrong", share))
            if self.label_the_occluded:
                labelled = _including(covered, labelled, y, draw("swap", share))
            for condition, X, given, damaged in (
                (CLEAN, None, right, np.zeros_like(labelled)),
                (OCCLUDED, occluded, hide_labels(y, labelled), covered & labelled),
                (MISLABELLED, None, wrong, wrong != right),
            ):
                yield Case({"labelled": share, "condition": condition}, y, given, X, None, damaged)

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        row, model = {"accuracy": case.accuracy(fit.predicted)}, fit.model
        weights, sound = getattr(model, "label_weights_", ()), (case.given >= 0) & ~case.damaged
        if len(weights) == len(sound) and case.damaged.any() and sound.any():
            row["sound_weight"] = weights[sound].mean()
            row["damaged_weight"] = weights[case.damaged].mean()
            if case.X is not None and type(model) in (GLRMCC, DirectedGLRMCC):
                first = model.with_labels(case.given, max_iter=1).label_weights_
                row["first_damaged_weight"] = first[case.damaged].mean()
        yield row


def _including(wanted: Mask, labelled: Mask, y: Ints, rng: np.random.Generator) -> Mask:
    """As many rows of each class as ``labelled`` has, with the ``wanted`` ones swapped in."""
    order = np.argsort(-(2 * wanted + labelled + rng.random(len(y))))
    chosen = np.zeros_like(labelled)
    for label in np.unique(y):
        chosen[order[y[order] == label][: labelled[y == label].sum()]] = True
    return chosen


def _study(name: str, data: str | Dataset, protocol: DamagedFaces, **changes: Any) -> Study:
    readings = tuple(
        Reading(
            reading,
            replace(protocol, label_the_occluded=reading == FAVOURABLE),
            tuple(map(setting.changed(**changes).method, METHODS)),
        )
        for reading, setting in SETTINGS.items()
    )
    return Study(name, data, readings, n_trials=50)


def figure_2(data: str | Dataset = "orl", **changes: Any) -> Study:
    """ORL. ``changes`` override both readings' settings."""
    return _study("glr-mcc-figure-2-orl", data, DamagedFaces(), **changes)


def figure_3(data: str | Dataset = "pie-pose-sample", **changes: Any) -> Study:
    """FRGC, or 20 images of each person in PIE's frontal pose as a stand-in."""
    name = f"glr-mcc-figure-3-{'pie' if isinstance(data, str) else data.name}"
    return _study(name, data, DamagedFaces(shares=(0.4, 0.6, 0.8)), **changes)


def frgc_or_stand_in(folder: str) -> str | Dataset:
    """The first 20 images of each person in ``folder`` who has that many; PIE if it is empty."""
    if not folder:
        return "pie-pose-sample"
    if not Path(str(folder)).expanduser().is_dir():
        raise ValueError(f"frgc must name a folder of images, got {folder!r}.")
    data = load_image_folder(str(folder), name="frgc")
    enough = np.bincount(data.y) >= FACES_A_PERSON
    if enough.sum() < 2:
        raise ValueError(
            f"{folder} must hold a sub-folder of at least {FACES_A_PERSON} images for each of two "
            f"or more people, but it has {enough.sum()} such sub-folders."
        )
    return data.subset(enough[data.y] & first_per_class(data.y, FACES_A_PERSON))


def gaussian_study(data: str | Dataset = "orl", **changes: Any) -> Study:
    """Figure 2 with GLR and GLR-MCC on the Gaussian weights of Tables 2 and 3."""
    study = figure_2(data, weights=GAUSSIAN, **changes)
    return replace(study, name="glr-mcc-figure-2-orl-gaussian", n_trials=10)


def label_weight_study(data: str | Dataset = "orl", **changes: Any) -> Study:
    """GLR and GLR-MCC at every ζ of the grid, with 60% labelled."""
    study = _study("glr-mcc-label-weights-orl", data, DamagedFaces(shares=(0.6,)))
    readings = []
    for reading in study.readings:
        swept = [SETTINGS[reading.name].changed(zeta=zeta, **changes) for zeta in ZETAS]
        methods = tuple(setting.method(name) for setting in swept for name in ("GLR", "GLR-MCC"))
        readings.append(replace(reading, methods=methods))
    return replace(study, readings=tuple(readings), n_trials=10)
