"""Read a list of edges, and match its ends to the rows of a file."""

import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sslkit.arrays import Floats, Sparse
from sslkit.labelling.reading.arrays import ARRAY_FILES, load_arrays
from sslkit.labelling.reading.cells import HEAD, read_cells
from sslkit.labelling.reading.contents import Contents, folded, loosely, quoted, tidy
from sslkit.labelling.reading.layout import TOTAL, UNNAMED, numbered
from sslkit.labelling.reading.options import ReadOptions
from sslkit.labelling.reading.values import NUMERIC, each_distinct, typed

END_NAME = re.compile(r"(source|target|from|to|src|dst)([ _]?(id|node))?|u|v|node[ _]?[12]")
WEIGHT_NAMES = ("weight", "weights", "w", "value", "strength", "count")
# How pandas and numpy.savetxt write a whole number that is stored as a float.
FLOAT = re.compile(r"[0-9]+\.0+|[0-9]\.[0-9]+e\+[01][0-9]")


def read_edges(path: Path, options: ReadOptions, contents: Contents) -> Sparse:
    """Symmetric weights between the rows. Without features, nodes that have no row gain one."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}. Set edges.")
    ids = {name: [*map(_node, keys)] for name, keys in contents.keys.items() if name != "row"}
    if path.suffix.lower() in ARRAY_FILES:
        pairs: Any = load_arrays(path, ["edges"]).get("edges")
        if np.ndim(pairs) != 2 or 2 not in pairs.shape or sparse.issparse(pairs):
            raise ValueError(f"{path.name} needs an array 'edges', with a pair of nodes a row.")
        ends = (pairs if pairs.shape[1] == 2 else pairs.T).astype(str)
        weights = np.ones(len(ends))
    else:
        ends, weights = _listed(path, options, set().union(*ids.values()), contents)
    codes, nodes = pd.factorize(each_distinct(pd.Series(ends.ravel()), _node), sort=True)
    if ids:
        places, matched = _places_by_id(nodes, ids, contents, path)
    else:
        places, matched = _positions(nodes, len(contents.labels), path)
    low, high = np.sort(places[codes.reshape(-1, 2)]).T
    # An edge that is listed twice, or in both directions, counts once, with its largest weight.
    edges = pd.Series(weights * (low != high)).groupby([low, high]).max()
    size = len(contents.labels)
    upper = sparse.csr_array((edges.to_numpy(), edges.index.to_frame().to_numpy().T), (size, size))
    upper.eliminate_zeros()
    kind = "undirected" if (weights == 1).all() else "undirected and weighted"
    contents.notes.append(f"Edges: {upper.nnz:,}, {kind}, matched to the rows {matched}.")
    return sparse.csr_array(upper + upper.T)


def _node(name: str) -> str:
    name = tidy(name)
    return str(float(name)).removesuffix(".0") if FLOAT.fullmatch(name) else name


def _listed(path: Path, options: ReadOptions, known: set[str], contents: Contents) -> Any:
    """The ends and weights in a table of edges, with or without a header."""
    form, plain = Contents(), ReadOptions(encoding=options.encoding, decimal=options.decimal)
    rows = {
        number: row
        for number, row in enumerate(read_cells(path, plain, form), 1)
        if "".join(row).strip() and (row[0] in known or not row[0].startswith(("#", "%", "```")))
    }
    columns = dict(enumerate(zip_longest(*rows.values(), fillvalue="")))
    table = pd.DataFrame(columns, index=[*rows], dtype=object)
    table = table.apply(each_distinct, function=tidy)
    table, header = _below_header(table.loc[:, (table != "").any()], known)
    header_row: Any = header.name
    if header_row and len(table) and header.index[-1] >= len(rows[header_row]):
        longer = table.iloc[:, -1] != ""
        if not (table.iloc[:, 0].is_unique and longer.all()):
            raise ValueError(f"Row {longer.idxmax()} of {path.name} has too many fields.")
        header = header.shift(fill_value="")  # R writes no name over its row names
    ends, weight = _columns(header)
    if table.empty or len(ends) < 2:
        raise ValueError(f"{path.name} lists no edges, each with a source and a target.")
    absent = table[ends] == ""
    totals = absent[ends[1]] & table[ends[0]].str.fullmatch(TOTAL, case=False)
    table = table[~(absent.all(axis=1) | totals)]
    if short := table.index[absent.any(axis=1)[table.index]].tolist():
        raise ValueError(f"Row {short[0]} of {path.name} does not name a source and a target.")
    plain_header = [header_row] if all(map(END_NAME.fullmatch, header[ends])) else []
    if unread := sorted(rows.keys() - {*table.index, *plain_header}):
        contents.notes.append(f"Read as headings or totals in {path.name}: row {numbered(unread)}.")
    written = table[weight[0]] if weight else pd.Series("", table.index)
    if written.str.startswith("{").all():  # networkx writes each edge's attributes as a dict
        attributes = written.str.cat(table.drop(columns=ends), sep=" ")
        written = attributes.str.extract(r"'weight': ([^,} ]+)[,}]")[0].fillna("1")
    elif unused := [name or "with no name" for name in header.drop(ends + weight)]:
        contents.notes.append(f"Columns left out of the edges, as not 'weight': {quoted(unused)}.")
    return table[ends].to_numpy(), _weights(written, plain, form, path)


def _weights(written: pd.Series, options: ReadOptions, form: Contents, path: Path) -> Floats:
    if (written == "").all():
        return np.ones(len(written))
    weights = typed(written.to_frame("weight"), options, form)["weight"]
    if form.problems and weights.dtype == float:
        raise ValueError(f"In {path.name}: {form.problems[0]}")
    if weights.dtype != float:
        weights = pd.to_numeric(written, errors="coerce")
    if wrong := weights.index[~(weights >= 0)].tolist():
        raise ValueError(
            f"Row {wrong[0]} of {path.name} has the weight {written[wrong[0]]!r}. Each weight must "
            "be a number, and not negative."
        )
    return weights.to_numpy(float)


def _below_header(table: pd.DataFrame, known: set[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The rows of edges, and the columns' names. Without a header, a third column is the weight."""
    head = table.head(HEAD)
    head = head[(head != "").sum(axis=1) > 1]  # a title fills one cell
    if head.empty:
        return head, pd.Series(dtype=object)
    named = [
        number
        for number, row in head.iterrows()
        if sum(bool(END_NAME.fullmatch(folded(cell))) and cell not in known for cell in row) > 1
    ]
    start: Any = (named or head.index)[0]
    top, below = table[table.index == start].iloc[0], table[table.index > start]
    top_ends = [str(cell) for cell in top if cell][:2]
    seen = {*top_ends} & (known | {*below.iloc[:, :2].to_numpy().ravel()})
    # pandas writes row numbers in a first column with no name.
    indexed = top.iloc[0] == "" and below.iloc[:, 0].str.isdecimal().all()
    if named or indexed or not (seen or NUMERIC.fullmatch(top_ends[0])):
        return below[(below != top).any(axis=1)], top.map(folded)
    names = ["weight" if place == 2 else "" for place in range(len(top))]
    return table[table.index >= start], pd.Series(names, table.columns)


def _columns(header: pd.Series) -> tuple[list[int], list[int]]:
    """The two columns of ends, and the column of weights if there is one."""
    weight = [*header.index[header.isin(WEIGHT_NAMES)]][:1]
    others = header.drop(weight)
    for pattern in END_NAME.pattern, rf"(?!({UNNAMED})$).+":
        if len(ends := others.index[others.str.fullmatch(pattern)]) > 1:
            return [*ends[:2]], weight
    return [*others.index[:2]], weight


def _places_by_id(
    nodes: pd.Index, ids: dict[str, list[str]], contents: Contents, path: Path
) -> tuple[Any, str]:
    """Each node's row, by the column of ids that names the most nodes."""
    best = max(ids, key=lambda name: nodes.isin(ids[name]).sum())
    index = pd.Index(ids[best])
    if not index.is_unique:
        twice = quoted([*index[index.duplicated()]])
        raise ValueError(f"Edges need one row for each id, and {best!r} repeats {twice}.")
    places = index.get_indexer(nodes)
    new = nodes[places < 0].tolist()
    if new and (np.shape(contents.features)[-1] or len(new) == len(nodes)):
        raise ValueError(
            f"{path.name} names nodes that are not in {best!r}: {quoted(new)}. Give them rows, or "
            "set id_column. If the nodes are positions, add that column to keep_columns or to "
            "ignore_columns."
        )
    places[places < 0] = len(index) + np.arange(len(new))
    for name, keys in contents.keys.items():
        keys += new if name == best else [None] * len(new)
    contents.labels += [""] * len(new)
    if new:
        contents.notes.append(f"Rows added for nodes that only the edges name: {len(new):,}.")
    spellings = Counter(map(loosely, [*index, *new]))
    if alike := [node for node in new if spellings[loosely(node)] > 1]:
        contents.notes.append(f"Kept apart from a like name (check the spelling): {quoted(alike)}.")
    return places, f"by {best!r}"


def _positions(nodes: pd.Index, n_rows: int, path: Path) -> tuple[Any, str]:
    """Without ids, the nodes are positions, counted from 0 or from 1."""
    if len(nodes) and all(map(str.isdecimal, nodes)):
        numbers = nodes.map(int).to_numpy()
        fits = [s for s in (0, 1) if s <= numbers.min() and numbers.max() < n_rows + s]
        usual = {".npz": 0, ".mat": 1}.get(path.suffix.lower())
        if len(fits) == 1 or usual in fits:
            first = fits[0] if len(fits) == 1 else usual
            return numbers - first, f"by position, from {first}"
    raise ValueError(
        f"The nodes of {path.name} are not plainly positions among {n_rows:,} rows, counted from 0 "
        "or from 1. Set id_column to the column that names them."
    )
