from collections import Counter
from dataclasses import replace

import pytest

from bookbuild.items import GROUPS, required_items
from bookbuild.scorecard import Entry, faults

ITEMS = required_items()
COMPLETE = [Entry(item, "", "holds", "", ran_a_check=True) for item in ITEMS]


def test_the_papers_hold_45_equations_6_theorems_54_cells_and_claims():
    kinds = Counter(item.removeprefix("glr-").split("-")[1] for item in set(ITEMS))
    assert (kinds["eq"], kinds["theorem"], kinds["cell"]) == (45, 6, 54)
    assert all(any(item.startswith(group) for item in ITEMS) for group in GROUPS)


def test_a_complete_scorecard_has_no_faults():
    assert faults(COMPLETE, ITEMS) == []


def test_every_item_is_missed_when_it_has_no_check():
    for lost in ITEMS:
        entries = [entry for entry in COMPLETE if entry.item != lost]
        assert faults(entries, ITEMS) == [f"{lost} has no check"]


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ([*COMPLETE, COMPLETE[0]], "glr-mcc-eq-1 has 2 verdicts"),
        ([*COMPLETE, replace(COMPLETE[0], item="sanfsp-eq-30")], "sanfsp-eq-30 is not declared"),
        (
            [replace(COMPLETE[0], ran_a_check=False), *COMPLETE[1:]],
            "glr-mcc-eq-1 has its verdict from a cell that ran no check",
        ),
    ],
)
def test_doubtful_verdicts_are_faults(entries, fault):
    assert faults(entries, ITEMS) == [fault]


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ("holds", "holds"),
        ("holds once repaired", "holds once repaired"),
        ("false as printed", "false"),
        ("open", "open"),
    ],
)
def test_a_repaired_statement_is_not_counted_as_holding(outcome, kind):
    assert replace(COMPLETE[0], outcome=outcome).kind == kind
