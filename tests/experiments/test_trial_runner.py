from dataclasses import dataclass

import pandas as pd
import pytest

from sslkit.datasets import Dataset, DatasetUnavailable
from sslkit.experiments import records
from sslkit.experiments.protocol import Protocol
from sslkit.experiments.runner import run
from sslkit.report.provenance import provenance


@dataclass(frozen=True, kw_only=True)
class Dice(Protocol):
    name: str = "dice"
    n_trials: int = 6
    scale: float = 100.0

    def load(self):
        return Dataset.from_labels("toy", [[0.0], [1.0]], [0, 1])

    def prepare(self, data, n_jobs):
        return None

    def trial(self, shared, number):
        for method in ("NA", "b"):
            accuracy = self.scale * self.rng(number, method).random()
            yield {"method": method, "labelled": 0.4, "accuracy": accuracy}


class Missing(Dice):
    def load(self):
        raise DatasetUnavailable("No toy here.")


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "RECORDS", tmp_path)
    return run([Dice()], save_to=tmp_path)


def test_trials_depend_on_the_seed_but_not_on_workers_or_their_number():
    trials = run([Dice()], n_jobs=1).trials
    assert trials["accuracy"].is_unique
    assert trials.equals(run([Dice()], n_jobs=3).trials)
    assert trials[:4].equals(run([Dice()], n_trials=2).trials)
    assert not set(trials["accuracy"]) & set(run([Dice()], seed=1).trials["accuracy"])


def test_missing_data_give_the_record_under_a_notice(recorded):
    read = run([Missing()], n_trials=4)
    pd.testing.assert_frame_equal(read.trials, recorded.trials[:8])
    html, metadata = provenance(read)._repr_html_()
    assert all(words in html for words in ("No toy here.", "records/dice.csv", "SSLKIT_DATA"))
    assert [(entry["source"], entry["trials"]) for entry in metadata["provenance"]] == [
        ("record", 4)
    ]


def test_the_notice_names_settings_that_the_record_cannot_honour(recorded):
    notice = str(provenance(run([Missing(scale=2.0)], n_trials=9)))
    assert "n_trials = 6, not 9" in notice
    assert "scale = 100.0, not 2.0" in notice


def test_data_at_hand_are_computed_whatever_the_record_says(recorded):
    results = run([Dice(scale=1.0)])
    assert results.trials["accuracy"].max() <= 1
    assert provenance(results)._repr_html_()[1]["provenance"][0]["source"] == "computed"


def test_a_record_is_never_rewritten_from_itself(recorded, tmp_path):
    before = (tmp_path / "dice.csv").read_bytes()
    run([Missing()], n_trials=1, save_to=tmp_path)
    assert (tmp_path / "dice.csv").read_bytes() == before


def test_an_absent_or_unknown_record_is_an_error(recorded, tmp_path):
    with pytest.raises(DatasetUnavailable, match="no record of other"):
        run([Missing(name="other")])
    path = tmp_path / "dice.csv"
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(ValueError, match="format 2"):
        run([Missing()])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_trials", 0),
        ("n_trials", "5"),
        ("n_trials", 2.5),
        ("seed", -1),
        ("n_jobs", 0),
        ("save_to", 3),
    ],
)
def test_bad_values_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        run([Dice()], **{name: value})
