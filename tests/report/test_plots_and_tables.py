import pandas as pd
import pytest

from sslkit.report.plots import curves, panels
from sslkit.report.style import method_style
from sslkit.report.tables import Table, with_interval

METHODS = (
    "GLR",
    "GLR-MCC",
    "LNP",
    "GFHF",
    "LapRLS",
    "S-RLSC",
    "SANFSP",
    "1-NN",
    "RobustPropagation",
)


@pytest.mark.parametrize("feature", ["color", "marker"])
def test_methods_differ_in_both_colour_and_marker(feature):
    assert len({method_style(method)[feature] for method in METHODS}) == len(METHODS)
    assert method_style("SANFSP (P = 1)")[feature] == method_style("SANFSP")[feature]


def test_a_curve_is_the_mean_in_its_interval_which_stops_at_100():
    trials = pd.DataFrame(
        {"method": "GLR", "labelled": [1, 1, 2, 2], "accuracy": [49.0, 51.0, 97.0, 99.0]}
    )
    _, (axes,) = panels()
    curves(axes, trials)
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert axes.lines[0].get_ydata().tolist() == [50, 98]
    # The standard error is 1, and Student's t with one degree of freedom is 12.706.
    assert (band.min(), band.max()) == pytest.approx((50 - 12.706, 100), abs=1e-3)


def test_text_in_a_table_stays_text():
    assert "&lt;b&gt;" in Table(["name"], [["<b>"]])._repr_html_()


def test_one_trial_has_a_mean_and_no_interval():
    assert with_interval(1.234, 0.5, 2, "+") == "+1.23\N{NBSP}±\N{NBSP}0.50"
    assert with_interval(1.234, float("nan")) == "1.2"
