"""`]submit` packs your saved work into one file, and hands it in if your class has a hand-in service."""

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import Assignment
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.student.submit import submit
from bpl_kernel.exercises.markup import code
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.session import Session, session_in


def unsaved_answers(call: Call, session: Session, assignment: Assignment) -> list[str]:
    """The exercises whose answers on screen are not the saved ones, as Markdown."""
    saved, shown = (
        Answers(assignment, work, session.worker.library).fingerprints()
        for work in (work_in_folder(call.folder, list_others=False), session.screen(call).work)
    )
    return [code(e.id) for e in assignment.entries if e.id in shown and shown[e.id] != saved.get(e.id)]


def run(call: Call) -> None:
    session = session_in(call.folder)
    if (assignment := session.released()) is None:
        call.markdown("In a lesson of a student's copy, this packs the saved work for handing in.")
        return
    unsaved = unsaved_answers(call, session, assignment)
    if unsaved:
        call.markdown(
            f"**Not saved yet:** your latest answer to {', '.join(unsaved)}, or code that it uses. "
            "Only saved work is packed, so nothing is sent. "
            "Save the notebook (Ctrl-S or ⌘S) and run `]submit` again."
        )
    try:
        submit(call.folder, call.markdown, send=not unsaved)
    except CourseError as error:
        raise CommandError(str(error)) from None
