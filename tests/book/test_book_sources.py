"""The committed notebooks, profiles and environment files agree with one another."""

import tomllib
from pathlib import Path

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from sphinx_external_toc.parsing import parse_toc_yaml

from bookbuild.parameters import PROFILES, check_parameters, declared_parameters, read_profile

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {path.stem: path for path in ROOT.glob("[bn]*/*.ipynb")}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize("name", sorted(NOTEBOOKS))
def test_a_notebook_is_in_the_book_with_parameters_and_no_outputs(name):
    path = NOTEBOOKS[name]
    assert f"{path.parent.name}/{name}" in parse_toc_yaml(ROOT / "_toc.yml")
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    [parameters] = [cell for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    assigned = {}
    exec(parameters.source, {}, assigned)
    declared = declared_parameters(path)
    assert {name: parameter.default for name, parameter in declared.items()} == assigned
    assert all(parameter.meaning for parameter in declared.values())


@pytest.mark.parametrize("profile", PROFILES)
def test_a_profile_sets_only_parameters_that_exist(profile):
    settings = read_profile(ROOT / "notebooks" / "profiles.yml", profile, set(NOTEBOOKS))
    for name, values in settings.items():
        check_parameters(NOTEBOOKS[name], values)


def test_the_pins_meet_the_declared_requirements():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    extras = PROJECT["optional-dependencies"]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras["book"] + extras["dev"]):
        name = canonicalize_name(wanted.name)
        versions = [pin.version for p in pins if p.name == name for pin in p.specifier]
        assert versions, f"{name} is not pinned: run `make requirements`"
        assert all(version in wanted.specifier for version in versions)


def test_conda_and_the_package_ask_for_the_same_python():
    python = (ROOT / ".python-version").read_text().strip()
    conda = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert f"python={python}" in conda
    assert PROJECT["requires-python"] == f">={python}"


def test_the_citation_and_changelog_name_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PROJECT["version"]
    assert f"## {PROJECT['version']}\n" in (ROOT / "CHANGELOG.md").read_text()
