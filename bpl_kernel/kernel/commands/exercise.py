"""`]exercise ID` is an author's cell. Running it shows the question and tries every answer in it.

Below the first line come fields such as `kind:`, `ask:`, `answer:`, `hint:`, `wrong:` and `why:`.
Tab completes a field's name. `chambers new DIR` writes an example of each kind.
"""

from collections.abc import Sequence

from bpl_kernel.course.formats.checks import Entry
from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.cells import Cell, Command, command_of
from bpl_kernel.exercises.checker import mark_answer
from bpl_kernel.exercises.compiling import compile_variants
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context
from bpl_kernel.exercises.lesson import COMMANDS, as_solved, read_lesson
from bpl_kernel.exercises.markup import code
from bpl_kernel.kernel.authoring import run_as_student
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.pictures import as_marked
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    screen = session.screen(call)
    lesson = session.answers(screen).lessons[screen.notebook.name]
    position = [cell.id for cell in lesson.cells].index(screen.running)
    own = Cell("this cell", f"]exercise {' '.join(call.arguments)}\n{call.body}")
    cells = [own if at == position else cell for at, cell in enumerate(lesson.helper_cells)]
    read = read_lesson(_authors(cells[: position + 1]), session.worker)
    context = Context(session.worker, Surroundings(as_solved(cells, read), session.worker.library), position)
    if position not in read.exercises:
        raise CommandError(
            read.faults.get(position, "its `]problem` cell has a fault; run that cell to see it")
        )
    drafts = read.exercises[position]
    compiled = compile_variants(drafts, context, prove=True)
    for variant, fault in compiled.faults:
        raise CommandError(f"{variant}: {fault}" if variant else fault)
    draft, exercise = compiled.drafts[0], compiled.exercises[0]
    session.tried[exercise.id.lower()] = Entry(lesson.name, (exercise.for_student(),))
    also = f" All {len(drafts)} variants work; this is the first." if len(drafts) > 1 else ""
    call.markdown(f"{exercise.heading}\n\n{exercise.question}")
    call.markdown(f"*A student sees the text above.{also} Each answer gets:*")
    for remark in compiled.remarks:
        call.markdown(f"**{remark.label}:** {remark.text}")
    for answer in filter(None, (exercise.model, *(wrong.answer for wrong in draft.wrongs))):
        mark = mark_answer(exercise, answer, context)
        call.display(feedback.as_bundle(mark, f"Answer: {code(answer)}"))
        for picture in mark.pictures:
            call.display(as_marked(picture))
    if exercise.rubric:
        call.markdown("\n".join(["**Rubric**\n", *(f"- {c.points:+g}: {c.text}" for c in exercise.rubric)]))
    if exercise.solution:
        call.markdown(f"**Worked solution**\n\n{exercise.solution}")
    kind = exercise.check.kind
    run_as_student([*kind.preamble(), *[exercise.model] * kind.is_code], exercise.id, call)


def _authors(cells: Sequence[Cell]) -> dict[int, Command]:
    """By position. A cell that was run again before it was saved may stand twice, and the later counts."""
    found: dict[tuple[str, ...], tuple[int, Command]] = {}
    for position, cell in enumerate(cells):
        if (command := command_of(cell.source)) and command.name in COMMANDS:
            name = (command.name, *command.arguments)
            is_last = position == len(cells) - 1
            found[name] = position if is_last else found.get(name, (position,))[0], command
    return dict(sorted(found.values(), key=lambda pair: pair[0]))
