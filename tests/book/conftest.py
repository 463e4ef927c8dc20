import nbformat
import pytest

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@pytest.fixture(scope="session")
def write_notebook():
    """Write a notebook of a title, a parameters cell, and code cells given as text or as nodes."""

    def write(path, *code, prose="# Example", parameters="n = 2  # how many"):
        cells = [
            nbformat.v4.new_markdown_cell(prose),
            nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            *(nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in code),
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
        return path

    return write
