"""Recompute a sample of every record. After a deliberate change, `make record` renews them."""

from dataclasses import replace

import pytest

from sslkit.datasets import DatasetUnavailable
from sslkit.experiments.glr_mcc.tables import table_study
from sslkit.experiments.harness import Results, compute
from sslkit.experiments.records import RECORDS, read_record
from sslkit.report.catalogue import recorded_studies

STUDIES = recorded_studies()

# Rounding on another machine may tip a near tie, and so change one prediction here and there.
ALLOWED_DRIFT = 0.002
LARGE_SETS = ("yale-b", "pie", "pie-pose", "coil-20-28px", "usps-1234", "usps-1234-and-next")


def cheap(method, study):
    """On a large set, codes over all rows and dense kernels take too long for a test."""
    over_all_rows = method.params.get("n_candidates", 0) is None
    return study.data not in LARGE_SETS or not (over_all_rows or "RLS" in str(method.estimator))


def sample(study):
    """The first trial, with one count of labels and level of damage, and a few methods."""
    readings = []
    for reading in study.readings[:: 1 + len(study.readings) // 4]:
        axes = {n: v[:1] for n, v in vars(reading.protocol).items() if n in ("counts", "levels")}
        methods = [method for method in reading.methods if cheap(method, study)]
        if methods := tuple(methods[:: 1 + len(methods) // 8]):
            protocol = replace(reading.protocol, **axes)
            readings.append(replace(reading, protocol=protocol, methods=methods))
    return replace(study, n_trials=1, readings=tuple(readings))


def drift(study, origin, fresh, recorded):
    """The largest, over the measures, of the mean change relative to the mean size."""
    measures = [name for name in Results.of(study, origin, fresh).measures if name in fresh]
    keys = [name for name in fresh if name not in measures]
    paired = fresh.merge(recorded, on=keys, suffixes=("", "_recorded"))
    assert len(paired) == len(fresh) > 0, "Each row of the sample needs one in the record."
    return max(
        (paired[name] - paired[f"{name}_recorded"]).abs().sum() / max(paired[name].abs().sum(), 1)
        for name in measures
    )


def test_records_and_studies_correspond():
    assert {path.stem for path in RECORDS.glob("*.csv")} == set(STUDIES)


@pytest.mark.parametrize("name", STUDIES)
def test_a_record_has_its_studys_settings(name):
    assert read_record(RECORDS / f"{name}.csv")[0].settings == STUDIES[name].settings()


@pytest.mark.parametrize("name", [name for name in STUDIES if sample(STUDIES[name]).readings])
def test_a_record_has_not_drifted(name, monkeypatch):
    monkeypatch.setenv("SSLKIT_OFFLINE", "1")
    recorded_origin, recorded = read_record(RECORDS / f"{name}.csv")
    try:
        origin, fresh = compute(sample(STUDIES[name]))
    except DatasetUnavailable as reason:
        pytest.skip(str(reason))
    if origin.dataset == "pie" and origin.checksum != recorded_origin.checksum:
        pytest.skip("All of PIE comes in several forms, and the record was made from another.")
    assert origin.checksum == recorded_origin.checksum
    assert drift(STUDIES[name], origin, fresh, recorded) <= ALLOWED_DRIFT


def test_a_changed_method_counts_as_drift():
    changed = sample(table_study(4, "balance-scale", sigma=0.3))
    origin, fresh = compute(changed)
    _, recorded = read_record(RECORDS / f"{changed.name}.csv")
    assert drift(changed, origin, fresh.drop(columns="sigma"), recorded) > ALLOWED_DRIFT
