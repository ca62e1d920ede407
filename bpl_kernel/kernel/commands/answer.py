"""`]answer ID` marks the rest of the cell as your answer to that exercise. Run it as often as you like."""

from pathlib import Path

from bpl_kernel.exercises import feedback
from bpl_kernel.exercises.checker import Mark, mark_answer
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.interpreter.errors import BplError
from bpl_kernel.interpreter.workspace import Workspace
from bpl_kernel.kernel.call import Call
from bpl_kernel.kernel.session import session_in


def run(call: Call) -> None:
    session = session_in(call.folder)
    exercise = session.exercise(call)
    mark = mark_answer(exercise, call.body, session.context(call))
    footer = _footer(exercise, mark)
    if mark.program:
        footer += _define(mark.program, call)
    call.display(feedback.as_bundle(mark, footer))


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
    return list(session_in(workspace.library.chamber or Path.cwd()).exercises())
