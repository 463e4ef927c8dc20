"""A small book, built by the real command with the real configuration."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from bookbuild.pages import papermill_command

ROOT = Path(__file__).parents[2]
FRONT = """# Front

Counts: {tally}`glr-mcc-eq`, {tally}`glr-mcc-eq: holds`; {outcome}`glr-mcc-eq-3`.

```{scorecard} glr-mcc-eq
```

```{provenance} results
```

```{provenance} data
```

```{provenance} notebooks
```
"""
CHECK = """
from IPython.display import display
verdict = {"item": "glr-mcc-eq-3", "title": "Eq. 3", "outcome": "misprinted", "note": "a|b <i>*c*"}
origin = {"result": "figure-9", "dataset": "usps", "source": "record", "seed": 7, "trials": n}
origin["checksum"] = "c0ffee"
print("✓ checked with", n)
metadata = {"text/html": {"scorecard": [verdict], "provenance": [origin]}}
display({"text/html": "<p>done</p>"}, raw=True, metadata=metadata)
"""
FIGURE = """
from IPython.display import SVG
SVG('<svg xmlns="http://www.w3.org/2000/svg"/>')
"""


def build(folder):
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."]
    environment = os.environ | {"PROFILE": "quick"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def page(folder, name):
    html = (folder / "_build" / "html" / f"{name}.html").read_text("utf-8")
    return BeautifulSoup(html, "html.parser").article


@pytest.fixture(scope="module")
def write_chapter(write_notebook):
    figure = nbformat.v4.new_code_cell(FIGURE)
    figure.metadata.tags = ["hide-input"]
    figure.metadata.mystnb = {"image": {"alt": "A blank"}, "figure": {"caption": "It is blank."}}
    parameters = "n = 2  # how many\nseed = 4"
    return lambda folder, prose: write_notebook(
        folder / "notebooks" / "one.ipynb", figure, CHECK, prose=prose, parameters=parameters
    )


@pytest.fixture(scope="module")
def book(tmp_path_factory, write_chapter):
    folder = tmp_path_factory.mktemp("book")
    for name in ("book/_ext", "book/_static"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "_config.yml", folder)
    (folder / "book" / "references.bib").write_text("")
    (folder / "book" / "index.md").write_text(FRONT)
    toc = {"format": "jb-book", "root": "book/index", "chapters": [{"file": "notebooks/one"}]}
    (folder / "_toc.yml").write_text(yaml.safe_dump(toc))
    write_chapter(folder, "# One")
    (folder / "notebooks" / "profiles.yml").write_text("quick: {one: {n: 5}}")
    result = build(folder)
    assert result.returncode == 0, result.stderr
    return folder


def test_a_notebook_page_shows_its_run(book):
    one = page(book, "notebooks/one")
    assert "✓ checked with 5" in one.text
    box = one.select_one(".parameters")
    assert [cell.text for cell in box.select("td")] == ["n", "5", "how many", "seed", "4", ""]
    assert "papermill notebooks/one.ipynb out.ipynb \\\n  -p n 5" in box.text
    assert one.select_one("figure img")["alt"] == "A blank"
    assert "It is blank." in one.figcaption.text
    assert "import SVG" in one.select_one("details.hide").text


def test_the_scorecard_links_each_verdict_to_its_cell(book):
    front = page(book, "book/index")
    assert "Counts: 1, 0; misprinted." in front.text
    row = front.select(".scorecard td")
    assert [cell.text for cell in row] == ["Eq. 3", "misprinted", "a|b <i>*c*"]
    assert row[0].a["href"] == "../notebooks/one.html#check-glr-mcc-eq-3"
    assert "✓ checked" in page(book, "notebooks/one").find(id="check-glr-mcc-eq-3").text


def test_provenance_reports_sources_and_seeds(book):
    results, data, notebooks = page(book, "book/index").select(".provenance")
    cells = [cell.text for cell in results.select("td")]
    assert cells == ["figure-9", "usps", "read from the record", "5", "7"]
    assert [cell.text for cell in data.select("td")] == ["usps", "c0ffee"]
    assert "seed=4" in notebooks.text


def test_warnings_and_missing_checks_fail_every_build(book, write_chapter):
    """A build that follows a prose edit shows the edit, runs nothing and forgets no warning."""
    write_chapter(book, "# One\n\nNew words, and {ref}`nowhere`.")
    (book / "book" / "index.md").write_text(FRONT + "\n```{scorecard-summary}\n```\n")
    for _ in range(2):
        result = build(book)
        assert result.returncode != 0
        assert "undefined label: 'nowhere'" in result.stderr
        assert "sanfsp-eq-29 has no check" in result.stderr
        assert "papermill: running" not in result.stdout
    assert "New words" in page(book, "notebooks/one").text


def test_the_printed_command_keeps_each_type():
    command = papermill_command("a.ipynb", {"n": 5, "name": "1 $x", "tols": [1e-6]})
    *start, listed = shlex.split(command.replace("\\\n", ""))
    assert start == [
        "papermill",
        "a.ipynb",
        "out.ipynb",
        "-p",
        "n",
        "5",
        "-r",
        "name",
        "1 $x",
        "-y",
    ]
    assert yaml.safe_load(listed) == {"tols": [1e-6]}
