"""Extreme parameters, and what models on one graph share."""

import gc
import warnings
import weakref

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from sslkit import GFHF, GLR, GLRMCC, LNP, SANFSP, SRLSC, LapRLS
from sslkit.estimators.cache import GraphCache

pytestmark = pytest.mark.filterwarnings("ignore::sslkit.UnreachedRowsWarning")

NUMBERS = [
    (GLR, "zeta", {}),
    (GLR, "width", {}),
    (GFHF, "radius", {"graph": "radius"}),
    (GLRMCC, "zeta", {}),
    (GLRMCC, "sigma", {}),
    (LNP, "alpha", {}),
    (LNP, "ridge", {}),
    (SANFSP, "alpha", {}),
    (SANFSP, "local_ridge", {"local_share": 0.5}),
    *[(LapRLS, name, {}) for name in ("smoothing", "gamma_ambient", "kernel_width", "width")],
    *[(SRLSC, name, {}) for name in ("smoothing", "gamma_ambient", "kernel_width")],
]


@pytest.mark.parametrize(("method", "name", "others"), NUMBERS)
@pytest.mark.parametrize("value", [1e-200, 1e200, np.nan, np.inf, -1, "1"])
def test_a_number_out_of_range_is_refused_with_the_range(blobs, method, name, others, value):
    with pytest.raises(ValueError, match=f"{name} must be a positive number from .* to "):
        method(**{name: value}, **others).fit(blobs[0], blobs[2])


@pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)
@pytest.mark.parametrize(("method", "name", "others"), NUMBERS)
@pytest.mark.parametrize("value", [1e-100, 1e-20, 1 - 1e-16, 1e20, 1e100])
def test_an_extreme_number_gives_probabilities_or_is_named(blobs, method, name, others, value):
    X, _, y = blobs
    try:
        model = method(**{name: value}, **others).fit(X, y)
    except ValueError as error:
        assert name in str(error)
    else:
        np.testing.assert_allclose(model.predict_proba(X + 0.1).sum(axis=1), 1)


def test_glrmcc_warns_at_max_iter_unless_told_to_stop_there(blobs):
    X, _, y = blobs
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        model = GLRMCC(max_iter=1, tol=1e-9).fit(X, y)
    assert not model.converged_
    with warnings.catch_warnings(action="error"):
        assert model.with_labels(y, tol=0).n_iter_ == 1
        assert GLRMCC().fit(X, y).converged_


def test_a_graph_is_not_reused_under_parameters_that_were_set_since(estimator, blobs):
    X, _, y = blobs
    model = estimator().fit(X, y)
    name, value = {SANFSP: ("order", 1), SRLSC: ("penalty", 0.1)}.get(estimator, ("n_neighbors", 3))
    before = model.get_params()[name]
    model.set_params(**{name: value})
    for reuse in lambda: model.with_labels(y), lambda: model.propagate(model.scores_):
        with pytest.raises(ValueError, match=name):
            reuse()
    np.testing.assert_array_equal(model.with_labels(y, **{name: before}).scores_, model.scores_)


class Value:
    pass


def test_a_sweep_holds_one_value_and_trials_come_to_hold_theirs():
    cache, built = GraphCache(n_rows=100), []

    def build():
        built.append(weakref.ref(value := Value()))
        return value

    for _ in range(5):
        for alpha in range(10):
            cache.get(("system", alpha), build)
        if len(built) == 10:
            assert sum(value() is not None for value in built) == 1
    assert len(built) == 19


def test_few_values_are_held_for_a_large_graph():
    cache = GraphCache(n_rows=12_000)
    values = [weakref.ref(cache.get(("kernel", k % 7), Value)) for k in range(40)]
    assert len({id(value()) for value in values if value()}) == 2


def test_with_labels_does_not_keep_every_factorisation(blobs):
    X, _, y = blobs
    model = LapRLS().fit(X, y)

    def tables():
        return sum(type(held).__name__ == "DeformedKernel" for held in gc.get_objects())

    gc.collect()
    before = tables()
    others = [model.with_labels(y, smoothing=value) for value in range(1, 20)]
    assert tables() == before
    np.testing.assert_allclose(others[0].scores_, LapRLS(1).fit(X, y).scores_)
