"""Write a user's results to a new file, in which their text stays text."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pandas as pd

from sslkit.files import replacing

EXCEL_ROWS = 1_048_575
FORMULA = re.compile(r"(?![-+][0-9]+([.,][0-9]+)?$)[-+=@].+", re.DOTALL)


@dataclass(frozen=True)
class Output:
    """A file to be written. Unless ``overwrite``, it takes a numbered name if its own is taken."""

    path: Path
    overwrite: bool = False

    def write(self, fill: Callable[[Path], object]) -> Path:
        """Have ``fill`` write a path, and return the name that the file got."""
        target = self.path if self.overwrite else self._claim()
        try:
            with replacing(target) as scratch:
                fill(scratch)
        except BaseException:
            if not self.overwrite:
                target.unlink(missing_ok=True)
            raise
        return target

    def _claim(self) -> Path:
        """Creating a file exclusively is the one test that two runs cannot both pass."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        numbered = (self.path.with_stem(f"{self.path.stem}-{number}") for number in count(2))
        for name in chain([self.path], numbered):
            try:
                name.touch(exist_ok=False)
                break
            except FileExistsError:
                continue
        return name


def choose_output(
    sources: Sequence[Path],
    output: str,
    overwrite: bool = False,
    suffixes: tuple[str, ...] = (".xlsx", ".csv"),
) -> Output:
    """Check now that ``output``, by default ``<source>-labelled.xlsx``, can be written."""
    if not isinstance(overwrite, bool):
        raise ValueError(f"overwrite must be True or False, got {overwrite!r}.")
    target = Path(output or f"{sources[0].resolve().stem}-labelled.xlsx").expanduser()
    # Resolved, "new/../input.csv" is the input even before the folder "new" is made.
    resolved = target.resolve()
    if output and resolved.exists():
        if any(source.exists() and resolved.samefile(source) for source in sources):
            raise ValueError(f"{target} is the input, which is never overwritten.")
        if not overwrite and not resolved.is_dir():
            raise FileExistsError(f"{target} exists. Choose another name, or set overwrite=True.")
    if output and (target.suffix.lower() not in suffixes or resolved.is_dir()):
        raise ValueError(f"{output!r} must name a file that ends in {' or '.join(suffixes)}.")
    folder = next(parent for parent in resolved.parents if parent.exists())
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"{target} cannot be written in {folder}: {error.strerror}.") from error
    return Output(target, overwrite and bool(output))


def write_table(table: pd.DataFrame, output: Output, marks: tuple[str, str] = (",", ".")) -> Path:
    """Write an .xlsx file, or a .csv file with the separator and the decimal mark in ``marks``.

    A workbook marks cells as text, so it keeps every value exactly. CSV cannot, so there a text
    that a spreadsheet would run as a formula gets an apostrophe in front. A table too long for a
    sheet goes to a new .csv file.
    """
    if output.path.suffix.lower() == ".xlsx":
        if len(table) <= EXCEL_ROWS:
            return output.write(lambda path: _write_workbook(table, path))
        output = Output(output.path.with_suffix(".csv"))
    texts = table.select_dtypes(exclude="number")
    safe = table.assign(**{name: texts[name].map(_defused) for name in texts.columns})
    return output.write(
        lambda path: safe.rename(columns=_defused).to_csv(
            path,
            index=False,
            sep=marks[0],
            decimal=marks[1],
            quoting=csv.QUOTE_NONNUMERIC,
            encoding="utf-8-sig",  # without the mark, Excel garbles accents
        )
    )


def _defused(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("labels")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value.startswith(("=", "#", "+", "-", "@")):
            return None if value == "" else value
        # Left to itself, openpyxl would store a formula or an error.
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.number_format = "s", "@"
        return text

    for row in [table.columns, *table.astype(object).where(table.notna(), None).to_numpy()]:
        sheet.append([cell(value) for value in row])
    workbook.save(path)
