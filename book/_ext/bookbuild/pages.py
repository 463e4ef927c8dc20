"""Turn a notebook and its run into the page that the book shows."""

import shlex
from pathlib import Path
from typing import Any

import nbformat
import yaml

from .execution import Run, code_cells
from .markup import table, text
from .parameters import declared_parameters


def check_label(item: str) -> str:
    """The label of the cell that gives ``item`` its verdict."""
    return f"check-{item.lower()}"


def papermill_command(notebook: str, parameters: dict[str, Any]) -> str:
    options = []
    for name, value in parameters.items():
        if isinstance(value, list | dict):
            flow = yaml.safe_dump({name: value}, default_flow_style=True, width=10_000)
            options.append(shlex.join(["-y", flow.strip()]))
        else:
            options.append(shlex.join(["-r" if isinstance(value, str) else "-p", name, str(value)]))
    return " \\\n  ".join([f"papermill {notebook} out.ipynb", *options])


def parameter_box(notebook: Path, docname: str, values: dict[str, Any], folded: bool) -> str:
    rows = [
        (f"`{name}`", f"`{values.get(name, parameter.default)!r}`", text(parameter.meaning))
        for name, parameter in declared_parameters(notebook).items()
    ]
    return (
        "::::{dropdown} Parameters, and the command that runs this page\n"
        ":class-container: parameters\n"
        f"{'' if folded else ':open:'}\n\n"
        f"{table(['Parameter', 'Value here', 'Meaning'], rows)}\n"
        f"```bash\n{papermill_command(f'{docname}.ipynb', values)}\n```\n\n"
        "Add `-p NAME VALUE` to change a parameter.\n"
        "::::"
    )


def executed_page(path: Path, docname: str, run: Run) -> str:
    """The notebook as it reads now, with the run's outputs, a parameter box and check labels."""
    notebook = nbformat.read(path, 4)
    labels: dict[int, str] = {}
    for index, verdict in run.reported("scorecard"):
        labels[index] = labels.get(index, "") + f"({check_label(verdict['item'])})=\n"
    for index, cell in enumerate(code_cells(notebook)):
        cell.outputs = nbformat.from_dict(run.outputs[index])
        cell.metadata.labels = labels.get(index)

    cells = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if targets := cell.metadata.pop("labels", None):
            cells.append(nbformat.v4.new_markdown_cell(targets))
        if "parameters" in tags:
            box = parameter_box(path, docname, run.parameters, folded="hide-input" in tags)
            cell = nbformat.v4.new_markdown_cell(box)
        cells.append(cell)
    notebook.cells = cells
    notebook.nbformat_minor = nbformat.v4.nbformat_minor
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    return str(nbformat.writes(notebook))
