"""Tables 2 to 4: accuracy on three UCI sets, with and without wrong labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sslkit.arrays import Ints
from sslkit.datasets import Dataset, choose_per_class, hide_labels, mislabel
from sslkit.experiments.claims import select
from sslkit.experiments.glr_mcc.methods import Comparison, Contender
from sslkit.experiments.glr_mcc.published import SHARES
from sslkit.experiments.glr_mcc.readings import (
    CHOSEN,
    CHOSEN_MISLABELLING,
    CLEAN,
    FEATURES,
    LOADERS,
    MISLABELLINGS,
    ZETAS,
)
from sslkit.experiments.protocol import Row, accuracy

TABLES = (2, 3, 4)
WRONG_SHARE = 0.05

Shared = tuple[Ints, dict[str, list[Contender]]]


@dataclass(frozen=True, kw_only=True)
class UciComparison(Comparison):
    """A comparison on one UCI set, under each reading of its features and of the mislabelling."""

    dataset: str
    features: tuple[str, ...]
    mislabellings: tuple[str, ...]
    shares: tuple[float, ...] = SHARES

    def load(self) -> Dataset:
        return LOADERS[self.dataset]()

    def prepare(self, data: Dataset, n_jobs: int) -> Shared:
        return data.y, {
            features: self.contenders(FEATURES[self.dataset][features](data.X), data.y, n_jobs)
            for features in self.features
        }

    def trial(self, shared: Shared, number: int) -> Iterator[Row]:
        y, contenders = shared
        for share, mislabelling in product(self.shares, self.mislabellings):
            # Every table draws the same split, so trials pair across tables as well as methods.
            right = hide_labels(y, choose_per_class(y, share, self.rng(number, "split", share)))
            given, second = _corrupt(right, mislabelling, self.rng(number, "wrong", share))
            for features in self.features:
                for contender in contenders[features]:
                    yield {
                        "method": contender.method,
                        "labelled": share,
                        "weights": "linear" if contender.method == "LNP" else self.weights,
                        "mislabelling": mislabelling,
                        "features": features,
                        "smoothing": contender.smoothing,
                        "accuracy": accuracy(_predict(contender, given, second), y, given),
                    }

    def sample(self) -> "UciComparison":
        return replace(
            self, n_trials=1, shares=self.shares[:1], mislabellings=self.mislabellings[-1:]
        )


def _corrupt(right: Ints, mislabelling: str, rng: np.random.Generator) -> tuple[Ints, Ints | None]:
    """Each row's label, and its second label if the reading gives rows several classes."""
    if mislabelling == CLEAN:
        return right, None
    reading = MISLABELLINGS[mislabelling]
    base = len(right) if reading.of_all_rows else np.count_nonzero(right >= 0)
    wrong = mislabel(right, round(WRONG_SHARE * base), rng)
    return (right, wrong) if reading.keeps_true_class else (wrong, None)


def _predict(contender: Contender, given: Ints, second: Ints | None) -> Ints:
    if second is None:
        return contender.model.with_labels(given).transduction_
    classes = np.arange(given.max() + 1)
    targets = (given[:, None] == classes) | (second[:, None] == classes)
    return contender.model.propagate(targets.astype(float)).argmax(axis=1)


def table_protocols(table: int, **changes: Any) -> list[UciComparison]:
    """One table's protocol for each data set, under the chosen readings."""
    return [
        UciComparison(
            name=f"glr-mcc-table-{table}-{dataset}",
            dataset=dataset,
            methods=("LNP" if table == 4 else "GLR", "GLR-MCC"),
            weights="linear" if table == 4 else "gaussian",
            mislabellings=(CLEAN if table == 2 else CHOSEN_MISLABELLING,),
            features=(reading.features,),
            zetas=(reading.zeta,),
            alphas=(reading.alpha,),
            **changes,
        )
        for dataset, reading in CHOSEN.items()
    ]


def gain_protocols(**changes: Any) -> list[UciComparison]:
    """GLR-MCC and its baseline on each graph, under every reading, with 60% labelled."""
    return [
        UciComparison(
            name=f"glr-mcc-gain-{weights}-{dataset}",
            n_trials=5,
            dataset=dataset,
            methods=(baseline, "GLR-MCC"),
            weights=weights,
            mislabellings=(*clean, *MISLABELLINGS),
            features=tuple(features),
            zetas=ZETAS,
            # A poor α would flatter GLR-MCC, so LNP keeps its calibrated one.
            alphas=(CHOSEN[dataset].alpha,),
            shares=(0.6,),
            **changes,
        )
        for weights, baseline, clean in (("gaussian", "GLR", [CLEAN]), ("linear", "LNP", []))
        for dataset, features in FEATURES.items()
    ]


def in_table(trials: pd.DataFrame, table: int) -> pd.DataFrame:
    """The trials whose graph and labels are those of ``table``."""
    return select(
        trials,
        weights="linear" if table == 4 else "gaussian",
        mislabelling=CLEAN if table == 2 else list(MISLABELLINGS),
    )
