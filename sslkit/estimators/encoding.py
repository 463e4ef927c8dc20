"""Turn a table of numbers, categories, dates and free text into rows to measure distances on."""

import re
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_numeric_dtype
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from sslkit.arrays import Floats

MAX_LEVELS = 100
FEW_LEVELS = 20
# Chinese and Japanese put no spaces between words, so each of their characters is a token.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?"
MANY_TEXTS = 200
SAMPLE = 1_000


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a mixed DataFrame so that each column counts about equally in a distance.

    Numbers, dates and durations are standardised, and a gap takes its column's median. True and
    False are 1 and 0. A category is one-hot coded, with a gap as one more level; a level that
    ``fit`` did not keep is all zeros. It keeps the 100 commonest levels and, among more than 20,
    only those that recur. Columns of free text are joined, and become a TF-IDF row of unit length.

    A column of strings is free text if its values average two words or more, and it has over 200
    different values or most of them differ. The ``category`` dtype makes it a category regardless.

    Parameters
    ----------
    standardise : bool
        Whether to standardise numbers. Dates always are.
    embed : callable or None
        Maps a list of texts to an array with a row for each, in place of TF-IDF. The array is
        scaled to a total variance of 1.

    Attributes
    ----------
    kinds_ : list of str
        For each column: "number", "flag", "date", "category" or "text"; or, for one that is left
        out, "empty" or "id" (single words, none of which recurs).

    Examples
    --------
    >>> import pandas as pd
    >>> from sslkit.estimators.encoding import TableEncoder
    >>> table = pd.DataFrame({"mass": [2.0, 4.0], "island": ["Dream", "Biscoe"]})
    >>> TableEncoder().fit_transform(table)
    array([[-1.,  0.,  1.],
           [ 1.,  1.,  0.]])
    """

    def __init__(
        self, *, standardise: bool = True, embed: Callable[[list[str]], Any] | None = None
    ) -> None:
        self.standardise = standardise
        self.embed = embed

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn each column's kind, scale, levels or vocabulary."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None, **_: Any) -> Any:
        """Fit, and return the rows: a CSR array if they hold TF-IDF, and otherwise dense."""
        columns = self._columns(X, reset=True)
        self.kinds_ = [column_kind(column) for column in columns]
        self._names = [str(column.name) for column in columns]
        if set(self.kinds_) <= {"empty", "id"}:
            raise ValueError("X has no feature: every column is empty, or names its rows.")
        self._codes: dict[int, Any] = {}
        for place, (kind, column) in enumerate(zip(self.kinds_, columns, strict=True)):
            if kind == "category":
                self._codes[place] = _levels(column)
            elif kind in ("number", "flag", "date"):
                values = _numbers(column, kind)
                median, centre, scale = float(np.nanmedian(values)), 0.0, 1.0
                if kind == "date" or (kind == "number" and self.standardise):
                    scaler = StandardScaler().fit(np.nan_to_num(values, nan=median)[:, None])
                    centre, scale = scaler.mean_[0], scaler.scale_[0]
                self._codes[place] = median, centre, scale
        return self._rows(columns, fitting=True)

    def transform(self, X: pd.DataFrame) -> Any:
        """Encode rows that have the fitted columns."""
        check_is_fitted(self)
        return self._rows(self._columns(X, reset=False), fitting=False)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A name for each column of the encoded rows."""
        check_is_fitted(self)
        names = []
        for place, code in self._codes.items():
            name = self._names[place]
            names += [f"{name}={v}" for v in code] if self.kinds_[place] == "category" else [name]
        if "text" in self.kinds_ and self.embed:
            names += [f"text {number + 1}" for number in range(self._width - len(names))]
        elif "text" in self.kinds_:
            names += [f"word={word}" for word in self._words.get_feature_names_out()]
        return np.array(names, dtype=object)

    def _columns(self, X: Any, *, reset: bool) -> list[pd.Series]:
        table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        validate_data(self, table, reset=reset, skip_check_array=True)
        return [column for _, column in table.items()]

    def _rows(self, columns: list[pd.Series], *, fitting: bool) -> Any:
        blocks = [np.empty((len(columns[0]), 0))]
        for place, code in self._codes.items():
            if self.kinds_[place] == "category":
                level = code.get_indexer(_values(columns[place]))
                blocks.append(level[:, None] == np.arange(len(code)))
            else:
                median, centre, scale = code
                values = np.nan_to_num(_numbers(columns[place], self.kinds_[place]), nan=median)
                blocks.append((values[:, None] - centre) / scale)
        prose = [_values(c) for c, kind in zip(columns, self.kinds_, strict=True) if kind == "text"]
        texts = [" ".join(map(str, parts)).strip() for parts in zip(*prose, strict=True)]
        if prose and not self.embed:
            if fitting:
                # A word of one text links no two, but a few texts may have no other kind.
                least = 2 if len(set(texts)) > MANY_TEXTS else 1
                self._words = TfidfVectorizer(token_pattern=TOKEN, sublinear_tf=True, min_df=least)
            words = self._words.fit_transform(texts) if fitting else self._words.transform(texts)
            return sparse.csr_array(sparse.hstack([sparse.csr_array(np.hstack(blocks)), words]))
        if prose and self.embed:
            vectors = np.asarray(self.embed(texts), dtype=float)
            if fitting:  # Some models put all texts close together.
                self._spread = np.sqrt(vectors.var(axis=0).sum()) or 1.0
            blocks.append(vectors / self._spread)
        rows = np.hstack(blocks)
        self._width = rows.shape[1]
        return rows


def column_kind(column: pd.Series) -> str:
    """How :class:`TableEncoder` reads a column."""
    if is_numeric_dtype(column) and column.dtype.kind != "b":
        return "number" if column.notna().any() else "empty"
    present = column.dropna()
    if isinstance(column.dtype, pd.CategoricalDtype) and len(present):
        return "category"
    inferred = infer_dtype(present)
    if inferred == "boolean" and len(present):
        return "flag"
    if inferred.startswith(("date", "timedelta", "period")) and len(present):
        return "date"
    distinct = pd.Series(_values(present).unique()).astype(str)
    distinct = distinct[distinct != ""].sort_values()
    if distinct.empty:
        return "empty"
    sample = distinct.iloc[:: -(-len(distinct) // SAMPLE)]
    if all(pd.to_numeric(part, errors="coerce").notna().all() for part in (sample, distinct)):
        return "number"
    if distinct.str.fullmatch(ISO_DATE).all() and _dates(distinct, "coerce").notna().all():
        return "date"
    words = np.mean([len(re.findall(rf"[{UNSPACED}]|[^\s{UNSPACED}]+", text)) for text in sample])
    lettered = sample.str.contains(rf"[^\W\d]{{2}}|[{UNSPACED}]", flags=re.UNICODE).any()
    varied = len(distinct) > min(MANY_TEXTS, max((_values(present) != "").sum() / 2, 2))
    if varied and words >= 2 and lettered:
        return "text"
    return "category" if (_levels(column) != "").any() else "id"


def _values(column: pd.Series) -> pd.Series:
    """Hashable values, with "" for a gap."""
    values = column.astype(object).where(column.notna(), "")
    return values if column.dtype != object or infer_dtype(values) == "string" else values.map(_key)


def _key(value: Any) -> Any:
    return value if pd.api.types.is_hashable(value) else str(value)


def _levels(column: pd.Series) -> pd.Index:
    counts = _values(column).value_counts()
    if len(counts) > FEW_LEVELS:
        counts = counts[counts > 1]
    # Ties go by name, so that the order of the rows does not matter.
    ranked = sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
    return pd.Index([level for level, _ in ranked[:MAX_LEVELS]], dtype=object)


def _dates(column: pd.Series, errors: Any = "raise") -> pd.Series:
    return pd.to_datetime(column, format="ISO8601", utc=True, errors=errors)


def _numbers(column: pd.Series, kind: str) -> Floats:
    """The values as floats, with NaN for a gap. Dates and durations are in seconds."""
    try:
        if kind != "date":
            if not is_numeric_dtype(column):
                column = pd.to_numeric(_values(column).replace("", np.nan))
        elif infer_dtype(column).startswith("timedelta"):
            column = pd.to_timedelta(column).dt.total_seconds()
        else:
            if isinstance(column.dtype, pd.PeriodDtype):
                column = column.dt.to_timestamp()
            column = (_dates(column) - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"Column {column.name!r} held a {kind} in fit: {error}") from error
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} contains infinity. Make it a number or a gap.")
    return values
