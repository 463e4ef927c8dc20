"""Models pickled by earlier releases. Each file holds default fits, their data and predictions."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_stored_model_predicts_and_refits_as_it_did(estimator, release):
    stored = pickle.loads((Path(__file__).parent / "stored" / f"{release}.pickle").read_bytes())
    model, expected = stored["models"][estimator.__name__]
    X, y, new = stored["X"], stored["y"], stored["new"]
    for each in model, model.with_labels(y), clone(model).fit(X, y):
        np.testing.assert_allclose(each.predict_proba(new), expected, atol=1e-6)
