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
import matplotlib.pyplot as plt
plt.scatter(range(20_000), range(20_000))
plt.show()
"""
TABLE = """
from types import SimpleNamespace
from IPython.display import HTML
from myst_nb import glue
from sslkit.datasets import DatasetUnavailable
from sslkit.report.provenance import figure_or_notice, provenance

def missing(name):
    settings = {"seed": 7, "n_trials": n}
    origin = SimpleNamespace(
        name="figure-9", dataset=name, checksum="c0ffee", read=True, settings=settings,
        unavailable=f"There is no {name}.",
    )
    return SimpleNamespace(origins=[origin])

glue("share", 0.256, display=False)

def no_faces():
    raise DatasetUnavailable("There are no faces.")

HTML('<table><tr><td data-item="a-cell">1</td><td data-item="a-cell">2</td></tr></table>')
"""
PROSE = r"""# One

{cite:t}`both` state {ref}`an identity <check-glr-mcc-eq-3>`, with [a cell](#check-a-cell).

$$
a[i](j) = b \tag{Y3}
$$

> **Theorem 1.** It is so.

The share is {glue:text}`share:.0%`.

:::{dropdown} Solution
See [the front](../book/index.md).
:::
"""
BIBLIOGRAPHY = r"""
@article{both, author={A. M{\"u}ller and B. Li}, title={On {GLR}}, journal={J}, year=2001}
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
    def figure(code, **options):
        shown = {"image": {"alt": "A blank"}, "figure": options}
        return nbformat.v4.new_code_cell(code, metadata={"tags": ["hide-input"], "mystnb": shown})

    cells = [
        figure(FIGURE, caption="It is blank."),
        CHECK,
        nbformat.v4.new_markdown_cell("(glr-mcc-table-2)=\n## A table"),
        TABLE,
        *(f"provenance(missing({name!r}))" for name in ("orl", "yale", "orl")),
        figure("figure_or_notice(no_faces)", caption="Ten faces.", name="glr-mcc-figure-1"),
        figure("plt.figure(), plt.plot([1, 2]);", caption="A line.", name="glr-mcc-figure-2"),
    ]
    parameters = "n = 2  # how many\nseed = 4"
    return lambda folder, prose: write_notebook(
        folder / "notebooks" / "glr-mcc-one.ipynb", *cells, prose=prose, parameters=parameters
    )


@pytest.fixture(scope="module")
def book(tmp_path_factory, write_chapter):
    folder = tmp_path_factory.mktemp("book")
    for name in ("book/_ext", "book/_static"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "_config.yml", folder)
    (folder / "book" / "references.bib").write_text(BIBLIOGRAPHY)
    (folder / "book" / "index.md").write_text(FRONT)
    (folder / "book" / "reproduce.md").write_text("# Reproduce\n\n```{bibliography}\n```\n")
    chapters = [{"file": "notebooks/glr-mcc-one"}, {"file": "book/reproduce"}]
    toc = {"format": "jb-book", "root": "book/index", "chapters": chapters}
    (folder / "_toc.yml").write_text(yaml.safe_dump(toc))
    write_chapter(folder, PROSE)
    (folder / "notebooks" / "profiles.yml").write_text("quick: {glr-mcc-one: {n: 5}}")
    result = build(folder)
    assert result.returncode == 0, result.stderr
    return folder


def test_a_notebook_page_shows_its_run(book):
    one = page(book, "notebooks/glr-mcc-one")
    assert "✓ checked with 5" in one.text
    box = one.select_one(".parameters")
    assert [cell.text for cell in box.select("td")] == ["n", "5", "how many", "seed", "4", ""]
    assert "papermill glr-mcc-one.ipynb out.ipynb \\\n  -p n 5" in box.text
    assert one.select_one("figure img")["alt"] == "A blank"
    assert "It is blank." in one.figcaption.text
    assert "import matplotlib" in one.select_one("details.hide").text


def test_the_scorecard_links_each_verdict_to_its_item(book):
    front = page(book, "book/index")
    assert "Counts: 1, 0; misprinted." in front.text
    row = front.select(".scorecard td")
    assert [cell.text for cell in row] == ["Eq. 3", "misprinted", "a|b <i>*c*"]
    assert row[0].a["href"] == "../notebooks/glr-mcc-one.html#glr-mcc-eq-3"


def test_each_item_holds_its_own_anchor_and_leads_with_its_number(book):
    one = page(book, "notebooks/glr-mcc-one")
    shown = {item["id"]: " ".join(item.text.split()) for item in one.select(".item")}
    assert shown["glr-mcc-eq-3"] == r"Eq. 3 of paper 1 (Y3) misprinted \[a[i](j) = b\]"
    assert shown["glr-mcc-theorem-1"] == "Theorem 1 of paper 1 Theorem 1. It is so."
    assert shown["glr-mcc-table-2"] == "Table 2 of paper 1 12"
    assert shown["glr-mcc-figure-2"].startswith("Figure 2 of paper 1 A line.")
    assert one.figcaption.text.strip().startswith("Not in the paper. It is blank.")
    assert [cell.text for cell in one.select("#a-cell")] == ["1"]
    links = {link.text: link["href"] for link in one.select("a")}
    assert (links["an identity"], links["a cell"]) == ("#glr-mcc-eq-3", "#a-cell")
    assert "✓ checked" in one.select_one(links["misprinted"]).text


def test_a_heavy_figure_keeps_its_text_as_vectors_and_stays_light(book):
    source = page(book, "notebooks/glr-mcc-one").select_one("figure img")["src"]
    svg = (book / "_build" / "html" / "notebooks" / source).read_text("utf-8")
    assert "<!-- 10000 -->" in svg and "<image" in svg
    assert len(svg) < 200_000


def test_missing_data_gives_one_box_and_no_caption_of_a_missing_picture(book):
    one = page(book, "notebooks/glr-mcc-one")
    [box] = one.select(".admonition.warning")
    assert (box.text.count("There is no orl."), box.text.count("There is no yale.")) == (1, 1)
    assert "There are no faces." in one.find(id="glr-mcc-figure-1").text
    assert "Ten faces." not in one.text


def test_the_download_has_outputs_captions_and_plain_markdown(book):
    notebook = nbformat.read(book / "_build/html/_sources/notebooks/glr-mcc-one.ipynb", 4)
    nbformat.validate(notebook)
    opening, set_up, _, injected, *rest = notebook.cells
    assert "Müller and Li (2001) state an identity, with a cell." in opening.source
    assert r"a[i](j) = b \tag{Y3}" in opening.source
    assert "<summary>Solution</summary>\n\nSee the front.\n" in opening.source
    assert "The share is 26%." in opening.source
    assert "papermill glr-mcc-one.ipynb out.ipynb" in set_up.source
    assert injected.source == "# Parameters\nn = 5"
    assert "image/svg+xml" in rest[0].outputs[0].data and rest[1].source == "It is blank."
    assert rest[-2].source == "**Figure 2 of paper 1.** A line."
    assert rest[-1].source.endswith("- Müller and Li (2001). On GLR. J.")


def test_provenance_reports_sources_and_seeds(book):
    results, data, notebooks = page(book, "book/index").select(".provenance")
    cells = [cell.text for cell in results.select("td")]
    assert cells[:5] == ["figure-9", "usps", "read from the record", "5", "7"]
    assert [cell.text for cell in data.select("td")][::2] == ["orl", "usps", "yale"]
    assert {cell.text for cell in data.select("td code")} == {"c0ffee"}
    assert "seed=4" in notebooks.text


def test_warnings_and_missing_checks_fail_every_build(book, write_chapter):
    """A build that follows a prose edit shows the edit, runs nothing and forgets no warning."""
    write_chapter(book, PROSE + "\nNew words, and {ref}`nowhere`.")
    (book / "book" / "index.md").write_text(FRONT + "\n```{scorecard-summary}\n```\n")
    for _ in range(2):
        result = build(book)
        assert result.returncode != 0
        assert "undefined label: 'nowhere'" in result.stderr
        assert "sanfsp-eq-29 has no check" in result.stderr
        assert "papermill: running" not in result.stdout
    assert "New words" in page(book, "notebooks/glr-mcc-one").text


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
