"""Spread sources over a graph that leaks: apply G = (L + τD)⁻¹, less its stationary part."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.solvers.linear import LinearSystem

# Probes are solved together. Their number falls from the most to the fewest as the graph grows.
MOST_PROBES, FEWEST_PROBES, PROBE_ENTRIES = 64, 12, 500_000


class Spreading:
    """The Green's function G of symmetric weights with Laplacian L, degrees D and ``leak`` τ."""

    def __init__(self, graph: Sparse, leak: float) -> None:
        degrees = graph.sum(axis=1)
        unit = degrees.mean() or 1.0
        degrees = np.where(degrees > 0, degrees / unit, 1.0)
        self._shares = degrees / degrees.sum()
        matrix = csr_array(diags_array((1 + leak) * degrees) - graph / unit)
        self._system = LinearSystem(matrix, symmetric=True)

    def __call__(self, sources: Floats) -> Floats:
        """G times ``sources``, of shape (n, c). What each column adds, a sink on all rows removes."""
        return self._system.solve(sources - np.outer(self._shares, sources.sum(axis=0))).values

    def echoes(self, rows: Ints) -> Floats:
        """G_ii for each of ``rows``: what a unit source there adds to its own score.

        The rows are dealt in turn to a few probes, with random signs, so the cost does not grow
        with their number. The result is exact if each has a probe to itself. Otherwise its error
        is a signed sum of G_ij over the probe's other rows: put rows that are near side by side.
        """
        n = len(self._shares)
        n_probes = min(len(rows), int(np.clip(PROBE_ENTRIES // n, FEWEST_PROBES, MOST_PROBES)))
        probe = np.arange(len(rows)) % n_probes
        signs = np.random.default_rng(0).choice([-1.0, 1.0], len(rows))
        sources = np.zeros((n, n_probes))
        sources[rows, probe] = signs
        return signs * self(sources)[rows, probe]
