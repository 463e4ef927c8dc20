"""Recompute a sample of every record. After a deliberate change, `make record` renews them."""

import pytest

from sslkit.datasets import DatasetUnavailable
from sslkit.experiments.glr_mcc.tables import table_protocols
from sslkit.experiments.records import RECORDS, read_record
from sslkit.experiments.runner import compute
from sslkit.report.catalogue import recorded_protocols

PROTOCOLS = recorded_protocols()

# Rounding on another machine may tip a near tie, and so change one prediction here and there.
ALLOWED_DRIFT = 0.002


def drift(protocol, fresh, recorded):
    """The largest, over the measures, of the mean change relative to the mean size."""
    measures = [name for name in protocol.measures if name in fresh]
    keys = [name for name in fresh if name not in measures]
    paired = fresh.merge(recorded, on=keys, suffixes=("", "_recorded"), validate="one_to_one")
    assert len(paired) == len(fresh) > 0, "The record lacks some of the sample's rows."
    return max(
        (paired[name] - paired[f"{name}_recorded"]).abs().sum() / max(paired[name].abs().sum(), 1)
        for name in measures
    )


def test_records_and_protocols_correspond():
    assert {path.stem for path in RECORDS.glob("*.csv")} == set(PROTOCOLS)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_record_has_its_protocols_settings(name):
    origin, trials = read_record(RECORDS / f"{name}.csv")
    assert origin.settings == PROTOCOLS[name].settings()
    assert trials["trial"].nunique() == PROTOCOLS[name].n_trials


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_record_has_not_drifted(name, monkeypatch):
    monkeypatch.setenv("SSLKIT_OFFLINE", "1")
    recorded_origin, recorded = read_record(RECORDS / f"{name}.csv")
    try:
        origin, fresh = compute(PROTOCOLS[name].sample())
    except DatasetUnavailable as reason:
        pytest.skip(str(reason))
    if origin.dataset == "pie" and origin.checksum != recorded_origin.checksum:
        pytest.skip("All of PIE comes in several forms, and the record was made from another.")
    assert origin.checksum == recorded_origin.checksum
    assert drift(PROTOCOLS[name], fresh, recorded) <= ALLOWED_DRIFT


def test_a_changed_method_counts_as_drift():
    changed = table_protocols(4, sigma=0.5)[0].sample()
    _, recorded = read_record(RECORDS / f"{changed.name}.csv")
    assert drift(changed, compute(changed)[1], recorded) > ALLOWED_DRIFT
