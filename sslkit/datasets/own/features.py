"""Make features fit to measure distances with: complete, finite and on one scale."""

import numpy as np
from sklearn.preprocessing import StandardScaler, normalize

from sslkit.arrays import Floats
from sslkit.datasets.own.contents import Contents
from sslkit.datasets.own.options import ReadOptions

SCALING_NOTES = {
    "standard": "Each feature is scaled to unit variance, so that its units do not matter",
    "unit-length": "Each row is scaled to unit length",
    "none": "The features keep their own scale",
}


def prepare_features(contents: Contents, options: ReadOptions) -> tuple[Floats, list[str]]:
    """Return the features that the methods will see, and notes on what was done to them."""
    X, notes = contents.features, []
    absent = ~np.isfinite(X)
    if absent.any():
        if options.missing == "refuse":
            row, column = np.argwhere(absent)[0]
            raise ValueError(
                f"{contents.feature_names[column]!r} has no finite value in {contents.place(row)} "
                f"({absent.sum():,} missing in all). Fill them in, or set missing='median'."
            )
        medians = np.ma.median(np.ma.masked_array(X, absent), axis=0)
        X = np.where(absent, np.ma.filled(medians, 0.0), X)
        notes.append(f"Missing values filled with their column's median: {absent.sum():,}.")
    if not np.ptp(X, axis=0).any():
        raise ValueError("Every row has the same features, so nothing tells the classes apart.")
    scaling = contents.scaling if options.scaling == "auto" else options.scaling
    if scaling == "standard":
        X = StandardScaler().fit_transform(X)
    elif scaling == "unit-length":
        X = normalize(X)
    return X, [*notes, f"{SCALING_NOTES[scaling]} (scaling={scaling!r})."]
