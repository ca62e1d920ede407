"""A student's own marks, from the checks file beside their notebooks."""

from collections.abc import Callable, Iterable
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, Entry, read_checks
from bpl_kernel.course.formats.submission import Work, work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.mark import Marking, Result
from bpl_kernel.course.notes import counted
from bpl_kernel.exercises.feedback import headline, points
from bpl_kernel.exercises.markup import unquoted
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker


def copies_in(folder: Path) -> list[Path]:
    """The chambers that lie directly in `folder`."""
    return sorted(file.parent for file in folder.glob(f"*/{CHECKS_FILE}"))


def own_result(
    folder: Path, assignment: Assignment, work: Work, entries: Iterable[Entry] | None = None
) -> Result:
    with Worker(Library(folder)) as worker:
        return Marking(Answers(assignment, work, worker.library), worker).result(entries)


def check(paths: list[Path], say: Callable[[str], None]) -> bool:
    """Report on each chamber that `paths` reach. False if some work could not be read."""
    chosen: dict[Path, list[str]] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"there is no file or folder {path}")
        folders = [path, *copies_in(path)] if path.is_dir() else [path.parent]
        folders = [folder for folder in folders if (folder / CHECKS_FILE).exists()]
        if not folders:
            raise CourseError(
                f"there is no {CHECKS_FILE} with {path}; keep notebooks in their chamber's folder"
            )
        for folder in folders:
            chosen.setdefault(folder, []).extend([] if path.is_dir() else [path.name])
    readable = [_report(folder, names, say) for folder, names in chosen.items()]
    return all(readable)


def _report(folder: Path, names: list[str], say: Callable[[str], None]) -> bool:
    """With `names`, only the exercises in those files; the answers that count may still be in others."""
    assignment = read_checks(folder / CHECKS_FILE)
    work = work_in_folder(folder, also=names)
    answers = Answers(assignment, work, Library(folder))

    def is_named(entry: Entry) -> bool:
        places = {answer.lesson.name.partition("/")[0] for answer in answers.cells.get(entry.id.lower(), ())}
        return not names or not places.union([entry.notebook]).isdisjoint(names)

    entries = list(filter(is_named, assignment.entries))
    result = own_result(folder, assignment, work, entries)
    broken = "; ".join(f"{file.name}: {file.cause}" for file in work.broken if file.name in names)
    if cause := result.unreadable or broken:
        say(f"{assignment.title} cannot be marked. {cause}")
        return False
    for mark in result.marks:
        say(f"{mark.exercise}: {headline(mark)}")
        if mark.state != "right":
            for line in unquoted(mark.message.replace("```", "")).splitlines():
                if line.strip():
                    say(f"    {line}")
    for note in result.notes:
        say(f"Note: {note}")
    score, most = sum(mark.score for mark in result.marks), sum(entry.points for entry in entries)
    say(f"{assignment.title}: {points(score)} of {counted(most, 'point')}")
    if any(entry.variants[0].checks_more for entry in entries):
        say("More checks run at marking.")
    return True
