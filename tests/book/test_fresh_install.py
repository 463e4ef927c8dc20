"""Install the package as a user would, and run it with no network. Run by `make test-install`.

Needs a package index and Linux namespaces. The git URL installs the last commit; the wheel is
built from the working tree.
"""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
IMPORTED = """
import sys, sslkit
from importlib.util import find_spec
print(sslkit.__file__)
print(*[name for name in ("cvxpy", "papermill", "jupyter_book", "IPython") if find_spec(name)])
print("matplotlib" in sys.modules)
"""


def uv(*arguments):
    subprocess.run(
        [sys.executable, "-m", "uv", "-q", "--no-python-downloads", *arguments], check=True
    )


def run_sealed(environment, program, *arguments, cwd, home):
    """Run with no network, and with the environment mounted read-only, which binds root too."""
    script = 'mount --bind -o ro "$0" "$0" && test ! -w "$0" && exec "$@"'
    command = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", script, environment]
    command += [environment / "bin" / program, *arguments]
    variables = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    result = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    uv("venv", "--no-project", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder / "bin" / "python", sources[request.param])
    return folder


def test_the_install_is_light_and_typed(environment, tmp_path):
    output = run_sealed(environment, "python", "-c", IMPORTED, cwd=tmp_path, home=tmp_path)
    location, book_tools, loaded_matplotlib = output.splitlines()
    assert Path(location).is_relative_to(environment)
    assert Path(location).with_name("py.typed").exists()
    assert (book_tools, loaded_matplotlib) == ("", "False")


@pytest.mark.parametrize("home", ["writable", "read-only"])
def test_table_2_is_computed(environment, tmp_path, home):
    arguments = ["reproduce", "glr-mcc-table-2", "--n-trials", "2", "--out", "."]
    folder = tmp_path if home == "writable" else environment
    output = run_sealed(environment, "sslkit", *arguments, cwd=tmp_path, home=folder)
    trials = rows(tmp_path / "glr-mcc-table-2.csv")
    assert "read from the record" not in output
    assert len(trials) == 18 * 2
    assert all(60 < float(trial["accuracy"]) <= 100 for trial in trials)


def test_a_figure_without_its_data_is_drawn_from_the_record(environment, tmp_path):
    arguments = ["reproduce", "glr-mcc-figure-2", "--out", "."]
    output = run_sealed(environment, "sslkit", *arguments, cwd=tmp_path, home=tmp_path)
    assert "read from the record" in output
    assert (tmp_path / "glr-mcc-figure-2.png").read_bytes().startswith(b"\x89PNG")
