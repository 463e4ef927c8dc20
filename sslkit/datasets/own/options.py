"""What a user can say about their file. Each field is a parameter of the "your data" notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sslkit.estimators.parameters import require_choice, require_count

# papermill turns "-p sheet 2024" into a number, and passes a list as "a, b" or as YAML.
Name: TypeAlias = str | int | float
Names: TypeAlias = Name | Sequence[Name]

CHOICES = {
    "decimal": (".", ","),
    "thousands": ("", ",", ".", " ", "'"),
    "similar_labels": ("refuse", "merge", "keep"),
    "missing": ("refuse", "median"),
    "scaling": ("auto", "standard", "unit-length", "none"),
}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Column names match whatever their letter case.

    Parameters
    ----------
    label_column
        A table's column of labels.
    id_column
        The column or array of ids. By default, a table's column named ``id``, if it has one.
    ignore_columns
        Columns to leave out, as a list or as ``"date, batch"``.
    keep_columns
        Columns that look like ids but are measurements, or ``"*"`` for all.
    separator
        The character between a text table's fields, or ``"tab"``.
    decimal
        The decimal mark.
    thousands
        The thousands mark, if there is one.
    encoding
        A text table's encoding. A byte-order mark is dropped.
    sheet
        The sheet to read, if a workbook has several.
    header_row
        The row of column names. Rows count from 1, as in a spreadsheet.
    skip_rows
        Rows to leave out.
    keep_rows
        Rows that look like totals but are data, or ``"*"`` for all.
    features_array
        The array of features in an .npz or .mat file, with a row for each sample.
    labels_array
        The array of labels in such a file.
    image_size
        The side, in pixels, to which images are resized.
    unlabelled
        A label that means "no label", beside blank. ``"blank"`` makes every other value a class.
        By default it is -1 in arrays.
    similar_labels
        Whether to ``"refuse"``, ``"merge"`` or ``"keep"`` labels such as Cat and cat, or 1 and 1.0.
    missing
        Whether to ``"refuse"`` missing feature values, or fill in their column's ``"median"``.
    scaling
        ``"standard"`` (each column to unit variance), ``"unit-length"`` (each row) or ``"none"``.
        ``"auto"`` standardises tables and arrays of up to 100 columns, leaves wider arrays alone,
        and gives images unit length.
    """

    label_column: Name = "label"
    id_column: Name = ""
    ignore_columns: Names = ""
    keep_columns: Names = ""
    separator: str = ","
    decimal: str = "."
    thousands: str = ""
    encoding: str = "utf-8"
    sheet: Name = ""
    header_row: int = 1
    skip_rows: Names = ""
    keep_rows: Names = ""
    features_array: str = "X"
    labels_array: str = "y"
    image_size: int = 32
    unlabelled: Name = ""
    similar_labels: str = "refuse"
    missing: str = "refuse"
    scaling: str = "auto"

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            require_choice(name, getattr(self, name), allowed)
        for name in ("header_row", "image_size"):
            require_count(name, getattr(self, name))
        for name in ("skip_rows", "keep_rows"):
            value = getattr(self, name)
            if (name, value) != ("keep_rows", "*") and not all(map(str.isdecimal, listed(value))):
                raise ValueError(f"{name} must be row numbers such as '2, 180', got {value!r}.")
        if len(self.delimiter) != 1:
            raise ValueError(f"separator must be one character or 'tab', got {self.separator!r}.")
        if self.thousands == self.decimal:
            raise ValueError(f"thousands and decimal are both {self.decimal!r}: they must differ.")

    @property
    def delimiter(self) -> str:
        """The character between a text table's fields."""
        return "\t" if self.separator in ("tab", r"\t") else str(self.separator)


def listed(names: Names) -> list[str]:
    """The items of a list, or of a text with commas between them."""
    items = names if isinstance(names, list | tuple) else str(names).split(",")
    return [name for item in items if (name := str(item).strip())]
