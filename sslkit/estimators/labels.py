"""Read a label vector in which some rows are unlabelled."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from sslkit.arrays import Mask


def given_labels(y: ArrayLike | None, unlabelled: object) -> tuple[NDArray[Any], Mask]:
    """Return the labels that are given, and the mask of their rows.

    A row is unlabelled if it holds the marker ``unlabelled``, a missing value or an empty string.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    # A list would otherwise turn its numbers and NaN into text, if it holds any text.
    values = column_or_1d(
        np.asarray(y, dtype=object if isinstance(y, list | tuple) else None), warn=True
    )
    labelled = ~pd.isna(values)
    markers = [""] if unlabelled is None else ["", unlabelled, str(unlabelled)]
    if values.dtype.kind in "OUS":
        labelled &= ~pd.Series(values, dtype=object).isin(markers).to_numpy()
    elif unlabelled is not None and not isinstance(unlabelled, str):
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
    if unlabelled == -1 and (given == 1).all() and pd.Series(np.ravel(y)).isin([-1]).any():
        raise ValueError(
            "y holds only -1 and +1, and -1 marks unlabelled rows, so there is one class. If -1 "
            "is a class, choose another marker, as in unlabelled=0, or recode the classes."
        )
