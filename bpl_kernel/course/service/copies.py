"""Makes each student's copy of a chamber, from its files as they were when the service last read them."""

import io
import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bpl_kernel.course.chamber.build import student_files
from bpl_kernel.course.chamber.contents import contents_of, hazards
from bpl_kernel.course.chamber.manifest import MANIFEST, Chamber
from bpl_kernel.course.formats.checks import SHARED_FOLDERS, Assignment
from bpl_kernel.course.gradebook.book import Gradebook
from bpl_kernel.course.gradebook.edition import MEMORY
from bpl_kernel.course.gradebook.people import plain
from bpl_kernel.course.marking.variants import assigned
from bpl_kernel.exercises.kind import short_hash

Numbers = dict[str, dict[str, str]]


def stamp_of(folder: Path) -> str:
    """Changes when one of a chamber's files is saved."""
    files = [folder / MANIFEST, *folder.glob("*.ipynb")]
    files += (file for name in SHARED_FOLDERS for file in (folder / name).rglob("*.*"))
    stamps = []
    for file in sorted(file for file in files if "__pycache__" not in file.parts):
        with suppress(OSError):
            stamps.append((file, file.stat().st_mtime_ns, file.stat().st_size))
    return short_hash(*stamps)


class Copies:
    """The author may be halfway through a correction, so students are served from a snapshot.

    While there are `hazards`, such as a cell that would give an answer away, no copy is made.
    """

    def __init__(self, chamber: Chamber, data: Path) -> None:
        self.stamp, contents = stamp_of(chamber.folder), contents_of(chamber)
        self.hazards = list(hazards(chamber, contents))
        self._chamber = replace(chamber, folder=data / MEMORY / f"release-{self.stamp}")
        for name in (*contents.lessons, *contents.files):
            (self._chamber.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(chamber.folder / name, self._chamber.folder / name)

    def remove_others(self) -> None:
        for old in set(self._chamber.folder.parent.glob("release-*")) - {self._chamber.folder}:
            shutil.rmtree(old)

    def zipped(self, book: Gradebook, assignment: Assignment, student: str) -> bytes:
        """A student keeps the numbers that they first fetched, for as long as the chamber has them."""
        query = "SELECT numbers FROM fetched WHERE chamber = ? AND student = ?"
        before: Numbers = next((json.loads(text) for (text,) in book.store.rows(query, plain(student))), {})
        variants = _variants(assignment, student, before)
        files = student_files(self._chamber, assignment, student, variants=variants)
        numbers = {e.id.lower(): e.values[variants[e.id]] for e in assignment.entries if e.values[0]}
        if numbers != before:
            with book.store.database.writing() as db:
                row = (book.store.key, plain(student), json.dumps(numbers))
                db.execute("INSERT OR REPLACE INTO fetched VALUES (?, ?, ?)", row)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def _variants(assignment: Assignment, student: str, before: Numbers) -> dict[str, int]:
    """The parts of a problem agree, even where one has been added since."""
    problems = {e.id: (p := e.variants[0].part) and f"{e.notebook} {p.problem}" for e in assignment.entries}
    chosen: dict[str, int] = {}
    shown: Numbers = {}
    for entry in assignment.entries:
        problem, own = problems[entry.id], assigned(assignment, entry, student)
        family = [name for name, other in problems.items() if problem and other == problem]
        wanted = [shown.get(problem or ""), *(before.get(name.lower()) for name in (entry.id, *family))]
        fitting = (
            index
            for values in filter(None, wanted)
            for index in (own, *range(len(entry.variants)))
            if all(values.get(name, value) == value for name, value in entry.values[index].items())
        )
        chosen[entry.id] = next(fitting, own)
        if problem:
            shown.setdefault(problem, entry.values[chosen[entry.id]])
    return chosen
