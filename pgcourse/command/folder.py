"""Find the learner's course folder, and the work in it."""

import os
from pathlib import Path

from pgcourse.command.files import CHECKOUT_NOTEBOOKS, course_notebooks
from pgcourse.homework.record import RECORD, marked_folder

DEFAULT = "my-course"


def choose_folder(named: Path | None) -> Path:
    """Return the folder that a command means. Inside a course folder, the default is that one."""
    here = Path.cwd()
    course = enclosing_course(here)
    if course and (named is None or (named == Path(course.name) and not named.exists())):
        return course
    return named or (here.parent if here == CHECKOUT_NOTEBOOKS else here) / DEFAULT


def enclosing_course(place: Path) -> Path | None:
    """Return the course folder that `place` is, or lies in."""
    outermost_first = [*reversed(place.parents), place]
    return marked_folder(place) or next(filter(looks_like_a_course, outermost_first), None)


def looks_like_a_course(folder: Path) -> bool:
    """Know a folder with no marker by its notebooks. A stray download or two make no course."""
    notebooks = course_notebooks()
    if folder == notebooks[0].parent or (folder / "pyproject.toml").exists():
        return False
    return folder.name == DEFAULT or sum((folder / n.name).exists() for n in notebooks) > 2


def files_in(folder: Path) -> list[Path]:
    """Return the notebooks and records at any depth. Of hidden folders, only checkpoints count."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [f for f in folders if f == ".ipynb_checkpoints" or not f.startswith(".")]
        wanted = [name for name in names if name.endswith(".ipynb") or name == RECORD]
        found += [Path(parent, name) for name in wanted if not name.startswith(".")]
    return sorted(found)
