"""What the exercise commands share: this folder's checks, and the notebook as it stands on screen."""

import os
from collections import Counter
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from bpl_kernel.course.checks import CHECKS_FILE, Checks, read_checks
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.notebooks import Notebook, SourceCell, cells_of, read_notebook
from bpl_kernel.exercises.exercise import Exercise
from bpl_kernel.exercises.helpers import Surroundings
from bpl_kernel.exercises.kind import Context
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker
from bpl_kernel.kernel.call import Call, CommandError
from bpl_kernel.kernel.history import Entry


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.worker = Worker(Library(folder))
        self.tried: dict[str, Exercise] = {}
        self.hints_seen: Counter[str] = Counter()
        self._checks: tuple[int, Checks] | None = None

    def checks(self) -> Checks | None:
        """The checks beside the notebook; None in a folder that is not a student's copy."""
        file = self.folder / CHECKS_FILE
        if not file.exists():
            return None
        if self._checks is None or self._checks[0] != file.stat().st_mtime_ns:
            try:
                self._checks = (file.stat().st_mtime_ns, read_checks(file))
            except CourseError as error:
                raise CommandError(str(error)) from None
        return self._checks[1]

    def exercises(self) -> dict[str, Exercise]:
        checks = self.checks()
        return {entry.id: entry.variants[0] for entry in (checks.entries if checks else ())} | self.tried

    def exercise(self, call: Call) -> Exercise:
        """The exercise that a command names."""
        exercises = {name.lower(): exercise for name, exercise in self.exercises().items()}
        if not exercises:
            raise CommandError(
                f"there is no {CHECKS_FILE} beside this notebook, so its exercises cannot be checked. "
                "Move the notebook back to its chamber's folder and restart the kernel."
            )
        name = call.arguments[0].lower() if call.arguments else ""
        if name not in exercises:
            near = get_close_matches(name, exercises, 1, 0.4)
            problem = (
                f"there is no exercise called {name}." if name else "name the exercise on the first line."
            )
            raise CommandError(problem + "".join(f" Did you mean {exercises[n].id}?" for n in near))
        return exercises[name]

    def file(self) -> Path | None:
        """This notebook's file, where the Jupyter server has said and it has not been renamed since."""
        file = self.folder / Path(os.environ.get("JPY_SESSION_NAME", "")).name
        return file if file.is_file() else None

    def on_screen(self, call: Call) -> tuple[Notebook, int]:
        """The saved notebook with the cells that have run since laid over it, and the running cell's place.

        Marking reads a notebook from top to bottom, so this does too, whatever order the cells ran in.
        """
        file, saved, saved_at = self.file(), [], 0.0
        if file is not None and call.cell_id:
            try:
                saved, saved_at = (
                    list(read_notebook(file.name, file.read_bytes()).cells),
                    file.stat().st_mtime,
                )
            except CourseError:
                file = None
        latest: dict[str, Entry] = {}
        for entry in call.history.entries:
            identity = entry.cell_id or f"run {entry.number}"
            latest.pop(identity, None)
            latest[identity] = entry
        running = call.cell_id or next(reversed(latest), "")
        fresh = {
            identity: entry
            for identity, entry in latest.items()
            if entry.when >= saved_at or identity == running
        }
        unsaved = [
            c for i, e in fresh.items() if all(cell.id != i for cell in saved) for c in cells_of(i, e.source)
        ]
        cells: list[SourceCell] = []
        for index, cell in enumerate(saved):
            if cell.id == running:
                cells, unsaved = cells + unsaved, []
            if cell.id not in fresh:
                cells.append(cell)
            elif index == 0 or saved[index - 1].id != cell.id:
                cells.extend(cells_of(cell.id, fresh[cell.id].source))
        cells += unsaved
        mine = [i for i, cell in enumerate(cells) if cell.id == running]
        position = next(
            (i for i in mine if cells[i].source.endswith(call.body)), mine[-1] if mine else len(cells)
        )
        return Notebook(file.name if file else "this notebook", tuple(cells)), position

    def context(self, call: Call) -> Context:
        notebook, position = self.on_screen(call)
        return Context(self.worker, Surroundings(notebook.for_helpers(), self.worker.library), position)


@cache
def session_in(folder: Path) -> Session:
    return Session(folder)
