"""Fit the pool's prior to the development sets, and rewrite pool_prior.json.

The coefficients minimise the Brier score on the unlabelled rows of many small problems. No held-out
set is read.
"""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.preprocessing import normalize

from benchmarks.wide.draws import N_TRIALS, label_sets
from benchmarks.wide.sets import DEVELOPMENT, TABLE
from sslkit import RobustPropagation, datasets
from sslkit.arrays import Floats, Ints
from sslkit.datasets import choose_per_class, hide_labels, mislabel
from sslkit.estimators.robust import model, pool_prior

# Other draws than those that the benchmark reports.
TRIALS = range(N_TRIALS, N_TRIALS + 3)
SCORED_ROWS = 150
PENALTY = 3e-4
# Tables are most of the sets. The other kinds count for more, so that they are not outvoted.
OTHER_WEIGHT = 2.5


class Example(NamedTuple):
    """One problem's opinions of some unlabelled rows, with their true classes."""

    opinions: Floats
    familiarity: Floats
    truth: Ints
    description: pool_prior.Description
    weight: float


def _equal_draws(y: Ints, trial: int) -> Iterator[Ints]:
    rng = np.random.default_rng(1_000 + trial)
    five = hide_labels(y, choose_per_class(y, 5, rng))
    yield from (hide_labels(y, choose_per_class(y, 1, rng)), five)
    yield mislabel(five, y.max() + 1, rng)


def problems() -> Iterator[tuple[Any, Ints, list[Ints], float]]:
    """Rows, classes, label sets and a weight: the development sets, shapes and four image sets."""
    for name, load in DEVELOPMENT.items():
        kind, X, y = load()
        draws = [given for trial in TRIALS for _, given in label_sets(name, y, trial)]
        yield X, y, draws, 1.0 if kind == TABLE else OTHER_WEIGHT
    for X, y in [
        make_moons(1_000, noise=0.08, random_state=1),
        make_moons(8_000, noise=0.08, random_state=1),
        make_moons(1_000, noise=0.2, random_state=1),
        make_circles(600, noise=0.05, factor=0.5, random_state=1),
        make_blobs([5_400, 600], centers=[[0, 0], [2.5, 0]], random_state=1),
        make_blobs(600, 5, centers=4, cluster_std=2.0, random_state=1),
    ]:
        draws = [given for trial in TRIALS for _, given in label_sets("shape", y, trial)]
        yield X, y, draws + [next(_equal_draws(y, trial)) for trial in TRIALS], OTHER_WEIGHT
    usps = datasets.load_usps().subset(slice(2_000, 3_500))
    for data in datasets.load_yale(), datasets.load_orl(), datasets.load_coil20(), usps:
        draws = [given for trial in TRIALS for given in _equal_draws(data.y, trial)]
        yield normalize(data.X), data.y, draws, OTHER_WEIGHT


def examples(stage: str, fitted: RobustPropagation, y: Ints, given: Ints, weight: float) -> Example:
    """What the pool of ``stage`` is given in one fit."""
    seen, pooled = [], model.pooled

    def watched(*arguments: Any) -> model.Committee:
        seen.append((arguments[1], pooled(*arguments)))
        return seen[-1][1]

    with patch.object(model, "pooled", watched):
        fitted.with_labels(given, **({"sigma": None, "mixture": False} if stage == "first" else {}))
    (current, committee), m = seen[-1], np.sum(given >= 0)
    description = model.description(current)
    chosen = np.linspace(m, len(current.rows) - 1, SCORED_ROWS).astype(int)
    opinions = current.opinions[chosen]
    if stage == "second":
        # What the held-out labels changed stays as it is.
        opinions = opinions * committee.weights / model.prior_weights(stage, current)
    familiarity = committee.familiarity(current.own_scores[chosen])
    truth = y[fitted._order][current.rows[chosen]]
    return Example(opinions, familiarity, truth, description, weight)


def fit_coefficients(found: list[Example]) -> Floats:
    """Shape (n_opinions, n_descriptors)."""
    shape = found[0].opinions.shape[-1], len(pool_prior.Description._fields)
    total = sum(example.weight for example in found) * SCORED_ROWS
    groups = [
        [
            np.array(part)
            for part in zip(*(e for e in found if e.opinions.shape[1] == c), strict=True)
        ]
        for c in {example.opinions.shape[1] for example in found}
    ]

    def cost(flat: Floats) -> tuple[float, Floats]:
        theta = flat.reshape(shape)
        slopes = 2 * PENALTY * theta * (np.arange(shape[1]) > 0)
        value = np.sum(slopes * theta) / 2
        for opinions, familiarity, truth, descriptions, weights in groups:
            w, c, kept = np.exp(descriptions @ theta.T), opinions.shape[2], familiarity[..., None]
            flat_opinions = opinions.reshape(len(w), -1, shape[0])
            p = softmax((flat_opinions @ w[..., None]).reshape(opinions.shape[:3]), axis=2)
            misses = kept * p + (1 - kept) / c - np.eye(c)[truth]
            value += np.sum(misses**2, axis=(1, 2)) @ weights / total
            pulls = 2 * kept * p * (misses - np.sum(misses * p, axis=2, keepdims=True))
            by_weight = (pulls.reshape(len(w), 1, -1) @ flat_opinions)[:, 0] * w
            slopes += (by_weight * weights[:, None]).T @ descriptions / total
        return 100 * value, 100 * slopes.ravel()

    start = np.outer(np.ones(shape[0]), -1.0 * (np.arange(shape[1]) == 0))
    found = minimize(cost, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 80})
    return found.x.reshape(shape)


def main() -> None:
    """Fit the first round's coefficients, and then the second's, which depend on them."""
    warnings.simplefilter("ignore")
    fits = [
        (RobustPropagation(n_jobs=1).fit(X, draws[0]), y, draws, weight)
        for X, y, draws, weight in problems()
    ]
    table = pool_prior.coefficients()
    for stage, rows in table.items():
        found = [
            examples(stage, fitted, y, given, weight)
            for fitted, y, draws, weight in fits
            for given in draws
            if len(np.unique(given[given >= 0])) > y.max()
        ]
        table[stage] = dict(zip(rows, fit_coefficients(found).round(2).tolist(), strict=True))
    text = (
        json.dumps(table).replace("], ", "],\n  ").replace("}, ", "},\n ").replace(": {", ": {\n  ")
    )
    Path(pool_prior.__file__).with_suffix(".json").write_text(text + "\n")


if __name__ == "__main__":
    main()
