"""GLR and GLR-MCC on directed weights, with L = D - W as Yang et al. print it.

Their Table 4 takes LNP's own weights, which are not symmetric. Eq. 5 and Eq. 15 then no longer
optimise anything, so these two serve the replication and are not among the public estimators.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from sslkit import GraphClassifier
from sslkit.arrays import Floats, Mask, Sparse
from sslkit.solvers.half_quadratic import auxiliary_weights
from sslkit.solvers.linear import LinearSystem
from sslkit.solvers.rounding import round_greedily
from sslkit.solvers.traversal import reached_from

# As in GLRMCC.
TOLERANCE = 1e-3


def solve_directed(weights: Sparse, label_weights: Floats, targets: Floats) -> Floats:
    """Solve (J + D - W)F = JY. Rows from which no path leads to a label stay zero."""
    rows = np.flatnonzero(reached_from(csr_array(weights.T), label_weights > 0))
    degrees = (label_weights + weights.sum(axis=1))[rows]
    averages = diags_array(1 / degrees) @ weights[rows][:, rows]
    pull = (label_weights[rows] / degrees)[:, None] * targets[rows]
    scores = np.zeros_like(targets)
    scores[rows] = LinearSystem(csr_array(eye_array(len(rows)) - averages)).solve(pull).values
    return scores


class DirectedGLR(GraphClassifier):
    """Eq. 5 on the weights as they are given."""

    directed = True

    def __init__(self, zeta: float = 1.0, *, graph: Any = "precomputed") -> None:
        self.zeta = zeta
        self.graph = graph

    def solve(self, graph: Sparse, targets: Floats, labelled: Mask) -> Floats:
        return solve_directed(self.zeta * graph, labelled.astype(float), targets)


class DirectedGLRMCC(DirectedGLR):
    """Eq. 16 repeated from GLR's solution. The parameters are those of :class:`GLRMCC`."""

    def __init__(
        self,
        zeta: float = 1.0,
        *,
        sigma: float = 1.0,
        discrete: bool = False,
        max_iter: int = 50,
        graph: Any = "precomputed",
    ) -> None:
        super().__init__(zeta, graph=graph)
        self.sigma = sigma
        self.discrete = discrete
        self.max_iter = max_iter

    def solve(self, graph: Sparse, targets: Floats, labelled: Mask) -> Floats:
        weights, one_hot = self.zeta * graph, np.eye(targets.shape[1])
        scores = super().solve(graph, targets, labelled)
        if self.discrete:
            scores = one_hot[scores.argmax(axis=1)]
        trust, edges = auxiliary_weights(weights, targets, labelled, scores, self.sigma)
        for _ in range(self.max_iter):
            previous, scores = scores, solve_directed(edges, trust, targets)
            if self.discrete:
                # The objective sees only the mean of an edge's two directions.
                undirected = csr_array((weights + weights.T) / 2)
                labels = (previous.argmax(axis=1), scores.argmax(axis=1))
                scores = one_hot[round_greedily(undirected, targets, *labels)]
            trust, edges = auxiliary_weights(weights, targets, labelled, scores, self.sigma)
            if np.abs(scores - previous).max() <= TOLERANCE:
                break
        self.label_weights_ = trust
        return scores
