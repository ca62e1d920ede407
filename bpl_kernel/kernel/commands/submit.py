"""`]submit` packs your saved work into one file, and hands it in if your class has a hand-in service."""

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.submit import submit
from bpl_kernel.course.work import work_in_folder
from bpl_kernel.exercises.checker import is_blank
from bpl_kernel.exercises.markup import code
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    if session.checks() is None:
        call.markdown("In a lesson of a student's copy, this packs the saved work for handing in.")
        return
    exercises = {name.lower(): exercise for name, exercise in session.exercises().items()}
    notebooks = work_in_folder(call.folder).notebooks
    saved = {(name, answer.body.strip()) for notebook in notebooks for name, answer in notebook.answers()}
    unsaved = [
        code(exercises[name].id)
        for name, answer in dict(session.on_screen(call)[0].answers()).items()
        if name in exercises
        and not is_blank(exercises[name], answer.body)
        and (name, answer.body.strip()) not in saved
    ]
    if unsaved:
        call.markdown(
            f"**Not saved yet:** your latest answer to {', '.join(unsaved)}. Only saved work is packed, "
            "so nothing is sent. Save the notebook (Ctrl-S or ⌘S) and run `]submit` again."
        )
    try:
        submit(call.folder, call.markdown, send=not unsaved)
    except CourseError as error:
        raise CommandError(str(error)) from None
