"""Sort a table's columns into labels, ids and features, refusing whatever is in doubt."""

import re

import numpy as np
import pandas as pd

from sslkit.datasets.own.contents import Contents, quoted
from sslkit.datasets.own.layout import as_table, columns_named
from sslkit.datasets.own.options import ReadOptions, listed

MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", ".", "#n/a"}
NUMBER_STYLES = [(".", ""), (",", ""), (".", ","), (",", "."), (",", " "), (".", " "), (".", "'")]
CELLS_TO_TRY_A_STYLE_ON = 10_000
SPREADSHEET_ERROR = r"#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)"
TOTAL = r"(?i)(?:.+ total|sub-?totals?)\W*"
SUMMARY = r"(?i)(?:totals?|totale|sum|summe|gesamt|mean|average|median|合计|总计)\W*"
UNNAMED = r"column [A-Z]+|Unnamed: \d+"
ID_WORDS = "id|uid|index|idx|key|code|no|nr|num|number|serial|row|subject|patient|participant"
# In fewer rows than this, whole-number measurements often all differ by chance.
FEWEST_ROWS_TO_SUSPECT_IDS = 10


def table_contents(rows: list[list[str]], options: ReadOptions) -> Contents:
    """Read a table's cells. Every feature is a column of numbers that does not look like an id."""
    table = as_table(rows, options)
    label = columns_named(table, [options.label_column], "label_column")[0]
    ids = columns_named(table, [options.id_column], "id_column") or [
        name for name in table.columns if name.casefold() == "id"
    ]
    ignored = columns_named(table, options.ignore_columns, "ignore_columns")
    others = [name for name in table.columns if name not in (label, *ids, *ignored)]
    wordy = [name for name in others if not any(re.search(r"\d", cell) for cell in table[name])]
    names = [name for name in others if name not in wordy]
    if not names:
        raise ValueError(
            "The table has no column of numbers to use as a feature. Text is never one: "
            "code each category as a column of 0 and 1."
        )

    numbers = table[names].apply(_numbers, args=(options.decimal, options.thousands))
    if options.keep_rows != "*":
        _refuse_totals(table, numbers, options)
    _refuse_text(table, numbers, options)
    _refuse_rows_without_numbers(numbers)
    _refuse_doubtful_points(table[names], options)
    _refuse_ids(table, numbers, options)
    _refuse_error_labels(table[label], options)

    keys: dict[str, list[str] | list[int]] = {"row": table.index.tolist()}
    keys |= {("input row" if name == "row" else name): table[name].tolist() for name in ids}
    notes = [f"Features: {quoted(names, most=40)}."]
    if wordy:
        notes.append(f"Left out, since they hold no numbers: {quoted(wordy)}.")
    if not ids:
        notes.append("Rows go by their number. Set id_column to carry ids to the output.")
    features = numbers.to_numpy(dtype=float)
    return Contents(features, names, table[label].tolist(), keys, "standard", notes=notes)


def _numbers(cells: pd.Series, decimal: str, thousands: str) -> pd.Series:
    """The cells as numbers, and NaN for any that is not written as the user said."""
    point = re.escape(decimal)
    group = r"\s" if thousands == " " else re.escape(thousands)
    whole = rf"[0-9]+|[0-9]{{1,3}}(?:{group}[0-9]{{3}})+" if thousands else "[0-9]+"
    number = re.compile(rf"[-+−]?(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?\d+)?")
    plain = str.maketrans(dict.fromkeys(",.' \xa0\u202f\u2009", "") | {decimal: ".", "−": "-"})
    values = [float(cell.translate(plain)) if number.fullmatch(cell) else np.nan for cell in cells]
    return pd.Series(values, index=cells.index)


def _refuse_totals(table: pd.DataFrame, numbers: pd.DataFrame, options: ReadOptions) -> None:
    totals: set[int] = set()
    for name in table.columns:
        cells = table[name][numbers[name].isna()] if name in numbers else table[name]
        # A word that recurs, such as the "average" of poor, average and good, is a category.
        once = cells.drop_duplicates(keep=False)
        totals.update(cells.index[cells.str.fullmatch(TOTAL)])
        totals.update(once.index[once.str.fullmatch(SUMMARY)])
    last, above = numbers.iloc[-1].dropna(), numbers.iloc[:-1]
    is_sum = np.allclose(last, above[last.index].sum(), rtol=1e-3, atol=0)
    if is_sum and (above[last.index] != 0).sum().max() > 2 and last.any():
        totals.add(table.index[-1])
    if found := sorted(totals - {int(number) for number in listed(options.keep_rows)}):
        rows = ", ".join(map(str, found))
        raise ValueError(
            f"Row {rows} looks like a total or a summary. Add {rows} to skip_rows, "
            "or to keep_rows if it is data."
        )


def _refuse_text(table: pd.DataFrame, numbers: pd.DataFrame, options: ReadOptions) -> None:
    for name in numbers.columns:
        unread = table[name][numbers[name].isna()]
        text = unread[~unread.str.casefold().isin(MISSING)]
        if text.empty:
            continue
        row, cell = text.index[0], text.iloc[0]
        start = f"Row {row} of column {name!r} holds {cell!r}, which is not a number"
        # A style is offered only if it also reads the numbers that have been read so far.
        read = table[numbers.columns].to_numpy()[numbers.notna().to_numpy()]
        sample = pd.Series([*text, *read[:CELLS_TO_TRY_A_STYLE_ON]])
        styles = {
            decimal: f"decimal={decimal!r} and thousands={thousands!r}"
            for decimal, thousands in reversed(NUMBER_STYLES)  # so that the plainest is kept
            if _numbers(sample, decimal, thousands).notna().all()
        }
        if styles:
            raise ValueError(
                f"{start} under decimal={options.decimal!r} and thousands={options.thousands!r}. "
                f"Set {', or '.join(styles.values())}."
            )
        if cell.startswith("="):
            fix = "If it is a formula, open and save the file in a spreadsheet to calculate it"
        elif numbers[name].notna().any():
            fix = f"Correct the cell, or add {row} to skip_rows if the row is not data"
        else:
            fix = f"Set id_column={name!r} if it names the rows"
        raise ValueError(f"{start}. {fix}. To leave the column out, add it to ignore_columns.")


def _refuse_rows_without_numbers(numbers: pd.DataFrame) -> None:
    empty = numbers.index[numbers.isna().all(axis=1)]
    if len(empty):
        rows = ", ".join(map(str, empty[:20]))
        raise ValueError(
            f"Row {rows} holds no numbers, like a row of units or a note. Add {rows} to skip_rows."
        )


def _refuse_doubtful_points(cells: pd.DataFrame, options: ReadOptions) -> None:
    """Where semicolons separate fields, 1.234 is as likely to be a thousand as one."""
    if (options.delimiter, options.decimal, options.thousands) != (";", ".", ""):
        return
    pointed = [cell for cell in cells.to_numpy().ravel() if "." in cell]
    if pointed and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in pointed):
        raise ValueError(
            f"The point in {pointed[0]!r} may separate thousands. If so, set decimal=',' and "
            "thousands='.'; if it is a decimal point, set thousands=','."
        )


def _refuse_ids(table: pd.DataFrame, numbers: pd.DataFrame, options: ReadOptions) -> None:
    if options.keep_columns == "*":
        return
    kept = columns_named(table, options.keep_columns, "keep_columns")
    reasons = {
        name: reason
        for name in numbers.columns
        if name not in kept and (reason := _why_an_id(name, table[name], numbers[name].dropna()))
    }
    if reasons:
        (first, reason), *rest = reasons.items()
        also = f" So may {quoted([name for name, _ in rest])}." if rest else ""
        raise ValueError(
            f"Column {first!r} may be an id and not a measurement: {reason}.{also} Name it in "
            "id_column or ignore_columns, or in keep_columns ('*' for all) to use it as a feature."
        )


def _why_an_id(name: str, cells: pd.Series, values: pd.Series) -> str:
    if re.fullmatch(UNNAMED, name):
        return "it has no name"
    words = re.findall(r"[a-z]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if "id" in words:
        return "its name says so"
    if (values % 1 != 0).any():
        return ""
    if words and re.fullmatch(f"{ID_WORDS}|#", words[-1]):
        return "it has such a name, and holds whole numbers"
    if cells.str.fullmatch(r"0\d+").any():
        return "its numbers have leading zeros"
    counts = len(values) > 2 and (np.diff(values) == 1).all()
    if counts or (values.is_unique and len(values) >= FEWEST_ROWS_TO_SUSPECT_IDS):
        return "it holds a different whole number in every row"
    return ""


def _refuse_error_labels(labels: pd.Series, options: ReadOptions) -> None:
    errors = labels[labels.str.fullmatch(SPREADSHEET_ERROR) & (labels != options.unlabelled)]
    if not errors.empty:
        raise ValueError(
            f"The label in row {errors.index[0]} is the spreadsheet error {errors.iloc[0]}. "
            f"Correct it, or set unlabelled={errors.iloc[0]!r} if it means that there is no label."
        )
