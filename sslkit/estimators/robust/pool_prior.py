"""The weights to expect of the experts before any label is held out.

A handful of labels cannot tell which expert to believe, but the shape of the problem says much.
So log w is a linear function of a few descriptors. Its coefficients were fitted by empirical Bayes
to the development sets: `python -m benchmarks.wide.train` rewrites pool_prior.json.
"""

import json
from functools import cache
from importlib.resources import files
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sslkit.arrays import Floats, Ints, Sparse

EXPERTS = ("graph", "forest", "kernel", "mixture")
# What stands in where there are no features to split, or no second expert to agree with.
USUAL_CUT, USUAL_AGREEMENT = 0.1, 0.7
LEAST_CUT = 0.003


class Description(NamedTuple):
    """What is known of a problem without testing a label. Each is about 0 in a usual one."""

    constant: float
    table: float
    labels: float
    lone: float
    classes: float
    cut: float
    agreement: float


@cache
def coefficients() -> dict[str, dict[str, list[float]]]:
    """For each round of pooling and each opinion, a coefficient for each descriptor."""
    return json.loads(files(__package__).joinpath("pool_prior.json").read_text())


def describe(is_table: bool, counts: Ints, opinions: Floats, cut: float) -> Description:
    """``counts`` are each class's labels, and ``opinions`` are (n_rows, n_classes, n_experts)."""
    n_classes, verdicts = opinions.shape[1], opinions.argmax(axis=1).T
    pairs = [np.mean(first == second) for first, second in combinations(verdicts, 2)]
    return Description(
        constant=1.0,
        table=float(is_table),
        # The clipping keeps to the range on which the coefficients were fitted.
        labels=float(np.log(min(counts.mean(), 50) / 10)),
        lone=float(np.sum(counts == 1) / counts.sum()),
        classes=float(np.log(np.clip(n_classes, 2, 40) / 2)),
        cut=float(np.log(np.clip(cut, LEAST_CUT, 2.0))),
        agreement=float(np.mean(pairs) - USUAL_AGREEMENT) if pairs else 0.0,
    )


def relative_cut(graph: Sparse, rows: Ints, classes: Ints, coordinate: Floats | None) -> float:
    """The weight that ``classes`` cut at ``rows``, over that of slabs along ``coordinate``.

    It is near 0 where the graph's classes are islands, and near 1 where their border is arbitrary.
    """
    edges = graph[rows].tocoo()

    def cut(parts: Ints) -> float:
        shares = np.bincount(parts[rows]) / len(rows)
        crossing = edges.data[parts[rows[edges.row]] != parts[edges.col]].sum()
        return (crossing / (edges.data.sum() or 1.0) + 1e-6) / (1 - shares @ shares + 1e-6)

    if coordinate is None:
        return cut(classes) / USUAL_CUT
    slabs = np.searchsorted(np.quantile(coordinate[rows], [0.25, 0.5, 0.75]) + 1e-7, coordinate)
    return cut(classes) / cut(slabs)


def expected_weights(stage: str, experts: list[str], description: Description) -> Floats:
    """The weights of ``experts``, then the class prior's. They share any absent expert's weight."""
    weights = {
        name: np.exp(np.dot(row, description)) for name, row in coefficients()[stage].items()
    }
    prior, present = weights.pop("prior"), np.array([weights[name] for name in experts])
    return np.append(present * sum(weights.values()) / present.sum(), prior)
