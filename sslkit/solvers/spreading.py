"""Spread sources over a graph that leaks: apply G = (L + τD)⁻¹."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.solvers.linear import LinearSystem

DIRECT_ROWS = 3_000
# Past that size the residual falls only by this factor: more digits change almost no decision.
TOLERANCE, TOLERANCE_PER_LEAK = 1e-3, 0.2
# Probes are solved together. Their number falls from the most to the fewest as the graph grows.
MOST_PROBES, FEWEST_PROBES, PROBE_ENTRIES = 64, 12, 500_000


class Spreading:
    """The Green's function G of symmetric weights with Laplacian L, degrees D and ``leak`` τ."""

    def __init__(self, graph: Sparse, leak: float, verbose: int = 0) -> None:
        degrees = graph.sum(axis=1)
        unit = degrees.mean() or 1.0
        degrees = np.where(degrees > 0, degrees / unit, 1.0)
        self._shares = degrees / degrees.sum()
        self._level = 1 / (leak * degrees.sum())
        diagonal, links = (1 + leak) * degrees, csr_array(graph / unit)
        exact = len(degrees) <= DIRECT_ROWS
        self._tolerance = None if exact else min(TOLERANCE, TOLERANCE_PER_LEAK * leak)
        matrix = csr_array(diags_array(diagonal) - links)
        self._system = LinearSystem(matrix, symmetric=True, verbose=verbose)

    def __call__(self, sources: Floats) -> Floats:
        """G times ``sources``, of shape (n, c), in units of the level that a unit source sets."""
        # A source in proportion to the degrees raises all rows alike, and needs no solve.
        totals = sources.sum(axis=0)
        balanced = np.outer(self._shares, -totals)
        balanced += sources
        values = self._system.solve(balanced, rtol=self._tolerance).values
        values /= self._level
        values += totals
        return values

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
        # The even level that each of the probe's other rows adds is known, and is taken out.
        return 1 + signs * (self(sources)[rows, probe] - sources.sum(axis=0)[probe])
