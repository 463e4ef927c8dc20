"""Read a user's table, array file or folder of images, ready for any estimator."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sslkit.arrays import Floats, Ints
from sslkit.datasets.own.arrays import mat_contents, npz_contents
from sslkit.datasets.own.cells import excel_cells, text_cells
from sslkit.datasets.own.contents import Contents, quoted
from sslkit.datasets.own.features import prepare_features
from sslkit.datasets.own.images import folder_contents
from sslkit.datasets.own.labels import encode_labels
from sslkit.datasets.own.options import ReadOptions
from sslkit.datasets.own.tables import table_contents

# The Wine data of Aeberhard and Forina (UCI Machine Learning Repository, CC BY 4.0), with ids
# added, two labels in three left blank, and the labels of wines 031, 091 and 151 made wrong.
EXAMPLE_TABLE = Path(__file__).with_name("wines.csv")


@dataclass(frozen=True)
class OwnData:
    """A user's data, in the order of their file.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
        Finite, scaled features.
    y : ndarray of shape (n_rows,)
        An index into ``class_names``, or -1 where there is no label.
    class_names : list of str
    feature_names : list of str
    keys : DataFrame
        What identifies each row: its number and its id, or its image's path.
    notes : list of str
        Every choice that was made in reading.
    """

    X: Floats
    y: Ints
    class_names: list[str]
    feature_names: list[str]
    keys: pd.DataFrame
    notes: list[str]

    def describe(self) -> str:
        """The data's size, followed by the notes."""
        size = (
            f"{len(self.y):,} rows, of which {(self.y >= 0).sum():,} have a label.\n"
            f"{len(self.class_names):,} classes: {quoted(self.class_names)}."
        )
        return "\n".join([size, *self.notes])


def read_own_data(path: str | Path, options: ReadOptions | None = None) -> OwnData:
    """Read a .csv, .tsv, .txt, .xlsx, .xlsm, .npz or .mat file, or a folder of images.

    Nothing is guessed: a file that does not match ``options`` raises a ValueError that names the
    cause and the option to set.

    Examples
    --------
    >>> from sslkit.datasets.own.read import EXAMPLE_TABLE, read_own_data
    >>> wines = read_own_data(EXAMPLE_TABLE)
    >>> wines.X.shape, wines.class_names
    ((178, 13), ['cultivar 1', 'cultivar 2', 'cultivar 3'])
    """
    options = options or ReadOptions()
    contents = _contents(Path(path).expanduser(), options)
    y, class_names, label_notes = encode_labels(contents, options)
    X, feature_notes = prepare_features(contents, options)
    notes = contents.notes + feature_notes + label_notes
    return OwnData(X, y, class_names, contents.feature_names, pd.DataFrame(contents.keys), notes)


def _contents(path: Path, options: ReadOptions) -> Contents:
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path.absolute()}. Set data_path.")
    if path.is_dir():
        return folder_contents(path, options)
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return table_contents(text_cells(path, options), options)
        case ".xlsx" | ".xlsm":
            return table_contents(excel_cells(path, options), options)
        case ".npz":
            return npz_contents(path, options)
        case ".mat":
            return mat_contents(path, options)
    raise ValueError(
        f"{path.name} is not a .csv, .tsv, .txt, .xlsx, .xlsm, .npz or .mat file, nor a folder of "
        "images. Save it as one of those, and set data_path to it."
    )
