"""The explorers' values, against the same quantities computed directly."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_moons

from sslkit import GLR
from sslkit.datasets import DatasetUnavailable, registry
from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.report.explorers import moons
from sslkit.report.explorers.claim import explore_claim
from sslkit.report.explorers.face import explore_face
from sslkit.report.glr_mcc.tables import accuracy_table


def test_wrong_labels_shrink_only_under_strong_smoothing_and_a_narrow_kernel(monkeypatch):
    monkeypatch.setattr(moons, "ZETAS", (0.001, 10.0))
    monkeypatch.setattr(moons, "SIGMAS", (0.7, 100.0))
    X, truth = make_moons(200, noise=0.06, random_state=0)
    given = np.where(np.arange(200) < 40, truth, -1)
    given[:4] = 1 - given[:4]
    graph = GLR(weights="gaussian", n_neighbors=8).fit(X, given).graph_
    states = moons.explore_moons(X, truth, given, graph).states
    small = {at: np.array(state.layers["labels"]["size"]) < 7 for at, state in states.items()}
    assert small.pop((1, 0)).nonzero()[0].tolist() == [0, 1, 2, 3]
    assert len(small) == 3 and not np.any(list(small.values()))


def test_digits_stand_in_for_missing_faces_and_say_so(monkeypatch):
    def missing(name):
        raise DatasetUnavailable(name)

    monkeypatch.setattr(registry, "load", missing)
    states = list(explore_face().states.values())
    assert all("digits, which stand in" in state.text for state in states)
    _, projection, _, image, first, whole = np.array(states[0].layers["images"]["image"])
    assert np.allclose(image, 255 * (1 - load_digits().images[0] / 16), atol=0.5)
    assert np.array_equal(first, projection)
    assert np.square(whole - image).sum() < np.square(first - image).sum()


@pytest.fixture(scope="module")
def trials():
    """GLR-MCC is 1 point behind under one reading, and 2 ahead under the other."""
    cells = pd.DataFrame(CELLS)[["table", "dataset", "method", "labelled"]]
    runs = pd.DataFrame(
        {"reading": ["strict"] * 12 + ["favourable"] * 12, "trial": [*range(12)] * 2}
    )
    rows = cells.merge(runs, how="cross")
    gain = rows["reading"].map({"strict": -1.0, "favourable": 2.0})
    return rows.assign(accuracy=70 + rows["trial"] + gain * (rows["method"] == "GLR-MCC"))


def test_a_claim_changes_with_the_reading(trials):
    states = explore_claim(trials).states
    strict, favourable = states[1, 0], states[1, 1]
    assert "Table 3" in strict.text and "strict reading: does not hold." in strict.text
    assert "favourable reading: holds." in favourable.text
    assert strict.layers["gains"]["gain"] == [-1.0] * 9
    assert favourable.layers["gains"]["low"] == [2.0] * 9
    means = {
        c.method: c.mean for c in CELLS if (c.table, c.dataset, c.labelled) == (3, "sonar", 0.6)
    }
    gains = strict.layers["gains"]
    shown = gains["paper"][gains["cell"].index("Sonar, 60%")]
    assert shown == pytest.approx(means["GLR-MCC"] - means["GLR"])


def test_a_published_cell_is_marked_where_its_value_stands(trials):
    table = accuracy_table(trials)
    for cell in CELLS:
        places = [place for place, item in table.items.items() if item == cell.item]
        assert [table.rows[row][2] for row, _ in places] == ["paper", "strict", "favourable"]
        row, column = places[0]
        assert table.rows[row][column] == f"{cell.mean:.2f}"
