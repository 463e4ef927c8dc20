import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sslkit.experiments.claims import (
    DEPENDS,
    FAILS,
    HOLDS,
    UNDECIDED,
    Finding,
    all_of,
    gaps,
    half_width,
    leads,
    overall,
    positive,
    within,
)


def named(values):
    sets = pd.Index(["sonar", "yale", "orl", "usps"][: values.shape[1]], name="dataset")
    return gaps("A", "B", pd.DataFrame(values, columns=sets))


def differences(*means, n_trials=20):
    """Cells with exactly these means, and intervals of about ±0.5."""
    return named(np.resize([-1.0, 1.0], n_trials)[:, None] + means)


def test_the_interval_is_scipys_paired_one():
    a, b = np.random.default_rng(0).normal(size=(2, 12))
    low, high = stats.ttest_rel(a, b).confidence_interval()
    assert half_width(pd.Series(a - b)) == pytest.approx((high - low) / 2)


@pytest.mark.parametrize(
    ("means", "need", "outcome"),
    [
        ((2, 1), "all", HOLDS),
        ((2, 0.1), "all", UNDECIDED),
        ((2, -0.1), "all", UNDECIDED),
        ((2, -1), "all", FAILS),
        ((-0.5,), "all", FAILS),
        ((-0.5, 2, 2, 2), "all", UNDECIDED),
        ((2, 2, -2), "most", HOLDS),
        ((2, 0, -2), "most", UNDECIDED),
        ((2, -2), "most", FAILS),
    ],
)
def test_positive(means, need, outcome):
    assert positive(differences(*means), need).outcome == outcome


@pytest.mark.parametrize(("mean", "outcome"), [(-1, HOLDS), (1.9, UNDECIDED), (-3, FAILS)])
def test_within(mean, outcome):
    assert within(differences(mean), margin=2).outcome == outcome


@pytest.mark.parametrize(("n_trials", "outcome"), [(1, UNDECIDED), (3, UNDECIDED), (10, FAILS)])
def test_equal_methods_refute_a_gain_only_given_enough_trials(n_trials, outcome):
    assert positive(named(np.zeros((n_trials, 2)))).outcome == outcome


def test_pairing_finds_a_gain_far_below_the_spread_between_splits():
    rng = np.random.default_rng(0)
    base = pd.DataFrame({"trial": range(20), "labelled": 1, "accuracy": rng.normal(80, 5, 20)})
    better = base.assign(accuracy=base["accuracy"] + rng.normal(0.2, 0.05, 20))
    trials = pd.concat([base.assign(method="old"), better.assign(method="new")[::-1]])
    assert positive(leads(trials, "new", ["old"], ["labelled"])).outcome == HOLDS
    assert positive(leads(trials, "new", ["absent"], ["labelled"])).outcome == UNDECIDED


def test_a_claim_is_as_weak_as_its_weakest_part():
    holds, fails, undecided = (Finding(outcome, "") for outcome in (HOLDS, FAILS, UNDECIDED))
    assert all_of(holds, undecided).outcome == UNDECIDED
    assert all_of(undecided, fails, holds).outcome == FAILS


@pytest.mark.parametrize("above", [0, -2])
def test_a_verdict_names_the_set_the_rival_and_the_raw_margin(above):
    assert positive(differences(4, -3, 0.5), above=above).note.startswith(
        "At worst, A is 3.0\xa0±\xa00.5 points below B on Yale; "
        "at best, A is 4.0\xa0±\xa00.5 points above B on Sonar. Of 3 comparisons,"
    )


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ((HOLDS, HOLDS), HOLDS),
        ((FAILS, FAILS), FAILS),
        ((FAILS, HOLDS), DEPENDS),
        ((HOLDS, UNDECIDED), DEPENDS),
        ((FAILS, UNDECIDED), UNDECIDED),
    ],
)
def test_a_claim_fails_only_under_every_reading(outcomes, verdict):
    assert overall(outcomes) == verdict
