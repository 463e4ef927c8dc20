import _thread
import signal
import threading
import time

import numpy as np
import pytest
from joblib import parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from sslkit import feature_line_codes
from sslkit.graphs.search import Neighbours
from sslkit.parallel import row_blocks, spread, spread_rows


def blas_threads(_=None):
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_blocks_cover_the_rows_once():
    assert row_blocks(7, 3) == [slice(0, 3), slice(3, 6), slice(6, 7)]
    assert row_blocks(0, 3) == []


@pytest.mark.parametrize("n_jobs", [None, 1, 3])
def test_results_keep_the_order_of_the_items(n_jobs):
    assert spread(pow, range(20), 2, n_jobs=n_jobs) == [i * i for i in range(20)]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_blocks_of_rows_are_joined(n_jobs):
    table, blocks = np.arange(14, dtype=np.int32).reshape(7, 2), row_blocks(7, 3)
    joined = spread_rows(table.__getitem__, blocks, n_jobs=n_jobs)
    np.testing.assert_array_equal(joined, table, strict=True)
    pair = spread_rows(lambda rows: Neighbours(table[rows], table[rows] / 2), blocks, n_jobs=n_jobs)
    np.testing.assert_array_equal(pair.indices, table, strict=True)
    np.testing.assert_array_equal(pair.squared_distances, table / 2, strict=True)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_blas_has_one_thread_inside_and_is_restored(n_jobs):
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        inside = spread(blas_threads, range(4), n_jobs=n_jobs)
        assert max(before) == 2 and blas_threads() == before
    assert np.max(inside) == 1


@pytest.mark.parametrize("backend", ["multiprocessing", "loky", "threading", "sequential"])
def test_every_backend_of_joblib_gives_the_same_codes(backend):
    X = np.random.default_rng(0).normal(size=(300, 10))
    expected = feature_line_codes(X, n_jobs=1)
    with parallel_config(backend=backend):
        np.testing.assert_array_equal(feature_line_codes(X, n_jobs=2).shares, expected.shares)


def test_nested_work_stays_on_its_worker():
    def others(_):
        inner = spread(lambda _: threading.get_ident(), range(4), n_jobs=2)
        return set(inner) - {threading.get_ident()}

    assert spread(others, range(4), n_jobs=2) == [set()] * 4


@pytest.fixture
def ctrl_c_is_heard():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_is_heard")
def test_an_interrupt_abandons_the_remaining_items():
    started = []

    def work(item):
        started.append(item)
        if item == 3:
            _thread.interrupt_main()
        time.sleep(0.02)

    with pytest.raises(KeyboardInterrupt):
        spread(work, range(500), n_jobs=2)
    time.sleep(0.1)
    assert len(started) < 250
