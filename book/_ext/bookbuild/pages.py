"""Turn a notebook and its run into the page that the book shows."""

import ast
import re
import shlex
from pathlib import Path
from typing import Any

import nbformat
import yaml
from bs4 import BeautifulSoup

from .execution import Run, code_cells
from .markup import table, text
from .parameters import declared_parameters


def check_label(item: str) -> str:
    """The label by which prose links to ``item``."""
    return f"check-{item.lower()}"


def verdict_label(item: str) -> str:
    """The label of the cell that gives ``item`` its verdict."""
    return f"verdict-{item.lower()}"


def papermill_command(notebook: str, parameters: dict[str, Any]) -> str:
    options = []
    for name, value in parameters.items():
        if isinstance(value, list | dict):
            flow = yaml.safe_dump({name: value}, default_flow_style=True, width=10_000)
            options.append(shlex.join(["-y", flow.strip()]))
        else:
            options.append(shlex.join(["-r" if isinstance(value, str) else "-p", name, str(value)]))
    return " \\\n  ".join([f"papermill {notebook} out.ipynb", *options])


def parameter_box(notebook: Path, values: dict[str, Any], folded: bool) -> str:
    rows = [
        (f"`{name}`", f"`{values.get(name, parameter.default)!r}`", text(parameter.meaning))
        for name, parameter in declared_parameters(notebook).items()
    ]
    return (
        "::::{dropdown} Parameters, and the command that runs this page\n"
        ":class-container: parameters\n"
        f"{'' if folded else ':open:'}\n\n"
        f"{table(['Parameter', 'Value here', 'Meaning'], rows)}\n"
        f"```bash\n{papermill_command(notebook.name, values)}\n```\n\n"
        "With [the book's tools](/book/reproduce.md) installed, run this beside the notebook: in a "
        f"clone's `{notebook.parent.name}` folder, or wherever you downloaded this page. "
        "Add `-p NAME VALUE` to change a parameter, or `-r NAME TEXT` for text.\n"
        "::::"
    )


def merge_warnings(cells: list[Any]) -> None:
    """Leave one warning box of each title on the page, with each distinct paragraph in it."""
    shown = [
        out.data for cell in cells for out in cell.outputs if "text/html" in out.get("data", {})
    ]
    warned = [data for data in shown if "admonition warning" in data["text/html"]]
    documents = [BeautifulSoup(data["text/html"], "html.parser") for data in warned]
    kept: dict[str, Any] = {}
    for box in (box for document in documents for box in document.select(".admonition.warning")):
        title, *paragraphs = box.select("p")
        first = kept.setdefault(title.text, box)
        if first is not box:
            first.extend([p for p in paragraphs if p.text not in first.text])
            box.extract()
    for data, document in zip(warned, documents, strict=True):
        data["text/html"] = str(document)


def explorers_in(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The values of each explorer, which come with its static picture."""
    return [out["metadata"]["explorer"] for out in outputs if "explorer" in out.get("metadata", {})]


def only_calls(source: str) -> bool:
    """Whether a cell has nothing to teach: it defines no name, and only calls for a result."""
    try:
        return all(isinstance(statement, ast.Expr) for statement in ast.parse(source).body)
    except SyntaxError:  # A line for IPython or the shell.
        return False


def fold(cell: Any, gives_verdict: bool, in_exercise: bool) -> None:
    """Fold a cell that only feeds the scorecard, and say what each fold holds."""
    tags = cell.metadata.setdefault("tags", [])
    if gives_verdict and only_calls(cell.source) and "hide-cell" not in tags:
        tags[:] = dict.fromkeys([*tags, "hide-input"])
    prompts = "Show the code", "Hide the code"
    if in_exercise and "hide-cell" in tags:
        prompts = "Solution: show the code", "Solution: hide the code"
    elif any("✓" in output.get("text", "") for output in cell.outputs):
        prompts = "Show the check", "Hide the check"
    options = cell.metadata.setdefault("mystnb", {})
    options["code_prompt_show"], options["code_prompt_hide"] = prompts


def with_outputs(path: Path, run: Run) -> Any:
    """The notebook as it reads now, with the run's outputs."""
    notebook = nbformat.read(path, 4)
    cells = code_cells(notebook)
    for cell, outputs in zip(cells, run.outputs, strict=True):
        cell.outputs = nbformat.from_dict(outputs)
        if not any(kind.startswith("image/") for out in outputs for kind in out.get("data", {})):
            # A notice stands where the picture would, so its caption would describe nothing.
            cell.metadata.get("mystnb", {}).get("figure", {}).pop("caption", None)
    merge_warnings(cells)
    notebook.nbformat_minor = nbformat.v4.nbformat_minor
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    return notebook


def executed_page(path: Path, run: Run) -> str:
    """The page's source: the notebook with its outputs, a parameter box and verdicts' labels."""
    notebook = with_outputs(path, run)
    own = code_cells(notebook)
    for index, verdict in run.reported("scorecard"):
        own[index].metadata.setdefault("verdicts", []).append(verdict["item"])

    cells, heading = [], ""
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if items := cell.metadata.pop("verdicts", []):
            targets = "".join(f"({verdict_label(item)})=\n" for item in items)
            cells.append(nbformat.v4.new_markdown_cell(targets))
        if "parameters" in tags:
            box = parameter_box(path, run.parameters, folded="hide-input" in tags)
            cell = nbformat.v4.new_markdown_cell(box)
        elif cell.cell_type == "code":
            for spec in explorers_in(cell.outputs):
                cell.metadata.mystnb.figure.classes = f"explorer explorer-{spec['kind']}"
            fold(cell, bool(items), in_exercise=heading.startswith("Exercise"))
        else:
            heading = [heading, *re.findall(r"^## (.*)", cell.source, re.MULTILINE)][-1]
        cells.append(cell)
    notebook.cells = cells
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return str(nbformat.writes(notebook))
