"""A study is one data set x readings x methods x trials. Its protocols draw the problems."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Self
from zlib import crc32

import numpy as np
from sklearn.preprocessing import minmax_scale, normalize

from sslkit.arrays import Floats, Ints
from sslkit.datasets import Dataset, registry
from sslkit.estimators.parameters import require_choice, require_whole
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.methods import Method

type Row = dict[str, Any]
#: Gives a trial's random stream for a purpose, as in ``draw("split", share)``.
type Draw = Callable[..., np.random.Generator]

STRICT, FAVOURABLE = READINGS = ("strict", "favourable")
# A study that tests our own ideas reads no paper.
OURS = "ours"
# Settings are chosen on splits of their own, and the book reports small seeds.
CALIBRATION_SEED = 2**32 - 1

FEATURES: dict[str, Callable[[Any], Any]] = {
    "raw": lambda X: X,
    "unit rows": normalize,
    "unit range": minmax_scale,
    "unit range, unit rows": lambda X: normalize(minmax_scale(X)),
    # Tic-Tac-Toe. Evenly spaced codes differ only in which symbol lies between the other two.
    "x=1 o=2 blank=3": lambda X: X,
    "x=1 o=2 blank=0": lambda X: X % 3,
    "x=1 o=-1 blank=0": lambda X: (X + 1) % 3 - 1,
}


@dataclass(frozen=True)
class Case:
    """One problem of a trial, which every method is given.

    Attributes
    ----------
    cell : dict
        The columns that name the problem, ``labelled`` among them.
    truth, given : ndarray of shape (n_rows,)
        Each row's class, and its label or -1.
    X : ndarray, optional
        Rows to use in place of the protocol's, such as damaged images.
    second : ndarray, optional
        A second label for each row, where it differs from ``given``.
    damaged : ndarray, optional
        Marks the rows whose label or image was spoilt.
    """

    cell: Row
    truth: Ints
    given: Ints
    X: Floats | None = None
    second: Ints | None = None
    damaged: Any = None

    def accuracy(self, predicted: Ints) -> float:
        """The percentage of right classes among those ``predicted`` for the unlabelled rows."""
        return 100 * float(np.mean(predicted == self.truth[self.given < 0]))


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    """How a trial draws its cases, and what it measures. A subclass's fields are recorded.

    ``cell`` lists the columns that tell one method's rows of a trial apart, with the one that a
    plot runs along last. ``measures`` lists the columns that are measured.
    """

    cell: ClassVar[tuple[str, ...]] = ("labelled",)
    measures: ClassVar[tuple[str, ...]] = ("accuracy",)

    features: str = "unit rows"

    def __post_init__(self) -> None:
        require_choice("features", self.features, FEATURES)

    def rows(self, data: Dataset) -> Any:
        """The rows that methods are fitted to. Protocols with equal ``features`` share them."""
        return FEATURES[self.features](data.X)

    def smallest_class(self) -> int:
        """The rows that each class needs, for a label and a row to test."""
        return 2

    @abstractmethod
    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        """The problems of one trial."""

    def measure(self, fit: Fit, case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
        """What to record of one fit."""
        yield {"accuracy": case.accuracy(fit.predicted)}


@dataclass(frozen=True)
class Reading:
    """One way to read an experiment: a protocol, and the methods with all their settings."""

    name: str
    protocol: Protocol
    methods: tuple[Method, ...]

    def __post_init__(self) -> None:
        if strays := [method for method in self.methods if not isinstance(method, Method)]:
            raise ValueError(f"methods must hold Method objects, got {strays[0]!r}.")


@dataclass(frozen=True)
class Study:
    """Readings of one experiment on one set, which share their splits, graphs and codes.

    ``name`` names the record. ``data`` is a name in the registry, or a set. ``max_classes`` keeps
    only that many classes, for a quicker run.
    """

    name: str
    data: str | Dataset
    readings: tuple[Reading, ...]
    n_trials: int = field(kw_only=True)
    seed: int = field(default=0, kw_only=True)
    max_classes: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        require_whole("n_trials", self.n_trials, least=1)
        require_whole("seed", self.seed, least=0)
        if self.max_classes is not None:
            require_whole("max_classes", self.max_classes, least=4)

    def load(self) -> Dataset:
        """The data. Raises DatasetUnavailable, or ValueError if a class is too small."""
        data = registry.load(self.data) if isinstance(self.data, str) else self.data
        classes, sizes = np.unique(data.y, return_counts=True)
        needed = max(reading.protocol.smallest_class() for reading in self.readings)
        if sizes.min() < needed:
            raise ValueError(
                f"The classes of {data.name!r} are too small for this experiment: each needs at "
                f"least {needed} rows, and {data.class_names[classes[sizes.argmin()]]!r} has "
                f"{sizes.min()}."
            )
        if len(classes) < 2:
            raise ValueError(f"{data.name!r} needs at least two classes.")
        kept = classes[: self.max_classes]
        return data if len(kept) == len(classes) else data.subset(np.isin(data.y, kept))

    def draw(self, trial: int) -> Draw:
        """Random streams fixed by the seed, the trial's number and what they are drawn for."""
        return lambda *purpose: np.random.default_rng(
            [self.seed, trial, crc32(" ".join(map(str, purpose)).encode())]
        )

    def under(self, *names: str) -> Self:
        """This study under the named readings alone, or whole if it has other readings."""
        chosen = tuple(reading for reading in self.readings if reading.name in names)
        return replace(self, readings=chosen or self.readings)

    def beside(self, *methods: Method) -> Self:
        """This study with further methods under each reading."""
        taken = {method.name for reading in self.readings for method in reading.methods}
        if clashes := [method.name for method in methods if method.name in taken]:
            raise ValueError(f"{clashes[0]!r} is already in this experiment: choose another name.")
        readings = (replace(r, methods=(*r.methods, *methods)) for r in self.readings)
        return replace(self, readings=tuple(readings))

    def settings(self) -> dict[str, Any]:
        """All that decides the trials, as a record holds it."""
        readings = [
            {"name": reading.name, "protocol": type(reading.protocol).__name__}
            | asdict(reading.protocol)
            | {"methods": [[method.name, method.settings()] for method in reading.methods]}
            for reading in self.readings
        ]
        data = self.data if isinstance(self.data, str) else self.data.name
        own = {"data": data, "max_classes": self.max_classes, "readings": readings}
        settings = {"n_trials": self.n_trials, "seed": self.seed} | own
        return json.loads(json.dumps(settings, default=repr))
