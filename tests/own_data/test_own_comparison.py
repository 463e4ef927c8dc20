import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC
from threadpoolctl import threadpool_info, threadpool_limits

from sslkit import GFHF, GLR, LabelledKFold, RobustPropagation
from sslkit.datasets.own.read import OwnData
from sslkit.experiments.comparison import BASELINES, compare_methods, default_estimators
from sslkit.labelling.page import as_html
from sslkit.labelling.plots import plot_accuracies, plot_graph, plot_labels
from sslkit.labelling.results import label_data
from sslkit.limits import refuse_past

TRUTH = np.repeat([0, 1, 2], 20)
X = np.random.default_rng(0).normal(size=(60, 3)) + 20 * TRUTH[:, None]
Y = np.where(np.arange(60) % 2, -1, TRUTH)
NAMES = [r"$\bad{$", "_other", "<b>bold</b>"]


class Small(GLR):
    def _check_size(self, n_rows, n_features):
        refuse_past(n_rows, 10, what="Small", alternative="Use GLR.")


def test_a_small_comparison_holds_blas_to_one_thread_and_gives_the_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = []

    class Watched(RobustPropagation):
        def with_labels(self, y):
            seen.append(threads())
            return super().with_labels(y)

    with threadpool_limits(2, "blas"):
        before = threads()
        compare_methods(X, Y, {"watched": Watched(n_jobs=1)}, 2, baselines={})
        assert seen == [{1}, {1}] and threads() == before


def own(X, y):
    keys = pd.DataFrame({"row": range(2, 62), "label": [f"{i:03}" for i in range(60)]})
    return OwnData(X, y, NAMES, [r"cost $\x$", "b", "c"][: X.shape[1]], keys, [])


def test_hidden_labels_do_not_leak_into_their_own_prediction():
    rng = np.random.default_rng(1)
    noise, y = rng.normal(size=(80, 3)), rng.integers(-1, 2, 80)
    estimator = GFHF(n_jobs=1)
    held_out = compare_methods(noise, y, {"GFHF": estimator}, baselines={}).held_out
    expected = {}
    for _, test in LabelledKFold(5).split(noise, y):
        hidden = np.where(np.isin(np.arange(80), test), -1, y)
        labels = clone(estimator).fit_predict(noise, hidden)
        expected |= {row: labels[row] == y[row] for row in test}
    assert dict(zip(held_out["row"], held_out["correct"], strict=True)) == expected
    assert held_out["correct"].mean() < 0.75


def test_a_method_past_its_limit_is_skipped_with_the_reason():
    comparison = compare_methods(X, Y, {"small": Small(), "GLR": GLR(n_jobs=1)})
    assert comparison.skipped == {"small": "Small takes at most 10 rows, got 60. Use GLR."}
    table = comparison.accuracies()
    assert table["method"].tolist() == ["GLR", *BASELINES]
    assert table["accuracy"].tolist() == pytest.approx([100, 100, 100, 100, 100 / 3])
    # With no error in n tests, Wilson's lower limit is n / (n + z²).
    assert table.iloc[0, 1:].tolist() == pytest.approx([100, 3000 / (30 + 1.959964**2), 100, 30])


@pytest.mark.parametrize(("labelled", "tested"), [([0, 1, 20, 40], [0, 1]), ([0, 20, 40], [])])
def test_the_only_label_of_a_class_is_used_but_not_tested(labelled, tested):
    y = np.where(np.isin(np.arange(60), labelled), TRUTH, -1)
    comparison = compare_methods(X, y, {"GLR": GLR(n_jobs=1)})
    assert sorted(set(comparison.held_out["row"])) == tested
    np.testing.assert_array_equal(comparison.models["GLR"].transduction_, TRUTH)
    ticks = plot_accuracies(comparison.accuracies()).axes[0].get_yticks()
    assert len(ticks) == (5 if tested else 0)


def test_any_classifier_is_compared_and_only_a_semi_supervised_one_sees_unlabelled_rows():
    comparison = compare_methods(X, Y, {"m": LabelSpreading(gamma=1), "svm": SVC()}, 5, 0)
    assert comparison.accuracies().set_index("method")["accuracy"][["m", "svm"]].eq(100).all()
    assert len(comparison.models["m"].transduction_) == 60
    assert comparison.models["svm"].shape_fit_ == (30, 3)


def test_folds_stop_once_enough_labels_are_tested():
    assert len(compare_methods(X, Y, {"svm": SVC()}, baselines={}, enough=7).held_out) == 12


def test_methods_go_by_either_name():
    assert list(default_estimators(["glrmcc", "GLR-MCC", "SRLSC"])) == ["GLR-MCC", "S-RLSC"]
    with pytest.raises(ValueError, match="no method 'SVM'"):
        default_estimators(["SVM"])


@pytest.mark.parametrize("method", ["GLR-MCC", "Logistic regression"])
def test_results_keep_the_order_and_put_the_wrong_label_first(method):
    y = Y.copy()
    y[24] = 0
    result = label_data(own(X, y), method, n_splits=2, n_jobs=1)
    results = result.table
    assert results["input label"].tolist() == [f"{i:03}" for i in range(60)]
    assert results["given_label"][:2].tolist() == [NAMES[0], ""]
    assert results["label"][[1, 39, 59]].tolist() == NAMES
    assert result.doubtful(100)["row"].tolist()[0] == 26
    assert len(result.doubtful(100)) == 30


def test_a_users_text_is_neither_markup_nor_mathematics():
    html = as_html(pd.DataFrame({"<i>": ["<b>bold</b>", "$5 to $9", "x" * 200]}))
    assert "<b>" not in html and "<i>" not in html
    assert "<span>$</span>5" in html and "x" * 200 in html


@pytest.mark.parametrize("n_features", [1, 2, 3])
def test_plots_show_class_names_as_they_are(n_features):
    data = own(X[:, :n_features], Y)
    for figure in plot_labels(data), plot_graph(label_data(data, "GLR", n_splits=2, n_jobs=1)):
        figure.canvas.draw()
        assert set(NAMES) <= {text.get_text() for text in figure.legends[0].get_texts()}
