"""The undirected neighbour graph that GLR, GLR-MCC and GFHF share."""

import numpy as np
from scipy.sparse import csr_array

from sslkit.arrays import Floats, Mask, Sparse
from sslkit.estimators.base import GraphClassifier
from sslkit.estimators.networks import require_undirected
from sslkit.estimators.parameters import (
    require_choice,
    require_count,
    require_graph,
    require_positive,
)
from sslkit.graphs import affinity
from sslkit.graphs.linear_neighbourhoods import reconstruction_weights
from sslkit.graphs.search import Neighbours

_GAUSSIAN = ("auto", "gaussian")


class AffinityClassifier(GraphClassifier):
    """A classifier on symmetric, non-negative weights between near rows."""

    graph_parameters = ("graph", "weights", "n_neighbors", "radius", "width", "metric")
    weights: str
    radius: float | None
    width: float | None

    def _check_parameters(self) -> None:
        require_graph(self.graph, ("knn", "radius", "precomputed"))
        require_choice("weights", self.weights, ("auto", "gaussian", "inverse", "linear"))
        require_count("n_neighbors", self.n_neighbors)
        require_positive("radius", self.radius, optional=True)
        require_positive("width", self.width, optional=True)

    def _check_graph(self, graph: Sparse) -> None:
        require_undirected(graph, type(self).__name__)

    def _join_neighbours(self) -> Sparse:
        if self.graph == "radius":
            return affinity.symmetrise(self._ball_weights())
        if self.weights == "auto" and self.width is None:
            return super()._join_neighbours()
        neighbours = self._search.query(self.n_neighbors)
        if self.weights in _GAUSSIAN:
            weights = affinity.gaussian_neighbours(neighbours, self.width)
        else:
            weights = self._neighbour_weights(self._search.points, neighbours)
        return affinity.symmetrise(neighbours.matrix(weights, len(weights)))

    def _ball_weights(self) -> Sparse:
        radius = self.radius
        if radius is None:
            farthest = self._search.query(self.n_neighbors).squared_distances.max(1, initial=0.0)
            radius = float(np.sqrt(np.quantile(farthest, 0.9)))
        pairs = self._search.within(radius)
        if self.weights in _GAUSSIAN:
            squared_width = self.width**2 if self.width else (radius**2 / affinity.FALL_OFF or 1.0)
            weights = affinity.gaussian(pairs.data, squared_width)
        elif self.weights == "inverse":
            weights = affinity.inverse_distance(pairs.data)
        else:
            points, weights = self._search.points, np.empty(pairs.nnz)
            sizes = np.diff(pairs.indptr)
            for size in np.unique(sizes[sizes > 0]):
                rows = np.flatnonzero(sizes == size)
                entries = pairs.indptr[rows, None] + np.arange(size)
                weights[entries] = reconstruction_weights(
                    points, pairs.indices[entries], queries=points[rows], n_jobs=self.n_jobs
                )
        return csr_array((weights, pairs.indices, pairs.indptr), shape=pairs.shape)

    def _neighbour_weights(self, X: Floats, neighbours: Neighbours) -> Floats:
        distances = neighbours.squared_distances
        if self.weights == "linear":
            return reconstruction_weights(
                self._search.points,
                neighbours.indices,
                queries=X,
                n_jobs=self.n_jobs,
                verbose=self.verbose,
            )
        if self.weights == "inverse":
            return affinity.inverse_distance(distances)
        if self.width is None:
            return affinity.self_tuning(neighbours)
        # Only ratios matter for a new row, and these do not underflow far from the data.
        return affinity.gaussian(distances - distances.min(axis=1, keepdims=True), self.width**2)


def default_zeta(graph: Sparse, labelled: Mask) -> float:
    """GLR's default ζ: min(2, 10 x the labelled share of the rows) / the mean degree.

    It falls with the share of labels, since few labels would smooth into one flat guess.

    Examples
    --------
    >>> import numpy as np
    >>> from sslkit import default_zeta
    >>> default_zeta(1 - np.eye(5), np.arange(5) < 2)
    0.5
    """
    mean_degree = graph.sum() / len(labelled) or 1.0
    return float(min(2.0, 10 * labelled.mean()) / mean_degree)
