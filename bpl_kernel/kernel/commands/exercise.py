"""`]exercise ID` is an author's cell. Running it shows the question and tries every answer in it.

Below the first line come fields such as `kind:`, `ask:`, `answer:`, `hint:`, `wrong:` and `why:`.
`chambers new DIR` writes an example of each kind.
"""

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.cells import Command, command_of, load_request
from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_exercise, faults, remarks
from bpl_kernel.exercises.draft import read_drafts
from bpl_kernel.exercises.kind import Context, ExerciseError
from bpl_kernel.exercises.markup import code
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    screen = session.screen(call)
    lesson = session.answers(screen).lessons[screen.notebook.name]
    position = [cell.id for cell in lesson.cells].index(screen.running)
    context = Context(session.worker, lesson.surroundings, position)
    try:
        drafts = read_drafts(Command("exercise", call.arguments, call.body))
        exercises = [compile_exercise(draft, context) for draft in drafts]
        for number, (draft, exercise) in enumerate(zip(drafts, exercises, strict=True), start=1):
            for fault in faults(draft, exercise, context):
                raise ExerciseError(f"variant {number}: {fault}" if len(drafts) > 1 else fault)
    except ExerciseError as error:
        raise CommandError(str(error)) from None
    draft, exercise = drafts[0], exercises[0]
    session.tried[exercise.id.lower()] = Entry(lesson.name, (exercise.for_student(),))
    kind = exercise.check.kind
    also = f" All {len(drafts)} variants work; this is the first." if len(drafts) > 1 else ""
    call.markdown(f"{exercise.statement}\n\n*A student sees the text above.{also} Each answer gets:*")
    for remark in remarks(draft, exercise, context):
        call.markdown(f"**{remark.label}:** {remark.text}")
    for answer in (exercise.model, *(wrong.answer for wrong in draft.wrongs)):
        mark = mark_answer(exercise, answer, context)
        call.display(feedback.as_bundle(mark, f"Answer: {code(answer)}"))
    if kind.is_code:
        # Later cells see what they would in a student's copy with this exercise answered.
        for source in (*kind.preamble(), exercise.model):
            if command := command_of(source):
                call.workspace.load(*load_request(command.arguments))
            else:
                call.workspace.run(source, lambda _: None, exercise.id)
