"""The solve alone, on one graph of Fashion-MNIST. Ours must reach a residual at least as small."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.semi_supervised import LabelSpreading

from benchmarks.harness import Case, Job, Target
from benchmarks.workloads import fashion
from sslkit import GFHF, GLR, GLRMCC
from sslkit.solvers.linear import LinearSystem

ROWS, ALPHA = 70_000, 0.99
HARMONIC, SPREADING, REWEIGHTED = "Solve, harmonic", "Solve, spreading", "Solve, regularised"


def harmonic(name: str) -> Job:
    from graphlearning import ssl

    data = fashion(ROWS)
    model, labelled = GFHF().fit(data.X, data.y), np.flatnonzero(data.y >= 0)
    graph = sparse.csr_matrix(model.graph_)

    def solve() -> np.ndarray:
        if name == "GFHF":
            return model.with_labels(data.y).scores_
        return ssl.laplace(graph).fit(labelled, data.y[labelled])

    scores = solve()
    residual = np.abs(graph @ scores / graph.sum(axis=1).A - scores)[data.y < 0].max()
    return lambda: {"residual": residual, "accuracy": data.accuracy(solve().argmax(axis=1))}


def spreading(name: str) -> Job:
    """F = αSF + (1 - α)Y. scikit-learn returns rows scaled to sum 1, so compare those."""
    data = fashion(ROWS)
    graph = GFHF().fit(data.X, data.y).graph_
    targets = np.eye(10)[data.y] * (data.y >= 0)[:, None]

    def ours() -> np.ndarray:
        scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
        matrix = sparse.eye_array(ROWS) - ALPHA * (scale @ graph @ scale)
        scores = LinearSystem(matrix.tocsr(), symmetric=True).solve(targets).values
        return scores / scores.sum(axis=1, keepdims=True)

    def theirs() -> np.ndarray:
        model = LabelSpreading(lambda *_: sparse.csr_matrix(graph), alpha=ALPHA, max_iter=5_000)
        return model.fit(data.X[:, :1], data.y).label_distributions_

    solve = ours if name == "sslkit" else theirs
    return lambda: {"accuracy": data.accuracy(solve().argmax(axis=1))}


def regularised(estimator: type[GLR] | type[GLRMCC]) -> Job:
    data = fashion(ROWS)
    model = estimator().fit(data.X, data.y)
    return lambda: {"accuracy": data.accuracy(model.with_labels(data.y).transduction_)}


CASES = [
    *(Case(HARMONIC, name, partial(harmonic, name), ROWS) for name in ("GFHF", "Laplace")),
    *(
        Case(SPREADING, name, partial(spreading, name), ROWS)
        for name in ("sslkit", "LabelSpreading")
    ),
    Case(REWEIGHTED, "GLR", partial(regularised, GLR), ROWS),
    Case(REWEIGHTED, "GLR-MCC", partial(regularised, GLRMCC), ROWS),
]

TARGETS = [
    Target((HARMONIC, "GFHF"), (HARMONIC, "Laplace"), 1 / 3),
    Target((SPREADING, "sslkit"), (SPREADING, "LabelSpreading"), 1 / 3),
    Target((REWEIGHTED, "GLR-MCC"), (REWEIGHTED, "GLR"), 5.0),
]
