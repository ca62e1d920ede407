"""The work as it stands on a student's screen: the saved notebooks, with the cells run since laid over one.

No front end tells a kernel where its notebook is now, so it is recognised by its cells. JupyterLab and
Notebook send each cell's own ID, VS Code sends one of its own making, and nbclient sends none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bpl_kernel.course.formats.notebooks import Notebook, NotebookCell
from bpl_kernel.course.formats.submission import Work
from bpl_kernel.course.marking.answers.cells import answer_in, separated

UNSAVED = "this notebook"


@dataclass(frozen=True)
class Run:
    """A cell that the kernel has run. `cell` is the front end's name for it, or else unique."""

    cell: str
    source: str
    when: float


@dataclass(frozen=True)
class Screen:
    """`notebook` is the one in `work` that is open, and `running` the ID of the cell there that ran last."""

    work: Work
    notebook: Notebook
    running: str


def on_screen(saved: Work, saved_at: Mapping[str, float], runs: Sequence[Run], started_as: str) -> Screen:
    """`started_as` is the notebook's name when the kernel started, if the server said."""
    notebook = _recognise(saved.notebooks, saved_at, runs, started_as) or Notebook(UNSAVED, ())
    cells, places = list(notebook.cells), _places(notebook, runs)
    latest = {run.cell: run for run in runs}
    running = runs[-1].cell if runs else ""
    new: list[NotebookCell] = []
    for run in runs:
        # A cell that ran before the last save is either in the file or deleted.
        if run is not latest[run.cell] or (run.when < saved_at.get(notebook.name, 0) and run.cell != running):
            continue
        if run.cell in places:
            cells[places[run.cell]] = replace(cells[places[run.cell]], source=run.source, is_code=True)
        else:
            new.append(NotebookCell(run.cell, run.source))
    # Marking reads from top to bottom. Where a new cell stands is unknown, but helpers are written above.
    at = places.get(running, len(cells))
    running = cells[at].id if running in places else running
    current = Notebook(notebook.name, (*cells[:at], *new, *cells[at:]))
    notebooks = [current if other is notebook else other for other in saved.notebooks]
    if notebook.name == UNSAVED:
        notebooks.append(current)
    return Screen(replace(saved, notebooks=tuple(notebooks)), current, running)


def _exercise(source: str) -> str:
    """The exercise that a cell answers first, if any."""
    if "]answer" not in source.lower():
        return ""
    commands = map(answer_in, separated(Notebook("", (NotebookCell("", source),))).cells)
    return next((command.arguments[0].lower() for command in commands if command), "")


def _recognise(
    notebooks: Sequence[Notebook], saved_at: Mapping[str, float], runs: Sequence[Run], started_as: str
) -> Notebook | None:
    latest = {run.cell: run.source for run in runs}
    answered = {_exercise(source) for source in latest.values()} - {""}

    def likeness(notebook: Notebook) -> tuple[int, ...]:
        sources = {cell.id: cell.source for cell in notebook.cells}
        return (
            sum(sources.get(cell) == source for cell, source in latest.items()),
            notebook.name == started_as,
            len(latest.keys() & sources.keys()),
            len(answered.intersection(map(_exercise, sources.values()))),
            len(set(latest.values()).intersection(sources.values())),
        )

    best = max(notebooks, key=lambda notebook: (likeness(notebook), saved_at[notebook.name]), default=None)
    return best if best and any(likeness(best)) else None


def _places(notebook: Notebook, runs: Sequence[Run]) -> dict[str, int]:
    """The index in `notebook` of each cell that ran and is saved there, perhaps with other text."""
    by_id = {cell.id: index for index, cell in enumerate(notebook.cells)}
    if places := {run.cell: by_id[run.cell] for run in runs if run.cell in by_id}:
        return places
    by_source = {cell.source: index for index, cell in enumerate(notebook.cells)}
    by_exercise = {_exercise(cell.source): index for index, cell in enumerate(notebook.cells)}
    by_exercise.pop("", None)
    guessed = {run.cell: by_exercise[name] for run in runs if (name := _exercise(run.source)) in by_exercise}
    return guessed | {run.cell: by_source[run.source] for run in runs if run.source in by_source}
