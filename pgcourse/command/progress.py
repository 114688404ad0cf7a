"""`pgcourse progress` and `pg.progress()`: what the learner has solved."""

from pathlib import Path

from pgcourse.command.files import CommandError, course_notebooks
from pgcourse.command.folder import enclosing_course, files_in
from pgcourse.homework import catalogue, record


def progress() -> None:
    """Print what is solved, failing and untouched: in your course folder, and in this kernel."""
    here = Path.cwd()
    course = enclosing_course(here)
    # Outside a course folder, subfolders may be a whole home directory or a mounted drive.
    report(course or here, files_in(course) if course else [*here.glob("*.ipynb")])


def show_progress(folder: Path) -> None:
    """Print the progress in the folder that the command was given, or the course around it."""
    if folder.is_dir():
        folder = enclosing_course(folder.resolve()) or folder
    if not (paths := files_in(folder)):
        raise CommandError(f"no notebooks in {folder}; name your folder, or run `pgcourse start`")
    report(folder, paths)


def report(folder: Path, paths: list[Path]) -> None:
    results = record.gather(folder, paths)
    solved = {exercise for exercise, status in results if status == "correct"}
    failing = {exercise for exercise, status in results if status == "incorrect"} - solved
    names = {int(notebook.name[:2]): notebook.stem for notebook in course_notebooks()}
    for chapter in catalogue.chapters():
        ids = {task.id for task in catalogue.exercises(chapter)}
        print(f"{names.get(chapter, chapter)}: {len(ids & solved)} of {len(ids)} solved")
        groups = {"solved": solved, "failing": failing, "untouched": ids - solved - failing}
        for label, group in groups.items():
            if members := sorted(ids & group, key=lambda id: int(id.split(".")[1])):
                print(f"  {label:<10} {' '.join(members)}")
    ids = {task.id for task in catalogue.exercises()}
    print(f"\nIn all, {len(ids & solved)} of {len(ids)} solved.")
