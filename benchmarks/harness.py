"""Time each case in a process of its own, so that its peak memory is its own too."""

import resource
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from statistics import median
from typing import Any

Job = Callable[[], dict[str, Any] | None]

REPEAT_SECONDS = 3.0
MAX_REPEATS = 25


@dataclass(frozen=True)
class Case:
    """One contender at one piece of work.

    ``prepare`` loads the data, compiles what needs it, and returns the job to time. The job may
    return figures to record, such as ``accuracy``; its own ``seconds`` replace the measured ones.
    """

    work: str
    contender: str
    prepare: Callable[[], Job]
    rows: int | None = None


@dataclass(frozen=True)
class Target:
    """A case's time beside a yardstick's, each named as (work, contender)."""

    case: tuple[str, str]
    yardstick: tuple[str, str]
    max_time_ratio: float
    max_gigabytes: float | None = None
    min_accuracy_gain: float | None = None


def _measure_here(case: Case) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    job, times = case.prepare(), []
    started = time.perf_counter()
    while not times or (
        time.perf_counter() - started < REPEAT_SECONDS and len(times) < MAX_REPEATS
    ):
        start = time.perf_counter()
        figures = dict(job() or {})
        times.append(figures.pop("seconds", time.perf_counter() - start))
    return {
        "work": case.work,
        "contender": case.contender,
        "rows": case.rows,
        "seconds": median(times),
        "repeats": len(times),
        "gigabytes": max(
            resource.getrusage(who).ru_maxrss
            for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        * 1024
        / 1e9,
        **figures,
    }


def measure(case: Case) -> dict[str, Any]:
    """The median time of a case, repeated for a few seconds, with its process's peak memory."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(_measure_here, case).result()


def judge(target: Target, measured: dict[tuple[str, str], dict[str, Any]]) -> dict[str, Any]:
    """Set a target's two cases side by side."""
    ours, theirs = measured[target.case], measured[target.yardstick]
    ratio = ours["seconds"] / theirs["seconds"]
    misses = []
    if ratio > target.max_time_ratio:
        misses.append("time")
    if target.max_gigabytes is not None and ours["gigabytes"] > target.max_gigabytes:
        misses.append("memory")
    if target.min_accuracy_gain is not None and (
        ours["accuracy"] - theirs["accuracy"] < target.min_accuracy_gain
    ):
        misses.append("accuracy")
    return {
        "work": ours["work"],
        "contender": ours["contender"],
        "yardstick_work": theirs["work"],
        "yardstick": theirs["contender"],
        "time_ratio": ratio,
        "max_time_ratio": target.max_time_ratio,
        "max_gigabytes": target.max_gigabytes,
        "min_accuracy_gain": target.min_accuracy_gain,
        "missed": " and ".join(misses),
    }
