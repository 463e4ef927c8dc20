from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.preprocessing import normalize

from sslkit import GLR, GLRMCC
from sslkit.datasets import choose_per_class, load_sonar, load_tic_tac_toe
from sslkit.experiments.claims import FAILS, HOLDS
from sslkit.experiments.glr_mcc import calibration, claims, faces, published, readings, tables
from sslkit.experiments.records import RECORDS, read_record
from sslkit.experiments.runner import run
from sslkit.report.glr_mcc.tables import cell_verdicts


def recorded(protocols):
    return pd.concat([read_record(RECORDS / f"{p.name}.csv")[1] for p in protocols])


def papers_trials(shift=0.0):
    """Trials that scatter very slightly about the published means."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "dataset": cell.dataset,
            "method": cell.method,
            "labelled": cell.labelled,
            "weights": "linear" if cell.table == 4 else "gaussian",
            "mislabelling": "none" if cell.table == 2 else "5% of labels changed",
            "trial": trial,
            "accuracy": cell.mean + shift + rng.normal(0, 0.005),
        }
        for cell in published.CELLS
        for trial in range(10)
    )


def test_a_trial_equals_plain_fits_on_its_split():
    protocol = replace(tables.table_protocols(2)[1], n_trials=1, shares=(0.4,))
    sonar = load_sonar()
    labelled = choose_per_class(sonar.y, 0.4, protocol.rng(0, "split", 0.4))
    settings = {"zeta": readings.CHOSEN["sonar"].zeta, "n_neighbors": 20, "width": 0.1}
    expected = []
    for model in (GLR(**settings), GLRMCC(sigma=1, max_iter=5, **settings)):
        predicted = model.fit_predict(normalize(sonar.X), np.where(labelled, sonar.y, -1))
        expected.append(100 * np.mean(predicted[~labelled] == sonar.y[~labelled]))
    assert run([protocol]).trials["accuracy"].tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", readings.FEATURES["tic-tac-toe"])
def test_codings_are_what_their_names_say(name):
    codes = {symbol: int(code) for symbol, code in (part.split("=") for part in name.split())}
    recode = readings.FEATURES["tic-tac-toe"][name]
    assert np.array_equal(recode(load_tic_tac_toe().X), load_tic_tac_toe(**codes).X)


def test_the_chosen_readings_are_the_calibrations():
    on_tables = recorded(calibration.calibration_protocols())
    on_faces = recorded([faces.smoothing_protocol()])
    assert set(on_tables["method"]) == set(on_faces["method"]) == {"GLR", "LNP"}
    assert calibration.choose(on_tables) == (readings.CHOSEN_MISLABELLING, readings.CHOSEN)
    assert faces.best_smoothing(on_faces) == (faces.CHOSEN_ZETA, faces.CHOSEN_ALPHA)


def test_the_papers_own_numbers_bear_out_all_its_table_claims_but_one():
    trials = papers_trials()
    every = [*sum(claims.TABLE_CLAIMS.values(), []), *claims.CLAIMS_ACROSS_TABLES]
    outcomes = {claim.item: claim.test(trials).outcome for claim in every}
    # Table 4 itself has LNP ahead on Sonar at 60%.
    assert outcomes.pop("glr-mcc-claim-beats-lnp") == FAILS
    assert set(outcomes.values()) == {HOLDS}


@pytest.mark.parametrize(("shift", "word"), [(1.9, "within"), (-2.1, "outside")])
def test_all_54_cells_get_a_verdict(shift, word):
    trials = papers_trials(shift)
    verdicts = [v for table in tables.TABLES for v in cell_verdicts(trials, table).verdicts]
    assert [verdict.item for verdict in verdicts] == published.cell_items()
    assert len(set(published.cell_items())) == 54
    assert {verdict.outcome for verdict in verdicts} == {f"{word} 2 points"}


def test_figure_3_runs_on_a_licence_holders_folder(tmp_path):
    rng = np.random.default_rng(0)
    for person, count in enumerate([22, 19, 20, 20]):
        (tmp_path / str(person)).mkdir()
        face = rng.integers(0, 200, (32, 32))
        for number in range(count):
            pixels = np.uint8(face + rng.integers(0, 30, face.shape))
            Image.fromarray(pixels).save(tmp_path / str(person) / f"{number}.png")
    protocol = faces.figure_3_protocol(str(tmp_path), n_trials=1)
    assert np.bincount(protocol.load().y).tolist() == [20, 0, 20, 20]
    trials = run([protocol]).trials
    assert set(trials["dataset"]) == {"frgc"}
    assert set(trials.query("condition == 'clean'")["accuracy"]) == {100}
    with pytest.raises(ValueError, match="frgc must name a folder"):
        faces.figure_3_protocol(str(tmp_path / "absent"))
