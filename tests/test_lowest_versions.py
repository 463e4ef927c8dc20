"""Install the lowest versions that pyproject.toml allows, and use them. Run by `make test-install`.

Needs a package index.
"""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
# Between them, these use every dependency.
TESTS = ["tests/estimators", "tests/datasets", "tests/own_data", "tests/report"]
TOOLS = "pytest networkx pyarrow xlsxwriter cvxpy mpmath pygsp papermill ipykernel ipywidgets"


def run(*command):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-20_000:] + result.stderr[-2_000:]
    return result.stdout


def uv(*arguments):
    return run(sys.executable, "-m", "uv", "--no-python-downloads", *arguments)


def test_the_lowest_versions_work_together(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lowest = {
        canonicalize_name(requirement.name): Version(next(iter(requirement.specifier)).version)
        for requirement in map(Requirement, project["dependencies"])
    }
    python = tmp_path / ("Scripts" if os.name == "nt" else "bin") / "python"
    uv("venv", "--no-project", "--python", sys.executable, tmp_path)
    pins = [f"{name}=={version}" for name, version in lowest.items()]
    uv("pip", "install", "--python", python, "--editable", ROOT, *pins, *TOOLS.split())
    listed = json.loads(uv("pip", "list", "--python", python, "--format", "json"))
    installed = {canonicalize_name(entry["name"]): Version(entry["version"]) for entry in listed}
    assert installed.items() >= lowest.items()
    run(python, "-m", "pytest", "--quiet", "--tb=line", *TESTS)
