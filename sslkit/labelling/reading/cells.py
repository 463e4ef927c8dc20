"""Turn a text table, a workbook or a Parquet file into rows of text, interpreting nothing."""

import csv
import glob
import json
import re
from collections import Counter
from io import StringIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CellError, load_workbook

from sslkit.labelling.reading.contents import Contents, folded, quoted
from sslkit.labelling.reading.options import ReadOptions
from sslkit.limits import refuse_past

type Rows = list[list[str]]

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Every cell is held as an object, at some 20 (text) to 100 (compressed) times the file's size.
MAX_TEXT_BYTES, MAX_PACKED_BYTES = 200_000_000, 40_000_000
MAX_PARQUET_CELLS = 40_000_000
HEAD = 50  # the rows that show a table's form
PROSE_SHEET = r"read ?me|notes?|info|about|(data )?dictionary|codebook|legend|metadata"
UNCALCULATED = "#UNCALCULATED!"


def read_cells(path: Path, options: ReadOptions, contents: Contents) -> Rows:
    """The rows of a table, in any of the formats."""
    suffix = path.suffix.lower()
    reader = _workbook if suffix in WORKBOOKS else _parquet if suffix == ".parquet" else _text
    if reader is not _parquet:
        _refuse_large(path.stat().st_size, MAX_TEXT_BYTES if reader is _text else MAX_PACKED_BYTES)
    return reader(path, options, contents)


def _refuse_large(size: int, limit: int, unit: str = "bytes") -> None:
    advice = "Save the features and labels as arrays in an .npz file."
    refuse_past(size, limit, what="The reader of such tables", unit=unit, alternative=advice)


def _text(path: Path, options: ReadOptions, contents: Contents) -> Rows:
    raw = path.read_bytes()
    try:
        encoding = json.detect_encoding(raw) if options.encoding == "auto" else options.encoding
        text = raw.decode(str(encoding)).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} cannot be read as {encoding} ({error}). Set encoding: Excel saves 'CSV' "
            "as 'cp1252' in western Europe and America, and as 'gbk' in China."
        ) from error
    csv.field_size_limit(MAX_TEXT_BYTES)

    def split(text: str, mark: str, strict: bool = False) -> Any:
        lines = StringIO(text, newline="")
        return csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)

    def agreement(mark: str) -> int:
        sample = split(text[:100_000], mark)
        widths = Counter(len(row) for row in sample if row and row[0] not in ("#", "%"))
        rows = max((count for width, count in widths.items() if width > 1), default=0)
        # Spaces and commas also stand in plain lines of text, but not equally often in each.
        share = 0.9 if mark == " " else 0.5 * (path.suffix.lower() != ".csv")
        return rows if rows >= share * widths.total() else 0

    # A tie goes to the mark that is least likely to stand inside a value.
    marks = "\t;|," + " " * (path.suffix.lower() not in (".csv", ".tsv"))
    best = max(marks, key=agreement)
    one_column = "," if path.suffix.lower() == ".csv" else "\t"
    contents.separator = options.delimiter or (best if agreement(best) else one_column)
    # Tab-separated files are often written with no quoting, so a lone quotation mark is text.
    reader = split(text, contents.separator, strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        lines = [line.split("\t") for line in re.split(r"\r\n?|\n", text)]
        if contents.separator == "\t" and len({len(row) for row in lines if any(row)}) == 1:
            return lines
        raise ValueError(
            f"Line {reader.line_num} of {path.name} cannot be split at {contents.separator!r} "
            f"({error}). Set separator, or mend the quotation marks on or above that line."
        ) from error


def _parquet(path: Path, options: ReadOptions, contents: Contents) -> Rows:
    import duckdb

    try:
        connection = duckdb.connect()  # Older versions close it unless it is held.
        table = connection.read_parquet(glob.escape(str(path.resolve())))
        _refuse_large(table.shape[0] * table.shape[1], MAX_PARQUET_CELLS, "cells")
        rows = table.project("coalesce(COLUMNS(*)::VARCHAR, '')").fetchall()
    except duckdb.Error as error:
        raise ValueError(f"{path.name} is not a Parquet file, or is damaged: {error}") from error
    return [table.columns, *map(list, rows)]


def _workbook(path: Path, options: ReadOptions, contents: Contents) -> Rows:
    try:
        book, merges = load_workbook(path), path.suffix.lower() != ".ods"
        sheets = {n: book.get_sheet_by_name(n, load_merged_cells=merges) for n in book.sheet_names}
        sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    except CalamineError as error:
        raise ValueError(
            f"{path.name} is not a workbook, or is damaged or protected by a password ({error})."
        ) from error
    if not sheets:
        raise ValueError(f"{path.name} is empty.")
    names = [name for name in sheets if str(options.sheet) in ("", name)]
    names = [name for name in names if not re.fullmatch(PROSE_SHEET, folded(name))] or names
    names = [name for name in names if sheets[name].width > 1] or names
    label = folded(options.label_column)
    heads = {name: sheets[name].to_python(nrows=HEAD) for name in names}
    names = [n for n in names if any(label in map(folded, row) for row in heads[n])] or names
    if len(names) != 1:
        cause = "has several sheets" if names else f"has no sheet {options.sheet!r} with data"
        raise ValueError(f"{path.name} {cause}. Set sheet to one of {quoted([*sheets])}.")
    if len(sheets) > 1:
        contents.notes.append(f"Read the sheet {names[0]!r}, of {quoted([*sheets])}.")
    sheet = sheets[names[0]]
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_as_text(value) for value in row] for row in values]
    for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    for number, column in _uncalculated(path, names[0]):
        if number < len(rows) and rows[number][column : column + 1] in ([""], ["0"]):
            rows[number][column] = UNCALCULATED
    return rows


def _uncalculated(path: Path, sheet: str) -> list[tuple[int, int]]:
    """The formulas of a workbook that a program wrote, whose results are mere placeholders."""
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        parts = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
    if b'fullCalcOnLoad="1"' not in parts or b"</f>" not in parts:
        return []
    import openpyxl

    with path.open("rb") as file:
        cells = openpyxl.load_workbook(file, read_only=True)[sheet].iter_rows()
        return [(c.row - 1, c.column - 1) for row in cells for c in row if c.data_type == "f"]


def _as_text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
