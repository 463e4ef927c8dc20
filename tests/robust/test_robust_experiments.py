import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.wide import draws, sets, trials
from sslkit.datasets import DatasetUnavailable, fashion
from sslkit.experiments.harness import recorded, run
from sslkit.experiments.robust import summaries
from sslkit.experiments.robust.peers import peers_beside, wide_record
from sslkit.experiments.robust.studies import CASES, OURS, SETS, TRUSTING, auroc, comparison_study
from sslkit.report.robust import tables

WINE = comparison_study("wine")


def trials_of(errors):
    """Two trials on the wines, with each method's error in each of the three cases."""
    return pd.DataFrame(
        {
            "dataset": "wine",
            "method": method,
            "labelled": case,
            "trial": t,
            "accuracy": 100.0 - error,
        }
        for method, each in errors.items()
        for case, error in zip(CASES, each, strict=True)
        for t in (0, 1)
    )


def test_the_best_baseline_is_the_best_peer_of_each_case():
    errors = {OURS: (20, 5, 8), TRUSTING.name: (0, 0, 0), "A": (10, 30, 20), "B": (40, 10, 10)}
    (row,) = tables.error_table(trials_of(errors)).rows
    assert row[1:5] == ["11.0\xa0±\xa00.0", "20.0", "10.0\xa0±\xa00.0", "1.10"]


def test_the_cost_and_gain_of_the_weights():
    (row,) = tables.robustness_table(trials_of({OURS: (0, 6, 11), TRUSTING.name: (0, 5, 20)})).rows
    assert row[1:] == ["1.00\xa0±\xa00.00", "9.00\xa0±\xa00.00"]


def test_a_fifth_of_the_clean_labels_are_spoilt():
    data = WINE.load()
    one, five, noisy = (case.given for case in WINE.readings[0].protocol.cases(data, WINE.draw(0)))
    assert [np.sum(given >= 0) for given in (one, five, noisy)] == [3, 15, 15]
    assert np.sum(noisy != five) == 3
    assert auroc(1.0 * (noisy == data.y), data.y, noisy) == 1


def test_the_peers_records_are_of_our_data_and_seed():
    peers = peers_beside(recorded(map(comparison_study, SETS))).trials.dropna(subset="accuracy")
    assert peers.groupby("dataset")["method"].nunique().tolist() == [15] * 16


def test_peers_are_never_paired_with_other_splits():
    with pytest.raises(ValueError, match="another seed"):
        peers_beside(run([replace(WINE, seed=1)], n_trials=1))
    ours = recorded([WINE])
    longer = replace(ours.origins[0], settings={"n_trials": 11, "seed": 0})
    with pytest.raises(ValueError, match="at most 10"):
        peers_beside(replace(ours, origins=(longer,)))


def test_random_labels_follow_the_classes_sizes_and_miss_none():
    y = np.repeat([0, 1, 2], [900, 99, 1])
    rows = draws.random_rows(y, 100, np.random.default_rng(0))
    assert len(set(rows)) == 100
    np.testing.assert_allclose(np.bincount(y[rows]), [89, 10, 1], rtol=0.1, atol=5)
    assert 999 in rows


def test_calibration_error_by_hand():
    confidence, right = np.array([0.95] * 2 + [0.6] * 2), np.array([1, 0, 1, 1])
    assert draws.calibration_error(confidence, right) == pytest.approx((45 + 40) / 2)


def test_the_wide_records_cover_every_set_and_hold_a_third_aside():
    ours, peers = wide_record("ours").trials, wide_record("peers").trials
    errors = summaries.wide_measure(ours, peers, "error")
    assert len(errors) == len(ours) == len(peers)
    assert errors.notna().all(axis=None)
    assert set(ours["set"]) == set(sets.SETS)
    assert set(ours["set"][ours["part"] == "held out"]) == set(sets.HELD_OUT)
    assert 3 * len(sets.HELD_OUT) >= len(sets.SETS)


@pytest.mark.parametrize("name", ["wine", "balance-scale"])
def test_the_wide_record_has_not_drifted(name):
    fresh, column = trials.of_ours(name, n_trials=1)[0], f"error: {OURS}"
    kept = wide_record("ours").trials.query("set == @name and trial == 0")
    assert np.abs(fresh[column].to_numpy() - kept[column].to_numpy()).mean() < 0.2


def test_fashion_is_read_from_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SSLKIT_DATA", str(tmp_path))
    monkeypatch.setattr(fashion, "DEBIAN_FOLDER", tmp_path / "absent")
    with pytest.raises(DatasetUnavailable, match="dataset-fashion-mnist"):
        fashion.load_fashion_mnist()
    folder = tmp_path / "fashion-mnist"
    folder.mkdir()
    pixels = bytes(16) + bytes([255] * 784 + [0] * 784)
    (folder / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(pixels))
    (folder / "t10k-labels-idx1-ubyte.gz").write_bytes(gzip.compress(bytes(8) + bytes([9, 2])))
    data = fashion.load_fashion_mnist(("t10k",))
    assert (data.X.mean(axis=1).tolist(), data.y.tolist()) == ([1, 0], [9, 2])
