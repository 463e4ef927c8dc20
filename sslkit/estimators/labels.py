"""Read a label vector in which some rows are unlabelled."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionDtype
from sklearn.utils.validation import column_or_1d

from sslkit.arrays import Mask


def given_labels(y: ArrayLike | None, unlabelled: object) -> tuple[NDArray[Any], Mask]:
    """Return the labels that are given, and the mask of their rows.

    A row is unlabelled if it holds the marker ``unlabelled``, a missing value or an empty string.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    values = _as_vector(y)
    labelled = ~pd.isna(values)
    if values.dtype.kind in "OU":
        # An array of text has already spelt its missing values as "nan".
        blanks = ["", "nan"] if values.dtype.kind == "U" else [""]
        labelled &= (
            ~pd.Series(values, dtype=object).isin(blanks + _spellings(unlabelled)).to_numpy()
        )
    elif isinstance(unlabelled, Real):
        labelled &= values != unlabelled
    given = values[labelled]
    if not len(given):
        raise ValueError(f"y has no labelled row: every entry is missing or {unlabelled!r}.")
    if given.dtype.kind == "O":
        is_text = [isinstance(label, str) for label in given]
        if any(is_text) != all(is_text):
            raise ValueError("y mixes text and numbers as classes. Use one kind throughout.")
        given = given if all(is_text) else np.array(given.tolist())
    if given.dtype.kind == "f" and not (np.isfinite(given) & (given == given.round())).all():
        raise ValueError("Unknown label type: y is continuous or infinite, and must hold classes.")
    return given, labelled


def refuse_signs(given: NDArray[Any], y: ArrayLike, unlabelled: object) -> None:
    """Refuse y of -1 and +1 alone, which nearly always means two classes."""
    if (
        "-1.0" in _spellings(unlabelled)
        and pd.Series(given).isin([*_spellings(1), "+1"]).all()
        and pd.Series(_as_vector(y)).isin(_spellings(-1)).any()
    ):
        raise ValueError(
            "y holds only -1 and +1, and -1 marks unlabelled rows, so there is one class. If -1 "
            "is a class, choose another marker, as in unlabelled=0, or recode the classes."
        )


def _as_vector(y: Any) -> NDArray[Any]:
    """y as numbers, text or objects, with its classes and its gaps unchanged."""
    if isinstance(y, list | tuple):  # Text among them would turn numbers and NaN into text.
        y = np.array(y, dtype=object)
    elif np.ma.is_masked(y):
        y = np.where(y.mask, np.array(None), y.data)
    elif isinstance(getattr(y, "dtype", None), ExtensionDtype | np.dtypes.StringDType):
        y = y.astype(object)  # A gap would turn whole numbers into floats.
    elif isinstance(y, np.ndarray) and y.dtype.kind == "S":
        y = np.char.decode(y, "utf-8")
    return column_or_1d(np.asarray(y), warn=True)


def _spellings(value: Any) -> list[Any]:
    """A marker, and the texts that it becomes when y is converted to text."""
    if pd.isna(value):
        return []
    return [value, str(value), *([str(float(value))] if isinstance(value, Real) else [])]
