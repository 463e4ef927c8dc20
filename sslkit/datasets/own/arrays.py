"""Read features and labels from the named arrays of an .npz or .mat file."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from scipy.sparse import coo_array, issparse

from sslkit.datasets.own.contents import Contents, quoted, trimmed
from sslkit.datasets.own.options import ReadOptions
from sslkit.limits import refuse_past

# Wider arrays are pixels or embeddings, whose columns share one unit.
MOST_COLUMNS_TO_STANDARDISE = 100
MAX_SPARSE_CELLS = 250_000_000


def npz_contents(path: Path, options: ReadOptions) -> Contents:
    """Read a NumPy archive. Pickled arrays are refused, since loading one can run code."""
    try:
        with path.open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            return _contents(arrays, options)
    except (BadZipFile, zlib.error) as error:
        raise ValueError(f"{path.name} is damaged, or was not saved by numpy.savez.") from error


def mat_contents(path: Path, options: ReadOptions) -> Contents:
    """Read a MATLAB file of version 7 or earlier."""
    try:
        arrays = loadmat(path)
    except (NotImplementedError, MatReadError, ValueError, OSError, IndexError) as error:
        raise ValueError(
            f"{path.name} is damaged, or is not a MATLAB file of version 7 or earlier. "
            "Save it with save(name, '-v7')."
        ) from error
    return _contents({k: v for k, v in arrays.items() if not k.startswith("__")}, options)


def _contents(arrays: Mapping[str, Any], options: ReadOptions) -> Contents:
    X = _array(arrays, options.features_array, "features_array")
    if X.dtype.kind not in "biuf" or X.ndim == 0 or X.size == 0:
        raise ValueError(f"{options.features_array!r} holds no real numbers. Set features_array.")
    X = X.reshape(len(X), -1).astype(float)
    labels = _texts(arrays, options.labels_array, "labels_array", len(X))
    keys: dict[str, list[str] | list[int]] = {"row": list(range(1, len(X) + 1))}
    if options.id_column != "":
        keys["id"] = _texts(arrays, str(options.id_column), "id_column", len(X))
    counting = np.flatnonzero(np.all(np.diff(X[:1000], axis=0) == 1, axis=0))
    if counting.size and len(X) > 2 and options.keep_columns != "*":
        raise ValueError(
            f"Column {counting[0] + 1} of {options.features_array!r} counts the rows, like an id. "
            "Remove it, or set keep_columns='*' to use it as a feature."
        )
    names = [f"feature {number}" for number in range(1, X.shape[1] + 1)]
    scaling = "standard" if X.shape[1] <= MOST_COLUMNS_TO_STANDARDISE else "none"
    notes = [f"Features: the {X.shape[1]:,} columns of {options.features_array!r}."]
    return Contents(X, names, labels, keys, scaling, marker="-1", notes=notes)


def _array(arrays: Mapping[str, Any], name: str, parameter: str) -> np.ndarray:
    if name not in arrays:
        raise ValueError(f"There is no array {name!r}. Set {parameter} from {quoted([*arrays])}.")
    try:
        array = arrays[name]
    except ValueError as error:
        raise ValueError(
            f"{name!r} holds pickled Python objects, which are unsafe to load. "
            "Save it again with .astype(float) or .astype(str)."
        ) from error
    if not issparse(array):
        return np.asarray(array)
    matrix = coo_array(arrays[name])
    refuse_past(
        matrix.shape[0] * matrix.shape[1],
        MAX_SPARSE_CELLS,
        what="A sparse array, which is made dense,",
        unit="cells",
        alternative="Reduce its columns first, for example with TruncatedSVD.",
    )
    return matrix.toarray()


def _texts(arrays: Mapping[str, Any], name: str, parameter: str, n_rows: int) -> list[str]:
    values = _array(arrays, name, parameter)
    if values.size != n_rows or n_rows not in values.shape:
        raise ValueError(
            f"{name!r} has shape {values.shape}, but there are {n_rows:,} rows of features. Set "
            f"{parameter} to an array with one value a row; if samples are columns, transpose them."
        )
    return [_as_text(value) for value in values.ravel()]


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):  # a MATLAB cell
        return " ".join(map(_as_text, value.ravel()))
    if isinstance(value, np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return trimmed(value.decode() if isinstance(value, bytes) else str(value))
