"""Find exercises by id, importing a chapter only when it is asked for."""

import importlib
import pkgutil
import re

from pgcourse.homework.checker.task import Task

PACKAGE = "pgcourse.homework.chapters"


def chapters() -> list[int]:
    """Return the numbers of the chapters that have exercises."""
    modules = pkgutil.iter_modules(importlib.import_module(PACKAGE).__path__)
    return sorted(int(m.name[2:]) for m in modules if re.fullmatch(r"ch\d\d", m.name))


def exercises(chapter: int | None = None) -> list[Task]:
    """Return every exercise in order, or those of one chapter."""
    if chapter is None:
        return [task for number in chapters() for task in exercises(number)]
    if chapter not in chapters():
        raise ValueError(f"There is no chapter {chapter!r}. The chapters are {chapters()}.")
    return list(importlib.import_module(f"{PACKAGE}.ch{chapter:02}").EXERCISES)


def exercise(id: str) -> Task:
    """Return the exercise with this id, such as "4.2"."""
    if not isinstance(id, str) or not re.fullmatch(r"\d+\.\d+", id):
        raise ValueError(f'An exercise id looks like "4.2", in quotes, not {id!r}.')
    chapter = int(id.partition(".")[0])
    tasks = {task.id: task for task in exercises(chapter)}
    if id not in tasks:
        raise ValueError(f"There is no exercise {id}. Chapter {chapter} has {', '.join(tasks)}.")
    return tasks[id]
