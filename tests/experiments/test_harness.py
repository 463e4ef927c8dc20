from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import sslkit
from sslkit.datasets import Dataset, DatasetUnavailable, choose_per_class, hide_labels, registry
from sslkit.experiments import records
from sslkit.experiments.glr_mcc.tables import table_study
from sslkit.experiments.harness import recorded, run
from sslkit.experiments.methods import Method
from sslkit.experiments.study import Case, Protocol, Reading, Study
from sslkit.report.provenance import provenance

STORED = Path(__file__).parent / "stored" / "0.2.0-table-3-sonar.csv"
TOY = Dataset.from_labels("toy", *make_blobs(300, centers=2, cluster_std=4, random_state=0))
NEAREST = Method("NA", "k-NN", {"n_neighbors": 1})


@dataclass(frozen=True, kw_only=True)
class Split(Protocol):
    features: str = "raw"
    count: int = 3

    def cases(self, data, draw):
        given = hide_labels(data.y, choose_per_class(data.y, self.count, draw("split")))
        yield Case({"labelled": self.count}, data.y, given)


def study(*methods, data="toy", count=3):
    methods = methods or (NEAREST, Method("b", "GLR"))
    readings = tuple(Reading(name, Split(count=count), methods) for name in ("one", "two"))
    return Study("toy", data, readings, n_trials=6)


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    def missing():
        raise DatasetUnavailable("No toy here.")

    monkeypatch.setitem(registry.LOADERS, "toy", lambda: TOY)
    return lambda: monkeypatch.setitem(registry.LOADERS, "toy", missing)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "RECORDS", tmp_path)
    return run([study()], save_to=tmp_path)


def test_trials_depend_on_the_seed_but_not_on_workers_or_their_number():
    trials = run([study()], n_jobs=1).trials
    assert trials.equals(run([study()], n_jobs=3).trials)
    assert trials[:8].equals(run([study()], n_trials=2).trials)
    assert not trials.equals(run([study()], seed=1).trials)


def test_trials_readings_and_settings_share_one_graph_and_readings_their_fits():
    calls = {"graph": 0, "solve": 0}

    class Counted(sslkit.GLR):
        def build_graph(self, X):
            calls["graph"] += 1
            return super().build_graph(X)

        def solve(self, *problem):
            calls["solve"] += 1
            return super().solve(*problem)

    trials = run([study(Method("a", Counted(1.0)), Method("b", Counted(2.0)))], n_jobs=1).trials
    assert len(trials) == 24
    assert calls == {"graph": 1, "solve": 2 * (1 + 6)}


def test_unknown_names_are_errors():
    with pytest.raises(ValueError, match="no method 'GFFH'.*GFHF"):
        Method("GFHF", "GFFH")
    with pytest.raises(ValueError, match="no data set 'ups'.*usps"):
        run([study(data="ups")])
    with pytest.raises(ValueError, match="Method objects, got 'GFHF'"):
        Reading("one", Split(), ("GFHF",))


def test_missing_data_give_the_record_under_one_notice(kept, toy):
    toy()
    read = run([study(), study()], n_trials=4)
    pd.testing.assert_frame_equal(read.trials[:16], kept.trials[:16])
    html, metadata = provenance(read)._repr_html_()
    assert all(html.count(words) == 1 for words in ("No toy here.", "SSLKIT_DATA", "warning"))
    assert {(e["source"], e["trials"]) for e in metadata["provenance"]} == {("record", 4)}
    assert set(run([study().under("two")]).trials["reading"]) == {"two"}


def test_the_notice_names_settings_that_the_record_cannot_honour(kept, toy):
    toy()
    notice = str(provenance(run([study(count=4)], n_trials=9)))
    assert "n_trials = 6, not 9" in notice
    assert "settings of the protocol" in notice


def test_a_record_never_stands_in_for_a_method_that_it_lacks(kept, toy):
    toy()
    with pytest.raises(DatasetUnavailable, match="No record holds 'mine'"):
        run([study().beside(Method("mine", "GFHF"))])
    with pytest.raises(DatasetUnavailable, match="no record of other"):
        run([replace(study(), name="other")])


def test_data_at_hand_are_computed_unless_the_record_is_asked_for(kept):
    assert set(run([study(count=4)]).trials["labelled"]) == {4}
    assert "Read from data/records" in str(provenance(recorded([study()])))
    assert "Computed in this run" in str(provenance(recorded([study()], n_trials=1)))


def test_a_record_is_never_rewritten_from_itself(kept, toy, tmp_path):
    before = (tmp_path / "toy.csv").read_bytes()
    toy()
    run([study()], n_trials=1, save_to=tmp_path)
    assert (tmp_path / "toy.csv").read_bytes() == before


def lines(count):
    return lambda text: "".join(text.splitlines(keepends=True)[:count])


@pytest.mark.parametrize("release", ["0.2.0", "this"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text[:-2],
        lambda text: text.rstrip() + "x\n",
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.partition("\n")[2],
        *map(lines, (0, 1, 2, 14, -1)),
    ],
)
def test_a_damaged_record_is_refused_by_name(kept, tmp_path, release, damage):
    path = tmp_path / "broken.csv"
    path.write_text(damage((STORED if release == "0.2.0" else tmp_path / "toy.csv").read_text()))
    with pytest.raises(ValueError, match="broken.csv"):
        records.read_record(path)


def test_a_record_of_0_2_0_opens_whole_and_its_settings_give_its_trials():
    origin, stored = records.read_record(STORED)
    assert (origin.versions["sslkit"], len(stored)) == ("0.2.0", 300)
    fresh = run([table_study(3, "sonar", rounding=False).under("strict")], n_trials=5).trials
    assert fresh["method"].tolist() == stored["method"][:30].tolist()
    np.testing.assert_allclose(fresh["accuracy"], stored["accuracy"][:30])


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
        run([study()], **{name: value})
