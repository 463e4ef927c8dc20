"""The graph's opinion: personalised PageRank from each class's labels, F = τ (L + τD)⁻¹ S.

References
----------
Calder, Cook, Thorpe and Slepčev (2020). Poisson learning. ICML. It is the limit τ -> 0.
Bekas, Kokiopoulou and Saad (2007). An estimator for the diagonal of a matrix. Applied Numerical
Mathematics 57.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from sslkit.arrays import Floats, Ints, Sparse
from sslkit.estimators.robust.labels import Labels
from sslkit.solvers.linear import LinearSystem
from sslkit.solvers.traversal import hops_from

# The constants were chosen on the papers' images, Fashion-MNIST and two moons of many sizes.
BASE_LEAK, LEAST_LEAK, MIXED_HOPS = 0.005, 1e-6, 0.7
LEAK_PER_LABEL, FEW_LABELS = 0.2, 5
# Past these rows the residual falls only by this factor: more digits change almost no decision.
EXACT_ROWS = 3_000
TOLERANCE, TOLERANCE_PER_LEAK = 1e-3, 0.2
# Probes are solved together. Their number falls from the most to the fewest as the graph grows.
MOST_PROBES, FEWEST_PROBES, PROBE_ENTRIES = 64, 12, 500_000
# The share of a row's own length in the length by which its scores are divided.
OWN_LENGTH = 0.75
FAINT_SCORE = 1e-3


class PageRank:
    """The Green's function G = τ (L + τD)⁻¹ of symmetric weights that are scaled to sum to 1."""

    def __init__(
        self, graph: Sparse, leak: float, n_jobs: int | None = None, verbose: int = 0
    ) -> None:
        degrees = graph.sum(axis=1)
        unit = degrees.mean() or 1.0
        degrees = np.where(degrees > 0, degrees / unit, 1.0)
        self._shares = degrees / degrees.sum()
        self._level = 1 / (leak * degrees.sum())
        exact = len(degrees) <= EXACT_ROWS
        self._tolerance = None if exact else min(TOLERANCE, TOLERANCE_PER_LEAK * leak)
        matrix = csr_array(diags_array((1 + leak) * degrees) - graph / unit)
        self._system = LinearSystem(matrix, symmetric=True, n_jobs=n_jobs, verbose=verbose)

    def __call__(self, sources: Floats) -> Floats:
        """G times ``sources``, of shape (n, c)."""
        # A source in proportion to the degrees raises all rows alike, and needs no solve.
        totals = sources.sum(axis=0)
        balanced = np.outer(self._shares, -totals)
        balanced += sources
        values = self._system.solve(balanced, rtol=self._tolerance).values
        values /= self._level
        values += totals
        return values

    def of_classes(self, labels: Labels) -> Floats:
        """F, from one unit of mass for each class, shared in proportion to its labels' weights."""
        masses = labels.masses
        sources = np.zeros((len(self._shares), len(masses)))
        sources[labels.rows, labels.classes] = labels.weights / masses[labels.classes]
        return self(sources)

    def diagonal(self, rows: Ints) -> Floats:
        """G_ii for each of ``rows``, by probing: what a unit source there adds to its own score.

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


def default_leak(graph: Sparse, rows: Ints, n_classes: int) -> float:
    """A walk must be long enough to reach every row, and no longer than it takes to meet labels.

    A well-mixed graph is about log n hops wide. A thinner one takes about h² steps for its h hops,
    and many such crossings before a bottleneck shows. Powers of two
    let similar label sets share one system.
    """
    n = graph.shape[0]
    thinness = max(hops_from(graph, rows).max() / (MIXED_HOPS * np.log(n + 1)), 1.0)
    spare_labels = max(len(rows) - FEW_LABELS * n_classes, 0)
    leak = max(
        (BASE_LEAK / thinness**2 + LEAK_PER_LABEL * spare_labels / n) / thinness**2, LEAST_LEAK
    )
    return BASE_LEAK * 2.0 ** round(np.log2(leak / BASE_LEAK))


def leave_one_out(scores: Floats, labels: Labels, diagonal: Floats) -> Floats:
    """The labelled rows' ``scores``, each as a solve without that row's label would give it.

    Scores are linear in the sources, so only the own class's changes. A class's only label stays.
    """
    tested = np.flatnonzero(labels.testable)
    own, weights = labels.classes[tested], labels.weights[tested]
    masses = labels.masses[own]
    held_out = scores.copy()
    held_out[tested, own] = masses * scores[tested, own] - weights * diagonal[tested]
    held_out[tested, own] /= masses - weights
    return held_out


class Contrast(NamedTuple):
    """How far each class stands out in a row of F. ``typical`` is the rows' mean square."""

    typical: float

    @classmethod
    def of(cls, scores: Floats) -> Contrast:
        """The scale that suits these rows."""
        return cls(float(np.mean(_relative(scores) ** 2)))

    def __call__(self, scores: Floats) -> Floats:
        """The scores relative to their row's mean, with the rows brought to about unit size."""
        relative = _relative(scores)
        # A row's length is one of its c - 1 degrees of freedom: with two classes, the only one.
        own = OWN_LENGTH * (1 - 1 / max(scores.shape[1] - 1, 1))
        sizes = np.sqrt(
            own * np.mean(relative**2, axis=1, keepdims=True) + (1 - own) * self.typical
        )
        return relative / np.where(sizes > 1e-9, sizes, 1.0)


def _relative(scores: Floats) -> Floats:
    means = scores.mean(axis=1, keepdims=True)
    return (scores - means) / (np.maximum(means, 0.0) + FAINT_SCORE)
