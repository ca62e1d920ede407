"""What the exercise commands share: this folder's checks, and the work as it stands on screen."""

import os
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.checks import CHECKS_FILE, Assignment, Entry, read_checks
from bpl_kernel.course.formats.submission import work_in_folder
from bpl_kernel.course.marking.answers.choice import Answers
from bpl_kernel.course.marking.answers.screen import Run, Screen, on_screen
from bpl_kernel.exercises.cells import tidy
from bpl_kernel.interpreter.library import Library
from bpl_kernel.interpreter.worker import Worker
from bpl_kernel.kernel.call import Call, CommandError


class Session:
    """`tried` holds the exercises that their author has run here."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.worker = Worker(Library(folder))
        self.tried: dict[str, Entry] = {}
        self.hints_seen: Counter[str] = Counter()
        self._read: tuple[int, Assignment] | None = None

    def released(self) -> Assignment | None:
        """The checks beside the notebook; None in a folder that is not a student's copy."""
        file = self.folder / CHECKS_FILE
        if not file.exists():
            return None
        if self._read is None or self._read[0] != file.stat().st_mtime_ns:
            try:
                self._read = (file.stat().st_mtime_ns, read_checks(file))
            except CourseError as error:
                raise CommandError(str(error)) from None
        return self._read[1]

    def assignment(self) -> Assignment:
        released = self.released() or Assignment("", "", ())
        return replace(released, entries=tuple((released.by_id | self.tried).values()))

    def entry(self, call: Call) -> Entry:
        """The exercise that a command names."""
        entries = self.assignment().by_id
        if not entries:
            raise CommandError(
                f"there is no {CHECKS_FILE} beside this notebook, so its exercises cannot be checked. "
                "Move the notebook back to its chamber's folder and restart the kernel."
            )
        name = call.arguments[0].lower() if call.arguments else ""
        if name not in entries:
            near = get_close_matches(name, entries, 1, 0.4)
            problem = (
                f"there is no exercise called {name}." if name else "name the exercise on the first line."
            )
            raise CommandError(problem + "".join(f" Did you mean {entries[n].id}?" for n in near))
        return entries[name]

    def screen(self, call: Call, list_others: bool = False) -> Screen:
        saved = work_in_folder(self.folder, list_others)
        times = {notebook.name: (self.folder / notebook.name).stat().st_mtime for notebook in saved.notebooks}
        runs = [Run(e.cell_id or f"run {e.number}", e.source, e.when) for e in call.history.entries]
        # A front end may keep the running cell out of the history.
        if not (runs and call.source == tidy(runs[-1].source)):
            runs.append(Run(call.cell_id or "running", call.source, float("inf")))
        return on_screen(saved, times, runs, Path(os.environ.get("JPY_SESSION_NAME", "")).name)

    def answers(self, screen: Screen) -> Answers:
        return Answers(self.assignment(), screen.work, self.worker.library)


@cache
def session_in(folder: Path) -> Session:
    return Session(folder)
