"""Read a label vector in which some rows are unlabelled."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionDtype
from sklearn.utils.validation import column_or_1d

from sslkit.arrays import Mask

# What ``astype(str)`` makes of missing values, apart from None.
SPELT_GAPS = ["nan", "<NA>", "NaT"]


def given_labels(
    y: ArrayLike | None, unlabelled: object, known: ArrayLike = (), *, allow_none: bool = False
) -> tuple[NDArray[Any], Mask]:
    """Return the labels that are given, and the mask of their rows.

    A row is unlabelled if it holds the marker ``unlabelled``, a missing value or an empty string.
    A value that could be either a gap or a class is refused, unless it is a ``known`` class.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    values, classes = _as_vector(y), np.asarray(known).tolist()
    missing, marked = pd.isna(values), _holds(values, _spellings(unlabelled))
    # Missing values that are still missing show that y was never converted to text.
    maybe_converted = values.dtype.kind in "OU" and not missing.any()
    spelt = [gap for gap in SPELT_GAPS if maybe_converted and gap not in classes]
    missing |= _holds(values, ["", *spelt])
    labelled = ~(missing | marked)
    given = _of_one_kind(values[labelled])
    if not len(given) and not allow_none:
        raise ValueError(f"y has no labelled row: every entry is missing or {unlabelled!r}.")
    by_default = "-1.0" in _spellings(unlabelled)
    if maybe_converted and (by_default or pd.isna(unlabelled)) and "None" not in classes:
        _refuse_spelt_none(given)
    if by_default and not classes:
        _refuse_ambiguous_minus_one(given, both_gaps=bool(marked.any() and missing.any()))
    return given, labelled


def refuse_one_class(classes: NDArray[Any], y: ArrayLike, unlabelled: object) -> None:
    """Refuse labels of one class, which would give it to every row."""
    if len(classes) > 1:
        return
    if (
        "-1.0" in _spellings(unlabelled)
        and _holds(classes, [*_spellings(1), "+1"]).all()
        and _holds(_as_vector(y), _spellings(-1)).any()
    ):
        raise ValueError(
            "y holds only -1 and +1, and -1 marks unlabelled rows, so there is one class. If -1 "
            "is a class, choose another marker, as in unlabelled=0, or recode the classes."
        )
    raise ValueError(
        f"y has labels of only one class, {classes.tolist()[0]!r}, which every row would get. "
        "Label a row of another class too."
    )


def require_same_length(n_rows: int, n_labels: int) -> None:
    """Require a label or a gap for each row."""
    if n_rows != n_labels:
        raise ValueError(
            f"X and y have inconsistent lengths: {n_rows} rows and {n_labels} labels. "
            "y needs an entry for each row, labelled or not."
        )


def _of_one_kind(given: NDArray[Any]) -> NDArray[Any]:
    if given.dtype.kind == "O":
        is_text = [isinstance(label, str) for label in given]
        if any(is_text) and not all(is_text):
            raise ValueError("y mixes text and numbers as classes. Use one kind throughout.")
        given = given if all(is_text) else np.array(given.tolist())
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == given.round())).all():
        raise ValueError("Unknown label type: y is continuous or infinite, and must hold classes.")
    return given


def _refuse_spelt_none(given: NDArray[Any]) -> None:
    if _holds(given, ["None"]).any():
        raise ValueError(
            'y holds the text "None", which is also what astype(str) makes of a gap. If it marks '
            'unlabelled rows, pass unlabelled="None". If it is a class, pass unlabelled="", and '
            "mark the unlabelled rows with None or an empty string."
        )


def _refuse_ambiguous_minus_one(given: NDArray[Any], both_gaps: bool) -> None:
    if given.dtype.kind == "u" and (top := np.iinfo(given.dtype).max) in given:
        raise ValueError(
            f"y is {given.dtype} and holds {top}, which is what -1 becomes in that type. If it "
            f"marks unlabelled rows, pass unlabelled={top}. If it is a class, pass unlabelled=None."
        )
    if both_gaps and pd.to_numeric(pd.Series(pd.unique(given)), errors="coerce").notna().all():
        raise ValueError(
            "y holds both -1 and missing values, so -1 could be a class or mark unlabelled rows. "
            "If it is a class, pass unlabelled=None. If not, mark all unlabelled rows alike."
        )


def _holds(values: NDArray[Any], candidates: list[Any]) -> Mask:
    if values.dtype.kind in "OU":
        return pd.Series(values, dtype=object).isin(candidates).to_numpy()
    found = np.zeros(len(values), dtype=bool)
    for candidate in candidates:
        if isinstance(candidate, Real):
            found |= values == candidate
    return found


def _as_vector(y: Any) -> NDArray[Any]:
    """y as numbers, text or objects, with its classes and its gaps unchanged."""
    if hasattr(y, "to_pylist"):  # Arrow's own conversion fills the gaps of a dictionary column.
        y = y.to_pylist()
    elif isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return column_or_1d(_as_vector(y.iloc[:, 0])[:, None], warn=True)
    elif isinstance(getattr(y, "dtype", None), ExtensionDtype | np.dtypes.StringDType):
        y = y.tolist()  # A gap would turn whole numbers into floats.
    if isinstance(y, list | tuple):  # Text among them would turn numbers and NaN into text.
        y = np.array(y, dtype=object)
    elif np.ma.is_masked(y):
        y = np.where(y.mask, np.array(None), y.data)
    elif isinstance(y, np.ndarray) and y.dtype.kind == "S":
        y = np.char.decode(y, "utf-8")
    return column_or_1d(np.asarray(y), warn=True)


def _spellings(value: Any) -> list[Any]:
    """A marker, and the texts that it becomes when y is converted to text."""
    if pd.isna(value):
        return []
    return [value, str(value), *([str(float(value))] if isinstance(value, Real) else [])]
