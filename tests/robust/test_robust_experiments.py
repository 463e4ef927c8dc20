import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sslkit.datasets import DatasetUnavailable, fashion
from sslkit.experiments.records import read_record
from sslkit.experiments.robust.peers import PEER_RECORDS, peers_beside, record_name
from sslkit.experiments.robust.protocols import OURS, TOLD, TRUSTING, comparison_protocols
from sslkit.experiments.robust.splits import CASES, FIVE, LOADERS, NOISY, ONE, UNIT, auroc
from sslkit.experiments.runner import run
from sslkit.report.robust import tables

WINE = next(protocol for protocol in comparison_protocols() if protocol.source == "wine")


def trials_of(errors):
    """Two trials on the wines, with each method's error in each of the three cases."""
    common = {"dataset": "wine", "scaling": UNIT}
    return pd.DataFrame(
        common | {"method": method, "labelled": case, "trial": trial, "accuracy": 100.0 - error}
        for method, each in errors.items()
        for case, error in zip(CASES, each, strict=True)
        for trial in (0, 1)
    )


def test_the_yardstick_is_the_best_peer_of_each_case():
    trials = trials_of({OURS: (20, 5, 8), TOLD: (0, 0, 0), "A": (10, 30, 20), "B": (40, 10, 10)})
    assert tables.error_table(trials).rows[0][2:] == (
        ["11.0\xa0±\xa00.0", "20.0", "10.0\xa0±\xa00.0", "1.100", "0.9: missed"]
    )
    assert tables.loss_table(trials).rows == [["wine", UNIT, "10.0\xa0±\xa00.0", "", ""]]


def test_the_share_won_back():
    trials = trials_of({OURS: (0, 6, 11), TRUSTING: (0, 5, 20), TOLD: (0, 0, 10)})
    (row,) = tables.robustness_table(trials).rows
    assert (row[1], row[4]) == ("1.00\xa0±\xa00.00: missed", "90%: met")


def test_a_fifth_of_the_clean_labels_are_spoilt():
    y = WINE.load().y
    labels = dict(WINE.label_sets(y, 0))
    assert [np.sum(labels[case] >= 0) for case in (ONE, FIVE, NOISY)] == [3, 15, 15]
    assert np.sum(labels[NOISY] != labels[FIVE]) == 3
    assert auroc(1.0 * (labels[NOISY] == y), y, labels[NOISY]) == 1


@pytest.mark.parametrize("protocol", comparison_protocols(), ids=list(LOADERS))
def test_the_peers_record_is_of_our_splits(protocol):
    origin, trials = read_record(PEER_RECORDS / f"{record_name(protocol.source)}.csv")
    assert origin.settings == protocol.settings() | {"name": origin.name}
    assert trials.dropna(subset="accuracy")["method"].nunique() == 15


def test_peers_are_never_paired_with_other_splits():
    assert set(peers_beside(run([WINE], n_trials=1)).trials["trial"]) == {0}
    with pytest.raises(ValueError, match="another seed"):
        peers_beside(run([replace(WINE, seed=1)], n_trials=1))
    with pytest.raises(ValueError, match="at most 10"):
        peers_beside(run([WINE], n_trials=11))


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
