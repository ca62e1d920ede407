"""Marks that leave the service: its CSV files, and an LMS's own sheet filled in."""

import asyncio
import tempfile
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from bpl_kernel.course import lms
from bpl_kernel.course.errors import CourseError
from bpl_kernel.course.formats.sheets import dumps
from bpl_kernel.course.gradebook.exported import Marks
from bpl_kernel.course.gradebook.report import GRADES, MOVED, MOVED_COLUMNS, grades_csv, grades_row, moved_row
from bpl_kernel.course.gradebook.totals import totals_csv
from bpl_kernel.course.service.handler import Handler
from bpl_kernel.course.service.served import ServedCourse

_CSV = "text/csv; charset=utf-8"
SYSTEMS = ("canvas", "moodle")


def _problems(course: ServedCourse) -> list[str]:
    return [*course.problems, *(text for served in course.opened for text in served.book.policy.problems)]


class Grades(Handler):
    needs = "instructor"

    def _text(self) -> str:
        course = self.course
        if self.chamber:
            self.chamber.ledger.settle_changes()
            assignment = self.book.assignment
            return grades_csv((grades_row(grade, assignment) for grade in self.book.grades()), assignment)
        course.add_chambers()
        totals = ((person, total) for person, _, total in course.standings(checked=True))
        return totals_csv(totals, list(course.chambers), _problems(course))

    async def get(self) -> None:
        text = await asyncio.to_thread(self._text)
        self.attach(f"{self.chamber.name}-{GRADES}" if self.chamber and self.course.file else GRADES, _CSV)
        await self.finish(text)


class Moved(Handler):
    needs = "instructor"

    def _text(self) -> str:
        rows = []
        for served in [self.chamber] if self.chamber else self.course.chambers.values():
            served.ledger.settle_changes()
            zone, name = served.book.policy.rules.zone, [] if self.chamber else [served.name]
            rows += [[*moved_row(move, zone), *name] for move in served.book.store.moves()]
        return dumps([MOVED_COLUMNS if self.chamber else (*MOVED_COLUMNS, "chamber"), *rows])

    async def get(self) -> None:
        text = await asyncio.to_thread(self._text)
        self.attach(MOVED, _CSV)
        await self.finish(text)


class Export(Handler):
    needs = "instructor"

    async def _show(self, said: Sequence[str] = (), filled: bytes = b"", fault: str = "") -> None:
        chosen = {name: self.field(name) for name in ("chamber", "system", "column")}
        await self.show("export", said=said, filled=b64encode(filled).decode(), fault=fault, chosen=chosen)

    async def get(self) -> None:
        await self._show()

    async def post(self) -> None:
        try:
            await self._show(*await asyncio.to_thread(self._fill))
        except CourseError as error:
            self.set_status(400)
            await self._show(fault=str(error))

    def _fill(self) -> tuple[list[str], bytes]:
        uploads, system, which = self.request.files.get("sheet"), self.field("system"), self.field("chamber")
        if not uploads or system not in SYSTEMS:
            raise CourseError("choose Canvas or Moodle, and the sheet that you downloaded from it")
        if served := self.named(which) if which else self.chamber:
            standings = served.ledger.standings(checked=True)
            marks = [(served.book.people[key], standing) for key, standing in standings.items()]
        else:
            marks = [(person, total) for person, _, total in self.course.standings(checked=True)]
        with tempfile.TemporaryDirectory(prefix="chambers-") as scratch:
            sheet, out = Path(scratch, "your sheet"), Path(scratch, "the file below")
            sheet.write_bytes(uploads[0].body)

            def for_the_page(text: object) -> str:
                return f"{text}".replace(f"{scratch}/", "").replace("--column", "the column")

            try:
                said = lms.export(system, lms.Export("", out, sheet, self.field("column"), Marks(marks)))
            except CourseError as error:
                raise CourseError(for_the_page(error)) from None
            return [*_problems(self.course), *map(for_the_page, said)], out.read_bytes()
