"""What an experiment declares, and the steps that its trials have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self, TypeAlias
from zlib import crc32

import numpy as np

from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset, first_per_class, hide_labels
from sslkit.estimators.parameters import require_whole

Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    """One experiment on one data set. A subclass's fields are its settings, and are recorded.

    ``name`` names the record. ``measures`` lists the columns that a trial measures; the other
    columns must tell its rows apart.
    """

    measures: ClassVar[tuple[str, ...]] = ("accuracy",)

    name: str
    n_trials: int
    seed: int = 0

    def __post_init__(self) -> None:
        require_whole("n_trials", self.n_trials, least=1)
        require_whole("seed", self.seed, least=0)

    @abstractmethod
    def load(self) -> Dataset:
        """The data. May raise DatasetUnavailable."""

    @abstractmethod
    def prepare(self, data: Dataset, n_jobs: int) -> Any:
        """Whatever all trials share, such as graphs."""

    @abstractmethod
    def trial(self, shared: Any, number: int) -> Iterable[Row]:
        """Rows with at least ``method``, ``labelled`` and ``accuracy``."""

    def sample(self) -> Self:
        """A cheap part of this protocol, which is recomputed to catch drift in its record."""
        return replace(self, n_trials=1)

    def rng(self, number: int, *purpose: object) -> np.random.Generator:
        """A random stream fixed by the seed, the trial's number and what it is drawn for."""
        return np.random.default_rng(
            [self.seed, number, crc32(" ".join(map(str, purpose)).encode())]
        )

    def settings(self) -> dict[str, Any]:
        """The fields as a record holds them."""
        return json.loads(json.dumps(asdict(self)))


def share_graph(model: Any, X: Floats, y: Ints, n_jobs: int = 1) -> Any:
    """Build ``model``'s graph once, for trials that each call ``with_labels`` on one core."""
    if "decision" in model.get_params():
        model.set_params(decision="argmax")
    model.set_params(n_jobs=n_jobs).fit(X, hide_labels(y, first_per_class(y, 1)))
    return model.set_params(n_jobs=1)


def accuracy(predicted: Ints, truth: Ints, given: Ints) -> float:
    """The percentage of unlabelled rows (-1 in ``given``) that are predicted correctly."""
    return 100 * float(np.mean((predicted == truth)[given == -1]))
