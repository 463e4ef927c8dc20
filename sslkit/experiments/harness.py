"""Run studies: compute when the data can be had, and read the record when it cannot."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha1
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sslkit import UnreachedRowsWarning
from sslkit.datasets import Dataset, DatasetUnavailable
from sslkit.estimators.parameters import require_workers
from sslkit.experiments import records
from sslkit.experiments.bench import Bench, Fit
from sslkit.experiments.methods import Method
from sslkit.experiments.records import Origin
from sslkit.experiments.study import Case, Protocol, Reading, Row, Study
from sslkit.parallel import spread

COLUMNS = ("dataset", "method", "labelled", "trial", "accuracy", "reading")


@dataclass(frozen=True)
class Results:
    """A row for each reading, case and method in each trial, and where each study's came from.

    ``cell`` names the columns that tell one method's rows of a trial apart.
    """

    trials: pd.DataFrame
    origins: tuple[Origin, ...]
    cell: tuple[str, ...] = ("labelled",)
    measures: tuple[str, ...] = ("accuracy",)

    @classmethod
    def of(cls, study: Study, origin: Origin, trials: pd.DataFrame) -> Self:
        """One study's trials."""
        protocol = study.readings[0].protocol
        return cls(trials, (origin,), protocol.cell, protocol.measures)

    @property
    def conditions(self) -> list[str]:
        """The reading, the cell, and any setting under which one method was run several ways."""
        known = ["reading", *self.cell]
        settings = self.trials.columns.difference([*COLUMNS, *known, *self.measures], sort=False)
        runs = self.trials.groupby(["dataset", "method", *known], dropna=False)
        return [*known, *(name for name in settings if runs[name].nunique().max() > 1)]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The trials of several runs in one table, with the common columns first."""
        tables = [part.trials for part in parts] or [pd.DataFrame(columns=COLUMNS)]
        trials = pd.concat(tables, ignore_index=True)
        common = [name for name in COLUMNS if name in trials]
        trials = trials[list(dict.fromkeys([*common, *trials.columns]))]
        cell = tuple(dict.fromkeys(name for part in parts for name in part.cell))
        measures = tuple(dict.fromkeys(name for part in parts for name in part.measures))
        origins = tuple(origin for part in parts for origin in part.origins)
        return cls(trials, origins, cell, measures)


def run(
    studies: Iterable[Study],
    *,
    n_trials: int | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    verbose: int = 0,
    save_to: str | Path | None = None,
) -> Results:
    """Run each study, with its own ``n_trials`` and ``seed`` unless these are given.

    Computed trials are also written, as records, to the folder ``save_to`` if there is one.
    """
    require_workers(n_jobs)
    if save_to and (not isinstance(save_to, str | Path) or Path(save_to).is_file()):
        raise ValueError(f"save_to must name a folder, or be empty, got {save_to!r}.")
    asked: dict[str, Any] = {"n_trials": n_trials, "seed": seed}
    changes = {name: value for name, value in asked.items() if value is not None}
    parts = []
    for study in [replace(study, **changes) for study in studies]:
        try:
            origin, trials = compute(study, n_jobs, verbose)
        except DatasetUnavailable as reason:
            origin, trials = records.recall(study, str(reason))
        if save_to and not origin.read:
            records.write_record(Path(save_to), origin, trials)
        parts.append(Results.of(study, origin, trials))
    return Results.join(parts)


def recorded(studies: Iterable[Study], **work: Any) -> Results:
    """The recorded trials of studies that take too long for every build.

    They are computed all the same if ``work``, which is for :func:`run`, sets ``save_to`` or
    ``n_trials``.
    """
    if work.get("save_to") or work.get("n_trials") is not None:
        return run(studies, **work)
    return Results.join([Results.of(study, *records.recall(study)) for study in studies])


def compute(study: Study, n_jobs: int = -1, verbose: int = 0) -> tuple[Origin, pd.DataFrame]:
    """Compute a study's trials, never reading its record."""
    data = study.load()
    # With few labels some rows are always out of reach. Their guesses count like any other.
    with warnings.catch_warnings(action="ignore", category=UnreachedRowsWarning):
        # Paper 1 stops its iteration after five steps, converged or not.
        warnings.filterwarnings("ignore", "GLRMCC took max_iter=[15] ")
        # One label a class makes scikit-learn suspect a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes is greater")
        benches = _benches(study, data, n_jobs)
        options: Any = {"n_jobs": n_jobs, "verbose": verbose, "description": study.name}
        batches = spread(_trial, range(study.n_trials), study, data, benches, **options)
    trials = pd.DataFrame([row for batch in batches for row in batch])
    trials.insert(0, "dataset", data.name)
    origin = Origin(
        study.name, data.name, data.checksum, study.settings(), records.current_versions()
    )
    # Rounded as a record is, so that computed and recorded trials give the same verdicts.
    measures = [name for reading in study.readings for name in reading.protocol.measures]
    return origin, trials.round(dict.fromkeys(measures, records.DECIMALS))


def _benches(study: Study, data: Dataset, n_jobs: int) -> dict[str, Bench]:
    """Build every graph of the undamaged rows, on all cores, before the trials share them."""
    benches: dict[str, Bench] = {}
    for reading in study.readings:
        protocol = reading.protocol
        if case := next((c for c in protocol.cases(data, study.draw(0)) if c.X is None), None):
            if protocol.features not in benches:
                benches[protocol.features] = Bench(protocol.rows(data), study.seed)
            for method in reading.methods:
                benches[protocol.features].prepare(method, case.given, n_jobs)
    return benches


def _trial(number: int, study: Study, data: Dataset, shared: dict[str, Bench]) -> list[Row]:
    by_protocol: dict[Protocol, list[Reading]] = {}
    for reading in study.readings:
        by_protocol.setdefault(reading.protocol, []).append(reading)
    rows, benches = [], dict(shared)
    for protocol, readings in by_protocol.items():
        for case in protocol.cases(data, study.draw(number)):
            key = protocol.features if case.X is None else sha1(case.X.data).hexdigest()
            bench = benches.setdefault(key, Bench(case.X, study.seed))
            rows += [{"trial": number} | row for row in _rows(readings, case, bench, data)]
    return rows


def _rows(readings: list[Reading], case: Case, bench: Bench, data: Dataset) -> Iterator[Row]:
    """Fit each method once, however many of the readings have it."""
    measured: dict[str, list[Row]] = {}
    for reading in readings:
        for method in reading.methods:
            if (key := method.key) not in measured:
                fit = _fit(method, case, bench)
                measured[key] = list(reading.protocol.measure(fit, case, bench, data))
            names = {"reading": reading.name, "method": method.name}
            yield from (names | case.cell | method.columns | row for row in measured[key])


def _fit(method: Method, case: Case, bench: Bench) -> Fit:
    try:
        if not method.oracle:
            return bench.fit(method, case.given, case.second)
        told = np.where(case.given == case.truth, case.given, -1)
        fit = bench.fit(method, told)
        # Rows that lost their label are not tested, as they are not for other methods.
        return fit._replace(predicted=fit.predicted[(case.given < 0)[told < 0]])
    except Exception as error:
        error.add_note(f"This came from the method {method.name!r}, at {case.cell}.")
        raise
