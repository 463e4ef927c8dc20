"""Read features and labels from the named arrays of an .npz or .mat file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from scipy import sparse

from sslkit.labelling.reading.contents import Contents, quoted, trimmed
from sslkit.labelling.reading.options import ReadOptions

ARRAY_FILES = (".npz", ".mat")
PICKLED = (
    "holds pickled objects, which are unsafe to load. Save it with .astype(float) or .astype(str)"
)
OPAQUE = (
    "MATLAB strings, categoricals and tables cannot be read: convert them with cellstr or double."
)


def load_arrays(path: Path, only: list[str] | None = None) -> dict[str, Any]:
    """Each array by name. In place of one that cannot be read stands the reason, as text."""
    from scipy.io import loadmat

    with path.open("rb") as file:
        try:
            if path.suffix.lower() == ".mat":
                arrays = loadmat(path, variable_names=only, spmatrix=False)
                return {name: array for name, array in arrays.items() if not name.startswith("__")}
            archive = NpzFile(file, allow_pickle=False)
            return {
                name: _unpickled(archive, name) for name in archive if name in (only or archive)
            }
        except Exception as error:  # a damaged file fails anywhere in its parser, in any way
            how = "numpy.savez" if path.suffix.lower() == ".npz" else "save(name, '-v7')"
            raise ValueError(f"{path.name} is damaged, or was not saved by {how}.") from error


def _unpickled(archive: NpzFile, name: str) -> Any:
    try:
        return archive[name]
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        return PICKLED


def array_contents(path: Path, options: ReadOptions, *, need_labels: bool) -> Contents:
    """Read a NumPy archive, or a MATLAB file of version 7 or earlier."""
    arrays = load_arrays(path)

    def array(option: str) -> Any:
        name = str(getattr(options, option))
        opaque = any(type(value).__name__ == "MatlabOpaque" for value in arrays.values())
        if name not in arrays or type(arrays[name]).__name__ == "MatlabOpaque":
            fix = OPAQUE if opaque else f"Set {option} from {quoted([*arrays])}."
            raise ValueError(f"{path.name} has no array {name!r}. {fix}")
        if isinstance(arrays[name], str):
            raise ValueError(f"{name!r} in {path.name} {arrays[name]}.")
        return arrays[name]

    def texts(option: str) -> list[str]:
        values = v.toarray() if hasattr(v := array(option), "toarray") else v
        if values.size != n_rows or n_rows not in values.shape:
            raise ValueError(
                f"{getattr(options, option)!r} has shape {values.shape}, but there are {n_rows:,} "
                f"rows of features. Set {option} to an array with one value a row; if samples are "
                "columns, transpose them."
            )
        return [_as_text(value) for value in values.ravel()]

    X = array("features_array")
    if X.dtype.kind not in "biuf" or X.ndim == 0 or 0 in X.shape:
        raise ValueError(f"{options.features_array!r} holds no real numbers. Set features_array.")
    n_rows = X.shape[0]
    X = sparse.csr_array(X, dtype=float) if hasattr(X, "toarray") else X.reshape(n_rows, -1)
    labelled = need_labels or options.labels_array in arrays or options.labels_array != "y"
    labels = texts("labels_array") if labelled else [""] * n_rows
    contents = Contents(X, labels, {"row": list(range(1, n_rows + 1))}, marker="-1")
    if options.id_column != "":
        contents.keys["id"] = texts("id_column")
    if "edges" in arrays and not options.edges:
        contents.notes.append(f"Left out the array 'edges'. To use it, set edges={path.name!r}.")
    if isinstance(X, np.ndarray) and n_rows > 2 and options.keep_columns != "*":
        contents.problems += [
            f"Column {column + 1} of {options.features_array!r} counts the rows, like an id. "
            "Remove it, or set keep_columns='*' to use it as a feature."
            for column in np.flatnonzero(np.all(np.diff(X[:1000] * 1.0, axis=0) == 1, axis=0))
        ]
    return contents


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):  # a MATLAB cell
        return " ".join(map(_as_text, value.ravel()))
    if isinstance(value, np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return trimmed(value.decode() if isinstance(value, bytes) else str(value))
