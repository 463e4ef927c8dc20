"""Choose the readings that bring the baseline columns, GLR and LNP, closest to the paper's.

GLR-MCC is never run here, and the splits are not those of the tables.
"""

import pandas as pd

from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.experiments.glr_mcc.readings import (
    ALPHAS,
    CLEAN,
    FEATURES,
    MISLABELLINGS,
    ZETAS,
    Reading,
)
from sslkit.experiments.glr_mcc.tables import TABLES, UciComparison, in_table

# The tables use small seeds, so none of them repeats a calibration split.
CALIBRATION_SEED = 2**32 - 1


def calibration_protocols() -> list[UciComparison]:
    """The baselines under every reading."""
    return [
        UciComparison(
            name=f"glr-mcc-calibration-{dataset}",
            # Sonar is the smallest set, so its trials are the noisiest and the cheapest.
            n_trials=30 if dataset == "sonar" else 8,
            seed=CALIBRATION_SEED,
            dataset=dataset,
            methods=("GLR", "LNP"),
            weights="gaussian",
            mislabellings=(CLEAN, *MISLABELLINGS),
            features=tuple(features),
            zetas=ZETAS,
            alphas=ALPHAS,
        )
        for dataset, features in FEATURES.items()
    ]


def distances(trials: pd.DataFrame) -> pd.DataFrame:
    """For each mislabelling, data set and features: the best ζ and α, and their distance.

    The distance is the mean absolute difference from the nine published baseline cells.
    """
    keys = ["dataset", "features", "mislabelling", "smoothing"]
    published = pd.DataFrame(CELLS)
    misses = {}
    for table in TABLES:
        means = in_table(trials, table).groupby([*keys, "method", "labelled"]).accuracy.mean()
        paired = means.reset_index().merge(published[published["table"] == table])
        paired["miss"] = (paired["accuracy"] - paired["mean"]).abs()
        misses[table] = paired.groupby(keys).miss.mean()
    rows = []
    for mislabelling in MISLABELLINGS:
        for dataset, readings in FEATURES.items():
            for features in readings:
                here = (dataset, features, mislabelling)
                # In the grid's order, so that a tie goes to the first value.
                glr = (misses[2][dataset, features, CLEAN] + misses[3][here])[list(ZETAS)].round(6)
                lnp = misses[4][here][list(ALPHAS)].round(6)
                rows.append((*here, glr.idxmin(), lnp.idxmin(), (glr.min() + lnp.min()) / 3))
    return pd.DataFrame(rows, columns=[*keys[:3], "zeta", "alpha", "distance"])


def choose(trials: pd.DataFrame) -> tuple[str, dict[str, Reading]]:
    """The one mislabelling, and each data set's reading, with the least total distance."""
    table = distances(trials)
    best = table.loc[table.groupby(["mislabelling", "dataset"]).distance.idxmin()]
    mislabelling = str(best.groupby("mislabelling").distance.sum().idxmin())
    return mislabelling, {
        row["dataset"]: Reading(row["features"], row["zeta"], row["alpha"])
        for row in best[best["mislabelling"] == mislabelling].to_dict("records")
    }
