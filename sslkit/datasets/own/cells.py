"""Turn a text table or an Excel sheet into rows of text, interpreting nothing."""

import csv
import re
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from openpyxl import load_workbook

from sslkit.datasets.own.contents import quoted
from sslkit.datasets.own.options import ReadOptions
from sslkit.limits import refuse_past

# Every cell is held as an object, at some 20 (text) to 100 (Excel) times the file's size.
MAX_TEXT_BYTES = 200_000_000
MAX_EXCEL_BYTES = 20_000_000


def text_cells(path: Path, options: ReadOptions) -> list[list[str]]:
    """The rows of a CSV or TSV file."""
    _refuse_large(path, MAX_TEXT_BYTES)
    try:
        with path.open(encoding=str(options.encoding), newline="") as file:
            lines = (line.removeprefix("\ufeff") for line in file)
            reader = csv.reader(
                lines, delimiter=options.delimiter, skipinitialspace=True, strict=True
            )
            return list(reader)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} cannot be read with encoding={options.encoding!r}. Set encoding: Excel "
            "saves 'CSV' as 'cp1252' in western Europe and America, and 'Unicode text' as 'utf-16'."
        ) from error
    except csv.Error as error:
        raise ValueError(
            f"Line {reader.line_num} of {path.name} cannot be split at {options.separator!r} "
            f"({error}). Set separator, or mend the quotation marks on or above that line."
        ) from error


def excel_cells(path: Path, options: ReadOptions) -> list[list[str]]:
    """The rows of one sheet of a workbook, with the saved result in place of each formula."""
    _refuse_large(path, MAX_EXCEL_BYTES)
    sheet = _sheet(path, str(options.sheet), data_only=False)
    formulas = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    if formulas:
        sheet = _sheet(path, sheet.title, data_only=True)
    rows = [[_as_text(cell, options.decimal) for cell in row] for row in sheet.iter_rows()]
    for formula in formulas:
        saved = sheet[formula.coordinate]
        if saved.value is None and saved.data_type == "n":
            # Never calculated, so a program wrote it. Read as blank, it would lose a label.
            rows[formula.row - 1][formula.column - 1] = str(formula.value)
    for merged in sheet.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _refuse_large(path: Path, limit: int) -> None:
    refuse_past(
        path.stat().st_size,
        limit,
        what=f"The reader of {path.suffix} files",
        unit="bytes",
        alternative="Save the features and labels as arrays in an .npz file.",
    )


def _sheet(path: Path, name: str, *, data_only: bool) -> Any:
    try:
        workbook = load_workbook(path, data_only=data_only)
    except (BadZipFile, KeyError) as error:
        raise ValueError(
            f"{path.name} is not an Excel workbook, or is damaged or protected by a password. "
            "Save it again as .xlsx or .csv, and set data_path to that file."
        ) from error
    filled = [sheet.title for sheet in workbook.worksheets if any(map(any, sheet.values))]
    if not filled:
        raise ValueError(f"{path.name} is empty.")
    if not name and len(filled) == 1:
        return workbook[filled[0]]
    if name not in filled:
        cause = f"has no sheet {name!r} with data" if name else "has several sheets"
        raise ValueError(f"{path.name} {cause}. Set sheet to one of {quoted(filled)}.")
    return workbook[name]


def _as_text(cell: Any, decimal: str) -> str:
    if cell.value is None:
        return ""
    if isinstance(cell.value, float):
        return str(cell.value).removesuffix(".0").replace(".", decimal)
    if cell.data_type == "n" and re.fullmatch("0+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # 7, shown as 007
    return str(cell.value)
