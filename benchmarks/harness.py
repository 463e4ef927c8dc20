"""Time several methods at the same work, in turns, so that a slow minute falls on all alike."""

import os
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

# A job does the work, and may return a function that measures its result once the clock stops.
# That function's own "seconds" replace the clock's.
Job = Callable[[], Callable[[], dict[str, float]] | None]

_jobs: dict[str, Job] = {}


@dataclass(frozen=True)
class Comparison:
    """``methods`` maps a name to a function that loads and compiles, and returns the job to time.

    Each method has a process of its own, so that its peak memory is its own too. Jobs too small
    for that to matter are ``light``, and share one.
    """

    work: str
    methods: dict[str, Callable[[], Job]]
    runs: int = 3
    light: bool = False


def peak_gigabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e9
    import resource

    unit = 1 if sys.platform == "darwin" else 1_024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def _processor_seconds() -> float:
    """Summed over this process's threads, and its children that have ended."""
    return time.process_time() + sum(os.times()[2:4])


def _run(name: str, prepare: Callable[[], Job], light: bool) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    if name not in _jobs:
        _jobs[name] = prepare()
    start, worked = time.perf_counter(), _processor_seconds()
    describe = _jobs[name]()
    row = {"seconds": time.perf_counter() - start, "cpu_seconds": _processor_seconds() - worked}
    if not light:
        row["gigabytes"] = peak_gigabytes()
    figures = describe() if describe else {}
    if "seconds" in figures:
        row["cpu_seconds"] *= figures["seconds"] / row["seconds"]
    return row | figures


def measure(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """Yield a row for each run of each method, as it ends."""
    with ExitStack() as stack:

        def process() -> ProcessPoolExecutor:
            return stack.enter_context(ProcessPoolExecutor(1, mp_context=get_context("spawn")))

        shared = process() if comparison.light else None
        processes = {name: shared or process() for name in comparison.methods}
        for _ in range(comparison.runs):
            for name, prepare in comparison.methods.items():
                row = processes[name].submit(_run, name, prepare, comparison.light).result()
                yield {"work": comparison.work, "method": name, **row}
