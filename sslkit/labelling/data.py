"""Read a user's table, array file or folder of images, ready for any estimator."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sslkit.arrays import Ints, Mask, Sparse
from sslkit.labelling.features import check_features, encode_features
from sslkit.labelling.reading.arrays import ARRAY_FILES, array_contents
from sslkit.labelling.reading.cells import WORKBOOKS
from sslkit.labelling.reading.contents import Contents, quoted
from sslkit.labelling.reading.edges import read_edges
from sslkit.labelling.reading.labels import encode_labels
from sslkit.labelling.reading.options import ReadOptions
from sslkit.labelling.reading.photos import folder_contents
from sslkit.labelling.reading.tables import table_contents

# The Wine data of Aeberhard and Forina (UCI Machine Learning Repository, CC BY 4.0), with ids
# added, two labels in three left blank, and the labels of wines 031, 091 and 151 made wrong.
EXAMPLE_TABLE = Path(__file__).with_name("wines.csv")
TABLES = (".csv", ".tsv", ".txt", ".tab", ".data", ".parquet", *WORKBOOKS)


@dataclass(frozen=True)
class OwnData:
    """A user's data, in the order of their file.

    Attributes
    ----------
    X : ndarray or sparse array of shape (n_rows, n_features)
        Finite, scaled features. They are sparse for TF-IDF, and for a wide sparse array.
    y : ndarray of shape (n_rows,)
        An index into ``class_names``, or -1 where there is no label.
    class_names : list of str
    feature_names : list of str
    keys : DataFrame
        What identifies each row: its number and its ids, or its image's path.
    notes : list of str
        Every choice that was made in reading.
    edges : sparse array of shape (n_rows, n_rows), or None
    blank : ndarray of shape (n_rows,), or None
        Marks the rows with no measurement and no edge, whose features are all filled in.
    marks : tuple of str
        The file's separator and decimal mark.
    """

    X: Any
    y: Ints
    class_names: list[str]
    feature_names: list[str]
    keys: pd.DataFrame
    notes: list[str]
    edges: Sparse | None = None
    blank: Mask | None = None
    marks: tuple[str, str] = (",", ".")

    def describe(self) -> str:
        """The data's size, followed by the notes."""
        lines = [f"{len(self.y):,} rows, of which {(self.y >= 0).sum():,} have a label."]
        if self.class_names:
            lines.append(f"{len(self.class_names):,} classes: {quoted(self.class_names)}.")
        return "\n".join([*lines, *self.notes])


def read_own_data(
    path: str | Path, options: ReadOptions | None = None, *, need_labels: bool = True
) -> OwnData:
    """Read a text table, a workbook, a Parquet, .npz or .mat file, or a folder of images.

    ``notes`` says how the file was understood. If it could be read in two ways, one ValueError
    names every such problem, and the option that settles each. Unless ``need_labels`` is False,
    two classes must have labels.

    Examples
    --------
    >>> from sslkit.datasets.own.read import EXAMPLE_TABLE, read_own_data
    >>> wines = read_own_data(EXAMPLE_TABLE)
    >>> wines.X.shape, wines.class_names
    ((178, 13), ['cultivar 1', 'cultivar 2', 'cultivar 3'])
    """
    path, options = Path(path).expanduser(), options or ReadOptions()
    contents = _contents(path, options, need_labels)
    y, class_names = encode_labels(contents, options, need_labels=need_labels)
    check_features(contents, options, y >= 0)
    edges = None
    if options.edges:
        try:
            edges = read_edges(Path(str(options.edges)).expanduser(), options, contents)
        except ValueError as error:
            contents.problems.append(str(error))
    if len(contents.problems) > 1:
        listing = "".join(f"\n- {problem}" for problem in contents.problems)
        raise ValueError(f"{path.name} has {len(contents.problems)} problems:{listing}")
    if contents.problems:
        raise ValueError(f"{path.name}: {contents.problems[0]}")
    X, names, has_data = encode_features(contents, options)
    y = np.pad(y, (0, len(has_data) - len(y)), constant_values=-1)
    blank = ~has_data if edges is None else ~has_data & (np.diff(edges.indptr) == 0)
    if blank.any():
        contents.notes.append(f"Rows with no data, which get no new label: {blank.sum():,}.")
    keys = pd.DataFrame(contents.keys)
    if keys.iloc[:, 0].hasnans:  # nodes that only the edges name
        keys["row"] = keys["row"].astype("Int64")
    marks = (contents.separator.strip(" ") or ";,"[contents.decimal == "."], contents.decimal)
    return OwnData(X, y, class_names, names, keys, contents.notes, edges, blank, marks)


def _contents(path: Path, options: ReadOptions, need_labels: bool) -> Contents:
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path.absolute()}.")
    if path.is_dir():
        return folder_contents(path)
    if path.suffix.lower() in ARRAY_FILES:
        return array_contents(path, options, need_labels=need_labels)
    if path.suffix.lower() in TABLES:
        return table_contents(path, options, need_labels=need_labels)
    raise ValueError(
        f"{path.name} is not a folder of images, nor a file that ends in "
        f"{', '.join(TABLES + ARRAY_FILES)}. Unpack it, or save it as one of those."
    )
