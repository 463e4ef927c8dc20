"""RobustPropagation with one ingredient removed or exchanged."""

from collections.abc import Callable

from sslkit.arrays import Sparse
from sslkit.estimators.robust import RobustPropagation
from sslkit.graphs.affinity import self_tuning, symmetrise
from sslkit.graphs.code_graph import ridge_codes
from sslkit.graphs.feature_lines import feature_line_codes
from sslkit.graphs.metric import Metric
from sslkit.graphs.regularisers import code_affinity
from sslkit.graphs.search import NeighbourSearch


class _Unwhitened(RobustPropagation):
    def _learn_metric(self) -> Metric:
        return Metric.of(self._X)


class _Gaussian(RobustPropagation):
    def _link(self, search: NeighbourSearch) -> Sparse:
        neighbours = search.query(10)
        return symmetrise(neighbours.matrix(self_tuning(neighbours), len(search.points)))


class _Unshared(RobustPropagation):
    def _link(self, search: NeighbourSearch) -> Sparse:
        neighbours = search.query(self.n_neighbors)
        codes = ridge_codes(search.points, neighbours, n_jobs=self.n_jobs)
        return _affinity(neighbours.matrix(codes, len(codes)))


class _Lines(RobustPropagation):
    def _link(self, search: NeighbourSearch) -> Sparse:
        near = search.query(self.n_neighbors).indices
        return _affinity(
            feature_line_codes(search.points, candidates=near, n_jobs=self.n_jobs).weights
        )


def _affinity(codes: Sparse) -> Sparse:
    return symmetrise(code_affinity(codes))


# Those that keep the graph give parameters for with_labels.
OTHER_GRAPHS: dict[str, Callable[[], RobustPropagation]] = {
    "no whitening": _Unwhitened,
    "Gaussian weights for codes": _Gaussian,
    "no two-step links": _Unshared,
    "lines, no two-step links": _Lines,
}
SAME_GRAPH: dict[str, dict[str, object]] = {
    "no label weights": {"sigma": None},
    "no mixture": {"mixture": False},
    "short range": {"leak": 0.1},
}
