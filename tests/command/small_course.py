"""Notebooks for the command's tests."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from pgcourse.command.files import digest

NAMES = ["00_first.ipynb", "01_second.ipynb", "02_third.ipynb"]


def check(exercise, status="not attempted", count=1):
    data = {"application/vnd.pgcourse.check+json": {"exercise": exercise, "status": status}}
    data["text/plain"] = status
    return new_code_cell(
        "task.check(answer)", execution_count=count, outputs=[new_output("display_data", data)]
    )


def save(path, *cells, stamped=False):
    notebook = new_notebook(cells=list(cells))
    if stamped:
        notebook.metadata.pgcourse = {"edition": digest(notebook)}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def sources(path):
    return [cell.source for cell in nbformat.read(path, as_version=4).cells]
