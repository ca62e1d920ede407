"""`]answer ID` marks the rest of the cell as your answer to that exercise. Run it as often as you like."""

from pathlib import Path

from bpl_kernel.course.marking.mark import Marking
from bpl_kernel.course.notes import in_markdown
from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.checker import Mark
from bpl_kernel.exercises.drift import drift
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.kind import Context
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call
from bpl_kernel.kernel.pictures import as_marked
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    entry, screen = session.entry(call), session.screen(call)
    answers = session.answers(screen)
    cells = [
        answer
        for answer in answers.cells[entry.id.lower()]
        if (answer.lesson.name, answer.cell.id) == (screen.notebook.name, screen.running)
    ]
    this = next((answer for answer in cells if answer.body.startswith(call.body)), cells[-1])
    marked, notes = Marking(answers, session.worker, is_live=True).mark(entry, this)
    mark, counted = marked.mark, answers.chosen[entry.id]
    notes += (note for note in answers.notes() if note.exercise == entry.id)
    lines = [_footer(entry.variants[0], mark), *(in_markdown(note.text) for note in notes)]
    if counted and mark.state != "blank" and counted.body.strip() != this.body.strip():
        lines.append("**This is not the answer that counts.** Put it in that cell, or empty that cell.")
    if mark.state != "blank":
        context = Context(session.worker, this.lesson.surroundings, this.position)
        lines.insert(0, drift(entry.variants[0].check.kind, this.body, context, call.workspace.value))
    footer = "\n\n".join(filter(None, lines))
    if mark.program:
        footer += _define(mark.program, call)
    call.display(feedback.as_bundle(mark, footer))
    for picture in mark.pictures:
        call.display(as_marked(picture))


def _define(program: str, call: Call) -> str:
    """Run a sound answer in the workspace too, so that later cells and labs can use its names."""
    try:
        call.workspace.run(program, lambda _: None, "your answer")
    except BplError as error:
        if error.kind == "INTERRUPT":
            raise
        return "\n\nTo use this answer in other cells, run the cells above it first."
    return ""


def _footer(exercise: Exercise, mark: Mark) -> str:
    if mark.state == "right":
        return "More checks run at marking, on other inputs." if exercise.checks_more else ""
    what = "Edit what is" if exercise.starter else "Type your answer"
    start = f"{what} below the first line, and run the cell again. " if mark.state == "blank" else ""
    stuck = exercise.hints and mark.state != "unmarked"
    return start + (f"For a hint, run `]hint {exercise.id}` in a new cell." if stuck else "")


def complete(arguments: tuple[str, ...], workspace: Workspace) -> list[str]:
    return [entry.id for entry in session_in(workspace.library.chamber or Path.cwd()).assignment().entries]
