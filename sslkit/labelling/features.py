"""Turn what a reader found into rows to measure distances on, and say how."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler, normalize

from sslkit.arrays import Mask
from sslkit.datasets.folder import read_images
from sslkit.estimators.encoding import FEW_LEVELS, TableEncoder
from sslkit.labelling import embedding
from sslkit.labelling.reading.contents import Contents, quoted
from sslkit.labelling.reading.options import ReadOptions

# Wider arrays are pixels or embeddings, whose columns share one unit.
MOST_COLUMNS_TO_STANDARDISE = 100
KINDS = {
    "number": "Numbers",
    "flag": "True or false",
    "date": "Dates",
    "category": "Categories",
    "text": "Free text",
}
SCALINGS = {
    "standard": "Numbers are scaled to unit variance, so that their units do not matter",
    "unit-length": "Each row is scaled to unit length",
    "none": "Numbers keep their own scale",
}


def check_features(contents: Contents, options: ReadOptions, labelled: Mask) -> None:
    """Find the problems that need no encoding, and the columns that give the labels away."""
    features = contents.features
    if isinstance(features, list):
        return
    if isinstance(features, pd.DataFrame):
        contents.features = features = _without_leaks(features, contents, labelled)
        if features.shape[1] == 0 and not options.edges and not contents.problems:
            reasons = [note for note in contents.notes if note.startswith("Left out")]
            contents.problems.append(" ".join(["No column is left as a feature.", *reasons]))
        numbers = features.select_dtypes(float)
        absent, names = numbers.isna().to_numpy(), [*numbers.columns]
    elif hasattr(features, "toarray"):
        if not np.isfinite(features.data).all():
            contents.problems.append("The sparse features hold NaN or infinity. Fill them in.")
        return
    else:
        absent, names = ~np.isfinite(features), _numbered("feature", features)
    if absent.any() and options.missing == "refuse":
        row, column = np.argwhere(absent)[0]
        contents.problems.append(
            f"{names[column]!r} has no finite value in row {contents.keys['row'][row]} "
            f"({absent.sum():,} missing in all). Fill them in, or set missing='median'."
        )
    elif absent.any():
        contents.notes.append(f"Gaps filled with their column's median: {absent.sum():,}.")


def _without_leaks(table: pd.DataFrame, contents: Contents, labelled: Mask) -> pd.DataFrame:
    """A column that was filled in with the labels would flatter the held-out accuracy."""
    if 0 < labelled.sum() < len(labelled):
        filled = table.notna()
        leaks = table.columns[~filled[~labelled].any() & (filled[labelled].mean() > 0.5)]
        if 0 < len(leaks) < table.shape[1] and (~labelled).sum() > FEW_LEVELS:
            contents.notes.append(f"Left out as only labelled rows have them: {quoted([*leaks])}.")
            table = table.drop(columns=leaks)
    labels = pd.factorize(np.array(contents.labels, object)[labelled])[0]
    if len(labels) > FEW_LEVELS and (n_classes := labels.max() + 1) > 1:
        for name, column in table[labelled].items():
            codes = pd.factorize(column)[0]
            if len(set(codes)) == n_classes and (codes == labels).all():
                contents.notes.append(
                    f"{name!r} repeats the labels. If it was made from them, the held-out "
                    "accuracy means nothing: add it to ignore_columns."
                )
    return table


def encode_features(contents: Contents, options: ReadOptions) -> tuple[Any, list[str], Mask]:
    """The rows that the methods will see, their columns' names, and which rows had any data."""
    features = contents.features
    if isinstance(features, pd.DataFrame):
        if features.shape[1] == 0:
            return np.empty((len(contents.labels), 0)), [], np.zeros(len(contents.labels), bool)
        scaling = "standard" if options.scaling == "auto" else options.scaling
        X, names = _table(features, contents, options, standardise=scaling == "standard")
        has_data = features.notna().any(axis=1).to_numpy()
        if scaling != "unit-length" and features.select_dtypes(float).empty:
            return X, names, has_data
    else:
        X, names, has_data, scaling = (_photos if isinstance(features, list) else _array)(
            features, contents, options
        )
        scaling = scaling if options.scaling == "auto" else options.scaling
        if scaling == "standard":
            X = StandardScaler(with_mean=not hasattr(X, "toarray")).fit_transform(X)
    if abs(X.max(axis=0) - X.min(axis=0)).max() == 0:
        raise ValueError("Every row has the same features, so nothing tells the classes apart.")
    contents.notes.append(f"{SCALINGS[scaling]} (see scaling).")
    return normalize(X) if scaling == "unit-length" else X, names, has_data


def _table(
    table: pd.DataFrame, contents: Contents, options: ReadOptions, *, standardise: bool
) -> tuple[Any, list[str]]:
    model = embedding.choose_model(str(options.model), embedding.TEXT_MODEL)
    embed = partial(embedding.embed_texts, model=model) if model else None
    encoder = TableEncoder(standardise=standardise, embed=embed)
    X = encoder.fit_transform(table)
    kinds = np.array(encoder.kinds_)
    found = [kind for kind in KINDS if kind in kinds]
    contents.notes[:0] = [f"{KINDS[k]}: {quoted([*table.columns[kinds == k]], 30)}." for k in found]
    if "text" in found:
        contents.notes.append(_route("Texts", "counted as words (TF-IDF)", model, options))
    return X, encoder.get_feature_names_out().tolist()


def _photos(paths: list[Any], contents: Contents, options: ReadOptions) -> tuple[Any, ...]:
    model = embedding.choose_model(str(options.model), embedding.PHOTO_MODEL)
    side = options.image_size
    X = embedding.embed_photos(paths, model) if model else read_images(paths, side)
    contents.notes.append(_route("Images", f"read as {side} x {side} grey pixels", model, options))
    names = _numbered("feature" if model else "pixel", X)
    return X, names, np.ones(len(X), bool), "unit-length"


def _route(what: str, plainly: str, model: str, options: ReadOptions) -> str:
    if model:
        return f"{what} are embedded by {model} (see model)."
    hint = f" A pretrained model usually does far better: {embedding.INSTALL}"
    return f"{what} are {plainly}.{hint if options.model == 'auto' else ''}"


def _array(X: Any, contents: Contents, options: ReadOptions) -> tuple[Any, ...]:
    contents.notes.insert(0, f"Numbers: the {X.shape[1]:,} columns of {options.features_array!r}.")
    has_data, narrow = np.ones(X.shape[0], bool), X.shape[1] <= MOST_COLUMNS_TO_STANDARDISE
    if narrow or not hasattr(X, "toarray"):
        X = np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=float)
        if (absent := ~np.isfinite(X)).any():
            medians = np.ma.median(np.ma.masked_array(X, absent), axis=0)
            X, has_data = np.where(absent, np.ma.filled(medians, 0.0), X), ~absent.all(axis=1)
    return X, _numbered("feature", X), has_data, "standard" if narrow else "none"


def _numbered(word: str, X: Any) -> list[str]:
    return [f"{word} {number}" for number in range(1, X.shape[1] + 1)]
