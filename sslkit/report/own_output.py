"""Write a user's results to a new file, in which their text stays text."""

import csv
import re
from itertools import count
from pathlib import Path

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell

from sslkit.datasets.own.options import ReadOptions
from sslkit.files import replacing
from sslkit.limits import refuse_past

EXCEL_ROWS = 1_048_575
FORMULA = re.compile(r"(?![-+][0-9]+([.,][0-9]+)?$)[-+=@].+", re.DOTALL)


def choose_output(source: Path, output: str, n_rows: int, overwrite: bool = False) -> Path:
    """Where to write: by default, a new ``<source>-labelled.xlsx`` in the current folder."""
    if not isinstance(overwrite, bool):
        raise ValueError(f"overwrite must be True or False, got {overwrite!r}.")
    if output:
        target = Path(output).expanduser()
    else:
        stem = f"{source.resolve().stem}-labelled"
        names = (Path(f"{stem}.xlsx" if n == 1 else f"{stem}-{n}.xlsx") for n in count(1))
        target = next(name for name in names if not name.exists())
    # Resolved, "new/../input.csv" is the input even before the folder "new" is made.
    resolved = target.resolve()
    if resolved.exists() and resolved.samefile(source):
        raise ValueError(f"{target} is the input, which is never overwritten. Change output_path.")
    if target.suffix.lower() not in (".xlsx", ".csv") or resolved.is_dir():
        raise ValueError(f"output_path must name an .xlsx or a .csv file, got {output!r}.")
    if resolved.exists() and not overwrite:
        raise FileExistsError(f"{target} exists. Change output_path, or set overwrite=True.")
    if target.suffix.lower() == ".xlsx":
        advice = "Set output_path to a .csv file."
        refuse_past(n_rows, EXCEL_ROWS, what="An Excel sheet", alternative=advice)
    return target


def write_results(results: pd.DataFrame, target: Path, options: ReadOptions) -> None:
    """Write an .xlsx file, or a .csv file with the separator and decimal mark of ``options``.

    A workbook marks cells as text, so it keeps every value exactly. CSV cannot, so there a text
    that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    with replacing(target) as scratch:
        if target.suffix.lower() == ".xlsx":
            _write_workbook(results, scratch)
        else:
            results.map(_defused).rename(columns=_defused).to_csv(
                scratch,
                index=False,
                sep=options.delimiter,
                decimal=options.decimal,
                quoting=csv.QUOTE_NONNUMERIC,
                encoding="utf-8-sig",  # without the mark, Excel garbles accents
            )


def _defused(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _write_workbook(results: pd.DataFrame, path: Path) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("labels")
    sheet.freeze_panes = "A2"

    def cell(value: str | float) -> Cell | float | None:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, value or None)
        text.data_type, text.number_format = "s", "@"
        return text

    for row in [tuple(results.columns), *results.itertuples(index=False)]:
        sheet.append([cell(value) for value in row])
    workbook.save(path)
