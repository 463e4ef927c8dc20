"""Choose what the paper leaves open, and our repair, on splits that no figure uses."""

from dataclasses import replace
from itertools import product

import pandas as pd

from sslkit.experiments.sanfsp.damage import DamagedFaces, damage_protocols
from sslkit.experiments.sanfsp.images import SMALL_SETS, ImageComparison
from sslkit.experiments.sanfsp.methods import GFHF, LAPRLS, SANFSP, SRLSC, Method

CALIBRATION_SEED = 2014
CLASSES_OF_A_LARGE_SET = 8

_GRAPHS = list(product((2, 3, 5), (0.5, 1.0, 2.0)))


def _grid() -> tuple[Method, ...]:
    harmonic = [
        replace(GFHF.variant(f"k = {k}, width {width:g}", {"n_neighbors": k}), widths=(width,))
        for k, width in _GRAPHS
    ]
    laplacian = [
        replace(
            LAPRLS.variant(
                f"k = {k}, width {width:g}, smoothing {smoothing:g}",
                {"n_neighbors": k},
                smoothing=smoothing,
            ),
            widths=(width,),
        )
        for (k, width), smoothing in product(_GRAPHS, (1e1, 1e2, 1e3, 1e4))
    ]
    sparse = [
        SRLSC.variant(
            f"penalty {penalty:g}, smoothing {smoothing:g}",
            {"penalty": penalty},
            smoothing=smoothing,
        )
        for penalty, smoothing in product((0.01, 0.05, 0.2), (1e2, 1e3, 1e4, 1e5))
    ]
    repairs = [
        SANFSP.variant(
            f"{matrix}, α = {alpha:g}{', balanced' * balance}",
            matrix=matrix,
            alpha=alpha,
            balance=balance,
        )
        for matrix, alpha, balance in product(
            ("reconstruction", "subspace", "codes", "affinity"), (0.9, 0.99, 0.999), (False, True)
        )
    ]
    return (*harmonic, *laplacian, *sparse, *repairs)


def _damage_grid() -> list[Method]:
    return [
        SANFSP.variant(
            f"{matrix}, anchor {anchor}{', balanced' * balance}",
            matrix=matrix,
            anchor=anchor,
            balance=balance,
        )
        for matrix, anchor, balance in product(
            ("reconstruction", "subspace", "affinity"), ("all", "labelled"), (False, True)
        )
    ]


def calibration_protocols(max_classes: int | None = None) -> list[ImageComparison]:
    """Every setting of the grid on each set, with one label a class and with four."""
    return [
        ImageComparison(
            name=f"sanfsp-calibration-{dataset}",
            n_trials=3,
            seed=CALIBRATION_SEED,
            dataset=dataset,
            counts=(1, 4),
            methods=_grid(),
            max_classes=max_classes or (None if dataset in SMALL_SETS else CLASSES_OF_A_LARGE_SET),
        )
        for dataset in ("yale", "orl", "yale-b", "pie-pose", "coil-20", "usps")
    ]


def damage_calibration_protocols(max_classes: int | None = None) -> list[DamagedFaces]:
    """Changes to SANFSP for Figures 6 and 7, where most images have labels."""
    return [
        replace(
            protocol,
            name=f"sanfsp-calibration-{protocol.dataset}-{protocol.damage}",
            n_trials=3,
            seed=CALIBRATION_SEED,
            methods=tuple(_damage_grid()),
            levels=protocol.levels[1:2],
        )
        for figure in (6, 7)
        for protocol in damage_protocols(figure, max_classes)
    ]


def ranking(trials: pd.DataFrame) -> pd.DataFrame:
    """Each setting's ``accuracy`` over all sets and its ``family``, best first."""
    means = trials.groupby("method")[["accuracy"]].mean()
    means["family"] = [name.split(" (")[0] for name in means.index]
    return means.sort_values("accuracy", ascending=False, kind="stable")
