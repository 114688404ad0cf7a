"""Turn the notebooks into pages, and have Sphinx bind them into a book."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat.v4 import new_code_cell
from sphinx.cmd.build import build_main

from pgcourse.command.files import CommandError, course_notebooks, make_folder, read
from pgcourse.command.refresh import can_run, execute
from pgcourse.command.site.cells import markdown, page
from pgcourse.command.site.maths import install_mathjax
from pgcourse.command.site.placing import place, require_ours

INDEX = """\
Policy gradients: proved, computed and observed
===============================================

Read the whole course here: move its sliders, and answer its choice and number questions.
To have your code checked and to see the worked solutions, install it and use ``pgcourse start``.

.. raw:: html
   :file: contents.txt

.. toctree::
   :hidden:
   :glob:

   [0-9]*
"""


def build_site(folder: Path, mathjax: str | None = None) -> None:
    """Build the edition apart, and put it in `folder` only once it is whole."""
    with TemporaryDirectory() as source, TemporaryDirectory() as site:
        script = install_mathjax(mathjax, folder, Path(site, "_static"))
        make_folder(folder)
        require_ours(folder, [Path("index.html")])  # the likeliest refusal, before the wait
        contents = []
        for path in course_notebooks():
            notebook, frames = read(path), Path(site, "frames", path.stem)
            if can_run(path):
                code = f"from pgcourse.command.site.frames import export; export({str(frames)!r})"
                notebook.cells.append(new_code_cell(code, metadata={"tags": ["notebook-only"]}))
                execute(notebook, path)
            Path(source, f"{path.stem}.html").write_text(page(notebook, frames), "utf-8")
            title, _, summary = notebook.cells[0].source.partition("\n")
            contents.append(markdown(f"### [{title.lstrip('# ')}]({path.name})\n{summary}"))
        Path(source, "index.rst").write_text(INDEX, "utf-8")
        Path(source, "contents.txt").write_text("\n".join(contents), "utf-8")
        options = ["-q", "-c", str(Path(__file__).parent), "-d", f"{source}/cache"]
        if build_main([*options, f"-Dmathjax_path={script}", source, site]):
            raise CommandError(f"Sphinx did not finish, so {folder} is as it was")
        place(Path(site), folder)
    print(f"Open {(folder / 'index.html').resolve()}")
