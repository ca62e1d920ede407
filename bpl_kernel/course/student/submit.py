"""Packs a student's saved work into one checked file, and hands it in where there is a service."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats import submission
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, read_checks
from bpl_kernel.course.formats.files import write
from bpl_kernel.course.formats.submission import PACKED, Work, work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers, is_written
from bpl_kernel.course.marking.answers.modules import is_released
from bpl_kernel.course.marking.answers.pictures import with_only
from bpl_kernel.course.notes import in_markdown
from bpl_kernel.course.student import client
from bpl_kernel.course.student.home import token_key
from bpl_kernel.exercises.markup import code
from bpl_kernel.interpreter.library import Library


def pack(folder: Path, assignment: Assignment) -> bytes:
    work = work_in_folder(folder)
    return _packed(work, Answers(assignment, work, Library(folder)))


def _packed(work: Work, answers: Answers) -> bytes:
    if answers.unreadable:
        mend = " File ▸ Revert Notebook to Checkpoint may bring it back." * ("JSON" in answers.unreadable)
        raise CourseError(f"nothing was packed, because {answers.unreadable}.{mend}")
    own = tuple(module for module in work.modules if not is_released(module, answers.assignment))
    written = (answers.chosen[entry.id] for entry in answers.assignment.entries if is_written(entry))
    notebooks = with_only(work.notebooks, ((answer.body, answer.pictures) for answer in written if answer))
    return submission.pack(
        Work(notebooks, own, work.broken, tuple(answers.left_out)), answers.assignment.name
    )


def submit(
    folder: Path, say: Callable[[str], None], send: bool = True, service: str = "", token: str = ""
) -> bool:
    """Tell `say`, in Markdown, what happens. False if there is a service and it did not take the work."""
    if not (folder / CHECKS_FILE).exists():
        raise CourseError(f"{folder} has no {CHECKS_FILE}; give the folder of one chamber")
    assignment, work = read_checks(folder / CHECKS_FILE), work_in_folder(folder)
    answers = Answers(assignment, work, Library(folder))
    packed = _packed(work, answers)
    file = code(_keep(packed, folder, assignment.name + PACKED))
    blank = [code(name) for name, answer in answers.chosen.items() if answer is None]
    count = len(assignment.entries)
    say(
        f"Packed {count - len(blank)} of {count} answers into {file}."
        + f"\n\n**Unanswered:** {', '.join(blank)}." * bool(blank)
    )
    for note in answers.notes():
        say(in_markdown(note.text))
    if not send:
        return False
    if not (address := client.address_of(service, assignment.service)):
        say("Hand that file in as your instructor has asked.")
        return True
    owners = sorted({answer.owner for cells in answers.cells.values() for answer in cells} - {""})
    try:
        connection = client.connect(address, token, token_key(folder, owners))
        client.hand_in(connection, assignment.name, packed, say)
    except CourseError as error:
        say(f"**Not handed in:** {error}\n\nYour work is safe in {file}; you can hand it in another way.")
        return False
    return True


def _keep(packed: bytes, folder: Path, name: str) -> str:
    """Write the file in `folder`, or elsewhere if that is read-only, and say where."""
    try:
        write(folder / name, packed)
    except CourseError:
        write(file := Path(tempfile.mkdtemp(prefix="chambers-"), name), packed)
        return str(file)
    return name
