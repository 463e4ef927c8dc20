"""Sort a table's columns into labels, ids and features."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from sslkit.estimators.encoding import FEW_LEVELS, column_kind
from sslkit.labelling.reading.cells import UNCALCULATED, read_cells
from sslkit.labelling.reading.contents import Contents, folded, quoted, trimmed
from sslkit.labelling.reading.layout import UNNAMED, as_table, columns_named, without_remarks
from sslkit.labelling.reading.options import ReadOptions
from sslkit.labelling.reading.values import NUMERIC, typed

ID_WORDS = "uid|index|idx|key|no|nr|num|number|serial|row|node|subject|patient|participant|#"


def table_contents(path: Path, options: ReadOptions, *, need_labels: bool) -> Contents:
    """Read a table. Ids go to the output, and every other column is a feature."""
    contents = Contents()
    table = as_table(read_cells(path, options, contents), options, contents)

    def named(option: str) -> list[str]:
        return columns_named(table, getattr(options, option), option, contents)

    absent = options.label_column == "label" and "label" not in map(folded, table.columns)
    label = [] if absent and not need_labels else named("label_column")
    if absent and not need_labels:
        contents.notes.append("No column is named 'label', so none is read (see label_column).")
    if len(label) > 1 or (need_labels and options.label_column == ""):
        contents.problems.append("label_column must name one column.")
    ids, ignored = named("id_column"), named("ignore_columns")
    kept = list(table.columns) if options.keep_columns == "*" else named("keep_columns")
    table = without_remarks(
        table.drop(columns={*ignored} - {*label, *ids}), label, options, contents
    )
    if (formulas := table == UNCALCULATED).any(axis=None):
        contents.problems.append(
            f"Column {quoted([*table.columns[formulas.any()]])} holds formulas that were never "
            "calculated. Open and save the file in a spreadsheet."
        )
        table = table.mask(formulas, "")
    others = [name for name in table.columns if name not in (*label, *ids)]
    found = [name for name in others if name not in kept and _named_as_id(name, table[name])]
    if options.edges and others and not ids and not found and _names_nodes(table[others]):
        found = [name for name in others[:1] if name not in kept]
    features = typed(table[[name for name in others if name not in found]], options, contents)
    for name in features.columns:
        if name not in kept and _numbers_rows(features[name], table[name]):
            found.append(name)
        elif features[name].dtype == float and _has_leading_zeros(table[name]):
            features[name] = (
                table[name].str.strip().where(features[name].notna()).astype("category")
            )
    kinds = {name: column_kind(features[name]) for name in features.columns if name not in found}
    found += [name for name, kind in kinds.items() if kind == "id"]
    same = [n for n in kinds if n not in found and features[n].nunique(kinds[n] == "number") < 2]
    for names, why in [(found, "as ids (see keep_columns)"), (same, "as they do not vary")]:
        if names:
            contents.notes.append(f"Left out {why}: {quoted(names)}.")
    contents.features = features[[name for name in kinds if name not in (*found, *same)]]
    contents.labels = table[label[0]].tolist() if label else [""] * len(table)
    contents.keys = {"row": table.index.tolist()}
    for name in ids + sorted(found, key=lambda name: (folded(name) != "id", others.index(name))):
        contents.keys["input row" if name == "row" else name] = [*map(trimmed, table[name])]
    return contents


def _words(name: object) -> list[str]:
    return re.findall(r"[a-z]+|#", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))))


def _named_as_id(name: str, cells: pd.Series) -> bool:
    return "id" in _words(name) and cells.nunique() > min(FEW_LEVELS, len(cells) / 2)


def _names_nodes(table: pd.DataFrame) -> bool:
    """A network's nodes are named in its first column, unless that holds a measurement or prose."""
    first = table.iloc[:, 0]
    short = first.str.count(" ").mean() < 3 and not first.map(NUMERIC.fullmatch).any()
    alone = table.shape[1] == 1 and not first.str.contains(r"\d\.").any()
    return first.is_unique and (short or alone or all(first.str.strip().str.isdecimal()))


def _has_leading_zeros(cells: pd.Series) -> bool:
    """Such numbers are codes, as of post offices."""
    return bool(re.search(r"^ *0\d\d+ *$", "\n".join(cells.unique()), re.MULTILINE))


def _numbers_rows(column: pd.Series, cells: pd.Series) -> bool:
    """Whole numbers are ids if they count the rows, or have such a name and many values."""
    values = column.dropna()
    if column.dtype != float or len(values) < 3 or (values.to_numpy() % 1).any():
        return False
    last_word = ["", *_words(column.name)][-1]
    if re.fullmatch(ID_WORDS, last_word):
        return values.is_unique or values.nunique() > FEW_LEVELS
    if not values.is_unique:
        return False
    nameless = re.fullmatch(UNNAMED, folded(column.name)) and values.is_monotonic_increasing
    dense = len(values) > FEW_LEVELS and np.ptp(values) < 2 * len(values)
    return bool(nameless or dense or (np.diff(values) == 1).all() or _has_leading_zeros(cells))
