"""Read a column of text as the numbers, dates or words that people meant."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sslkit.labelling.reading.contents import Contents, tidy
from sslkit.labelling.reading.options import ReadOptions, listed

ERRORS = {"#n/a", "#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!", "#spill!"}
MISSING = {"", "na", "n/a", "nan", "nat", "<na>", "null", "none", "unknown", "?", "-", "–", "."}
MISSING |= ERRORS | {"--", "—", "missing", "inf", "-inf", "infinity", "-infinity"}
LEVELS = {"none", "unknown"}  # gaps among numbers, but values of a category
SIGNS = r"[$€£¥%]"
NUMERIC = re.compile(rf"[-+−(]?{SIGNS}? ?[-−]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?{SIGNS}?[-)]?", re.I)
CLOCK = r"(?:[ T,]+\d\d?:\d\d.*)?"
DAY_AND_MONTH = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d\d){{1,2}}{CLOCK}")
DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|(\d\d?[- ][a-z]{{3,9}}|[a-z]{{3,9}} \d\d?),?[- ]\d+){CLOCK}",
    re.I,
)
PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
FLAGS = {"true": True, "false": False, "yes": True, "no": False}


def typed(cells: pd.DataFrame, options: ReadOptions, contents: Contents) -> pd.DataFrame:
    """Give each column its type. A column that could be read in two ways becomes a problem."""
    readings = {name: _readings(cells[name], options) for name in cells}
    shown = {mark for name in cells if len(readings[name][1]) == 1 for mark in readings[name][1]}
    shown -= {""}
    contents.decimal = "," if shown == {","} else "."
    columns = {}
    for name, (words, numbers) in readings.items():
        if not numbers:
            columns[name] = _words(words, options, contents)
            continue
        # A workbook's own numbers have a point, whatever its columns of text have.
        commas = len(numbers) > 1 and words.str.contains(",").any()
        mark = contents.decimal if contents.separator or commas else "."
        unsure = contents.separator == ";" or (commas and contents.separator != ",")
        if len(numbers) > 1 and len(shown) != 1 and unsure:
            row = words.index[numbers["."].fillna(0) != numbers[","].fillna(0)][0]
            contents.problems.append(
                f"The mark in {words[row]!r} (row {row} of column {name!r}) may separate thousands "
                "or decimals. Set decimal='.' or decimal=','."
            )
        columns[name] = numbers.get(mark, next(iter(numbers.values())))
    return pd.DataFrame(columns, index=cells.index)


def each_distinct(cells: pd.Series, function: Callable[[str], Any]) -> pd.Series:
    """``cells.map(function)``, with one call for each different cell."""
    codes, distinct = pd.factorize(cells)
    values = np.array([function(cell) for cell in distinct], dtype=object)
    return pd.Series(values[codes], cells.index, object, cells.name)


def _readings(cells: pd.Series, options: ReadOptions) -> tuple[pd.Series, dict[str, pd.Series]]:
    """The tidied cells, and their numbers under each decimal mark that reads them all.

    The mark is "" where it makes no difference.
    """
    codes, distinct = pd.factorize(cells.to_numpy())
    plain = pd.Series(pd.to_numeric(distinct, errors="coerce")[codes], cells.index, float)
    odd = ~np.isfinite(plain)
    if not odd.any() and "." not in "".join(distinct):  # A table may have thousands like this.
        return cells, {"": plain}
    words = cells.mask(odd, each_distinct(cells[odd], _cleaned))
    left = odd & ~each_distinct(words, str.casefold).isin(MISSING) if odd.any() else odd
    plain, pointed = plain.mask(odd), "." in "".join(cells[~odd])
    if odd.all() and not left.any():
        return words, {}
    mark = {",": ".", ".": ","}.get(options.thousands, "auto")
    mark = mark if options.decimal == "auto" else options.decimal
    # One unit after every number, as in "12 kg", is no part of the numbers.
    unit = re.search(r"(?<=\d) ?[^\W\d_][^\d\s]*$", words.iloc[left.argmax()])
    suffix = unit[0] if unit and odd.all() and words[left].str.endswith(unit[0]).all() else ""
    numbers = {}
    for decimal in ".,":
        read = left | (~odd if decimal == "," and pointed else False)
        if (values := _numbers(words[read], decimal, suffix)) is not None:
            numbers[decimal] = plain.mask(read, values)
    if len(numbers) == 2 and (mark in numbers or numbers["."].equals(numbers[","])):
        return words, {"": numbers.get(mark, numbers["."])}
    return words, numbers


def _cleaned(cell: str) -> str:
    return tidy(unicodedata.normalize("NFKC", cell))


def _numbers(cells: pd.Series, decimal: str, suffix: str) -> pd.Series | None:
    group = "[,'’ ]" if decimal == "." else "[.'’ ]"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}}"
    number = rf"(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?\d\d?)?"
    written = re.compile(rf"[-+−]?(?:{SIGNS} ?[-−]?)?{number}(?: ?{SIGNS})?|\({SIGNS}?{number}\)")
    plain = str.maketrans(dict.fromkeys(",.'’ $€£¥%)", "") | {decimal: ".", "−": "-", "(": "-"})
    values = []
    for cell in cells:
        text = cell.strip().removesuffix(suffix)
        text = f"-{text[:-1]}" if text.endswith("-") else text  # as ledgers write
        if not written.fullmatch(text):
            return None
        values.append(float(text.translate(plain)))
    return pd.Series(values, cells.index, float)


def _words(words: pd.Series, options: ReadOptions, contents: Contents) -> pd.Series:
    """Dates, True and False, or strings with one spelling for each category."""
    lowered = each_distinct(words, lambda word: word.strip().casefold())
    present = words[~lowered.isin(MISSING)]
    distinct = present.drop_duplicates()
    if present.empty:
        return words.where(lowered.isin(LEVELS))
    if lowered[distinct.index].isin(FLAGS).all():
        return lowered.map(FLAGS).astype("boolean")
    if all(re.fullmatch(r"\d\d?(:[0-5]\d){1,2}", word) for word in distinct):
        return pd.to_timedelta(present.where(present.str.len() > 5, present + ":00")).reindex(
            words.index
        )
    pairs = [DAY_AND_MONTH.fullmatch(word) for word in distinct]
    dated = np.array([bool(p or DATE.fullmatch(w)) for p, w in zip(pairs, distinct, strict=True)])
    if dated.all():
        dates = _dates(distinct, [pair for pair in pairs if pair], options, contents)
        if dates.notna().mean() > 0.9:
            return words.map(dict(zip(distinct, dates, strict=True)))
    numeric = np.array([bool(NUMERIC.fullmatch(word)) for word in distinct])
    for kind, fits in {"date": dated, "number": numeric}.items():
        stray = distinct[~fits]
        # Among a few values, one that recurs is a level, like the "3+" of 0, 1, 2 and 3+.
        levels = len(distinct) <= 12 and present.isin(stray).sum() > len(stray)
        if fits.sum() > 2 and len(stray) <= max(1, len(distinct) / 10) and not levels:
            if stray.empty:
                stray = distinct[distinct.str.contains(r"\d[.,].*[.,]|,")]
            if len(stray) and len(stray) < len(distinct):
                _report_stray(stray, kind, options, contents)
    # Case tells short codes apart, as in the genotypes AA and Aa.
    keys = each_distinct(words, lambda w: w.casefold().translate(PLAIN).rstrip(".") if w[2:] else w)
    ordered = words.sort_values(ascending=False)
    spelling = dict(zip(keys[ordered.index], ordered, strict=True))  # the least one stays
    return each_distinct(keys, spelling.__getitem__).mask(lowered.isin(MISSING - LEVELS))


def _report_stray(stray: pd.Series, kind: str, options: ReadOptions, contents: Contents) -> None:
    kept = [name.casefold() for name in listed(options.keep_columns)]
    if not {"*", str(stray.name).casefold()} & {*kept}:
        more = f", and {len(stray) - 1} more like it" if len(stray) > 1 else ""
        contents.problems.append(
            f"Row {stray.index[0]} of column {stray.name!r} holds {stray.iloc[0][:60]!r}{more}, "
            f"which is not a {kind} like the rest. Correct it, add the row to skip_rows, or add "
            "the column to ignore_columns, or to keep_columns to read it as categories."
        )


def _dates(
    distinct: pd.Series, pairs: list[re.Match[str]], options: ReadOptions, contents: Contents
) -> pd.Series:
    day_first = any(int(pair[1]) > 12 or pair[2] == "." for pair in pairs)
    month_first = any(int(pair[3]) > 12 for pair in pairs)
    if options.dates != "auto":
        day_first = options.dates == "day-first"
    elif day_first == month_first and (twofold := [p[0] for p in pairs if int(p[1]) != int(p[3])]):
        contents.problems.append(
            f"The date {twofold[0]!r} in column {distinct.name!r} may start with the day or the "
            "month. Set dates='day-first' or dates='month-first'."
        )
    iso = pd.to_datetime(distinct, format="ISO8601", errors="coerce", utc=True)
    rest = distinct[iso.isna()]
    others = pd.to_datetime(rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return pd.concat([iso.dropna(), others]).reindex(distinct.index) if len(rest) else iso
