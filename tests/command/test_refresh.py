"""`pgcourse refresh`."""

import json
from pathlib import Path

import nbformat
import pytest
from command.small_course import NAMES, contents, save
from nbformat.v4 import new_code_cell

from pgcourse.command import main, refresh
from pgcourse.command.start import is_edited


def test_saves_tidy_outputs_from_this_python_despite_a_stale_kernel(monkeypatch):
    stale = Path("jupyter/kernels/python3").resolve()
    stale.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Old", "language": "python"}
    (stale / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(stale.parents[1]))
    folded = {"jupyter": {"source_hidden": True}, "tags": ["mine"]}
    cell = new_code_cell(
        "import ipywidgets, tqdm\n"
        "for i in tqdm.trange(2): print(i, flush=True)\n"
        "view = ipywidgets.IntSlider()._repr_mimebundle_()\n"
        "display(view | {'image/png': 'AAAA'}, raw=True)\n"
        "display({'image/png': 'AAAA'}, raw=True, metadata={'pgcourse': {'spare': True}})\n"
        "print('γ')",
        metadata=folded,
    )
    path = save(Path("lesson.ipynb"), cell)
    assert main(["refresh", str(path), "--anywhere"]) == 0
    notebook = nbformat.read(path, as_version=4)
    (saved,) = notebook.cells
    assert (saved.id, saved.source) == (cell.id, cell.source)
    assert saved.metadata == folded | {"cellView": "form"}
    printed, widget = saved.outputs
    assert printed.text == "0\n1\nγ\n"
    assert set(widget.data) == {"image/png", "text/plain"}
    assert set(notebook.metadata) == {"kernelspec", "language_info", "pgcourse"}
    assert not is_edited(path)


def test_leaves_the_file_alone_after_an_error(capsys):
    path = save(Path("lesson.ipynb"), new_code_cell("1 / 0"))
    before = path.read_bytes()
    assert main(["refresh", str(path), "--anywhere"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[]", b"{}", b'{"cells": [1]}'])
def test_names_a_file_that_is_no_notebook(damage, capsys):
    Path("lesson.ipynb").write_bytes(damage)
    assert main(["refresh", "lesson.ipynb", "--anywhere"]) == 1
    assert "cannot read lesson.ipynb as a notebook" in capsys.readouterr().err


def test_keeps_an_edit_made_during_the_run():
    edit = "import pathlib; pathlib.Path('lesson.ipynb').write_bytes(b'edited')"
    path = save(Path("lesson.ipynb"), new_code_cell(edit))
    assert main(["refresh", str(path), "--anywhere"]) == 1
    assert path.read_bytes() == b"edited"


def test_refuses_a_learners_notebook(mine, capsys):
    before = contents(mine)
    assert main(["refresh", str(mine / NAMES[0])]) == 1
    assert "--anywhere" in capsys.readouterr().err
    assert contents(mine) == before


@pytest.mark.parametrize("has_torch", [False, True])
def test_runs_part_three_only_with_torch(course, monkeypatch, capsys, has_torch):
    save(course / "13_torch.ipynb")
    monkeypatch.setattr(refresh, "find_spec", lambda name: has_torch)
    monkeypatch.setattr(refresh, "execute", lambda notebook, path: print(path.name, "ran"))
    assert main(["refresh", "--anywhere"]) == 0
    printed = capsys.readouterr().out
    assert "02_third.ipynb ran" in printed
    assert ("13_torch.ipynb ran" in printed) == has_torch != ("--extra torch" in printed)
