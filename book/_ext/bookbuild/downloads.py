"""The notebook that a reader downloads: with its outputs, and in Markdown that Jupyter can show."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
from pybtex.database import Entry, parse_file
from pybtex.richtext import Text
from sphinx.application import Sphinx

from .build import builds
from .execution import Run
from .items import ITEMS
from .pages import papermill_command, with_outputs

SET_UP = """\
> **To run this chapter**, install sslkit {version} with the book's tools: in a clone of its
> repository, run `pip install -e ".[book]"`. Then open this file in Jupyter with that environment's
> kernel, or run the command below in the folder that holds it. The outputs shown are those of the
> book's {profile} build.

```bash
{command}
```"""


def plain(latex: str) -> str:
    return str(Text.from_latex(latex).render_as("text"))


def authors(entry: Entry) -> str:
    names = [plain(" ".join(p.prelast_names + p.last_names)) for p in entry.persons["author"]]
    return " and ".join(names) if len(names) < 3 else f"{names[0]} et al."


class PlainMarkdown:
    """Rewrites MyST as plain Markdown, and remembers the works that it cited."""

    def __init__(self, works: dict[str, Entry], glued: dict[str, str]) -> None:
        self.works, self.glued = works, glued
        self.cited: dict[str, Entry] = {}

    def __call__(self, myst: str) -> str:
        text = re.sub(r"^\([\w-]+\)=\n?", "", myst, flags=re.MULTILINE)
        text = re.sub(r"\{cite(?::(\w+))?\}`([^`]+)`", self._citation, text)
        text = re.sub(r"\{glue(?::text)?\}`([^`:]+):?([^`]*)`", self._value, text)
        text = re.sub(r"\{[\w:]+\}`([^`]+?)\s*<[^`<]+>`", r"\1", text)
        text = re.sub(r"\{(?:ref|doc|class|func|meth|attr|mod)\}`~?([^`]+)`", r"`\1`", text)
        # The book's other pages do not come with the file.
        text = re.sub(r"\[([^\]]+)\]\((?:#[\w-]+|[\w./-]+\.(?:md|ipynb)[#\w-]*)\)", r"\1", text)
        directive = r"^(:{3,}|`{3,})\{([\w-]+)\} *([^\n]*)\n(?::[\w-]+:[^\n]*\n)*(.*?)^\1$"
        return re.sub(directive, self._directive, text, flags=re.MULTILINE | re.DOTALL)

    def references(self) -> str:
        lines = []
        for entry in self.cited.values():
            where = [entry.fields.get(field) for field in ("title", "journal", "booktitle")]
            described = ". ".join(plain(part) for part in where if part)
            lines.append(f"- {authors(entry)} ({entry.fields['year']}). {described}.")
        return "\n".join(["## References", "", *sorted(lines)])

    def _citation(self, role: re.Match[str]) -> str:
        works = {key: self.works[key] for key in re.split(r",\s*", role[2]) if key in self.works}
        self.cited |= works
        named = [(authors(entry), entry.fields["year"]) for entry in works.values()]
        if role[1] == "t":
            return ", ".join(f"{who} ({year})" for who, year in named)
        return f"({'; '.join(f'{who}, {year}' for who, year in named)})"

    def _value(self, role: re.Match[str]) -> str:
        value = self.glued.get(role[1], role[0]).strip("'")
        return format(float(value), role[2]) if role[2] and role[1] in self.glued else value

    @staticmethod
    def _directive(found: re.Match[str]) -> str:
        _, name, title, body = found.groups()
        if name == "dropdown":
            return f"<details><summary>{title}</summary>\n\n{body}\n</details>"
        return f"**{title or name.capitalize()}.** {body}"


def glued_values(run: Run) -> dict[str, str]:
    """The text of each value that the run gave to ``myst_nb.glue``."""
    return {
        scrap["name"]: output["data"].get(f"{scrap['mime_prefix']}text/plain", "")
        for outputs in run.outputs
        for output in outputs
        if (scrap := output.get("metadata", {}).get("scrapbook"))
    }


def portable(path: Path, run: Run, profile: str, works: dict[str, Entry]) -> Any:
    notebook, rewrite = with_outputs(path, run), PlainMarkdown(works, glued_values(run))
    new = nbformat.v4
    cells = []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.cell_type == "markdown":
            cell.source = rewrite(cell.source)
            continue
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags and run.parameters:
            # As papermill leaves it, so that the file gives the outputs that it shows.
            lines = ["# Parameters", *(f"{k} = {v!r}" for k, v in run.parameters.items())]
            metadata = {"tags": ["injected-parameters"]}
            cells.append(new.new_code_cell("\n".join(lines), metadata=metadata))
        elif "parameters" not in tags and {"hide-input", "hide-cell"} & set(tags):
            cell.metadata.jupyter = {"source_hidden": True}
        for output in cell.outputs:
            output.get("metadata", {}).pop("explorer", None)
        figure = cell.metadata.get("mystnb", {}).get("figure", {})
        if caption := figure.get("caption"):
            lead = f"**{ITEMS[figure['name']].label}.** " if figure.get("name") in ITEMS else ""
            cells.append(new.new_markdown_cell(lead + rewrite(caption)))
    command = papermill_command(path.name, run.parameters)
    set_up = SET_UP.format(version=version("sslkit"), profile=profile, command=command)
    cells.insert(1, new.new_markdown_cell(set_up))
    if rewrite.cited:
        cells.append(new.new_markdown_cell(rewrite.references()))
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    notebook.cells = cells
    return notebook


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    """Replace the sources that Sphinx copied, which the download button offers."""
    if error or app.builder.format != "html":
        return
    build = builds[app.env]
    files = [Path(app.srcdir, name) for name in app.config.bibtex_bibfiles]
    works = {key: entry for file in files for key, entry in parse_file(file).entries.items()}
    for docname in app.env.found_docs & set(build.runs):
        source = build.root / f"{docname}.ipynb"
        notebook = portable(source, build.runs[docname], build.profile, works)
        nbformat.write(notebook, Path(app.outdir, "_sources", f"{docname}.ipynb"))
