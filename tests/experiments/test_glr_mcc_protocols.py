import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from sslkit import GLR, GLRMCC, LNP
from sslkit.datasets import Dataset, choose_per_class, load_sonar, load_tic_tac_toe
from sslkit.experiments.claims import FAILS, HOLDS
from sslkit.experiments.directed import DirectedGLRMCC, solve_directed
from sslkit.experiments.glr_mcc import calibration, claims, faces, published, tables
from sslkit.experiments.harness import recorded, run
from sslkit.experiments.study import CALIBRATION_SEED, FEATURES
from sslkit.report.glr_mcc.tables import beside_published, cell_verdicts

SONAR = load_sonar()


def papers_trials(shift=0.0, reading="strict"):
    """Trials that scatter very slightly about the published means."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        dict(zip(("table", "dataset", "method", "labelled"), cell, strict=False))
        | {"reading": reading, "trial": trial, "accuracy": cell.mean + shift + rng.normal(0, 0.005)}
        for cell in published.CELLS
        for trial in range(10)
    )


def first_split(study):
    labelled = choose_per_class(SONAR.y, 0.4, study.draw(0)("split", 0.4))
    return labelled, np.where(labelled, SONAR.y, -1)


def test_a_trial_equals_plain_fits_on_its_split():
    study = tables.table_study(2, "sonar").under("strict")
    (labelled, given), expected = first_split(study), []
    settings = {"zeta": 1.0, "n_neighbors": 20, "width": 0.1, "decision": "argmax"}
    for model in (GLR(**settings), GLRMCC(sigma=1, discrete=True, **settings)):
        predicted = model.fit_predict(normalize(SONAR.X), given)
        expected.append(100 * np.mean(predicted[~labelled] == SONAR.y[~labelled]))
    assert run([study], n_trials=1).trials["accuracy"][:2].tolist() == pytest.approx(expected)


def test_the_oracle_is_glr_without_the_wrong_labels():
    study = tables.oracle_study("sonar").under("strict")
    case = next(study.readings[0].protocol.cases(SONAR, study.draw(0)))
    told = np.where(case.given == SONAR.y, SONAR.y, -1)
    assert (told != case.given).sum() == 4
    model = GLR(1.0, n_neighbors=20, width=0.1, decision="argmax")
    expected = case.accuracy(model.fit_predict(normalize(SONAR.X), told)[case.given < 0])
    assert run([study], n_trials=1).trials["accuracy"][2] == pytest.approx(expected)


def test_a_directed_solve_by_hand():
    # Row 2 listens to rows 0 and 1, which listen to nobody. Rows 3 and 4 hear only each other.
    W = csr_array(([3.0, 1.0, 1.0, 1.0], ([2, 2, 3, 4], [0, 1, 4, 3])), shape=(5, 5))
    F = solve_directed(W, np.array([1.0, 1, 0, 0, 0]), np.eye(5)[:, :2])
    np.testing.assert_allclose(F, [[1, 0], [0, 1], [0.75, 0.25], [0, 0], [0, 0]], atol=1e-12)


@pytest.mark.filterwarnings("ignore:GLRMCC took")
@pytest.mark.parametrize("discrete", [False, True])
def test_on_symmetric_weights_the_directed_iteration_is_glr_mcc(discrete):
    _, given = first_split(tables.table_study(2, "sonar"))
    W = LNP().fit(SONAR.X, given).graph_
    settings = {"sigma": 0.7, "discrete": discrete, "max_iter": 4, "graph": "precomputed"}
    ours, packaged = (
        kind(2.0, **settings).fit(W + W.T, given) for kind in (DirectedGLRMCC, GLRMCC)
    )
    np.testing.assert_allclose(ours.scores_, packaged.scores_, atol=1e-6)
    np.testing.assert_allclose(ours.label_weights_, packaged.label_weights_, atol=1e-6)
    assert abs(DirectedGLRMCC(2.0, **settings).fit(W, given).graph_ - W).max() == 0


@pytest.mark.parametrize("name", calibration.STRICT_FEATURES["tic-tac-toe"])
def test_codings_are_what_their_names_say(name):
    codes = {symbol: int(code) for symbol, code in (part.split("=") for part in name.split())}
    assert np.array_equal(FEATURES[name](load_tic_tac_toe().X), load_tic_tac_toe(**codes).X)


def test_the_settings_in_use_won_calibrations_on_other_splits():
    baselines = recorded(map(calibration.baseline_study, tables.DATASETS))
    fitting = recorded(map(calibration.fitting_study, tables.DATASETS))
    on_faces = recorded([calibration.face_study()])
    origins = [origin for part in (baselines, fitting, on_faces) for origin in part.origins]
    assert {origin.settings["seed"] for origin in origins} == {CALIBRATION_SEED}
    assert set(baselines.trials["method"]) == {"GLR", "LNP"}
    assert calibration.choose_strict(baselines.trials) == tables.STRICT_SETTINGS
    assert calibration.choose_favourable(fitting.trials) == tables.FITTED_SETTINGS
    assert calibration.choose_for_faces(on_faces.trials) == faces.SETTINGS


def test_lnps_own_weights_bring_table_4_near_the_paper_on_tic_tac_toe():
    trials = run([tables.table_study(4, "tic-tac-toe").under("strict")], n_trials=2).trials
    assert beside_published(trials)["miss"].max() < 5


def test_the_papers_own_numbers_bear_out_all_its_table_claims_but_one():
    every = [*sum(claims.TABLE_CLAIMS.values(), []), *claims.CLAIMS_ACROSS_TABLES]
    findings = {claim.item: claim.test(papers_trials()) for claim in every}
    # Table 4 itself has LNP ahead on Sonar at 60%.
    lnp = findings.pop("glr-mcc-claim-beats-lnp")
    assert lnp.outcome == FAILS
    assert "GLR-MCC is 0.24\xa0±\xa00.00 points below LNP on Sonar with 60% labelled" in lnp.note
    assert {finding.outcome for finding in findings.values()} == {HOLDS}


@pytest.mark.parametrize(
    ("shifts", "outcome"),
    [
        ((1.9, 0), "within 2 points"),
        ((-2.1, 3), "outside 2 points"),
        ((3, 0), "depends on the reading"),
    ],
)
def test_all_54_cells_get_a_verdict(shifts, outcome):
    trials = pd.concat(map(papers_trials, shifts, ("strict", "favourable"), strict=True))
    verdicts = [v for table in tables.BASELINE for v in cell_verdicts(trials, table).verdicts]
    assert [verdict.item for verdict in verdicts] == published.cell_items()
    assert len(set(published.cell_items())) == 54
    assert {verdict.outcome for verdict in verdicts} == {outcome}


def test_the_favourable_reading_labels_every_occluded_face_and_no_more_faces():
    y = np.repeat(np.arange(4), 10)
    data = Dataset.from_labels(
        "a", np.random.default_rng(0).random((40, 64)), y, image_shape=(8, 8)
    )
    study = faces.figure_2(data)
    for strict, favourable in zip(
        *(reading.protocol.cases(data, study.draw(0)) for reading in study.readings), strict=True
    ):
        assert np.array_equal(*(np.bincount(c.given + 1) for c in (strict, favourable)))
        if strict.X is None:
            assert np.array_equal(strict.given, favourable.given)
        else:
            covered = (normalize(data.X) != favourable.X).any(axis=1)
            assert covered.sum() == 4
            assert (favourable.given[covered] >= 0).all()


def test_figure_3_runs_on_a_licence_holders_folder(tmp_path):
    rng = np.random.default_rng(0)
    for person, count in enumerate([22, 19, 20, 20]):
        (tmp_path / str(person)).mkdir()
        face = rng.integers(0, 200, (32, 32))
        for number in range(count):
            pixels = np.uint8(face + rng.integers(0, 30, face.shape))
            Image.fromarray(pixels).save(tmp_path / str(person) / f"{number}.png")
    study = faces.figure_3(faces.frgc_or_stand_in(str(tmp_path)))
    assert np.bincount(study.load().y).tolist() == [20, 0, 20, 20]
    trials = run([study], n_trials=1).trials
    assert set(trials["dataset"]) == {"frgc"}
    assert set(trials.query("condition == 'clean'")["accuracy"]) == {100}
    with pytest.raises(ValueError, match="frgc must name a folder"):
        faces.frgc_or_stand_in(str(tmp_path / "absent"))
