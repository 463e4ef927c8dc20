"""``sslkit.reproduce``, as a reader with a method or a data set of their own calls it."""

import io
import shutil
import subprocess

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

import sslkit
from sslkit import reproduce
from sslkit.datasets import load_sonar
from sslkit.experiments.glr_mcc.tables import table_study
from sslkit.experiments.harness import recorded, run
from sslkit.experiments.methods import Method, is_semi_supervised
from sslkit.report.catalogue import CATALOGUE
from sslkit.report.reproduction import Options
from sslkit.report.result import Reproduced

X, y = load_iris(return_X_y=True)
IRIS = {"iris": (X, np.array(["a", "b", "c"])[y])}
AWKWARD = r"[my_method] 50% & $x$ #1 {\input} ~^ <α>"
DIGITS = load_digits(n_class=3)
IMAGES = {"digits": (DIGITS.images[:130], DIGITS.target[:130])}
WITH_TRIALS = [name for name, entry in CATALOGUE.items() if entry.studies(Options())]


class Centroids(ClassifierMixin, BaseEstimator):
    """Known to no library. It takes -1 for a class unless ``skip`` is set."""

    def __init__(self, skip=False):
        self.skip = skip

    def fit(self, X, y):
        self.classes_ = np.unique(y[y >= 0] if self.skip else y)
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[((X[:, None] - self.centres_) ** 2).sum(axis=2).argmin(axis=1)]


@pytest.fixture(scope="module")
def table_3():
    methods = {AWKWARD: KNeighborsClassifier(3), "spreading": LabelSpreading(gamma=100)}
    return reproduce("glr-mcc-table-3", methods=methods, data=IRIS, n_trials=4)


@pytest.mark.parametrize(
    ("estimator", "semi_supervised"),
    [
        (LogisticRegression(), False),
        (make_pipeline(StandardScaler(), LogisticRegression()), False),
        (GridSearchCV(LogisticRegression(), {"alpha": [1, 2]}), False),
        (CalibratedClassifierCV(LabelSpreading()), False),
        (Centroids(), False),
        (make_pipeline(StandardScaler(), Centroids()), False),
        (LabelSpreading(), True),
        (SelfTrainingClassifier(LogisticRegression()), True),
        (make_pipeline(StandardScaler(), LabelSpreading()), True),
        (make_pipeline(StandardScaler(), sslkit.GLR()), True),
        (Centroids(skip=True), True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_estimators_that_know_of_minus_one_are_given_it(estimator, semi_supervised):
    assert is_semi_supervised(estimator, X, np.where(np.arange(150) % 3, -1, y)) is semi_supervised


def test_added_methods_meet_the_papers_splits_and_wrong_labels():
    study, sonar = table_study(3, "sonar").under("strict"), load_sonar()
    case = next(study.readings[0].protocol.cases(sonar, study.draw(0)))
    rows, known = normalize(sonar.X), case.given >= 0
    assert (case.given != sonar.y)[known].sum() == 4
    spreading, nearest = LabelSpreading(gamma=80), KNeighborsClassifier(3)
    added = study.beside(Method("a", spreading), Method("b", nearest), Method("c", sslkit.GFHF()))
    trials = run([added], n_trials=1).trials
    assert not hasattr(spreading, "classes_")
    expected = [
        spreading.fit(rows, case.given).transduction_[~known],
        nearest.fit(rows[known], case.given[known]).predict(rows[~known]),
        sslkit.GFHF().fit_predict(rows, case.given)[~known],
    ]
    assert trials["accuracy"][2:5].tolist() == pytest.approx(list(map(case.accuracy, expected)))
    papers = trials[trials["method"].isin(["GLR", "GLR-MCC"])]
    assert papers["accuracy"].tolist() == run([study], n_trials=1).trials["accuracy"].tolist()


def test_a_random_method_repeats_and_takes_doubled_labels():
    study = table_study(3, "sonar").under("favourable")
    study = study.beside(Method("trees", ExtraTreesClassifier(3)), Method("s", LabelSpreading()))
    assert "doubled" in study.readings[0].protocol.mislabelling
    pd.testing.assert_frame_equal(*(run([study], n_trials=2).trials for _ in range(2)))


def test_compare_is_scipys_paired_test(table_3):
    compared = table_3.compare("spreading", "GLR")
    assert compared["labelled"].tolist() == [0.4, 0.6, 0.7]
    scores = table_3.trials.query("labelled == 0.4").pivot_table("accuracy", "trial", "method")
    test, first = stats.ttest_rel(scores["spreading"], scores["GLR"]), compared.iloc[0]
    assert (first["low"], first["high"]) == pytest.approx(test.confidence_interval())
    assert first["p"] == pytest.approx(test.pvalue)
    assert first["difference"] == pytest.approx((scores["spreading"] - scores["GLR"]).mean())
    with pytest.raises(ValueError, match="'GLR-MCC'.*got 'GLRMCC'"):
        table_3.compare("GLRMCC", "GLR")


def test_compare_keeps_the_settings_of_a_sweep_apart():
    entry = CATALOGUE["glr-mcc-label-weights"]
    compared = Reproduced(entry, recorded(entry.studies(Options()))).compare("GLR-MCC", "GLR")
    assert (len(compared), set(compared["trials"])) == (2 * 3 * 6, {10})


def test_latex_holds_every_method_as_text(table_3):
    latex = table_3.to_latex()
    assert r"{[}my\_method] 50\% \& \$x\$ \#1 \{\textbackslash{}input\}" in latex
    assert all(word in latex for word in (r"\toprule", r"\bottomrule", "spreading", "iris"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_latex_compiles(table_3, tmp_path):
    entry = CATALOGUE["glr-mcc-table-4"]
    tables = table_3.to_latex() + Reproduced(entry, recorded(entry.studies(Options()))).to_latex()
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{source}\n{tables}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_the_plot_has_every_method_and_no_type_3_font(table_3):
    figure, pdf = table_3.plot(), io.BytesIO()
    assert len(figure.legends[0].get_texts()) == 4
    assert len({line.get_color() for line in figure.axes[0].lines}) == 4
    with mpl.rc_context({"pdf.fonttype": 3}):
        figure.savefig(pdf, format="pdf")
    assert b"/Type3" not in pdf.getvalue()
    assert b"/FontFile2" in pdf.getvalue()


@pytest.mark.parametrize("name", [n for n in WITH_TRIALS if "figure" in n and "gaussian" not in n])
def test_every_figure_takes_a_method_and_images(name):
    result = reproduce(name, methods={"mine": Centroids()}, data=IMAGES, n_trials=1)
    assert set(result.trials["dataset"]) == {"digits"}
    assert result.trials.query("method == 'mine'")["accuracy"].mean() > 50
    figure = result.plot()
    shown = figure.legends[0].get_texts() if figure.legends else figure.axes[0].get_yticklabels()
    assert "mine" in [text.get_text() for text in shown]
    assert "mine" in result.to_latex()


@pytest.mark.parametrize("reading", ["strict", "favourable"])
@pytest.mark.parametrize("name", [n for n in WITH_TRIALS if not n.startswith("robust")])
def test_every_name_is_tabulated_and_judged_under_each_reading(name, reading):
    entry = CATALOGUE[name]
    studies = [s if entry.whole else s.under(reading) for s in entry.studies(Options())]
    result = Reproduced(entry, recorded(studies))
    assert result.table().rows
    assert [list(v.readings) for v in result.verdicts().verdicts] == [[reading]] * len(entry.claims)
    assert not any("too few trials" in v.note for v in result.verdicts().verdicts)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("table-3", {}, "glr-mcc-table-3"),
        ("glr-mcc-table-3", {"reading": "kind"}, "favourable"),
        ("glr-mcc-table-3", {"methods": {"GLR": LabelSpreading()}}, "'GLR' is already"),
        ("glr-mcc-table-3", {"methods": {"m": LabelSpreading}}, "'m' must be an instance"),
        ("glr-mcc-table-3", {"methods": [LabelSpreading()]}, "must be a dict"),
        ("glr-mcc-table-3", {"methods": {"m": LinearRegression()}, "data": IRIS}, "not classes"),
        ("glr-mcc-table-3", {"data": {"d": (X, y[1:])}}, "'d'.*inconsistent"),
        ("glr-mcc-table-3", {"data": {"d": (X, y - 1)}}, "holds -1"),
        ("glr-mcc-table-3", {"data": {"d": (X[:50], y[:50])}}, "two classes"),
        ("glr-mcc-table-3", {"data": {"d": (X[:101], y[:101])}}, "too small.*'2' has 1"),
        ("sanfsp-figure-4", {"data": {"d": (X[:108], y[:108])}}, "at least 9 rows.*'2' has 8"),
        ("sanfsp-figure-7", {"data": IRIS}, "not a set of images"),
        ("sanfsp-figure-1", {"data": IRIS}, "has no trials"),
        ("glr-mcc-gain", {"data": IRIS}, "takes no other data"),
    ],
)
def test_bad_arguments_are_explained(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        reproduce(name, n_trials=1, **arguments)
