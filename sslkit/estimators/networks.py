"""Read a network that is given as a networkx graph, a list of edges or a matrix."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from sslkit.arrays import Sparse

# A smaller table of affinities can look like distances by chance. A larger one is sampled.
FEWEST_JUDGED, MOST_JUDGED = 10, 200
# The skew of random weights' spectrum falls as 1 / rows, and stays well below this many times that.
SKEW = 7


def is_networkx(network: Any) -> bool:
    """Whether this is a networkx graph. networkx is not imported, and need not be installed."""
    return any(kind.__module__.startswith("networkx.") for kind in type(network).__mro__)


def read_network(network: Any, nodes: Any = None) -> Sparse:
    """The weights of a network, as a square sparse array. Directions and self-loops are kept.

    Parameters
    ----------
    network : networkx graph, edge list or square matrix
        An edge list has a row (source, target) or (source, target, weight) for each edge. A
        networkx edge weighs its ``"weight"``, or 1. Repeated edges add up.
    nodes : int or sequence, optional
        The names of the nodes in the order of the rows, or the number of rows. Given that number,
        nodes are row numbers; a networkx graph with other names keeps the order of ``graph.nodes``.
    """
    names = None if nodes is None or np.isscalar(nodes) else _index(nodes)
    n_nodes = nodes if names is None else len(names)
    if is_networkx(network):
        if names is None and n_nodes is not None and _are_row_numbers(_index(network), n_nodes):
            names = pd.RangeIndex(n_nodes)
        weights = _from_networkx(network, _index(network) if names is None else names)
    elif _is_edge_list(network, n_nodes):
        weights = _from_edges(pd.DataFrame(network), names, n_nodes)
    else:
        weights = read_weights(network)
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(f"A precomputed graph must be square, got shape {weights.shape}.")
    if n_nodes is not None and weights.shape[0] != n_nodes:
        raise ValueError(
            f"The graph and the rows have inconsistent lengths: {weights.shape[0]} nodes and "
            f"{n_nodes} rows or labels. Each node needs an entry, labelled or not."
        )
    return weights


def read_weights(matrix: Any, *, signed: bool = False) -> Sparse:
    """A copy of a matrix of finite weights, as a sparse array. Only ``signed`` allows negatives."""
    checked = check_array(matrix, accept_sparse="csr", dtype=np.float64, input_name="graph")
    weights = sparse.csr_array(checked, copy=True)
    weights.sum_duplicates()
    if not signed and weights.data.min(initial=0.0) < 0:
        raise ValueError(
            "Negative values in data: a graph holds affinities, and a negative weight would reward "
            "neighbours for disagreeing. Clip them at zero."
        )
    return weights


def require_undirected(graph: Sparse, method: str) -> None:
    """Refuse weights that a solver for graph Laplacians would silently get wrong."""
    lopsided = abs(graph - graph.T).max() > 1e-12 * abs(graph).max()
    if lopsided or graph.min() < 0 or graph.diagonal().any():
        raise ValueError(
            f"{method} needs symmetric, non-negative weights with a zero diagonal. For any other "
            "graph, define solve in a subclass."
        )


def refuse_distances(weights: Sparse) -> None:
    """Refuse a table of distances, in which the most unlike rows would be joined most strongly.

    Once its rows and columns are centred, such a table is negative semidefinite, and a few large
    negative eigenvalues dominate (Schoenberg 1938). With affinities they are positive.
    """
    n_rows = weights.shape[0]
    if n_rows < FEWEST_JUDGED or weights.nnz <= n_rows**2 / 2 or weights.diagonal().min() > 0:
        return
    sample = np.random.default_rng(0).permutation(n_rows)[:MOST_JUDGED]
    table = weights[sample][:, sample].toarray()
    table = (table + table.T) / (table.max() or 1.0)
    spectrum = np.linalg.eigvalsh(table - table.mean(0) - table.mean(1)[:, None] + table.mean())
    # The last is that of the constant vector. A zero diagonal alone shifts all the others alike.
    departures = spectrum[:-1] - spectrum[:-1].mean()
    skewed = np.sum(departures**3) < -SKEW / len(sample) * np.sum(departures**2) ** 1.5
    if skewed and spectrum[-1] < -0.05 * spectrum[0] and np.ptp(departures) > -0.1 * spectrum[0]:
        raise ValueError(
            "The graph looks like a table of distances, but it must hold affinities, which are "
            "larger for more alike rows. Pass the rows themselves, or convert the distances D, as "
            "with exp(-(D / width)**2)."
        )


def as_matrix(network: Any, y: Any) -> tuple[Any, pd.Index | None]:
    """A precomputed graph as a matrix, with the names of its nodes if it has any."""
    by_node = isinstance(y, Mapping | pd.Series)
    if is_networkx(network):
        names = _index(network)
        if _are_row_numbers(names, len(names)) and not (by_node or names.is_monotonic_increasing):
            raise ValueError(
                "The graph's nodes are numbered from 0 but not stored in that order, so y could "
                "follow either. Give y as a dict from node to label."
            )
        return read_network(network, names), names
    n_labels = len(y) if by_node else len(np.atleast_1d(np.asarray(y, dtype=object)))
    if not _is_edge_list(network, n_labels):
        return network, None
    names = _index(y.keys()) if by_node else pd.RangeIndex(n_labels)
    return read_network(network, names if by_node else n_labels), names


def labels_by_node(y: Any, nodes: pd.Index | None) -> Any:
    """``y`` in the order of ``nodes``, if it is a dict or a Series by node."""
    if nodes is None or not isinstance(y, Mapping | pd.Series):
        return y
    named = _index(y.keys())
    if strangers := named[nodes.get_indexer(named) < 0].tolist():
        if isinstance(y, pd.Series) and isinstance(y.index, pd.RangeIndex):
            return y
        raise ValueError(f"y names nodes that are not in the graph, such as {strangers[0]!r}.")
    by_node = dict(y.items())
    return [by_node.get(node) for node in nodes]


def _are_row_numbers(names: pd.Index, n_rows: int) -> bool:
    return names.dtype.kind in "iu" and names.min() >= 0 and names.max() < n_rows


def _index(nodes: Any) -> pd.Index:
    index = pd.Index(list(nodes), tupleize_cols=False)
    if index.has_duplicates:
        raise ValueError(f"The node {index[index.duplicated()][0]!r} names more than one row.")
    return index


def _is_edge_list(network: Any, n_nodes: int | None) -> bool:
    if sparse.issparse(network):
        return False
    first = network[0] if isinstance(network, list | tuple) and network else None
    shape = np.shape(network) if first is None else (len(network), np.size(first))
    # Two or three edges have the shape of a matrix, and are one only if there are as many nodes.
    square = len(shape) == 2 and shape[0] == shape[1] and n_nodes in (None, shape[0])
    return len(shape) == 2 and shape[1] in (2, 3) and not square


def _from_networkx(graph: Any, names: pd.Index) -> Sparse:
    """Through the adjacency dicts, which list an undirected edge from both its ends."""
    row = dict(zip(names.tolist(), range(len(names)), strict=True))
    if strangers := [node for node in graph if node not in row]:
        raise ValueError(f"The node {strangers[0]!r} is not among the {len(names)} rows.")
    adjacency = [neighbours for _, neighbours in graph.adjacency()]
    sources = np.repeat([row[node] for node in graph], list(map(len, adjacency)))
    targets = [row[node] for neighbours in adjacency for node in neighbours]
    edges = chain.from_iterable(neighbours.values() for neighbours in adjacency)
    if graph.is_multigraph():
        weights = (sum(edge.get("weight", 1) for edge in keyed.values()) for keyed in edges)
    else:
        weights = (edge.get("weight", 1) for edge in edges)
    return _assembled(sources, targets, weights, len(names))


def _from_edges(edges: pd.DataFrame, names: pd.Index | None, n_nodes: int | None) -> Sparse:
    ends = pd.concat([edges.iloc[:, 0], edges.iloc[:, 1]])
    if names is None:
        if not pd.api.types.is_numeric_dtype(ends):
            raise ValueError(
                "An edge list holds row numbers, or the index of y if y is a Series. For other "
                "names, pass a networkx graph."
            )
        names = pd.RangeIndex(int(ends.max()) + 1 if n_nodes is None else n_nodes)
    positions = names.get_indexer(pd.Index(ends, tupleize_cols=False))
    if (positions < 0).any():
        raise ValueError(
            f"An edge names the node {ends.tolist()[positions.argmin()]!r}, which is not among the "
            f"{len(names)} rows. An edge list has the columns source, target and, if any, weight."
        )
    weights = edges.iloc[:, 2] if edges.shape[1] == 3 else np.ones(len(edges))
    return _assembled(positions[: len(edges)], positions[len(edges) :], weights, len(names))


def _assembled(sources: Any, targets: Any, weights: Iterable[Any], n_nodes: int) -> Sparse:
    try:
        values = np.fromiter(weights, float, len(sources))
    except (TypeError, ValueError) as error:
        raise ValueError(f"An edge's weight must be a number: {error}") from error
    ends = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    return read_weights(sparse.coo_array((values, ends), shape=(n_nodes, n_nodes)))
