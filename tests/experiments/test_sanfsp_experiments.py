"""Paper 2's protocols and claims. Made-up images stand in for the sets, which CI may lack."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

import sslkit
from sslkit.datasets import Dataset, first_per_class, hide_labels
from sslkit.experiments.bench import Bench
from sslkit.experiments.claims import select
from sslkit.experiments.harness import recorded, run
from sslkit.experiments.sanfsp import ablation, calibration, claims, damage, digits, images, methods
from sslkit.experiments.sanfsp.moons import figure_2

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")


def faces(n_rows):
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 4
    X = rng.random((4, 64))[y] + 0.8 * rng.random((n_rows, 64))
    return Dataset.from_labels("people", X, y, image_shape=(8, 8))


PEOPLE = faces(80)


def claim(figure, slug):
    return next(claim for claim in claims.CLAIMS[figure] if claim.item.endswith(f"{figure}-{slug}"))


def test_cross_validation_drops_a_width_that_fails():
    # On a complete graph, a huge width weighs all rows alike.
    method = replace(methods.GFHF, params={"n_neighbors": 79}, widths=(1e3, 0.1))
    bench = Bench(PEOPLE.X)
    for count, position in ((1, 0), (3, 1)):
        given = hide_labels(PEOPLE.y, first_per_class(PEOPLE.y, count))
        assert bench.fit(method, given).model.width == bench.prepare(method, given)[position].width


def test_damaged_trials_do_not_depend_on_the_workers():
    protocol = replace(damage.protocol_of(6, PEOPLE), levels=(150,))
    study = images.study_on("test", PEOPLE, methods.both_readings(protocol), n_trials=2)
    alone, together = (run([study], n_jobs=n_jobs).trials for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(alone, together)
    means = alone.groupby("level")[["accuracy", "same_class"]].mean()
    assert (means.loc[150] < means.loc[0] - 10).all()


@pytest.mark.parametrize(("figure", "labelled_too"), [(6, (True, False)), (7, (False, True))])
def test_each_figure_runs_under_both_scopes_of_damage(figure, labelled_too):
    for make, both in zip(
        (damage.damage_study, damage.other_scope_study), labelled_too, strict=True
    ):
        study = make(figure, PEOPLE)
        *_, case = study.readings[0].protocol.cases(PEOPLE, study.draw(0))
        changed = (normalize(PEOPLE.X) != case.X).any(axis=1)
        assert np.array_equal(changed, (case.given < 0) | both)


def test_the_shared_codes_of_new_rows_give_what_predict_does():
    data = faces(168)
    study, first = digits.figure_9(data).under("strict"), digits.in_graph(data.y)
    given = next(study.readings[0].protocol.cases(data, study.draw(0))).given
    model = methods.PRINTED.build().fit(normalize(data.X[first]), given)
    trials = select(run([study], n_trials=1).trials, method="SANFSP", task="induction", labelled=1)
    expected = 100 * model.score(normalize(data.X[~first]), data.y[~first])
    assert trials["accuracy"].item() == pytest.approx(expected, abs=1e-4)


def test_the_turns_on_all_of_pie_run_every_method_once_on_the_same_splits():
    turns = [study for study in images.face_studies(True) if study.data == "pie"]
    runs = Counter(
        (r.name, r.protocol, m.key) for s in turns for r in s.readings for m in r.methods
    )
    whole = images.figure_4("pie").readings
    assert runs == Counter((r.name, r.protocol, m.key) for r in whole for m in r.methods)


def test_the_normalised_matrix_is_what_its_formula_says():
    given = hide_labels(PEOPLE.y, first_per_class(PEOPLE.y, 1))
    model = sslkit.SANFSP(matrix="normalised", anchor="all").fit(PEOPLE.X, given)
    A = model.graph_.toarray()
    W = np.maximum(A + A.T - A.T @ A, 0) * (1 - np.eye(len(A)))
    expected = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    np.testing.assert_allclose(model.propagation_matrix_.toarray(), expected, atol=1e-12)


def test_the_iteration_converges_on_two_moons_under_the_favourable_reading_alone():
    findings = claim(2, "converges").findings(run([figure_2()], n_trials=4).trials)
    assert [finding.outcome for finding in findings.values()] == ["does not hold", "holds"]


def made_up_trials(lead):
    keys = {
        "dataset": ["a", "b"],
        "method": ["SANFSP", *claims.RIVALS],
        "labelled": [2, 20],
        "damage": ["square"],
        "level": [0, 1, 2],
        "task": ["transduction", "induction"],
        "trial": range(6),
    }
    trials = pd.MultiIndex.from_product(keys.values(), names=list(keys)).to_frame(index=False)
    ours, new = trials["method"] == "SANFSP", trials["task"] == "induction"
    noise = np.random.default_rng(0).normal(size=len(trials)) / 2
    return trials.assign(accuracy=70 + lead * ours + lead * (ours & new) + noise)


@pytest.mark.parametrize(("lead", "outcome"), [(5, "holds"), (-5, "does not hold")])
def test_claims_of_being_best_follow_the_trials(lead, outcome):
    best = [*(claim(figure, "best") for figure in (4, 6, 7, 9)), claim(8, "beats-traditional")]
    assert [each.test(made_up_trials(lead)).outcome for each in best] == [outcome] * 5


@pytest.mark.parametrize(("figure", "slug", "gap"), [(8, "like-s-rlsc", 1.5), (9, "induction", 1)])
def test_a_margin_moves_the_verdict_and_not_the_evidence(figure, slug, gap):
    trials = made_up_trials(0).assign(accuracy=70.0)
    ours = trials["method"] == "SANFSP"
    behind = ours if figure == 8 else ours & (trials["task"] == "induction")
    trials["accuracy"] += (0.01 * (-1) ** trials["trial"] - gap) * behind
    finding = claim(figure, slug).test(trials)
    assert finding.outcome == "holds"
    assert re.search(rf"is {gap:.1f}0?\xa0±\xa00\.01? points below", finding.note)


def test_each_tuned_method_has_the_same_budget():
    families = Counter(m.estimator for m in (*calibration.BASELINE_GRID, *calibration.SANFSP_GRID))
    assert families == dict.fromkeys(("GFHF", "LapRLS", "S-RLSC", "SANFSP"), 36)


def test_the_settings_in_use_won_the_recorded_calibration():
    studies = [calibration.calibration_study(name) for name in calibration.SETS]
    held = [calibration.holding_study(f, name) for f in (6, 7) for name in images.SMALL_SETS]

    def winner(among, wanted):
        grid = {(r.name, m.name): m for r in among[0].readings for m in r.methods}
        ranked = calibration.ranking(recorded(among).trials)[["reading", "method"]]
        return next(grid[key] for key in map(tuple, ranked.values) if wanted(key[0], grid[key]))

    for method in (methods.GFHF, methods.LAPRLS, methods.SRLSC):
        best = winner(studies, lambda _, m, kind=method.estimator: m.estimator == kind)
        assert (best.params, best.widths) == (method.params, method.widths[:1])
    assert winner(studies, lambda r, _: r == "favourable").key == methods.SANFSP["favourable"].key
    assert winner(studies, lambda r, _: r == "ours").key == methods.REPAIRED.key
    assert winner(held, lambda *_: True).key == methods.HELD.key
    for reading, extensions in ablation.EXTENSIONS.items():
        base = methods.SANFSP[reading]
        for label, params in extensions.items():
            prefix = f"SANFSP ({base.params['matrix']}, {label}"
            best = winner(studies, lambda _, m, prefix=prefix: m.name.startswith(prefix))
            assert best.params == base.params | params


def test_a_tie_with_no_errors_does_not_count_against_sanfsp():
    trials = pd.concat(
        [made_up_trials(5), made_up_trials(5).assign(trial=lambda t: t["trial"] + 6)]
    )
    for tied, outcome in ((100.0, "holds"), (99.0, "does not hold")):
        trials.loc[trials["dataset"] == "a", "accuracy"] = tied
        assert claim(4, "best").test(trials).outcome == outcome
