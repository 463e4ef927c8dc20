"""The second layer of every estimator: the rows in canonical order, and the graph on them.

The built-in estimators fill in the private steps here, which all see the canonical order. It keeps
neighbours near in memory, and breaks ties alike whatever order the rows came in.
"""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from sslkit.arrays import Floats, Ints, Mask, Sparse
from sslkit.estimators.cache import GraphCache
from sslkit.estimators.duplicates import frequent_duplicates, with_copies
from sslkit.estimators.inputs import InputReader
from sslkit.estimators.networks import read_network, read_weights, refuse_distances
from sslkit.estimators.ordering import canonical_order
from sslkit.estimators.rows import in_metric
from sslkit.graphs.affinity import balanced, self_tuning, symmetrise
from sslkit.graphs.distinct import Duplicates
from sslkit.graphs.rows import squared_norms
from sslkit.graphs.search import Neighbours, NeighbourSearch
from sslkit.parallel import row_blocks
from sslkit.solvers.traversal import reached_from

# A search among some of the rows copies them, so a large X is searched a part at a time.
LARGE_VALUES, PARTS = 10_000_000, 4
QUERY_ROWS = 256


class GraphModel(InputReader):
    """Holds all that does not depend on the labels, and that ``with_labels`` therefore shares."""

    graph_parameters: ClassVar[tuple[str, ...]]
    directed: ClassVar[bool]
    n_neighbors: int = 10
    metric: str = "euclidean"
    n_jobs: int | None = -1
    verbose: int = 0
    # The groups of equal rows, if the neighbour graph was built on one row of each.
    _merged: Duplicates | None = None
    _graph: Sparse
    _shared: GraphCache
    _built_with: dict[str, Any]

    def _take_rows(self, rows: Any, codes: Ints) -> None:
        self._shared, self._merged = GraphCache(len(codes)), None
        self._order: Ints = np.arange(len(codes))
        if not self._precomputed:
            rows = in_metric(rows, self.metric)
            self._order = canonical_order(rows, codes)
            self._X = rows[self._order]

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """New rows, ready to compare with ``self._X``."""
        return in_metric(self._read(X, reset=reset), self.metric)

    def _described_graph(self, rows: Any) -> Sparse:
        """The graph that ``graph=`` asks for."""
        if self._precomputed:
            given = read_network(rows)
        elif callable(self.graph):
            # In the user's order, since the function may know more about the rows than X holds.
            given = self._adopted(read_network(self.graph(rows), rows.shape[0]))
        else:
            return self._build_graph()
        refuse_distances(given)
        return given if self.directed else symmetrise(given)

    def _build_graph(self) -> Sparse:
        """The method's own graph on ``self._X``: by default, between neighbours."""
        self._merged = frequent_duplicates(self._X, self.n_neighbors)
        graph = self._join_neighbours()
        return graph if self._merged is None else self._with_copies(graph, self._merged)

    def _join_neighbours(self) -> Sparse:
        """The weights between the points of ``self._search``."""
        neighbours = self._search.query(self.n_neighbors)
        return balanced(neighbours.matrix(self_tuning(neighbours), len(neighbours.indices)))

    def _with_copies(self, graph: Sparse, groups: Duplicates) -> Sparse:
        return with_copies(graph, groups)

    @property
    def _search(self) -> NeighbourSearch:
        def build() -> NeighbourSearch:
            points = self._X if self._merged is None else self._merged.distinct_rows(self._X)
            return NeighbourSearch(points, n_jobs=self.n_jobs, verbose=self.verbose)

        return self._cached("search", build)

    def _interpolation(self, X: Any) -> Sparse:
        """The weights, which sum to 1, that new rows give to their nearest fitted rows."""
        neighbours = self._search.query(self.n_neighbors, X)
        weights = self._neighbour_weights(X, neighbours)
        # A row that was fitted keeps the scores that it has.
        equal = neighbours.squared_distances == 0
        weights = np.where(equal[:, :1], equal, weights)
        weights /= weights.sum(axis=1, keepdims=True)
        if self._merged is not None:
            neighbours = neighbours._replace(
                indices=self._merged.representatives[neighbours.indices]
            )
        return neighbours.matrix(weights, len(self._order))

    def _nearest_outside(self, marked: Mask) -> Ints:
        """For each marked row, the nearest row that is not marked."""
        queries, others = self._X[marked], np.flatnonzero(~marked)
        n_parts = PARTS if self._X.size > LARGE_VALUES and len(others) >= PARTS else 1
        found = np.array(
            [
                part[NeighbourSearch(self._X[part], n_jobs=self.n_jobs).nearest_once(queries)]
                for part in np.array_split(others, n_parts)
            ]
        )
        for rows in row_blocks(found.shape[1], QUERY_ROWS) if n_parts > 1 else ():
            points = queries[rows].astype(float)
            distances = [squared_norms(self._X[near] - points) for near in found[:, rows]]
            found[0, rows] = np.choose(np.argmin(distances, axis=0), found[:, rows])
        return found[0]

    def _cached[Shared](self, key: Hashable, build: Callable[[], Shared]) -> Shared:
        return self._shared.get(key, build)

    def _check_graph(self, graph: Sparse) -> None:
        """Refuse a subclass's graph that ``_propagate`` cannot work on."""

    def _take_extras(self) -> None:
        """Keep the further arguments of a ``fit`` that has any. ``self._order`` is set."""

    def _prepare(self) -> None:
        """Do the work on ``self._X`` that needs no labels, whichever graph is then used."""

    def _adopted(self, graph: Any) -> Sparse:
        """A user's weights between the rows, in canonical order."""
        weights, n_rows = read_weights(graph, signed=True), len(self._order)
        if weights.shape != (n_rows, n_rows):
            raise ValueError(f"The graph needs the shape {(n_rows, n_rows)}, got {weights.shape}.")
        weights.eliminate_zeros()
        return weights[self._order][:, self._order]

    def _graph_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.graph_parameters}

    def _require_same_graph(self) -> None:
        now = self._graph_settings()
        changed = [k for k, old in self._built_with.items() if not np.array_equal(old, now[k])]
        if changed:
            raise ValueError(f"The graph depends on {changed}: call fit to change them.")

    def _reached(self, labelled: Mask) -> Mask:
        """Mark the rows that a label can influence: by default, along a symmetric graph."""
        return reached_from(self._graph, labelled)

    def _informed(self, labelled: Mask) -> Mask:
        """The same where scores flow one way, from a row to the rows whose codes use it."""
        return reached_from(self._cached("informs", self._graph.T.tocsr), labelled)

    def _neighbour_weights(self, X: Floats, neighbours: Neighbours) -> Floats:
        return self_tuning(neighbours)

    def _between_user_rows(self, matrix: Sparse) -> Sparse:
        position = self._in_user_order(np.arange(len(self._order)))
        return matrix[position][:, position]

    def _in_user_order(self, rows: NDArray[Any]) -> NDArray[Any]:
        restored = np.empty_like(rows)
        restored[self._order] = rows
        return restored

    def _twin(self) -> Self:
        """A shallow copy that shares the graph and all that is cached with it."""
        twin = copy(self)
        twin._shared = self._shared
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_order")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_shared", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_order" in state:
            self._shared = GraphCache(len(self._order))
            if "_built_with" not in state:
                self._built_with = self._graph_settings()
