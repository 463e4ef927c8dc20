"""Imports run one way, as read from the source."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "sslkit"
# A part may import itself, and the parts of earlier layers. "sslkit" is the public names.
LAYERS = [
    {"arrays", "cluster", "files", "limits", "notebook"},
    {"compiling", "parallel"},
    {"reference", "solvers"},
    {"graphs"},
    {"estimators"},
    {"checking", "model_selection"},
    {"sslkit"},
    {"datasets"},
    {"experiments"},
    {"report"},
    {"labelling"},
    {"cli"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def part_of(module):
    name = [*module.split("."), ""][1]
    return name if name in DEPTH else "sslkit"


def parts_imported(source, package):
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{origin}.{alias.name}" for alias in node.names]
    return {part_of(module) for module in modules if module.split(".")[0] == "sslkit"}


@pytest.fixture(scope="module")
def imports():
    """Each file, its part, and another part that it imports."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        file = path.relative_to(PACKAGE.parent)
        own = part_of(".".join(file.with_suffix("").parts))
        if file.parent.as_posix() == "sslkit/datasets/own":  # public paths to labelling's readers
            own = "labelling"
        others = parts_imported(path.read_text(encoding="utf-8"), ".".join(file.parent.parts))
        found += [(file.as_posix(), own, other) for other in others - {own}]
    return found


def test_every_part_has_a_layer():
    parts = {path.relative_to(PACKAGE).with_suffix("").parts[0] for path in PACKAGE.rglob("*.py")}
    assert parts - {"__init__"} == DEPTH.keys() - {"sslkit"}


def test_imports_run_one_way(imports):
    assert [(file, other) for file, own, other in imports if DEPTH[other] >= DEPTH[own]] == []


def test_the_reference_shares_only_type_names_with_what_it_checks(imports):
    assert {other for _, own, other in imports if own == "reference"} == {"arrays"}


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("import sslkit.report.style", "report"),
        ("from sslkit import report", "report"),
        ("from ..report import style", "report"),
        ("def late():\n    from sslkit.report.style import use_style", "report"),
        ("from sslkit import GLR", "sslkit"),
        ("import numpy, sslkit", "sslkit"),
    ],
)
def test_every_form_of_import_is_seen(source, part):
    assert parts_imported(source, "sslkit.solvers") == {part}
