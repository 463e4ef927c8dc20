import doctest
import importlib
import re
from inspect import getdoc
from pathlib import Path

import numpy as np
import pytest

import sslkit
from sslkit.estimators import inputs
from sslkit.estimators.robust.estimator import MAX_CLASSES
from sslkit.graphs.search import neighbours

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "book" / "estimators.md").read_text(encoding="utf-8")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
MODULES_WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in (ROOT / "sslkit").rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)
LIMITS = [
    (call, int(rows.replace(",", "")))
    for calls, rows in re.findall(r"^\| (`.+?`) \| ([\d,]+) \|", GUIDE, re.MULTILINE)
    for call in re.findall("`(.+?)`", calls)
]


def test_the_guide_runs_as_printed():
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", GUIDE, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, "estimators.md", None, 0)
    with pytest.warns(sslkit.UnreachedRowsWarning, match="3 of 6 rows"):
        failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert (failed, attempted) == (0, GUIDE.count(">>> "))


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
def test_docstring_examples_run_as_printed(name):
    failed, attempted = doctest.testmod(importlib.import_module(name), optionflags=FLAGS)
    assert attempted and not failed


@pytest.mark.parametrize("name", sslkit.__all__)
def test_each_public_name_is_in_the_reference_with_an_example(name):
    reference = (ROOT / "book" / "api.md").read_text(encoding="utf-8")
    assert re.search(rf"\.\. auto\w+:: (sslkit\.)?{name}$", reference, re.MULTILINE)
    public = getattr(sslkit, name)
    assert ">>> " in public.__doc__ or name.endswith(("Error", "Warning"))


@pytest.mark.parametrize("name", [n for n in sslkit.__all__ if hasattr(getattr(sslkit, n), "fit")])
def test_each_parameter_is_described_in_place(name):
    estimator = getattr(sslkit, name)
    for parameter in estimator().get_params():
        assert re.search(rf"^{parameter} : .*\n    \S", getdoc(estimator), re.MULTILINE), parameter


@pytest.mark.parametrize(("call", "limit"), LIMITS)
def test_the_guide_states_each_estimators_true_limit(call, limit):
    estimator = eval(call if "(" in call else f"{call}()", vars(sslkit))
    with pytest.raises(sslkit.SizeLimitError, match=f"at most {limit:,} rows"):
        estimator.fit(np.broadcast_to(0.0, (limit + 1, 1)), None)


def test_the_guide_states_the_shared_limits():
    estimators = {name for name in sslkit.__all__ if hasattr(getattr(sslkit, name), "fit")}
    assert estimators - {"GraphClassifier"} <= {call for call, _ in LIMITS}
    for phrase in (
        f"{inputs.MAX_VALUES:,} values",
        f"{inputs.MAX_SCORES:,} scores",
        f"{neighbours.MAX_EDGES:,} edges",
        f"{MAX_CLASSES:,} classes",
        f"exact up to {neighbours.EXACT_ROWS:,} rows",
        f"up to {neighbours.TREE_FEATURES} features",
    ):
        assert phrase in " ".join(GUIDE.split())
