"""Paper 2's protocols and claims. Made-up images stand in for the sets, which CI may lack."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sslkit.datasets import Dataset, first_per_class, hide_labels
from sslkit.experiments.records import RECORDS, read_record
from sslkit.experiments.runner import run
from sslkit.experiments.sanfsp import calibration, claims, images, methods
from sslkit.experiments.sanfsp.damage import damage_protocols
from sslkit.experiments.sanfsp.methods import Contest
from sslkit.experiments.sanfsp.moons import WORKING, Moons

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


@pytest.fixture
def people(monkeypatch):
    rng, y = np.random.default_rng(0), np.arange(80) % 4
    X = rng.random((4, 64))[y] + 0.8 * rng.random((80, 64))
    data = Dataset.from_labels("yale", X, y, image_shape=(8, 8))
    for name in images.LOADERS:
        monkeypatch.setitem(images.LOADERS, name, lambda: data)
    return data


def test_no_method_sees_a_test_label(people):
    given = hide_labels(people.y, first_per_class(people.y, 3))
    wrong = np.where(given < 0, (people.y + 1) % 4, people.y)
    honest, misled = (Contest(methods.COMPARED, people.X, y) for y in (people.y, wrong))
    for name in honest.models:
        np.testing.assert_array_equal(honest.predict(name, given), misled.predict(name, given))
        assert (honest.predict(name, given) == people.y).mean() > 0.9


def test_cross_validation_drops_a_width_that_fails(people):
    # On a complete graph, a huge width weighs all rows alike.
    method = replace(methods.GFHF, graph={"n_neighbors": 79}, widths=(1e3, 0.1))
    contest = Contest([method], people.X, people.y)
    wide, narrow = (model.width for model in contest.models["GFHF"])
    for count, width in ((1, wide), (3, narrow)):
        given = hide_labels(people.y, first_per_class(people.y, count))
        assert contest.fit("GFHF", given).width == width


def test_damaged_trials_do_not_depend_on_the_workers(people):
    protocol = replace(damage_protocols(6)[0], n_trials=2, levels=(150,))
    alone, together = (run([protocol], n_jobs=n_jobs).trials for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together)
    means = alone.groupby("level")[["accuracy", "same_class"]].mean()
    assert (means.loc[150] < means.loc[0] - 10).all()


def test_the_turns_on_all_of_pie_cover_every_method_on_the_same_splits(people):
    turns = [protocol for protocol in images.face_protocols(True) if protocol.dataset == "pie"]
    trials = run([replace(turn, counts=(1,)) for turn in turns], n_trials=2, n_jobs=1).trials
    rows = trials.drop_duplicates().groupby("method").size()
    assert rows.to_dict() == {method.name: 2 for method in methods.COMPARED}


def test_two_moons_fail_as_printed_and_work_under_our_reading():
    trials = run([Moons(n_trials=6)], n_jobs=1).trials
    converges = next(claim for claim in claims.about(2) if claim.slug == "converges")
    assert converges.test("SANFSP", trials).outcome == "does not hold"
    assert converges.test(WORKING.name, trials).outcome == "holds"
    means = trials.groupby("method")["accuracy"].mean()
    assert means["SANFSP"] < 65 < 90 < means[WORKING.name]


@pytest.mark.parametrize(("lead", "outcome"), [(5, "holds"), (-5, "does not hold")])
def test_claims_of_being_best_follow_the_trials(lead, outcome):
    keys = {
        "dataset": ["a", "b"],
        "method": ["SANFSP", *claims.RIVALS],
        "labelled": [2, 20],
        "level": [0, 1, 2],
        "task": ["transduction"],
        "trial": range(6),
    }
    trials = pd.MultiIndex.from_product(keys.values(), names=list(keys)).to_frame(index=False)
    noise = np.random.default_rng(0).normal(size=len(trials)) / 2
    trials["accuracy"] = 70 + lead * (trials["method"] == "SANFSP") + noise
    best = [claim for claim in claims.CLAIMS if claim.slug in ("best", "beats-traditional")]
    assert [claim.of().test(trials).outcome for claim in best] == [outcome] * 5


@pytest.mark.parametrize(
    ("protocols", "chosen"),
    [
        (
            calibration.calibration_protocols(),
            [methods.GFHF, methods.LAPRLS, methods.SRLSC, methods.REPAIRED],
        ),
        (calibration.damage_calibration_protocols(), [methods.HELD]),
    ],
)
def test_the_settings_in_use_won_the_recorded_calibration(protocols, chosen):
    trials = pd.concat(read_record(RECORDS / f"{one.name}.csv")[1] for one in protocols)
    winners = calibration.ranking(trials).drop_duplicates("family").index
    grid = {method.name: method for method in protocols[0].methods}
    for method in chosen:
        best = next(grid[name] for name in winners if grid[name].estimator == method.estimator)
        assert (best.graph, best.spreading) == (method.graph, method.spreading)
        assert best.widths == method.widths[:1]
