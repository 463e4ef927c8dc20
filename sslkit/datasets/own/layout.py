"""Find the header and the data rows among a file's cells."""

import re
from collections import Counter

import pandas as pd
from openpyxl.utils import get_column_letter

from sslkit.datasets.own.contents import quoted, tidy, trimmed
from sslkit.datasets.own.options import Names, ReadOptions, listed

SEPARATORS = {",": ",", ";": ";", "\t": "tab", "|": "|"}
ROWS_SEARCHED_FOR_HEADER = 50


def as_table(rows: list[list[str]], options: ReadOptions) -> pd.DataFrame:
    """The data rows as text, indexed by row number. A column with no name is ``column A``."""
    skipped = {int(number) for number in listed(options.skip_rows)}
    filled = {
        number: [trimmed(cell) for cell in row]
        for number, row in enumerate(rows, start=1)
        if number >= options.header_row and number not in skipped and trimmed("".join(row))
    }
    if not filled:
        raise ValueError(f"The table is empty from header_row={options.header_row} on.")
    header = [tidy(name) for name in filled.pop(min(filled))]
    if _key(options.label_column) not in map(_key, header):
        raise ValueError(_why_no_label_column(rows, header, options))
    if not filled:
        raise ValueError("The table has a header but no rows of data.")

    _refuse_ragged(filled, header, options)
    names = [name or f"column {get_column_letter(i)}" for i, name in enumerate(header, start=1)]
    if repeated := [name for name, count in Counter(map(_key, names)).items() if count > 1]:
        raise ValueError(f"Several columns are named {quoted(repeated)}. Give each its own name.")
    cells = [(row + [""] * len(names))[: len(names)] for row in filled.values()]
    table = pd.DataFrame(cells, index=list(filled), columns=names, dtype=object)
    return table.loc[:, (table != "").any().to_numpy() | [bool(name) for name in header]]


def columns_named(table: pd.DataFrame, names: Names, parameter: str) -> list[str]:
    """The table's own spelling of the columns that a parameter names."""
    spelling = {_key(column): column for column in table.columns}
    wanted = [str(names)] if _key(names) in spelling else listed(names)
    if absent := [name for name in wanted if _key(name) not in spelling]:
        raise ValueError(
            f"There is no column {quoted(absent)}. "
            f"Set {parameter} from {quoted(list(table.columns))}."
        )
    return [spelling[_key(name)] for name in wanted]


def _key(name: object) -> str:
    return tidy(str(name)).casefold()


def _refuse_ragged(rows: dict[int, list[str]], header: list[str], options: ReadOptions) -> None:
    """A field too few or too many would shift values between columns."""
    named = max(i for i, name in enumerate(header, start=1) if name)
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    for number, row in rows.items():
        if len(row) < named or any(row[len(header) :]) or len(row) not in (width, len(header)):
            raise ValueError(
                f"Row {number} has {len(row)} fields, and the header has {len(header)}. If it is "
                f"not data, add {number} to skip_rows. Otherwise give it a field for each column, "
                f"with quotation marks round any value that holds {options.separator!r}."
            )


def _why_no_label_column(rows: list[list[str]], header: list[str], options: ReadOptions) -> str:
    """Name the parameters under which the label column would be found."""
    wanted = _key(options.label_column)
    start = f"The header has no column {str(options.label_column)!r}"
    if "\x00" in "".join(rows[0]):
        return f"{start}: the file looks like UTF-16. Set encoding, for example to 'utf-16-le'."
    for number, row in enumerate(rows[:ROWS_SEARCHED_FOR_HEADER], start=1):
        causes, fixes = [], []
        if wanted not in map(_key, row):
            line = options.delimiter.join(row)
            marks = [m for m in SEPARATORS if wanted in map(_key, re.split(f'[{m}"]', line))]
            if not marks:
                continue
            mark = SEPARATORS[max(marks, key=line.count)]
            causes.append(f"the fields are separated by {mark!r}")
            fixes.append(f"separator={mark!r}")
        if number != options.header_row:
            causes.append(f"the column names are in row {number}")
            fixes.append(f"header_row={number}")
        if causes:
            return f"{start}: {' and '.join(causes)}. Set {' and '.join(fixes)}."
    return (
        f"{start}. It holds {quoted(header)}. Set label_column to one of these; header_row, if "
        "the names are lower down; or separator, if they have not been split. If the table has no "
        "row of names, add one."
    )
