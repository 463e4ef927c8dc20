"""Models pickled by earlier releases predict as they did. A new fit may differ from theirs."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning", "ignore::sslkit.UnreachedRowsWarning"
)

FOLDER = Path(__file__).parent / "stored"
# Written by stored/store.py.
SECOND = pickle.loads((FOLDER / "0.2.0.pickle").read_bytes())
FORMS = {
    "rows": np.array,
    "graph": csr_array,
    "frame": lambda values: pd.DataFrame(values, columns=list("abcd")),
}


def assert_still_usable(model, X, y, new):
    """It can be stored again, relabelled and refitted, and the three agree."""
    expected = model.predict_proba(new)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(new), expected)
    for other in model.with_labels(y), clone(model).fit(X, y):
        assert (other.transduction_ == model.transduction_).mean() > 0.8
        assert other.predict_proba(new).shape == expected.shape
    np.testing.assert_array_equal(model.predict_proba(new), expected)


def test_a_model_of_0_1_0_predicts_as_it_did(estimator):
    stored = pickle.loads((FOLDER / "0.1.0.pickle").read_bytes())
    model, expected = stored["models"][estimator.__name__]
    np.testing.assert_allclose(model.predict_proba(stored["new"]), expected, atol=1e-6)
    assert_still_usable(model, stored["X"], stored["y"], stored["new"])


@pytest.mark.parametrize(
    "fit", SECOND["fits"], ids=lambda fit: "-".join([fit["name"], fit["kind"], *fit["params"]])
)
def test_a_model_of_0_2_0_predicts_as_it_did(fit):
    model, form = pickle.loads(fit["model"]), FORMS[fit["kind"]]
    X, y, new = SECOND["inputs"][fit["kind"]]
    assert model.get_params().items() >= fit["params"].items()
    np.testing.assert_allclose(model.predict_proba(form(new)), fit["probabilities"], atol=1e-6)
    np.testing.assert_array_equal(model.predict(form(new)), fit["classes"])
    np.testing.assert_array_equal(model.transduction_, fit["transduction"])
    np.testing.assert_allclose(model.graph_.sum(axis=1), fit["degrees"])
    assert_still_usable(model, form(X), y, form(new))
