"""A real cluster of two worker processes on loopback."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config

from sslkit import feature_line_codes
from sslkit.experiments.glr_mcc.tables import table_study
from sslkit.experiments.harness import compute
from sslkit.graphs import feature_lines
from sslkit.graphs.search import EXACT_ROWS, NeighbourSearch
from sslkit.parallel import spread
from sslkit.solvers.simplex import PricingTable

cloudpickle.register_pickle_by_value(sys.modules[__name__])
X = np.random.default_rng(0).normal(size=(700, 20))


@pytest.fixture(scope="module")
def client():
    feature_line_codes(X[:5])  # Compile once here, not in each worker.
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_identical(codes, expected):
    for name in "objective", "gap", "point", "endpoints", "coefficients", "shares":
        np.testing.assert_array_equal(getattr(codes, name), getattr(expected, name))


def arrive(log, table):
    with Path(log).open("a") as file:
        print(os.getpid(), file=file)
    return table


def test_the_table_reaches_each_worker_once(client, tmp_path, monkeypatch):
    expected, log = feature_line_codes(X, n_jobs=1), tmp_path / "arrivals"

    class Announced(PricingTable):
        def __reduce__(self):
            return arrive, (str(log), PricingTable(*self))

    monkeypatch.setattr(feature_lines, "PricingTable", Announced)
    with parallel_config(backend="dask"):
        assert_identical(feature_line_codes(X), expected)
    workers = client.run(os.getpid).values()
    assert sorted(map(int, log.read_text().split())) == sorted(workers)
    held = client.run(
        lambda dask_worker: [name for name in dask_worker.plugins if "sslkit" in name]
    )
    assert not any(held.values())


def test_tasks_run_on_the_workers(client):
    with parallel_config(backend="dask"):
        processes = spread(lambda _: os.getpid(), range(8))
    assert set(processes) <= set(client.run(os.getpid).values())


def test_codes_among_candidates_and_of_new_points_are_identical(client):
    for options in {"n_candidates": 40}, {"queries": X[:300] + 0.5}:
        expected = feature_line_codes(X, n_jobs=1, **options)
        with parallel_config(backend="dask"):
            assert_identical(feature_line_codes(X, **options), expected)


def test_approximate_neighbours_are_identical(client):
    points = np.random.default_rng(0).normal(size=(EXACT_ROWS + 1, 8))
    expected = NeighbourSearch(points, n_jobs=1).query(5)
    with parallel_config(backend="dask"):
        np.testing.assert_array_equal(NeighbourSearch(points, n_jobs=-1).query(5), expected)


def test_trials_are_identical(client):
    study = replace(table_study(3, "sonar"), n_trials=4)
    with parallel_config(backend="dask"):
        _, trials = compute(study)
    pd.testing.assert_frame_equal(trials, compute(study, n_jobs=1)[1], check_exact=True)


def test_a_worker_lost_midway_changes_nothing(client, tmp_path, monkeypatch):
    expected, lost = feature_line_codes(X, n_jobs=1), tmp_path / "lost"
    solve, parent = feature_lines._code_over_all, os.getpid()

    def fatal_once(block, *shared):
        if block.start <= len(X) // 2 < block.stop and not lost.exists() and os.getpid() != parent:
            lost.write_text(str(os.getpid()))
            os._exit(1)
        return solve(block, *shared)

    monkeypatch.setattr(feature_lines, "_code_over_all", fatal_once)
    with parallel_config(backend="dask"):
        assert_identical(feature_line_codes(X), expected)
    assert int(lost.read_text()) not in client.run(os.getpid).values()
