"""Read a list of edges, and match its ends to the rows of a file."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sslkit.arrays import Sparse
from sslkit.labelling.reading.arrays import ARRAY_FILES, load_arrays
from sslkit.labelling.reading.cells import read_cells
from sslkit.labelling.reading.contents import Contents, folded, quoted, tidy
from sslkit.labelling.reading.options import ReadOptions
from sslkit.labelling.reading.values import NUMERIC, typed

END_NAMES = {"source", "target", "from", "to", "src", "dst", "u", "v", "node1", "node2"}
WEIGHT_NAMES = ("weight", "weights", "w", "value", "strength", "count")


def read_edges(path: Path, options: ReadOptions, contents: Contents) -> Sparse:
    """Symmetric weights between the rows. Without features, nodes that have no row gain one."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path.absolute()}. Set edges.")
    n_rows = len(contents.labels)
    ids = [name for name in contents.keys if name != "row"]
    if path.suffix.lower() in ARRAY_FILES:
        edges: Any = load_arrays(path).get("edges")
        if np.ndim(edges) != 2 or 2 not in edges.shape or sparse.issparse(edges):
            raise ValueError(f"{path.name} needs an array 'edges', with a pair of nodes a row.")
        pairs = pd.DataFrame(edges if edges.shape[1] == 2 else edges.T).astype(str).to_numpy()
        ends, weights = np.char.replace(pairs.astype(str), ".0", ""), np.ones(len(pairs))
        first = 0 if path.suffix.lower() == ".npz" else 1
    else:
        known = {tidy(str(key)) for name in ids for key in contents.keys[name]}
        (ends, weights), first = _listed(path, options, known, contents), None
    nodes, codes = np.unique(ends, return_inverse=True)
    if ids:
        best = max(ids, key=lambda name: pd.Index(nodes).isin(contents.keys[name]).sum())
        index = pd.Index([*map(tidy, contents.keys[best])])
        if not index.is_unique:
            twice = quoted([*index[index.duplicated()]])
            raise ValueError(f"Edges need one row for each id, and {best!r} repeats {twice}.")
        places = index.get_indexer(pd.Index(nodes))
        new = nodes[places < 0].tolist()
        if new and (np.shape(contents.features)[-1] or len(new) == len(nodes)):
            raise ValueError(f"{path.name} names nodes that are not in {best!r}: {quoted(new)}.")
        places[places < 0] = n_rows + np.arange(len(new))
        for name, keys in contents.keys.items():
            keys += new if name == best else [None] * len(new)
        contents.labels += [""] * len(new)
        matched = f"by {best!r}"
    else:
        places, matched = _positions(nodes, n_rows, first, path)
    source, target = places[codes.reshape(-1, 2)].T
    # An edge that is listed twice, or in both directions, counts once, with its largest weight.
    edges = (
        pd.Series(weights).groupby([np.minimum(source, target), np.maximum(source, target)]).max()
    )
    low, high = (edges.index.get_level_values(level).to_numpy() for level in (0, 1))
    size = len(contents.labels)
    upper = sparse.csr_array((edges.to_numpy() * (low != high), (low, high)), shape=(size, size))
    upper.eliminate_zeros()
    contents.notes.append(f"Edges: {upper.nnz:,}, undirected, matched to the rows {matched}.")
    return sparse.csr_array(upper + upper.T)


def _listed(path: Path, options: ReadOptions, known: set[str], contents: Contents) -> Any:
    """The ends and weights in a table of edges, with or without a header."""
    form, plain = Contents(), ReadOptions(encoding=options.encoding, decimal=options.decimal)
    cells = ([tidy(cell) for cell in row] for row in read_cells(path, plain, form))
    rows = {n: row for n, row in enumerate(cells, 1) if any(row)}
    rows = {n: r for n, r in rows.items() if r[0] in known or not r[0].startswith(("#", "%"))}
    if short := [number for number, row in rows.items() if len(row) < 2 or not all(row[:2])]:
        raise ValueError(f"Row {short[0]} of {path.name} does not name a source and a target.")
    if not rows:
        raise ValueError(f"{path.name} lists no edges.")
    table = pd.DataFrame([*rows.values()], index=[*rows], dtype=object).fillna("")
    top, below = table.iloc[0], table.iloc[1:]
    seen = {*top[:2]} & (known | {*below[0], *below[1]})
    header = {*map(folded, top[:2])} <= END_NAMES or not (seen or NUMERIC.fullmatch(top[0]))
    names = [*map(folded, top)] if header else ["", "", "weight"][: len(top)]
    table = below if header else table
    weights = pd.Series(1.0, table.index)
    if column := next((p for p, name in enumerate(names) if p > 1 and name in WEIGHT_NAMES), 0):
        # networkx writes each edge's attributes as a dict.
        written = table[column].replace({"{}": "1", "": "1"})
        weights = typed(written.to_frame("weight"), plain, form)["weight"]
        if weights.nunique(dropna=False) and (weights.dtype != float or not (weights >= 0).all()):
            raise ValueError(f"The weights in {path.name} must be numbers, none of them negative.")
        contents.problems += form.problems
    elif len(top) > 2 and any(top[2:]):
        contents.notes.append(f"Left out of the edges, as not 'weight': {quoted([*top[2:]])}.")
    return table[[0, 1]].to_numpy().astype(str), weights.to_numpy(float)


def _positions(nodes: Any, n_rows: int, first: int | None, path: Path) -> tuple[Any, str]:
    """Without ids, the nodes are positions, counted from 0 or from 1."""
    if len(nodes) and all(map(str.isdecimal, nodes)):
        numbers = nodes.astype(int)
        fits = [s for s in (0, 1) if s <= numbers.min() and numbers.max() < n_rows + s]
        if len(fits) == 1 or first in fits:
            first = fits[0] if len(fits) == 1 else first
            return numbers - first, f"by position, from {first}"
    raise ValueError(
        f"The nodes of {path.name} are not plainly positions among {n_rows:,} rows, counted from 0 "
        "or from 1. Set id_column to the column that names them."
    )
