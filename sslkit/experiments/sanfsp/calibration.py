"""Choose what paper 2 leaves open, from 36 settings a method, on splits that no figure uses."""

from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from sslkit.datasets import Dataset
from sslkit.experiments.methods import Method
from sslkit.experiments.sanfsp import damage
from sslkit.experiments.sanfsp.ablation import cut
from sslkit.experiments.sanfsp.images import FewLabels, study_on
from sslkit.experiments.sanfsp.methods import GFHF, LAPRLS, PRINTED, SRLSC
from sslkit.experiments.study import CALIBRATION_SEED, FAVOURABLE, OURS, STRICT, Reading, Study

SETS = ("yale", "orl", "yale-b", "pie-pose", "coil-20", "usps")
# More neighbours than any calibration set has rows. The paper names no k for GFHF and LapRLS.
COMPLETE = 10_000


def _on_graph(method: Method, k: int, width: float, **params: float) -> Method:
    words = ["complete graph" if k == COMPLETE else f"k = {k}", f"width {width:g}"]
    words += [f"{name} {value:g}" for name, value in params.items()]
    return replace(method.variant(", ".join(words), n_neighbors=k, **params), widths=(width,))


_EXTENSIONS: dict[str, dict[str, Any]] = {
    "": {},
    **{
        f", Eq. 20, λ = {1 - share:g}, γ = {ridge:g}": {"local_share": share, "local_ridge": ridge}
        for share, ridge in product((0.1, 0.5), (0.1, 1.0, 10.0))
    },
    **{f", Eq. 24, τ = {tau:g}": {"reject_below": tau} for tau in (0.1, 0.3)},
}
BASELINE_GRID = (
    *(
        _on_graph(GFHF, k, width)
        for k, width in product((2, 3, 5, 7, 10, COMPLETE), (0.25, 0.35, 0.5, 0.7, 1.0, 2.0))
    ),
    *(
        _on_graph(LAPRLS, k, width, smoothing=smoothing)
        for k, width, smoothing in product((2, 3, 5, COMPLETE), (0.5, 1.0, 2.0), (1e1, 1e2, 1e3))
    ),
    *(
        SRLSC.variant(
            f"penalty {penalty:g}, smoothing {weight:g}", penalty=penalty, smoothing=weight
        )
        for penalty, weight in product(
            (0.01, 0.02, 0.05, 0.1, 0.2, 0.4), (1e1, 1e2, 1e3, 1e4, 1e5, 1e6)
        )
    ),
)
# The paper states P and α, so SANFSP's settings are the matrices and extensions of its text.
SANFSP_GRID = tuple(
    PRINTED.variant(matrix + label, matrix=matrix, **params)
    for matrix in ("reconstruction", "codes", "subspace", "normalised")
    for label, params in _EXTENSIONS.items()
)
REPAIR_GRID = tuple(
    PRINTED.variant(
        f"{matrix}, α = {alpha:g}{', balanced' * balance}",
        matrix=matrix,
        alpha=alpha,
        balance=balance,
    )
    for matrix, alpha, balance in product(
        ("reconstruction", "subspace", "codes", "affinity"), (0.9, 0.99, 0.999), (False, True)
    )
)
HOLDING_GRID = tuple(
    PRINTED.variant(
        f"{matrix}, anchor {anchor}{', balanced' * balance}",
        matrix=matrix,
        anchor=anchor,
        balance=balance,
    )
    for matrix, anchor, balance in product(
        ("reconstruction", "subspace", "affinity"), ("all", "labelled"), (False, True)
    )
)


def calibration_study(data: str | Dataset) -> Study:
    """Every setting of every grid, with one label a class and with four."""
    grids = {STRICT: BASELINE_GRID, FAVOURABLE: SANFSP_GRID, OURS: REPAIR_GRID}
    readings = tuple(Reading(name, FewLabels(counts=(1, 4)), grid) for name, grid in grids.items())
    return replace(cut(study_on("calibration", data, readings, 3), data), seed=CALIBRATION_SEED)


def holding_study(figure: int, data: str | Dataset) -> Study:
    """Our changes to SANFSP on damaged faces, where most images have labels."""
    protocol = damage.protocol_of(figure, data, damage.EVERY_IMAGE)
    reading = Reading(OURS, replace(protocol, levels=protocol.levels[1:2]), HOLDING_GRID)
    study = study_on("calibration", data, (reading,), 3)
    return replace(study, name=f"{study.name}-{protocol.damage}", seed=CALIBRATION_SEED)


def ranking(trials: pd.DataFrame) -> pd.DataFrame:
    """Each setting's ``accuracy`` over all sets, with its ``family``, best first."""
    means = trials.groupby(["reading", "method"], sort=False)["accuracy"].mean().reset_index()
    means["family"] = means["method"].str.partition(" (")[0]
    return means.sort_values("accuracy", ascending=False, kind="stable")
