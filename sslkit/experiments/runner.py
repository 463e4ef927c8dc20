"""Run protocols: compute when the data can be had, and read the record when it cannot."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd
from threadpoolctl import threadpool_limits

from sslkit.datasets import DatasetUnavailable
from sslkit.estimators.base import UnreachedRowsWarning
from sslkit.estimators.parameters import require_workers
from sslkit.experiments import records
from sslkit.experiments.protocol import Protocol, Row
from sslkit.experiments.records import Origin
from sslkit.parallel import spread

COLUMNS = ("dataset", "method", "labelled", "trial", "accuracy")


@dataclass(frozen=True)
class Results:
    """One row for each method and setting in each trial, and where each protocol's came from."""

    trials: pd.DataFrame
    origins: tuple[Origin, ...]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The trials of several runs in one table, with the common columns first."""
        tables = [part.trials for part in parts] or [pd.DataFrame(columns=COLUMNS)]
        trials = pd.concat(tables, ignore_index=True)
        common = [name for name in COLUMNS if name in trials]
        trials = trials[list(dict.fromkeys([*common, *trials.columns]))]
        return cls(trials, tuple(origin for part in parts for origin in part.origins))


def run(
    protocols: Iterable[Protocol],
    *,
    n_trials: int | None = None,
    seed: int | None = None,
    n_jobs: int = -1,
    verbose: int = 0,
    save_to: str | Path | None = None,
) -> Results:
    """Run each protocol, with its own ``n_trials`` and ``seed`` unless these are given.

    Computed trials are also written, as records, to the folder ``save_to`` if there is one.
    """
    require_workers(n_jobs)
    if save_to and (not isinstance(save_to, str | Path) or Path(save_to).is_file()):
        raise ValueError(f"save_to must name a folder, or be empty, got {save_to!r}.")
    asked: dict[str, Any] = {"n_trials": n_trials, "seed": seed}
    changes = {name: value for name, value in asked.items() if value is not None}
    parts = []
    for protocol in [replace(protocol, **changes) for protocol in protocols]:
        try:
            origin, trials = compute(protocol, n_jobs, verbose)
        except DatasetUnavailable as reason:
            origin, trials = _recall(protocol, reason)
        if save_to and not origin.unavailable:
            records.write_record(Path(save_to), origin, trials)
        parts.append(Results(trials, (origin,)))
    return Results.join(parts)


def compute(protocol: Protocol, n_jobs: int = -1, verbose: int = 0) -> tuple[Origin, pd.DataFrame]:
    """Compute a protocol's trials, never reading its record."""
    data = protocol.load()
    # With few labels some rows are always out of reach. Their guesses count like any other.
    with warnings.catch_warnings(action="ignore", category=UnreachedRowsWarning):
        # Paper 1 stops its iteration after five steps, converged or not.
        warnings.filterwarnings("ignore", "GLRMCC took max_iter=5 ")
        shared = protocol.prepare(data, n_jobs)
        # One thread sums in one order, however many trials and workers there are.
        with threadpool_limits(1):
            batches = spread(
                _rows,
                range(protocol.n_trials),
                protocol,
                shared,
                n_jobs=n_jobs,
                verbose=verbose,
                description=protocol.name,
            )
    trials = pd.DataFrame([row for batch in batches for row in batch])
    trials.insert(0, "dataset", data.name)
    origin = Origin(
        protocol.name, data.name, data.checksum, protocol.settings(), records.current_versions()
    )
    # Rounded as a record is, so that computed and recorded trials give the same verdicts.
    return origin, trials.round(dict.fromkeys(protocol.measures, records.DECIMALS))


def _rows(number: int, protocol: Protocol, shared: Any) -> list[Row]:
    return [{"trial": number} | row for row in protocol.trial(shared, number)]


def _recall(protocol: Protocol, reason: DatasetUnavailable) -> tuple[Origin, pd.DataFrame]:
    path = records.RECORDS / f"{protocol.name}.csv"
    if not path.exists():
        raise DatasetUnavailable(f"{reason} There is no record of {protocol.name}.") from reason
    origin, trials = records.read_record(path)
    n_trials = min(protocol.n_trials, origin.settings["n_trials"])
    settings = origin.settings | {"n_trials": n_trials}
    others = [
        f"{name} = {settings.get(name)}, not {value}"
        for name, value in protocol.settings().items()
        if settings.get(name) != value
    ]
    why = f"{reason} The record has {'; '.join(others)}." if others else str(reason)
    return replace(origin, settings=settings, unavailable=why), trials[trials["trial"] < n_trials]
