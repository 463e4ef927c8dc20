"""What a user can say about their file, to the command line, the notebook or the reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sslkit.estimators.parameters import require_choice, require_count

# papermill turns "-p sheet 2024" into a number, and passes a list as "a, b" or as YAML.
type Name = str | int | float
type Names = Name | Sequence[Name]


def _option(default: Any, meaning: str, *others: str) -> Any:
    choices = (default, *others) if others else None
    return field(default=default, metadata={"help": meaning, "choices": choices})


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field is a parameter of :doc:`/notebooks/your-data`, which explains
    them, and an option of ``sslkit label``. Column names match whatever their letter case."""

    label_column: Name = _option("label", "the column of labels, by name or by number from 1")
    id_column: Name = _option("", "the column or array of ids, if it is not recognised")
    ignore_columns: Names = _option("", "columns to leave out, as 'date, batch'")
    keep_columns: Names = _option("", "columns to use although they look like ids, or '*' for all")
    separator: str = _option("auto", "the character between fields, or 'tab'")
    decimal: str = _option("auto", "the decimal mark", ".", ",")
    thousands: str = _option("", "the thousands mark", ",", ".", " ", "'")
    encoding: str = _option("auto", "needed unless a text table is in Unicode, as 'cp1252'")
    sheet: Name = _option("", "the sheet to read, if several hold such a table")
    header_row: int | str = _option("auto", "the row of column names, from 1; 0 if there is none")
    skip_rows: Names = _option("", "rows that are not data, as '2, 180'")
    keep_rows: Names = _option("", "rows that look like totals or notes but are data, or '*'")
    features_array: str = _option("X", "the array of features in an .npz or .mat file")
    labels_array: str = _option("y", "the array of labels in such a file")
    image_size: int = _option(32, "the side of an image in pixels, where no model is used")
    unlabelled: Names = _option("", "the labels that mean 'no label'; 'blank' if only a blank does")
    similar_labels: str = _option("refuse", "for labels such as Cat and cat", "merge", "keep")
    missing: str = _option("median", "for gaps among numbers", "refuse")
    scaling: str = _option("auto", "of columns or of rows", "standard", "unit-length", "none")
    dates: str = _option("auto", "how to read 01/02/2024", "day-first", "month-first")
    model: str = _option("auto", "for texts or photos: a name on the hub, a folder, or 'none'")
    edges: str = _option("", "a file of links between rows: source, target and perhaps weight")

    def __post_init__(self) -> None:
        for option in fields(self):
            if option.metadata["choices"]:
                require_choice(option.name, getattr(self, option.name), option.metadata["choices"])
        require_count("image_size", self.image_size)
        for name, word in {"header_row": "auto", "skip_rows": "", "keep_rows": "*"}.items():
            value = getattr(self, name)
            if value != word and not all(map(str.isdecimal, listed(value))):
                raise ValueError(f"{name} must be given in row numbers, got {value!r}.")
        if len(self.delimiter) > 1:
            raise ValueError(f"separator must be one character or 'tab', got {self.separator!r}.")
        if self.thousands == self.decimal:
            raise ValueError(f"thousands and decimal are both {self.decimal!r}: they must differ.")

    @property
    def delimiter(self) -> str:
        """The character between a text table's fields, or "" if the file is to show it."""
        return {"tab": "\t", r"\t": "\t", "auto": ""}.get(self.separator, str(self.separator))


def listed(names: Names) -> list[str]:
    """The items of a list, or of a text with commas between them."""
    items = names if isinstance(names, list | tuple) else str(names).split(",")
    return [name for item in items if (name := str(item).strip())]
