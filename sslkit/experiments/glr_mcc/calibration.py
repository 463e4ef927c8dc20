"""Fill paper 1's gaps, on splits that no table or figure uses.

The strict reading looks at the baselines alone. The favourable one may look at GLR-MCC too.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sslkit.experiments.claims import FAILS, HOLDS, select
from sslkit.experiments.glr_mcc import faces
from sslkit.experiments.glr_mcc.claims import FIGURE_CLAIMS
from sslkit.experiments.glr_mcc.methods import GAUSSIAN, LINEAR, SYMMETRISED, Setting
from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.experiments.glr_mcc.tables import (
    BASELINE,
    CONTINUOUS,
    DATASETS,
    FITTED,
    MISLABELLINGS,
    reading_of,
)
from sslkit.experiments.study import CALIBRATION_SEED, FAVOURABLE, STRICT, Reading, Study

ZETAS, ALPHAS, SIGMAS = (1.0, 0.3, 0.1, 0.03), (0.1, 0.5, 0.9, 0.99), (0.7, 1.0, 2.0)
_CODINGS = ("x=1 o=2 blank=3", "x=1 o=2 blank=0", "x=1 o=-1 blank=0")
STRICT_FEATURES = dict.fromkeys(DATASETS, ("raw", "unit rows")) | {"tic-tac-toe": _CODINGS}

# The favourable grid drops what the baselines rule out, and tries further scalings of Sonar.
# Its ζ values span the range in which each graph's edges compete with a label.
_FITTED_GRID = {
    "balance-scale": (("unit rows",), (0.03, 0.1, 0.3)),
    "sonar": (("unit rows", "unit range", "unit range, unit rows"), (0.1, 3.0, 30.0)),
    "tic-tac-toe": (_CODINGS[:2], (1.0,)),
}
_LINEAR_ZETAS = (0.1, 1.0, 3.0)


def _readings(name: str, table: int, settings: list[Setting], methods: list[str]) -> list[Reading]:
    """Gather the settings that share their features and labels, with each method once."""
    groups: dict[Any, tuple[Setting, dict[str, Any]]] = {}
    for setting, method in product(settings, methods):
        labels = setting.mislabelling if table > 2 else None
        _, found = groups.setdefault((setting.features, labels), (setting, {}))
        found[setting.method(method).key] = setting.method(method)
    return [reading_of(name, table, first, [*found.values()]) for first, found in groups.values()]


def _grid(base: Setting, **choices: tuple[Any, ...]) -> list[Setting]:
    combinations = product(*choices.values())
    return [base.changed(**dict(zip(choices, values, strict=True))) for values in combinations]


# LNP keeps its most accurate α, since a poor one would flatter GLR-MCC.
_FACE_GRID = _grid(
    CONTINUOUS.changed(alpha=faces.SETTINGS[STRICT].alpha),
    weights=(LINEAR, SYMMETRISED),
    zeta=faces.ZETAS[1:5],
    sigma=SIGMAS,
)


def _study(name: str, dataset: str, readings: list[Reading], n_trials: int) -> Study:
    # Sonar is the smallest set, so its trials are the noisiest and the cheapest.
    n_trials = 30 if dataset == "sonar" else n_trials
    name = f"glr-mcc-{name}-{dataset}"
    return Study(name, dataset, tuple(readings), n_trials=n_trials, seed=CALIBRATION_SEED)


def baseline_study(dataset: str) -> Study:
    """GLR and LNP under every strict setting."""
    choices = {"features": STRICT_FEATURES[dataset], "mislabelling": MISLABELLINGS}
    grid = _grid(Setting(), **choices, zeta=ZETAS, alpha=ALPHAS)
    readings = [r for t, method in BASELINE.items() for r in _readings(STRICT, t, grid, [method])]
    return _study("calibration", dataset, readings, 8)


def fitting_study(dataset: str, **changes: Any) -> Study:
    """The continuous GLR-MCC and its baseline under every favourable setting."""
    (features, zetas), readings = _FITTED_GRID[dataset], []
    choices = {"features": features, "mislabelling": MISLABELLINGS[::2], "sigma": SIGMAS}
    for table, baseline in BASELINE.items():
        grid = _grid(CONTINUOUS.changed(**changes), **choices, zeta=zetas)
        if table == 4:
            linear = CONTINUOUS.changed(weights=LINEAR, **changes)
            grid = _grid(linear, **choices, zeta=_LINEAR_ZETAS, alpha=ALPHAS[:3])
        readings += _readings(FAVOURABLE, table, grid, [baseline, "GLR-MCC"])
    return _study("gain", dataset, readings, 6)


def _misses(trials: pd.DataFrame) -> pd.DataFrame:
    """Each setting's mean in each published cell, and by how much it misses the paper's."""
    keys = ["dataset", "table", "method", "labelled", "features", "mislabelling", "smoothing"]
    keys += ["sigma"] * ("sigma" in trials)
    means = trials.groupby(keys, dropna=False, sort=False)["accuracy"].mean().reset_index()
    both = means.merge(pd.DataFrame(CELLS))
    return both.assign(miss=both["accuracy"] - both["mean"])


def distances(trials: pd.DataFrame) -> pd.DataFrame:
    """For each mislabelling, data set and features: the best ζ and α, and their distance.

    The distance is the mean absolute difference from the nine published baseline cells.
    """
    keys = ["table", "dataset", "features", "mislabelling", "smoothing"]
    misses = _misses(trials).groupby(keys)["miss"].agg(lambda miss: miss.abs().mean())
    rows = []
    for mislabelling, dataset in product(MISLABELLINGS, DATASETS):
        for features in STRICT_FEATURES[dataset]:
            here = (dataset, features, mislabelling)
            glr = misses[2, dataset, features, "none"] + misses[3, *here]
            # In the grid's order, so that a tie goes to the first value.
            glr, lnp = glr[list(ZETAS)].round(6), misses[4, *here][list(ALPHAS)].round(6)
            rows.append((*here, glr.idxmin(), lnp.idxmin(), (glr.min() + lnp.min()) / 3))
    return pd.DataFrame(rows, columns=[*keys[1:4], "zeta", "alpha", "distance"])


def choose_strict(trials: pd.DataFrame) -> dict[str, Setting]:
    """Each set's setting, under the one mislabelling with the least total distance."""
    table = distances(trials)
    best = table.loc[table.groupby(["mislabelling", "dataset"]).distance.idxmin()]
    mislabelling = str(best.groupby("mislabelling").distance.sum().idxmin())
    return {
        row["dataset"]: Setting(
            row["features"], row["zeta"], row["alpha"], mislabelling=mislabelling
        )
        for row in select(best, mislabelling=mislabelling).to_dict("records")
    }


def gains(trials: pd.DataFrame) -> pd.DataFrame:
    """Each favourable setting in each cell: the ``gain`` of GLR-MCC, and both columns' misses."""
    misses = _misses(trials)
    # Table 2 has no wrong labels, and counts towards each kind that Table 3 tries.
    clean = [select(misses, table=2).assign(mislabelling=kind) for kind in MISLABELLINGS[::2]]
    misses = pd.concat([*clean, select(misses, table=[3, 4])])
    shared = ["dataset", "table", "labelled", "features", "mislabelling"]
    pairs = select(misses, method="GLR-MCC").merge(
        select(misses, method=["GLR", "LNP"]), on=shared, suffixes=("", "_baseline")
    )
    pairs = pairs.query("table == 4 or smoothing == smoothing_baseline")
    return pairs.assign(
        zeta=pairs["smoothing"],
        alpha=pairs["smoothing_baseline"].where(pairs["table"] == 4, CONTINUOUS.alpha),
        weights=np.where(pairs["table"] == 4, LINEAR, GAUSSIAN),
        gain=pairs["accuracy"] - pairs["accuracy_baseline"],
        published_gain=pairs["mean"] - pairs["mean_baseline"],
    )


def choose_favourable(trials: pd.DataFrame) -> dict[Any, Any]:
    """For each set and graph, the least squared miss of both columns and of the gain."""
    cells = gains(trials)
    first, second = cells["miss"], cells["miss_baseline"]
    cells["loss"] = first**2 + second**2 + (first - second) ** 2
    return {
        key: own.groupby(list(FITTED))["loss"].mean().idxmin()
        for key, own in cells.groupby(["dataset", "weights"])
    }


def face_study() -> Study:
    """On ORL: the baselines at each strict setting, and every method at each favourable one."""
    strict = _grid(Setting(weights=LINEAR), zeta=faces.ZETAS, alpha=ALPHAS)
    grids = {STRICT: (strict, faces.METHODS[:2]), FAVOURABLE: (_FACE_GRID, faces.METHODS)}
    readings = [
        Reading(
            name,
            faces.DamagedFaces(label_the_occluded=name == FAVOURABLE),
            tuple({m.key: m for setting in grid for m in map(setting.method, methods)}.values()),
        )
        for name, (grid, methods) in grids.items()
    ]
    return _study("calibration", "orl", readings, 10)


def choose_for_faces(trials: pd.DataFrame) -> dict[str, Setting]:
    """The baselines' most accurate setting, and the one that upholds most of Figure 2's claims."""
    strict, favourable = (select(trials, reading=name) for name in (STRICT, FAVOURABLE))
    zeta, alpha = strict.pivot_table("accuracy", "smoothing", "method")[["GLR", "LNP"]].idxmax()

    def merit(setting: Setting) -> tuple[int, int, float]:
        parts = [
            select(favourable, method=m.name, **m.columns)
            for m in map(setting.method, faces.METHODS)
        ]
        outcomes = [claim.test(pd.concat(parts)).outcome for claim in FIGURE_CLAIMS[2]]
        return outcomes.count(HOLDS), -outcomes.count(FAILS), parts[-1]["accuracy"].mean()

    return {
        STRICT: Setting(zeta=float(zeta), alpha=float(alpha), weights=LINEAR),
        FAVOURABLE: max(_FACE_GRID, key=merit),
    }
