"""`]fetch [ADDRESS]` brings your course's open chambers and their corrections, and keeps your work."""

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.student.fetch import NoServiceError, fetch
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.commands.submit import unsaved_answers
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    if (assignment := session.released()) and (unsaved := unsaved_answers(call, session, assignment)):
        call.markdown(
            f"**Not saved yet:** your latest answer to {', '.join(unsaved)}. Only saved work can be "
            "carried over, so nothing was fetched. Save (Ctrl-S or ⌘S) and run `]fetch` again."
        )
        return
    try:
        fetched = fetch(call.folder, call.markdown, "".join(call.arguments[:1]))
    except NoServiceError:
        call.markdown("If your course has a service, run `]fetch` and its address, as in `]fetch https://…`.")
    except CourseError as error:
        raise CommandError(str(error)) from None
    else:
        if fetched.listing:
            call.markdown(fetched.listing)
