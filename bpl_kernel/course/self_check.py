"""A student's own marks, from the checks file beside their notebooks."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bpl_kernel.course.checks import CHECKS_FILE, read_checks
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.marking import answers_in, mark_work
from bpl_kernel.course.work import work_in_files, work_in_folder
from bpl_kernel.exercises.feedback import headline, points
from bpl_kernel.exercises.markup import unquoted
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker


def self_check(paths: list[Path], say: Callable[[str], None]) -> bool:
    """Report on each chamber that `paths` reach. False if some work could not be read."""
    chosen: dict[Path, list[Path]] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"there is no file or folder {path}")
        files = (
            [path / CHECKS_FILE, *sorted(path.glob(f"*/{CHECKS_FILE}"))]
            if path.is_dir()
            else [path.parent / CHECKS_FILE]
        )
        folders = [file.parent for file in files if file.exists()]
        if not folders:
            raise CourseError(
                f"there is no {CHECKS_FILE} with {path}; keep notebooks in their chamber's folder"
            )
        for folder in folders:
            chosen.setdefault(folder, []).extend([] if path.is_dir() else [path])
    readable = [_report(folder, files, say) for folder, files in chosen.items()]
    return all(readable)


def _report(folder: Path, files: list[Path], say: Callable[[str], None]) -> bool:
    checks = read_checks(folder / CHECKS_FILE)
    work = work_in_files(files, folder) if files else work_in_folder(folder)
    if files:
        found = answers_in(work)
        names = {e.notebook for e in checks.entries if e.id.lower() in found} | {file.name for file in files}
        checks = replace(checks, entries=tuple(entry for entry in checks.entries if entry.notebook in names))
    with Worker(Library(folder)) as worker:
        result = mark_work(checks, work, worker)
    if cause := result.unreadable or (files and "; ".join(f"{name}: {why}" for name, why, _ in work.broken)):
        say(f"{checks.title} cannot be marked. {cause}")
        return False
    for mark in result.marks:
        say(f"{mark.exercise}: {headline(mark)}")
        if mark.state in ("wrong", "partly"):
            for line in unquoted(mark.message.replace("```", "")).splitlines():
                if line.strip():
                    say(f"    {line}")
    for note in result.notes:
        say(f"Note: {note}")
    score = sum(mark.score for mark in result.marks)
    say(f"{checks.title}: {points(score)} of {points(checks.points)} points")
    if checks.has_hidden:
        say("More checks run at marking.")
    return True
